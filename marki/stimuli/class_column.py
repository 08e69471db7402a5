"""Which column of a table is the class. Where two have a claim, the user is asked."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from marki.errors import MarkiError
from marki.stimuli.data_table import Column, DataTable
from marki.stimuli.header import SMALL_TABLE_ROWS
from marki.stimuli.identifiers import is_identifier
from marki.stimuli.pixels import LEAST_UNNAMED_SIDE, stem
from marki.stimuli.sources import some

_MOST_RIVAL_CLASSES = 64  # more values than this cast no doubt on another column
CLASS_HEADINGS = {"label", "labels", "class", "target", "species"}
# These suggest a class, but features have such words in their headings too.
_CLASS_WORDS = CLASS_HEADINGS | {
    *("category", "kind", "type", "variety", "group", "digit", "letter", "character", "out"),
    *("output", "outcome", "result", "response", "answer", "decision", "diagnosis", "survived"),
}


def likely_class(table: DataTable, columns: Sequence[Column]) -> Column:
    """The one column, among these, that can be meant as the class."""
    free = [c for c in columns if not c.is_empty and (not is_identifier(c) or c.repeats)]
    named = [column for column in columns if column.key in CLASS_HEADINGS]
    favourites = _by_heading(named, free) if named else _by_content(free)
    if len(favourites) == 1:
        return favourites[0]
    offered = sorted(favourites, key=lambda column: column.at) or table.columns
    raise MarkiError(
        f"{table.path}: it is not clear which column holds the class. Set data.label to one of: "
        f"{some([column.heading for column in offered], 12)}."
    )


def _by_heading(named: list[Column], free: list[Column]) -> list[Column]:
    # Many values under "target" are a measurement to predict, and not classes.
    most = max(SMALL_TABLE_ROWS, len(named[0].cells) / 4)
    named = [column for column in named if not column.is_numeric or len(column.counts) <= most]
    if len(named) > 1:
        return [column for column in named if column.repeats]
    if not named or named == free[-1:]:
        return named
    ends = dict.fromkeys(free[:1] + free[-1:])
    return named + [c for c in ends if c not in named and is_hinted(c) and not is_twin(c, named[0])]


def _by_content(free: list[Column]) -> list[Column]:
    """Every column that has a claim: by a hint in its heading, by its words, or by its place."""
    if not free:
        return []
    first, last = free[0], free[-1]
    apart = unnumbered(free)
    if not apart and _is_square(len(free) - 1):  # pixels, with the class before or after
        return [end for end in (first, last) if _is_coded(end) and not _is_lopsided(end)]
    if len(apart) == 1 < len(free) and (_is_coded(apart[0]) or _is_categorical(apart[0])):
        return apart
    hinted = [column for column in free if is_hinted(column)]
    if hinted == [last]:
        return hinted
    claims = [column for column in free if column in hinted or _is_categorical(column)]
    if not claims and _is_coded(last):
        return [*_rivals(free[:-1]), last]
    if not claims:  # a stimulus of each class
        return [c for c in free if is_filled_with_words(c) and len(c.cells) <= SMALL_TABLE_ROWS]
    if _is_numbered_class(first) and not _is_coded(free[1]):  # it stands out
        claims.insert(0, first)
    if _is_coded(last) and len(last.counts) <= _MOST_RIVAL_CLASSES:
        claims.append(last)
    return list(dict.fromkeys(claims))


def _rivals(others: list[Column]) -> list[Column]:
    """The columns of whole numbers that could be the class as well as the last one could."""
    if not others or math.prod(len(c.counts) for c in others) == len(others[0].cells):
        return []  # a truth table
    first, *middle = others
    # With no heading to find it by, the class is at one end.
    named = [column for column in middle if column.table.headed and _is_numbered_class(column)]
    return [first, *named] if _is_evenly_coded(first) else named


def unnumbered(columns: list[Column]) -> list[Column]:
    """Those that are in no numbered series, as p1, p2 and p3 are."""
    stems = Counter(stem(column.heading) for column in columns)
    return [column for column in columns if stems[stem(column.heading)] == 1]


def _is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count >= LEAST_UNNAMED_SIDE**2


def is_hinted(column: Column) -> bool:
    """Whether its heading suggests a class, and its values could be classes."""
    if column.key == "y":
        return not column.table.find("x") and _is_coded(column)
    if not _CLASS_WORDS.intersection(column.heading_words) or column.has_fractions:
        return False
    return column.repeats or (column.key in _CLASS_WORDS and len(column.cells) <= SMALL_TABLE_ROWS)


def _is_categorical(column: Column) -> bool:
    return is_filled_with_words(column) and column.repeats


def is_filled_with_words(column: Column) -> bool:
    """As against a remark here and there."""
    return column.is_worded and 2 * column.cells.count("") < len(column.cells)


def _is_coded(column: Column) -> bool:
    """Whole numbers that could stand for classes: a handful, or a run from 0 or 1."""
    if not column.is_numeric or column.has_fractions or not column.repeats:
        return False
    kinds, numbers = len(column.counts), column.numbers[np.isfinite(column.numbers)]
    return kinds <= 10 or bool(numbers.size and numbers.min() >= 0 and numbers.max() < 1.5 * kinds)


def _is_evenly_coded(column: Column) -> bool:
    """Unlike a count of something, which has a long tail of rare values."""
    if not _is_coded(column):
        return False
    counts = column.counts.values()
    even = len(counts) <= _MOST_RIVAL_CLASSES and max(counts) <= 10 * min(counts)
    return even or len(counts) <= 10


def _is_numbered_class(column: Column) -> bool:
    return _is_evenly_coded(column) and not {"0", "1"}.isdisjoint(column.counts)


def _is_lopsided(column: Column) -> bool:
    """A corner pixel is nearly always the ground, or else takes all manner of values."""
    return max(column.counts.values()) > 0.75 * len(column.cells) or len(column.counts) > 100


def is_twin(column: Column, label: Column) -> bool:
    """Whether each value goes with one class, and each class with one value."""
    pairs = set(zip(column.texts, label.texts, strict=True))
    return len(pairs) == len(column.counts) == len(label.counts) < len(label.texts)
