"""Which columns of a table are features. Where one is in doubt, the user is asked."""

import json
from itertools import groupby

from marki.errors import MarkiError
from marki.stimuli.class_column import (
    CLASS_HEADINGS,
    is_filled_with_words,
    is_hinted,
    is_twin,
    unnumbered,
)
from marki.stimuli.data_table import Column, DataTable
from marki.stimuli.identifiers import counts_rows, is_identifier, may_be_identifier
from marki.stimuli.sources import some

_MOST_WORDS = 32  # a column with more distinct words is a feature only if it is asked for


def likely_features(table: DataTable, label: Column | None) -> list[Column]:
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
    apart = dict.fromkeys([features[0], *unnumbered(features)] if table.headed else features)
    doubts = {column: doubt for column in apart if (doubt := _doubt(column, label))}
    if doubts and len(features) > 1:
        sure = [column for column in features if column not in doubts]
        leave_out = f"set {_setting(sure)}" if sure else "name the others in data.features"
        raise MarkiError(
            f"{table.path}: {some([f'{c.heading} {doubt}' for c, doubt in doubts.items()])}. "
            f"Such a column can give the class away. To leave it out, {leave_out}; "
            f"if it is a true feature, set {_setting(features)}."
        )
    return features


def _holds_a_feature(column: Column) -> bool:
    # Numbers that are badly written are kept, and will be named.
    if column.is_numeric or column.is_quantities:
        return True
    kinds = len(column.counts)
    few = kinds <= _MOST_WORDS if column.repeats else 2 <= kinds < min(len(column.cells), 6)
    return few and is_filled_with_words(column)


def _doubt(column: Column, label: Column | None) -> str | None:
    if counts_rows(column):
        return "counts as row numbers do"
    if may_be_identifier(column):
        return "may be an identifier"
    if label and is_hinted(column) and is_twin(column, label):
        return "may be the class under another name"
    return None


def _renames(column: Column, label: Column) -> bool:
    """Such as label_name beside label, or species beside target."""
    telling = {"name", *CLASS_HEADINGS, *label.heading_words}
    return bool(telling.intersection(column.heading_words)) and is_twin(column, label)


def _setting(columns: list[Column]) -> str:
    names = [column.heading for column in columns]
    if len(names) > 5:
        runs = groupby(enumerate(columns), lambda pair: pair[1].at - pair[0])
        spans = [[column.at + 1 for _, column in run] for _, run in runs]
        names = [f"{span[0]}-{span[-1]}" for span in spans]
    return f"data.features={json.dumps(names, ensure_ascii=False, separators=(',', ':'))}"
