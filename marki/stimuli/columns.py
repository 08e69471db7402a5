"""Which column of a table is the class, and which are features. Where in doubt, ask."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from marki.errors import MarkiError
from marki.stimuli.cells import Column, Table
from marki.stimuli.header import SAMPLE_ROWS
from marki.stimuli.pixels import LEAST_UNNAMED_SIDE, stem
from marki.stimuli.sources import some

MOST_WORDS = 32
"""A column with more distinct words than this is a feature only if it is asked for."""

_MOST_RIVAL_CLASSES = 64  # more values than this cast no doubt on another column
_CLASS_HEADINGS = {"label", "labels", "class", "target", "species"}
# These suggest a class, but features have such words in their headings too.
_CLASS_WORDS = _CLASS_HEADINGS | {
    *("category", "kind", "type", "variety", "group", "digit", "letter", "character", "out"),
    *("output", "outcome", "result", "response", "answer", "decision", "diagnosis", "survived"),
}
_ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "unnamed"}
# Things are numbered under these headings, but also measured: a UV index, a seat's row.
_NUMBERING_WORDS = {
    *("index", "idx", "row", "no", "nr", "num", "number", "sno", "serial", "sample", "record"),
    *("obs", "observation", "case", "subject", "patient", "participant"),
}


def chosen_columns(table: Table, names: Sequence[str], asker: str) -> list[Column]:
    """The columns that a setting gives by heading, by number from 1, or as a range of numbers."""
    chosen = []
    for name in names:
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", name)
        if column := table.find(name):
            chosen.append(column)
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(table.columns):
            chosen += table.columns[int(span[1]) - 1 : int(span[2] or span[1])]
        else:
            raise table.lacks(name, asker)
    return list(dict.fromkeys(chosen))


def likely_class(table: Table, columns: Sequence[Column]) -> Column:
    """The one column, among these, that can be meant as the class."""
    free = [c for c in columns if not c.is_empty and (not is_identifier(c) or c.repeats)]
    named = [column for column in columns if column.key in _CLASS_HEADINGS]
    favourites = _by_heading(named, free) if named else _by_content(free)
    if len(favourites) == 1:
        return favourites[0]
    offered = favourites[1:] and sorted(favourites, key=lambda column: column.at)
    raise MarkiError(
        f"{table.path}: it is not clear which column holds the class. Set data.label to one of: "
        f"{some([column.heading for column in offered or table.columns], 12)}."
    )


def _by_heading(named: list[Column], free: list[Column]) -> list[Column]:
    # Many values under "target" are a measurement to predict, and not classes.
    named = [c for c in named if not c.is_numeric or len(c.counts) <= max(30, len(c.cells) / 4)]
    if len(named) > 1:
        return [column for column in named if column.repeats]
    if not named or named == free[-1:]:
        return named
    ends = dict.fromkeys(free[:1] + free[-1:])
    return named + [c for c in ends if c not in named and _is_hinted(c) and not _twin(c, named[0])]


def _by_content(free: list[Column]) -> list[Column]:
    """Every column that has a claim: by a hint in its heading, by its words, or by its place."""
    if not free:
        return []
    first, last = free[0], free[-1]
    apart = _apart(free)
    if not apart and _is_square(len(free) - 1):  # pixels, with the class before or after
        return [end for end in (first, last) if _is_coded(end) and not _is_lopsided(end)]
    if len(apart) == 1 < len(free) and (_is_coded(apart[0]) or _is_categorical(apart[0])):
        return apart
    hinted = [column for column in free if _is_hinted(column)]
    if hinted == [last]:
        return hinted
    claims = [column for column in free if column in hinted or _is_categorical(column)]
    if not claims and _is_coded(last):
        return [*_rivals(free[:-1]), last]
    if not claims:  # a stimulus of each class
        return [column for column in free if column.is_worded and len(column.cells) <= 30]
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


def _apart(columns: list[Column]) -> list[Column]:
    """Those that are in no numbered series, as p1, p2 and p3 are."""
    stems = Counter(stem(column.heading) for column in columns)
    return [column for column in columns if stems[stem(column.heading)] == 1]


def _is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count >= LEAST_UNNAMED_SIDE**2


def _is_hinted(column: Column) -> bool:
    if column.key == "y":
        return not column.table.find("x") and _is_coded(column)
    if not _CLASS_WORDS.intersection(column.heading_words) or column.has_fractions:
        return False
    return column.repeats or (column.key in _CLASS_WORDS and len(column.cells) <= 30)


def _is_categorical(column: Column) -> bool:
    return column.is_worded and column.repeats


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


def likely_features(table: Table, label: Column | None) -> list[Column]:
    """Every column of numbers or of a few words, but none that would give the class away."""
    features = [
        column
        for column in table.columns
        if column is not label
        and _holds_a_feature(column)
        and not is_identifier(column)
        and not (label and _renames(column, label))
    ]
    if not features:
        raise MarkiError(
            f"{table.path} has no column of numbers, or of a few words, beside the class. "
            "Separate the columns with commas, semicolons or tabs, or set data.features."
        )
    # A series of headings is one kind of measurement, though row numbers may open it as V1.
    apart = dict.fromkeys([features[0], *_apart(features)] if table.headed else features)
    doubts = {column: doubt for column in apart if (doubt := _doubt(column, label))}
    if doubts and (sure := [column for column in features if column not in doubts]):
        raise MarkiError(
            f"{table.path}: {some([f'{c.heading} {doubt}' for c, doubt in doubts.items()])}. "
            f"Such a column can give the class away. To leave it out, set {_setting(sure)}; "
            f"if it is a true feature, set {_setting(features)}."
        )
    return features


def _holds_a_feature(column: Column) -> bool:
    # Numbers that are badly written are kept, and will be named.
    if column.is_numeric or column.is_quantities:
        return True
    return _is_categorical(column) and len(column.counts) <= MOST_WORDS


def is_identifier(column: Column) -> bool:
    """Whether a column surely numbers or names the rows. In a sorted table it tells the class."""
    words = column.heading_words
    if _ID_WORDS.intersection(words) or (column.at == 0 and column.table.headed and not column.key):
        return not column.has_fractions and (column.is_numeric or not column.repeats)
    if column.key in _NUMBERING_WORDS or _NUMBERING_WORDS.intersection(words[-1:]):
        return counts_rows(column) or (column.key in _NUMBERING_WORDS and _all_differ(column))
    if column.at == 0 and (not column.table.headed or column.key == "1"):  # readr writes ...1
        numbers = column.numbers
        return len(numbers) >= 5 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
    return False


def counts_rows(column: Column) -> bool:
    """Whole numbers, all different, that are too orderly to have been measured."""
    if not _all_differ(column) or len(column.numbers) < 5:
        return False
    steps, gaps = np.diff(column.numbers), np.diff(np.sort(column.numbers))
    if len(column.numbers) < 12:
        return bool((steps == 1).all() and column.numbers[0] in (0, 1))
    # By chance, two values are equal once for every two that are neighbours.
    return bool((steps > 0).all() or (steps < 0).all() or (gaps == gaps.min()).sum() >= 11)


def _all_differ(column: Column) -> bool:
    numbers = column.numbers
    parts = numbers[:SAMPLE_ROWS], numbers  # the first is quick, and mostly settles it
    differ = all(np.isfinite(part).all() and len(np.unique(part)) == len(part) for part in parts)
    return differ and not column.has_fractions


def _doubt(column: Column, label: Column | None) -> str | None:
    if counts_rows(column):
        return "counts as row numbers do"
    if column.key in _ID_WORDS | _NUMBERING_WORDS and column.is_numeric:
        return "may be an identifier"
    leads = column.at == 0 and not column.table.headed
    if (leads or _NUMBERING_WORDS.intersection(column.heading_words)) and not column.has_fractions:
        rows = len(column.numbers)
        if rows > 30 and len(column.counts) > 0.9 * rows:
            return "may be an identifier"
    if label and _is_hinted(column) and _twin(column, label):
        return "may be the class under another name"
    return None


def _renames(column: Column, label: Column) -> bool:
    """Such as label_name beside label, or species beside target."""
    telling = {"name", *_CLASS_HEADINGS, *label.heading_words}
    return bool(telling.intersection(column.heading_words)) and _twin(column, label)


def _twin(column: Column, label: Column) -> bool:
    """Whether each value goes with one class, and each class with one value."""
    pairs = set(zip(column.texts, label.texts, strict=True))
    return len(pairs) == len(column.counts) == len(label.counts) < len(label.texts)


def _setting(columns: list[Column]) -> str:
    names = [column.heading for column in columns]
    if len(names) > 5:
        runs = groupby(enumerate(columns), lambda pair: pair[1].at - pair[0])
        spans = [[column.at + 1 for _, column in run] for _, run in runs]
        names = [f"{span[0]}-{span[-1]}" for span in spans]
    return f"data.features={json.dumps(names, ensure_ascii=False, separators=(',', ':'))}"
