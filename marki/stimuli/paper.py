"""Telling ink from photographed paper, which is shaded, grainy and may lie on a desk."""

import numpy as np
import scipy  # its ndimage is loaded on first use, which clean drawings never come to

from marki.common.arrays import Array, Bools, Bytes

TOUCHING = np.ones((3, 3), np.bool_)
"""Pixels that meet at a corner are of one mark."""

# The ground.
_GROUND_PIXELS = 120  # along the longer side: enough to follow the light
_STROKE = 1 / 12  # of the picture: anything narrower is a mark, not a change of light
_SOLID = 1 / 8  # a solid figure is darker than the paper round it by this share
_LEAST_INK = 3  # grey levels beyond the paper's grain
_DEEPEST_SHADE = 0.4  # of the paper's usual light: what is darker is not paper
_MOST_LIFT = 1 / 0.6  # ink in a shadow is strengthened no further, as its noise would be too

# Light marks on a dark ground.
_CHALK_FACTOR, _CHALK_LEVELS = 1.2, 10  # chalk is this much brighter than most of its picture,
_CHALK_SHARE = 0.7  # over so much of its strokes
_SHEET_AREA, _SHEET_INK = 0.2, 1 / 8  # a light figure so large, with so little on it, is a sheet

# A sheet with a desk all round it.
_RULING = 45  # grey levels: printed lines stand out from their paper by less
_SHEET_SIDE = 1 / 5  # of the picture, at least
_SHEET_FILL = 0.85  # of its outline is light, which is not so of a bold O
_SHEET_EDGE = 1 / 25  # of the sheet: its curled or shaded edge

_DUST, _BLUR_PIXELS = 1 / 40, 2  # of the picture; and what softening adds to a speck
_EDGE_TO_EDGE = 0.97  # of the picture

# A stroke that fades.
_PALEST = (0.12, 0.18, 0.27)  # of the figure's ink: how far to follow it, in the order tried
_MOST_GROWTH = 4  # a figure that grows by more than this factor has run into ruling or a shadow
_EVEN = 0.8  # of the figure's ink: pale parts are brought up to this


def ink_on_paper(grey: Bytes) -> Bytes:
    """How strongly each pixel is marked, from 0, whether in dark on light or light on dark."""
    grey = softened(grey)
    paper = _ground(grey)
    ink = _marks(grey, paper, shaded=True)
    # Chalk is far brighter than most of its picture, and its ground keeps no trace of it.
    bright = grey > min(254, _CHALK_FACTOR * np.percentile(grey[::3, ::3], 60) + _CHALK_LEVELS)
    if not bright.any() or _roughness(slate := _ground(~grey)) >= _roughness(paper):
        return ink
    chalk = _marks(~grey, slate, shaded=False)
    chalked, inked = chalk > chalk.max() // 2, ink > ink.max() // 2
    # A whole sheet on a dark desk is itself a light figure, but the drawing on it is meant.
    sheet = chalked.mean() > _SHEET_AREA and 0 < inked.mean() < _SHEET_INK * chalked.mean()
    return chalk if (chalked & bright).sum() > _CHALK_SHARE * chalked.sum() and not sheet else ink


def is_blemish(figure: Bytes, grey: Bytes) -> bool:
    """Whether all that was found on a photo is dust, or faint ruling that runs off both edges."""
    dust = max(figure.shape) < _DUST * max(grey.shape) - _BLUR_PIXELS
    across = np.greater(figure.shape, _EDGE_TO_EDGE * np.array(grey.shape)).any()
    return bool(dust or (across and figure.max() < _RULING))


def ink_on_sheet(grey: Bytes, figure: Bytes) -> Bytes | None:
    """The marks on `figure`, if that is itself a marked sheet with a darker desk all round it."""
    side = min(figure.shape)
    if side < _SHEET_SIDE * max(grey.shape) or np.count_nonzero(figure) < figure.size / 2:
        return None
    desk, paper = np.median(grey[[0, -1]]), np.percentile(grey[::2, ::2], 98)
    light = grey > (desk + paper) / 2
    sheet = _enclosure(light, axes=(1,))
    if paper < desk + _RULING or light.sum() < _SHEET_FILL * sheet.sum():
        return None
    inner = scipy.ndimage.minimum_filter(sheet, 3 + 2 * int(_SHEET_EDGE * side), mode="constant")
    box = box_round(light)
    ink: Bytes = ink_on_paper(grey[box]) * inner[box]
    return ink if np.count_nonzero(ink > _RULING / 2) > side / 4 else None


def evened(ink: Bytes, strong: int, clutter: int) -> Bytes:
    """The ink with the paler parts of its strokes made nearly as strong as the rest."""
    for palest in _PALEST:
        inked = ink > max(clutter, int(palest * strong))
        box = box_round(inked)
        bold = ink[box] > strong // 2
        marks, count = scipy.ndimage.label(inked[box], TOUCHING)
        has_bold = np.zeros(count + 1, np.bool_)
        has_bold[marks[bold & inked[box]]] = True
        strokes = has_bold.take(marks)
        if 0 < np.count_nonzero(strokes) < _MOST_GROWTH * np.count_nonzero(bold):
            break
    else:
        return ink
    ink, inner = ink.copy(), box_round(strokes)
    figure, strokes = ink[box][inner], strokes[inner]
    # Each pixel is judged by the middle of its stroke, so that a blurred edge stays an edge.
    middle = scipy.ndimage.maximum_filter(figure, 3 + 2 * round(stroke_width(strokes) / 2))
    figure[strokes] = figure[strokes] * np.maximum(1, _EVEN * strong / middle[strokes])
    return ink


def box_round(marked: Bools) -> tuple[slice, ...]:
    """The rows and the columns that hold all that is marked."""
    lines = (np.asarray(marked.any(axis=axis)) for axis in (1, 0))
    return tuple(slice(line.argmax(), len(line) - line[::-1].argmax()) for line in lines)


def stroke_width(mark: Bools) -> float:
    """Twice the area over the length of the outline."""
    mark = np.pad(mark, 1)
    steps = np.count_nonzero(mark[1:] != mark[:-1]) + np.count_nonzero(mark[:, 1:] != mark[:, :-1])
    return 2 * np.count_nonzero(mark) / (np.pi / 4 * steps)


def softened(grey: Bytes) -> Bytes:
    """Blurred by 1, 2, 1 each way, several times as fast as by SciPy or Pillow."""
    padded = np.pad(grey, 1, mode="edge").astype(np.uint16)
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:] + 8) >> 4, np.uint8)


def ground_step(grey: Bytes) -> int:
    """How many pixels each way make one of the small copy in which the ground is found."""
    return max(1, max(grey.shape) // _GROUND_PIXELS)


def without_marks(small: Bytes, solid: float = _SOLID) -> Bytes:
    """A small copy of a picture without its dark marks. Shadows and desks reach the edge, and stay.

    Dark ground is widened by a pixel, so that no edge of it looks like ink at the full size.
    """
    reach = max(2, round(max(small.shape) * _STROKE / 2))
    closed = scipy.ndimage.grey_closing(np.pad(small, reach, mode="edge"), 2 * reach + 1)
    closed = closed[reach:-reach, reach:-reach]
    around = _enclosure(closed, axes=(0, 1))
    ground: Bytes = scipy.ndimage.grey_erosion(
        np.where(around - closed > solid * around, around, closed), 3
    )
    return ground


def _ground(grey: Bytes) -> Bytes:
    """The top of the paper's own noise, under each pixel."""
    (rows, columns), step = grey.shape, ground_step(grey)
    small = grey
    for _ in range(2):
        blocks = np.pad(small, ((0, -len(small) % step), (0, 0)), mode="edge")
        small = np.ascontiguousarray(blocks.reshape(-1, step, blocks.shape[1]).max(axis=1).T)
    return without_marks(small).repeat(step, axis=1).repeat(step, axis=0)[:rows, :columns]


def _enclosure(light: Array, axes: tuple[int, ...]) -> Array:
    """For each pixel, the level that is reached on both sides of it along each of these axes."""
    sides = [np.maximum.accumulate(light, axis) for axis in axes]
    sides += [np.flip(np.maximum.accumulate(np.flip(light, axis), axis), axis) for axis in axes]
    return np.asarray(np.minimum.reduce(sides))


def _roughness(ground: Bytes) -> float:
    coarse = ground[::2, ::2].astype(np.float32)
    return sum(float(np.square(np.diff(coarse, axis=axis)).sum()) for axis in (0, 1))


def _marks(grey: Bytes, ground: Bytes, *, shaded: bool) -> Bytes:
    depth = np.maximum(ground, grey) - grey
    grain = float(np.median(depth[::3, ::3]))
    marked = depth > 2 * grain + _LEAST_INK
    levels = depth[marked] - np.float32(grain)
    if shaded:  # ink takes a share of the light that falls on it
        light = ground[marked] / np.float32(max(1, np.median(ground[::3, ::3])))
        levels *= (light > _DEEPEST_SHADE) / np.maximum(light, 1 / _MOST_LIFT)
    ink = np.zeros_like(depth)
    ink[marked] = levels.clip(0, 255)
    return ink
