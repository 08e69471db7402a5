"""A table's rows become numbers with a class each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from marki import limits
from marki.common.arrays import Array, Floats
from marki.common.sheets import is_number, read_sheet
from marki.errors import MarkiError, suggestion
from marki.settings.data import Data
from marki.stimuli.bars import Columns, word_feature
from marki.stimuli.class_column import likely_class
from marki.stimuli.data_table import Column, DataTable
from marki.stimuli.features import likely_features
from marki.stimuli.identifiers import is_identifier
from marki.stimuli.idx import file_sha256
from marki.stimuli.matching import match
from marki.stimuli.slides import Recipe
from marki.stimuli.sources import Source, natural, some, spelling


class NoClassColumn(MarkiError):
    """A test table has the features, but no classes to score against."""


def read_table(path: Path, data: Data, like: Source | None) -> Source:
    """A CSV table. Its columns are those of `like`, or of the settings, or are worked out."""
    table = DataTable.of_sheet(read_sheet(path))
    if like:
        used = match(table, like, set(like.labels.tolist()))
        label = used.get(like.class_heading) or _renamed_class(table, list(used.values()))
        source = _source(table, like, used, label, _labels(label))
    else:
        features = table.chosen(data.features or [], "data.features")
        label = _class_column(table, data.label, features)
        labels = _labels(label)
        source = _first_source(table, features or likely_features(table, label), label, labels)
    return replace(source, sha256={source.title: file_sha256(path)})


def array_table(table: DataTable, labels: Array, data: Data, like: Source | None) -> Source:
    """The rows of an array, whose classes are given apart."""
    if like:
        return _source(table, like, match(table, like, ()), None, labels)
    features = table.chosen(data.features or [], "data.features")
    if not features:
        features = likely_features(table, None) if table.headed else table.columns
    return _first_source(table, features, None, labels)


def read_rows(recipe: Recipe, path: Path) -> tuple[list[str], Floats]:
    """The names of a table's rows, and their features as the recipe has them."""
    table = DataTable.of_sheet(read_sheet(path))
    return table.names(), _numbers(table, recipe, match(table, recipe, set(recipe.classes)))


def _class_column(table: DataTable, name: str | None, features: list[Column]) -> Column:
    taken = set(features)
    if not name:
        return likely_class(table, [column for column in table.columns if column not in taken])
    label, *more = table.chosen([name], "data.label")
    if more:
        raise MarkiError(f"data.label is {name}, but the class is one column.")
    if label in taken:
        raise MarkiError(f"{table.path}: {label.heading} is both the class and a feature.")
    return label


def _renamed_class(table: DataTable, matched: list[Column]) -> Column:
    taken = set(matched)
    if spare := [c for c in table.columns if c not in taken and not is_identifier(c)]:
        return likely_class(table, spare)
    raise NoClassColumn(
        f"{table.path} has no column of classes, so it cannot be scored. To have its rows "
        "answered, give it to marki classify."
    )


def _first_source(
    table: DataTable, features: list[Column], label: Column | None, labels: Array
) -> Source:
    words = {column.heading: _words(column) for column in features if column.is_worded}
    names: list[str] = []
    for heading in (column.heading for column in features):
        names += [word_feature(heading, word) for word in words.get(heading, [])] or [heading]
    if len(names) > limits.RETINA_SIDE**2 and words:
        raise MarkiError(
            f"{table.path}: with a feature for each word of {some(list(words))} there are "
            f"{len(names):,}, and no retina holds them. Choose fewer with data.features."
        )
    first = table.columns[0]
    numbered = first is not label and first not in features and is_identifier(first)
    columns = Columns(
        features=names,
        words=words,
        headings=[column.heading for column in table.columns[int(numbered) :]],
        class_heading=label.heading if label else "",
    )
    return _source(table, columns, {column.heading: column for column in features}, label, labels)


def _source(
    table: DataTable,
    columns: Columns,
    found: Mapping[str, Column],
    label: Column | None,
    labels: Array,
) -> Source:
    used = [found[heading] for heading in columns.feature_headings]
    taken = {label, *used}
    unused = [column.heading for column in table.columns if column not in taken]
    parts = [f"class from {label.heading}"] if label else []
    parts.append(f"features {some([column.heading for column in used], 12)}")
    if unused:
        parts.append(f"not used: {some(unused)}")
    title = spelling(table.path.name)
    return Source(
        title,
        _numbers(table, columns, found),
        labels,
        np.array(table.names()),
        notes=[f"Columns of {title}: {'; '.join(parts)}."],
        **columns.layout,
    )


def _labels(column: Column) -> Array:
    texts, counts = column.texts, Counter(column.texts)
    for missing in (
        "",
        "NA",
        "NaN",
        "nan",
        "n/a",
        "N/A",
        "#N/A",
    ):  # as R, pandas, numpy and Excel write it
        if missing in counts:
            problem = f"the class is {missing or 'empty'}. Fill it in, or delete the row."
            raise column.error(missing, problem)
    table, once = column.table, [text for text in counts if counts[text] == 1]
    if not table.headed and len(texts) > 10 and once == texts[:1]:
        raise table.sheet.error(
            table.lines[0], "this may be a header or a row. Give the table a header of words."
        )
    for text in once if column.is_numeric and column.repeats else ():
        if not (is_number(text) and text.isascii()):
            raise column.error(
                text, f"{text!r} is no number, as the other classes are. Correct it."
            )
    column.check_spelling("class")
    numbered = {str(number): spelling(name) for number, name in enumerate(table.class_names)}
    return np.array([numbered.get(text, text) for text in texts])


def _words(column: Column) -> list[str]:
    column.check_spelling("word")
    return natural(set(column.texts) - {""})


def _numbers(table: DataTable, columns: Columns, found: Mapping[str, Column]) -> Floats:
    """(row, feature)"""
    headings = columns.feature_headings
    plain = [found[heading] for heading in headings if heading not in columns.words]
    numbers = table.numbers.take([column.at for column in plain], axis=1)
    if not np.isfinite(numbers).all():
        row, place = divmod(int(np.isfinite(numbers).argmin()), len(plain))
        try:
            table.sheet.number(plain[place].cells[row], table.lines[row], plain[place].heading)
        except MarkiError as error:
            raise MarkiError(f"{error} To leave the column out, set data.features.") from None
    if not columns.words:
        return numbers
    return np.column_stack(
        [
            _indicators(found[h], columns.words[h]) if h in columns.words else found[h].numbers
            for h in headings
        ]
    )


def _indicators(column: Column, words: Sequence[str]) -> Floats:
    """(row, word): 1 under each row's word. An empty cell has none."""
    known = {"", *words}
    for text in column.texts:
        if text not in known:
            problem = f"the training table has no {text!r} there. {suggestion(text, words)}"
            raise column.error(text, problem)
    indicators: Floats = (np.array(column.texts)[:, None] == np.array(words)).astype(np.float64)
    return indicators
