"""Which marks make one figure. Lengths are in sizes of the page's usual figure, unless they say."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from marki.stimuli.page.dots import join_dots
from marki.stimuli.page.marks import DOT_AREA, Mark, box_gaps, weighted_median

_SPECK = 0.2  # of the third largest mark: smaller ones have no say in what is usual
_SMALLEST = 0.33  # what is smaller and stands alone is dirt

# Parts of a figure.
_INSIDE = 0.6  # of a mark's box lies in that of the figure it belongs to
_REACH = 1.0  # no part is further away
_BREAK, _WIDEST_BREAK = 0.07, 0.4  # a gap in a stroke, on a crowded and on an open page
_CLOSE = 0.2  # but two digits of a number may be this close on any page
_BREAK_SHARE, _ENOUGH_GAPS = 0.45, 5  # of the usual gap between figures, if there are so many
_FULL = 0.62  # a mark that is less tall than this, against its neighbour, may be a part of it
_PART = 0.3  # such a part lies this near
_LARGEST = 1.45  # a figure made of parts is no larger,
_STACKED = 1.25  # or than this, if the parts could be figures themselves
_ABOVE, _BESIDE = 0.3, 0.6  # of their width, and of their height, such marks have in common
_ACCENT, _WITH_ACCENT = 0.5, 1.8  # of its letter's height; and the size of the two together
_STEM, _WITH_DOT = 0.7, 2.1  # the width of a j, of its height; and the height of an i


def usual_size(marks: Sequence[Mark]) -> float:
    sizes = np.sort([mark.size for mark in marks])
    sizes = sizes[sizes > _SPECK * sizes[-3:][0]]
    return weighted_median(sizes, sizes)


def figures_of(marks: list[Mark], gap: float) -> list[Mark]:
    """The figures that these marks make. Those within `gap` of each other are one in any case."""
    marks = join_dots(marks)
    marks = _join(marks, 0, lambda a, b, _: _is_inside(a, b))
    for _ in range(2):  # once the parts are together, the usual size is better known
        marks = _join_parts(marks)
    size = usual_size(marks)
    if gap:
        marks = _join(marks, gap * size, lambda a, b, distance: True)
    return [mark for mark in marks if mark.size > _SMALLEST * size]


def _join(
    marks: list[Mark], reach: float, belong: Callable[[Mark, Mark, float], bool]
) -> list[Mark]:
    """Go through the pairs whose boxes are within reach, nearest first."""
    pairs = np.argwhere(np.triu(box_gaps(marks) <= reach, 1)).tolist()
    groups = {mark: [mark] for mark in marks}
    group_of = {mark: mark for mark in marks}
    for distance, i, j in sorted((marks[i].distance(marks[j]), i, j) for i, j in pairs):
        one, other = sorted((group_of[marks[i]], group_of[marks[j]]), key=lambda mark: mark.size)
        if one is not other and belong(one, other, distance):
            both = Mark.joined([one, other])
            groups[both] = groups.pop(one) + groups.pop(other)
            group_of.update(dict.fromkeys(groups[both], both))
    return list(groups)


def overlaps(one: Mark, other: Mark) -> tuple[float, float]:
    """How much of the lesser width, and of the lesser height, the two boxes have in common."""
    left, top = max(one.box[0], other.box[0]), max(one.box[1], other.box[1])
    right, bottom = min(one.box[2], other.box[2]), min(one.box[3], other.box[3])
    width, height = min(one.width, other.width), min(one.height, other.height)
    return (right - left) / width, (bottom - top) / height


def _is_inside(small: Mark, large: Mark) -> bool:
    across, down = overlaps(small, large)
    return across > 0 and across * down > _INSIDE


def _join_parts(marks: list[Mark]) -> list[Mark]:
    size = usual_size(marks)
    full = [mark for mark in marks if mark.size > _FULL * size]
    dust = DOT_AREA * float(np.median([mark.pen for mark in full])) ** 2
    is_part = functools.partial(
        _is_part, size=size, dust=dust, widest_break=_widest_break(full, size)
    )
    return _join(marks, _REACH * size, is_part)


def _widest_break(full: list[Mark], size: float) -> float:
    if len(full) < _ENOUGH_GAPS:
        return _BREAK * size
    usual = np.median(np.partition(box_gaps(full), 1, axis=1)[:, 1])
    return float(np.clip(_BREAK_SHARE * usual, _BREAK * size, _WIDEST_BREAK * size))


def _is_part(
    small: Mark, large: Mark, distance: float, size: float, dust: float, widest_break: float
) -> bool:
    size = max(size, min(large.size, _LARGEST * size))
    width = (max(small.box[2], large.box[2]) - min(small.box[0], large.box[0])) / size
    height = (max(small.box[3], large.box[3]) - min(small.box[1], large.box[1])) / size
    across, down = overlaps(small, large)
    near, tiny = distance < _PART * size, small.size < _SMALLEST * size
    if len(small.points) < dust:
        return distance < _BREAK * size
    if _is_inside(small, large) or (tiny and height < _WITH_DOT and _is_dot_of(small, large)):
        return True
    if near and small.height < _ACCENT * large.height and small.middle.imag < _top_third(large):
        return max(width, height) < _WITH_ACCENT  # or the loose bar of a 5
    if max(width, height) > _LARGEST:
        return False
    if side_by_side(small, large):
        return distance < min(widest_break, _CLOSE * size)
    if distance < widest_break or (tiny and near):
        return True
    if not tiny and across > _ABOVE and down < _BESIDE:
        return height < _STACKED
    if across < 0 and abs(small.middle.imag - large.middle.imag) < large.height / 6:
        return False  # a minus sign
    return near and (small.is_simple or width < _STACKED)


def _top_third(mark: Mark) -> float:
    return mark.box[1] + mark.height / 3


def _is_dot_of(dot: Mark, stem: Mark) -> bool:
    above = dot.box[3] <= stem.box[1] and abs(dot.middle.real - stem.middle.real) < stem.height / 2
    return above and stem.width < _STEM * stem.height


def side_by_side(one: Mark, other: Mark) -> bool:
    """Whether these stand as two digits of a number do."""
    lower, taller = sorted((one.height, other.height))
    return lower > _FULL * taller and overlaps(one, other)[1] > _BESIDE
