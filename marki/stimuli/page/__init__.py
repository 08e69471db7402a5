"""Finding the figures on a page, in reading order.

Nothing here is compiled, so that `marki cut` need not wait for numba.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from marki.common.arrays import Bytes
from marki.errors import MarkiError
from marki.stimuli.page.grouping import figures_of
from marki.stimuli.page.ink import ink_on_page
from marki.stimuli.page.lines import marks_between_lines
from marki.stimuli.page.marks import Mark, TooManyMarks
from marki.stimuli.page.rows import in_rows, tilt
from marki.stimuli.page.strays import are_several, without_frames, without_strays
from marki.stimuli.pictures import Picture, opened, quiet_pillow, reduced

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of the upright picture, as Pillow's `crop` takes them."""

_PAGE_PIXELS = 2048  # along the longer side: a ballpoint's line is still a pixel or two wide
_LEAST_PIXELS, _LEAST_SHARE = 10, 1 / 150  # a smaller figure could not be read
_LEAST_PAGE_PIXELS = 40  # a smaller picture has no room for two, with their margins
_TILTED_FIGURES, _TILTED_DEG = 4, 3  # with fewer figures, or less tilt, none is turned upright

_GAPS = (0.4, 0.8, 1.6, 3.2, 6.4)  # that training pictures are tried with
_GAP_MARGIN = 2  # another picture of the same class may be so much more widely spaced


@dataclass(frozen=True)
class Figure:
    box: Box
    picture: Bytes  # the figure alone and upright, in black on white


@dataclass(frozen=True)
class Page:
    grey: Bytes  # the picture, perhaps reduced
    scale: float  # the picture's pixels to one of those
    rows: list[list[Figure]]
    several: bool  # whether these are figures in their own right, and not the pieces of one

    @property
    def figures(self) -> list[Figure]:
        return [figure for row in self.rows for figure in row]

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each figure's row, and its place in the row, both from 1."""
        return [(row, at + 1) for row, some in enumerate(self.rows, 1) for at in range(len(some))]


def find_page(picture: Picture, gap: float = 0.0) -> Page:
    """The figures on a picture. Marks within `gap` of each other, in their own sizes, are one."""
    if not 0 <= gap < math.inf:
        raise MarkiError(f"The gap is {gap}. Give a share of a mark's size, such as 0.5.")
    source, name = opened(picture)
    with quiet_pillow():
        grey, (width, height) = reduced(source, name, _PAGE_PIXELS)
    try:
        figures = _figures(_marks(grey), gap, grey)
    except TooManyMarks as error:
        raise MarkiError(f"Cannot find the figures on {name}: {error}") from None
    scale, angle = max(width, height) / max(grey.shape), tilt(figures) if figures else 0.0
    turn_deg = math.degrees(angle) if len(figures) >= _TILTED_FIGURES else 0.0

    def figure(mark: Mark) -> Figure:
        left, top, right, bottom = (round(scale * edge) for edge in mark.box)
        box = left, top, min(right, width), min(bottom, height)
        return Figure(box, _on_white(mark, turn_deg if abs(turn_deg) > _TILTED_DEG else 0))

    rows = [[figure(mark) for mark in row] for row in in_rows(figures, angle)] if figures else []
    return Page(grey, scale, rows, are_several(figures))


def gap_to_bridge(classes: Sequence[Sequence[Bytes]]) -> float | None:
    """The gap with which `find_page` leaves such pictures whole; None if there is no such gap.

    A class counts only if most of its pictures come apart, as words and dice faces do.
    """
    widest = 0.0
    for greys in classes:
        gaps = [_least_gap(grey) for grey in greys]
        if 2 * np.count_nonzero(gaps) > len(gaps):
            widest = max(widest, *gaps)
    return _GAP_MARGIN * widest if widest < math.inf else None


def _least_gap(grey: Bytes) -> float:
    try:
        marks = _marks(grey)
    except TooManyMarks:
        return math.inf
    whole = (gap for gap in (0.0, *_GAPS) if not are_several(_figures(marks, gap, grey)))
    return next(whole, math.inf)


def _marks(grey: Bytes) -> list[Mark]:
    if min(grey.shape) < _LEAST_PIXELS or max(grey.shape) < _LEAST_PAGE_PIXELS:
        return []
    return without_frames(marks_between_lines(*ink_on_page(grey)), max(grey.shape))


def _figures(marks: list[Mark], gap: float, grey: Bytes) -> list[Mark]:
    least = max(_LEAST_PIXELS, _LEAST_SHARE * max(grey.shape))
    figures = without_strays(figures_of(marks, gap)) if marks else []
    return [figure for figure in figures if figure.size >= least]


def _on_white(mark: Mark, turn_deg: float) -> Bytes:
    ink = Image.fromarray((mark.ink * (255 / mark.levels.max())).round().astype(np.uint8))
    ink = ink.rotate(turn_deg, Image.Resampling.BILINEAR, expand=True)
    return ~np.asarray(ImageOps.expand(ink.crop(ink.getbbox()), 2 + mark.size // 4))
