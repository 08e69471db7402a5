"""Marks: connected patches of ink."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from marki import limits
from marki.common.arrays import Array, Bytes, Floats, Ints
from marki.stimuli.paper import TOUCHING, stroke_width

DOT_AREA = 0.5  # of the square of the pen's width: less is dust

_PALEST, _FAINT = 0.2, 0.36  # of the page's ink: a stroke fades so far; a whole mark so pale is not
_CLEAR = 1.5  # times the grain: a mark is stronger in places
_RULING = 0.85  # and stronger than the ruling, if that is paler than this share of the ink
_LEAST_PIXELS = 4
_SIMPLE = (
    0.72  # of the ellipse that has its moments, a dot or a straight stroke fills at least this
)
_LONG = 4  # times its own width
_OUTLINE_POINTS = 150  # enough to measure a distance by


class TooManyMarks(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Mark:
    """One patch of ink, or several that belong together."""

    points: Ints  # (pixel, 2): x and y
    levels: Bytes

    @classmethod
    def joined(cls, marks: Sequence[Self]) -> Self:
        points, levels = [mark.points for mark in marks], [mark.levels for mark in marks]
        return cls(np.concatenate(points), np.concatenate(levels))

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom; the last two lie just beyond the mark."""
        x, y = self.points.T
        return int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    @property
    def middle(self) -> complex:
        return complex(self.box[0] + self.width / 2, self.box[1] + self.height / 2)

    @cached_property
    def ink(self) -> Bytes:
        """The mark alone, cropped."""
        ink = np.zeros((self.height, self.width), np.uint8)
        ink[self.points[:, 1] - self.box[1], self.points[:, 0] - self.box[0]] = self.levels
        return ink

    @cached_property
    def pen(self) -> float:
        return stroke_width(self.ink > self.levels.max() // 2)

    @cached_property
    def is_simple(self) -> bool:
        """Whether this is a dot, a blob or one straight stroke."""
        spread = np.cov(self.points.T, bias=True) + np.eye(2) / 12
        return bool(len(self.points) > _SIMPLE * 4 * np.pi * np.sqrt(np.linalg.det(spread)))

    @property
    def is_curved(self) -> bool:
        """Whether this is surely drawn: too long for a blot, and with a bend in it."""
        return not self.is_simple and self.size > _LONG * self.pen

    @cached_property
    def _outline(self) -> Array:
        ends = np.diff(self.points[:, 0], prepend=-2, append=-2) != 1  # of each run along a row
        x, y = self.points[ends[:-1] | ends[1:]].T
        return np.asarray(x + 1j * y, np.complex64)[:: 1 + len(x) // _OUTLINE_POINTS]

    def distance(self, other: Self) -> float:
        return float(np.abs(self._outline[:, None] - other._outline).min())


def marks_in(ink: Bytes, grain: int, ruling: float = 0) -> list[Mark]:
    """The marks that are about as strong as the page's ink, each with its paler parts."""
    usual = _ink_level(ink, grain)
    numbers, places, levels = _patches(ink, max(grain, int(_PALEST * usual)))
    strong = levels > max(_FAINT * usual, _CLEAR * grain, ruling if ruling < _RULING * usual else 0)
    areas = np.bincount(numbers)
    kept = np.flatnonzero(np.bincount(numbers[strong]) >= _LEAST_PIXELS)
    if len(kept) > limits.PAGE_MARKS:
        raise TooManyMarks(
            f"it has over {limits.PAGE_MARKS:,} separate marks. Photograph less at a time."
        )
    order, ends = np.argsort(numbers, kind="stable"), np.cumsum(areas)
    points = np.column_stack(np.divmod(places[order], ink.shape[1])[::-1])
    spans = [slice(ends[number] - areas[number], ends[number]) for number in kept]
    levels = levels[order]
    return [Mark(points[span], levels[span]) for span in spans]


def weighted_median(values: Array | Sequence[float], weights: Array | Sequence[float]) -> float:
    return float(np.quantile(values, 0.5, weights=np.asarray(weights), method="inverted_cdf"))


def box_gaps(marks: Sequence[Mark]) -> Floats:
    """For each pair, how far apart their boxes are."""
    left, top, right, bottom = np.array([mark.box for mark in marks], np.float32).T
    gaps = np.maximum(left[:, None] - right, top[:, None] - bottom)
    return np.asarray(np.maximum(gaps, gaps.T))


def _ink_level(ink: Bytes, grain: int) -> float:
    """The level in the middle of a stroke. Dark pixels count for more, so grain counts little."""
    counts = np.bincount(ink[ink > grain], minlength=256)
    if not counts.any():
        return 255
    weights = counts * np.arange(256.0) ** 2
    return float(np.quantile(np.arange(256), 0.6, weights=weights, method="inverted_cdf"))


def _patches(ink: Bytes, threshold: int) -> tuple[Ints, Ints, Bytes]:
    """For each pixel above the threshold: its patch, its place in the flat picture, its level."""
    inked = ink > threshold
    places = np.flatnonzero(inked)
    return scipy.ndimage.label(inked, TOUCHING)[0].take(places), places, ink.take(places)
