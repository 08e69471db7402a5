"""Finding the training table's columns in a later table, to test on or to classify."""

import re
from collections.abc import Collection

import numpy as np

from marki.errors import MarkiError
from marki.stimuli.bars import Columns
from marki.stimuli.data_table import Column, DataTable
from marki.stimuli.header import is_missing
from marki.stimuli.identifiers import counts_rows
from marki.stimuli.sources import some

Matches = dict[str, Column]
"""A later table's columns, by the training table's headings."""


def match(table: DataTable, known: Columns, classes: Collection[str]) -> Matches:
    """By heading where both tables have them, and else by place. Every feature is found."""
    wanted = known.feature_headings
    unnamed = all(re.fullmatch(r"column \d+", heading) for heading in wanted)
    if not table.headed or unnamed:
        if matches := _by_place(table, known, classes):
            return matches
        if known.headings:
            raise MarkiError(
                f"{table.path} has {len(table.columns)} columns, which do not line up with those "
                f"of the training table: {some(known.headings, 12)}. Give it the same ones."
            )
    found = {name: table.find(name) for name in (*wanted, *known.headings)}
    for heading in wanted:
        if not found[heading]:
            raise table.lacks(heading, "the training table")
    return {heading: column for heading, column in found.items() if column}


def _by_place(table: DataTable, known: Columns, classes: Collection[str]) -> Matches | None:
    """The table may lack the class and the unused columns, and may have its rows numbered."""
    unlabelled = [heading for heading in known.headings if heading != known.class_heading]

    def lined_up(columns: list[Column]) -> Matches | None:
        for headings in (known.feature_headings, known.headings, unlabelled):
            if len(headings) == len(columns):
                return dict(zip(headings, columns, strict=True))
        return None

    def has_its_classes(matches: Matches) -> bool:
        label = matches.get(known.class_heading)
        return (
            not label
            or all(map(is_missing, label.texts))
            or any(map(classes.__contains__, label.counts))
        )

    first, *rest = table.columns
    steps = np.diff(first.numbers)
    may_number = first.is_numeric and not first.has_fractions and (steps > 0).all()
    plain = lined_up(table.columns)
    numbered = lined_up(rest) if known.headings and (may_number or counts_rows(first)) else None
    if not numbered or not has_its_classes(numbered):
        return plain
    if not plain or not has_its_classes(plain):
        return numbered
    if counts_rows(first) or (len(steps) >= 2 and (steps == 1).all()):
        raise MarkiError(
            f"{table.path}: column 1 may number the rows, or be a feature. Leave only the "
            f"{len(known.feature_headings)} columns of features."
        )
    return plain
