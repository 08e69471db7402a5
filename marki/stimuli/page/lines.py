"""Telling marks from printed ruling and drawn grid lines, which they may touch or cross."""

import numpy as np
import scipy
from PIL import Image

from marki.common.arrays import Array, Bools, Bytes, Ints
from marki.stimuli.page.grouping import usual_size
from marki.stimuli.page.ink import sheet_step
from marki.stimuli.page.marks import Mark, marks_in
from marki.stimuli.page.strays import without_edges

_LENGTH, _LEAST_PIXELS = 1 / 7, 80  # of the page: so long a straight stretch is a line,
_LONGER = 1.6  # if it is also this many times as long as the figures,
_ACROSS = 0.95  # or runs across so much of the picture
_PRINTED = 1 / 800  # of the page: how far a printed line strays from straight
_DRAWN = 1 / 36  # of the stretch that is followed: how far a drawn one does
_WIDEST = 1 / 60  # of the page: a wider line is a stroke, seen from close by
_PIECES = 16  # a line is followed in this many pieces
_SLOPES = np.tan(np.radians(np.arange(-30, 31)))
_FAN = 4  # perspective turns some lines by this many of those steps against the rest
_STRONGER = 1.5  # a stroke on a line is this much stronger than the line's weakest stretch
_SAME_INK = 0.7  # a line so strong, against a mark that it touches, may be the same stroke
_LEAST_FIGURES, _SIMPLE_WEIGHT = 2, 0.3  # so the six pips of a die do not make its edges lines
_THIN = 0.3  # of its length: the width of the box round a piece of line


def marks_between_lines(ink: Bytes, sheet: Bools, grain: int) -> list[Mark]:
    """Long straight strokes are lines only if far shorter figures are left without them."""
    length = max(_LEAST_PIXELS, _LENGTH * max(ink.shape))
    marks, lines = _separate(ink, sheet, grain, length)
    if not lines.any():
        return marks
    free = [m for m in marks if m.size > length / _PIECES and not any(_runs_on(m, lines))]
    enough = sum(1 if mark.is_curved else _SIMPLE_WEIGHT for mark in free) >= _LEAST_FIGURES
    if not enough and sum(m.levels.sum() for m in marks if m.is_curved) < lines.sum():
        return _separate(ink, sheet, grain, np.inf)[0]
    while lines.any() and marks and length < _LONGER * (size := usual_size(marks)):
        length = _LONGER**1.5 * size
        marks, lines = _separate(ink, sheet, grain, length)
    return [mark for mark in marks if not _is_piece(mark, lines)]


def _separate(ink: Bytes, sheet: Bools, grain: int, length: float) -> tuple[list[Mark], Bytes]:
    """The marks, and the ink of the lines that are at least so many pixels long."""
    bare = ink
    longest = max(ink.shape)
    for straying in (_PRINTED * longest, _DRAWN * min(length, longest / 3)):
        bare = _without_lines(bare, grain, length, max(1, round(straying)))
    lines = ink - bare
    levels = lines[lines > grain]
    marks = marks_in(bare, grain, np.percentile(levels, 95) if levels.size else 0)
    return without_edges(marks, sheet, sheet_step(ink)), lines


def _runs_on(mark: Mark, lines: Bytes) -> list[bool]:
    """Whether a line of much the same ink meets the mark on its left, right, top and bottom."""
    left, top, right, bottom = mark.box
    near = lines[max(0, top - 3) : bottom + 3, max(0, left - 3) : right + 3]
    end = 6 + mark.size // 5
    sides = near[:, :end], near[:, -end:], near[:end], near[-end:]
    return [side.max() > _SAME_INK * mark.levels.max() for side in sides]


def _is_piece(mark: Mark, lines: Bytes) -> bool:
    """Whether this is a stretch that was missed, or too short, with a line at both its ends."""
    left, right, top, bottom = _runs_on(mark, lines)
    ends = left and right if mark.width > mark.height else top and bottom
    return ends and min(mark.width, mark.height) < _THIN * mark.size


def _without_lines(ink: Bytes, grain: int, length: float, straying: int) -> Bytes:
    across, down = _lines(ink, grain, length, straying), _lines(ink.T, grain, length, straying).T
    if not across.any() and not down.any():
        return ink
    kept = ink * (ink > np.maximum(across, down))
    mended = scipy.ndimage.grey_closing(kept, 4 * straying + 3)  # where a stroke crossed a line
    return np.asarray(np.minimum(ink, mended))


def _lines(ink: Bytes, grain: int, length: float, straying: int) -> Bytes:
    """For each pixel, the most ink that a line from left to right, through it, may explain."""
    length = min(length, _ACROSS * ink.shape[1])
    piece = max(1, round(length / _PIECES))
    # In a small copy, a line is whole wherever it strays within a band of two rows or so.
    bands = np.zeros_like(ink[::straying])
    for row in range(2 * straying):
        rows = ink[row::straying]
        np.maximum(bands[: len(rows)], rows, out=bands[: len(rows)])
    small = np.asarray(Image.fromarray(bands).reduce((piece, 1)))
    small = scipy.ndimage.maximum_filter1d(small, 2, axis=0)
    slopes = _SLOPES * piece / straying
    best = int(np.argmax([_sharpness(small, slope) for slope in slopes]))
    found = np.zeros_like(small)
    for slope in slopes[max(0, best - _FAN) : best + _FAN + 1]:
        level, places = _levelled(small, slope)
        level = scipy.ndimage.grey_opening(level, (1, round(length / piece) | 1), mode="constant")
        np.maximum(found, level[places], out=found)
    widest = round(_WIDEST * max(ink.shape) / straying) + 5
    found = scipy.ndimage.maximum_filter(scipy.ndimage.white_tophat(found, (widest, 1)), 3)
    found = np.where(found > grain / 2, _STRONGER * found + grain / 2, 0).clip(0, 255)
    full = found.astype(np.uint8).repeat(piece, axis=1).repeat(straying, axis=0)
    return full[: ink.shape[0], : ink.shape[1]]


def _levelled(small: Bytes, slope: float) -> tuple[Bytes, tuple[Ints, Ints]]:
    """A copy in which lines of this slope are level, and where each pixel went."""
    columns = np.arange(small.shape[1])
    shifts = np.rint(-slope * columns).astype(int)
    places = np.arange(len(small))[:, None] + (shifts - shifts.min()), columns
    level = np.zeros((len(small) + np.ptp(shifts), len(columns)), np.uint8)
    level[places] = small
    return level, places


def _sharpness(small: Bytes, slope: float) -> float:
    totals: Array = _levelled(small, slope)[0].sum(axis=1, dtype=np.float32)
    return float(np.square(totals[3:] - totals[:-3]).sum())
