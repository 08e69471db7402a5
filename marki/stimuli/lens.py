"""Throwing a picture on the retina. Each cell averages the light over its own area."""

import math

import numpy as np

from marki.common.arrays import Bytes, Floats
from marki.common.compiled import compiled

_FILL = 0.8  # of the retina's width: few windows of the patchboard see its outermost cells
_STROKE_CELLS = 2.0  # a thinner stroke is spread to this width
_EXPOSURE = 1.15  # the middle of a stroke is lit a little beyond full
_GLARE = 1.6  # and crowded strokes no further beyond it than this

Axis = tuple[float, float, float]
"""In pixels: the point that falls on the retina's middle, the cells' pitch, and their width."""


@compiled
def show_whole(grey: Bytes, size: float, slide: Bytes) -> None:
    """The picture as it is, over `size` of the retina's width and height."""
    (rows, columns), side = grey.shape, len(slide)
    down, across = rows / (size * side), columns / (size * side)
    light = _project(grey, (rows / 2, down, down), (columns / 2, across, across), side)
    for cell in range(side * side):
        slide.flat[cell] = light[cell] + 0.5


@compiled
def show_figure(figure: Bytes, size: float, slide: Bytes) -> None:
    """A cropped figure, with its aspect kept and the exposure set from its strokes."""
    (rows, columns), side = figure.shape, len(slide)
    tone, stroke, y, x = _measure(figure)
    span = max(rows, columns)
    # A cell that takes in more than its own area spreads a thin stroke to that width.
    stroke_cells = stroke / span * _FILL * size * side
    spread = min(_STROKE_CELLS, max(1.0, 2 * _STROKE_CELLS - stroke_cells))
    growth = max(0.0, spread - stroke_cells)
    pitch = span / max(1.0, _FILL * size * side - growth)
    aperture = max(1.0, spread * pitch)
    # The centre of the ink goes to the middle, as far as the margin allows.
    reach = max(span, pitch * (size * side - growth)) / 2
    y, x = min(max(y, rows - reach), reach), min(max(x, columns - reach), reach)
    light = _project(figure, (y, pitch, aperture), (x, pitch, aperture), side)
    total = squares = brightest = 1e-9
    for level in light:
        total, squares, brightest = total + level, squares + level * level, max(brightest, level)
    ridge = min(brightest, tone * min(1.0, stroke / aperture))
    gain = 255 * min(_EXPOSURE / ridge, _GLARE * total / squares)
    for cell in range(side * side):
        slide.flat[cell] = min(255.0, light[cell] * gain + 0.5)


@compiled(allocates=False)
def _measure(figure: Bytes) -> tuple[float, float, float, float]:
    """The usual level of the ink, the width of a stroke, and the ink's centre."""
    rows, columns = figure.shape
    ink = squares = outline = moment_y = moment_x = 0.0
    for y in range(rows + 1):
        before = 0.0
        for x in range(columns + 1):
            here = float(figure[y, x]) if y < rows and x < columns else 0.0
            above = float(figure[y - 1, x]) if y > 0 and x < columns else 0.0
            if here + above + before > 0:
                ink += here
                squares += here * here
                moment_y += here * (y + 0.5)
                moment_x += here * (x + 0.5)
                outline += math.sqrt((here - above) ** 2 + (here - before) ** 2)
            before = here
    return squares / ink, 2 * ink / outline, moment_y / ink, moment_x / ink


@compiled
def _project(picture: Bytes, down: Axis, across: Axis, side: int) -> Floats:
    """The mean level over each cell, row after row. Beyond the picture all is dark."""
    rows, columns = picture.shape
    light, band = np.empty(side * side), np.empty(columns)
    for row in range(side):
        for x in range(columns):
            band[x] = 0.0
        low = down[0] + (row + 0.5 - side / 2) * down[1] - down[2] / 2
        for y in range(max(0, int(low)), min(rows, int(low + down[2]) + 1)):
            share = max(0.0, min(y + 1.0, low + down[2]) - max(float(y), low))
            for x in range(columns):
                band[x] += share * picture[y, x]
        for column in range(side):
            low = across[0] + (column + 0.5 - side / 2) * across[1] - across[2] / 2
            total = 0.0
            for x in range(max(0, int(low)), min(columns, int(low + across[2]) + 1)):
                total += band[x] * max(0.0, min(x + 1.0, low + across[2]) - max(float(x), low))
            light[row * side + column] = total / (down[2] * across[2])
    return light
