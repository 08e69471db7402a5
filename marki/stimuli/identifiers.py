"""Columns that number or name a table's rows. In a sorted table they give the class away."""

import numpy as np

from marki.stimuli.data_table import Column
from marki.stimuli.header import SAMPLE_ROWS, SMALL_TABLE_ROWS

_ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "unnamed"}
# Things are numbered under these headings, but also measured: a UV index, a seat's row.
_NUMBERING_WORDS = {
    *("index", "idx", "row", "no", "nr", "num", "number", "sno", "serial", "sample", "record"),
    *("obs", "observation", "case", "subject", "patient", "participant"),
}


def is_identifier(column: Column) -> bool:
    """Whether a column surely numbers or names the rows."""
    words = column.heading_words
    if _ID_WORDS.intersection(words) or (column.at == 0 and column.table.headed and not column.key):
        return not column.has_fractions and (column.is_numeric or not column.repeats)
    if column.key in _NUMBERING_WORDS or _NUMBERING_WORDS.intersection(words[-1:]):
        return counts_rows(column) or (column.key in _NUMBERING_WORDS and _all_differ(column))
    if column.at == 0 and (not column.table.headed or column.key == "1"):  # readr writes ...1
        numbers = column.numbers
        return len(numbers) >= 5 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
    return False


def may_be_identifier(column: Column) -> bool:
    """By its heading, or by holding nearly a number per row where an identifier would stand."""
    if column.key in _ID_WORDS | _NUMBERING_WORDS:
        return column.is_numeric
    leads = column.at == 0 and not column.table.headed
    if not (leads or _NUMBERING_WORDS.intersection(column.heading_words)) or column.has_fractions:
        return False
    rows = len(column.numbers)
    return rows > SMALL_TABLE_ROWS and len(column.counts) > 0.9 * rows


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
