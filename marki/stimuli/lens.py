"""Throwing a picture on the retina. Each cell averages the light over its own area."""

import math

import numpy as np

from marki.arrays import Bytes
from marki.compiled import compiled

STROKE_CELLS = 1.7  # a thinner stroke is spread to this width
EXPOSURE = 1.15  # the middle of a stroke is lit a little beyond full
MASS = 0.0
MARGIN = 0.0


@compiled
def show_whole(grey: Bytes, size: float, slide: Bytes) -> None:
    """The picture as it is, over `size` of the retina's width and height."""
    rows, columns = grey.shape
    down, across = rows / (size * len(slide)), columns / (size * len(slide))
    _project(grey, (rows / 2, down, down), (columns / 2, across, across), size / size, slide)


@compiled
def show_figure(figure: Bytes, size: float, slide: Bytes) -> None:
    """A cropped figure, centred, with its aspect kept and the exposure set from its strokes."""
    rows, columns = figure.shape
    ink = ink_squared = outline = moment_y = moment_x = 0.0
    for y in range(rows + 1):
        for x in range(columns + 1):
            here = float(figure[y, x]) if y < rows and x < columns else 0.0
            above = float(figure[y - 1, x]) if y > 0 and x < columns else 0.0
            before = float(figure[y, x - 1]) if x > 0 and y < rows else 0.0
            ink += here
            ink_squared += here * here
            moment_y += here * (y + 0.5)
            moment_x += here * (x + 0.5)
            outline += math.sqrt((here - above) ** 2 + (here - before) ** 2)
    stroke = 2 * ink / outline  # in pixels: a stroke has two sides
    cells = size * len(slide) - MARGIN
    pitch = max(rows, columns) / cells
    # A cell that takes in more than its own area spreads a thin stroke to that width.
    spread = STROKE_CELLS if stroke < STROKE_CELLS * pitch else 1.0
    pitch = max(rows, columns) / max(1.0, cells - max(0.0, spread - stroke / pitch))
    aperture = max(1.0, spread * pitch)
    gain = EXPOSURE * 255 / (ink_squared / ink * min(1.0, stroke / aperture))
    y = rows / 2 + MASS * (moment_y / ink - rows / 2)
    x = columns / 2 + MASS * (moment_x / ink - columns / 2)
    _project(figure, (y, pitch, aperture), (x, pitch, aperture), gain, slide)


Axis = tuple[float, float, float]
"""In pixels: the point that falls on the retina's middle, the cells' pitch, and their width."""


@compiled
def _project(picture: Bytes, down: Axis, across: Axis, gain: float, slide: Bytes) -> None:
    rows, columns = picture.shape
    side = len(slide)
    band = np.empty(columns, np.float32)
    for row in range(side):
        band.fill(0)
        low = down[0] + (row + 0.5 - side / 2) * down[1] - down[2] / 2
        for y in range(max(0, int(low)), min(rows, int(low + down[2]) + 1)):
            share = np.float32(max(0.0, min(y + 1.0, low + down[2]) - max(y, low)))
            for x in range(columns):
                band[x] += share * picture[y, x]
        for column in range(side):
            low = across[0] + (column + 0.5 - side / 2) * across[1] - across[2] / 2
            light = 0.0
            for x in range(max(0, int(low)), min(columns, int(low + across[2]) + 1)):
                light += band[x] * max(0.0, min(x + 1.0, low + across[2]) - max(x, low))
            slide[row, column] = min(255.0, light * gain / (down[2] * across[2]) + 0.5)
