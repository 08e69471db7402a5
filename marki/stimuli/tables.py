"""CSV tables: which line is the header, which column is the class, and which are features."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from marki.arrays import Floats
from marki.errors import MarkiError, suggestion
from marki.sheets import Row, Sheet, heading_key, is_number, read_sheet
from marki.stimuli.idx import file_sha256
from marki.stimuli.slides import Recipe
from marki.stimuli.sources import Source, some, spelling

_LABEL_HEADINGS = ("label", "class", "target", "species", "category")
_ROW_HEADINGS = ("", "#", "id", "index", "row", "rownames", "rowid", "no", "nr", "unnamed:0")
_QUANTITY = re.compile(r"\W{0,3}\d")
_MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "-")


def read_table(path: Path, label: str | None, features: Sequence[str] | None) -> Source:
    """A table's rows with their classes. Columns that are not named are worked out."""
    table = _Table.of(read_sheet(path))
    chosen = [table.column(name, "data.features") for name in features or []]
    label_at = table.column(label, "data.label") if label else table.likely_label(chosen)
    if label_at in chosen:
        raise MarkiError(f"{path}: {table.headings[label_at]} is both the class and a feature.")
    chosen = chosen or table.likely_features(label_at)
    labels = table.labels(label_at)
    used = [table.headings[at] for at in chosen]
    unused = [name for at, name in enumerate(table.headings) if at not in (label_at, *chosen)]
    title = spelling(path.name)
    note = f"Columns of {title}: class from {table.headings[label_at]}; features {some(used, 12)}"
    note += f"; not used: {some(unused)}." if unused else "."
    return Source(
        title,
        list(table.numbers(chosen)),
        np.array(labels),
        np.array(table.names()),
        notes=[note],
        sha256={title: file_sha256(path)},
        features=used,
    )


def read_rows(recipe: Recipe, path: Path) -> tuple[list[str], Floats]:
    """The names and rows of a table to classify: it has the recipe's features, or just as many."""
    table = _Table.of(read_sheet(path))
    if not table.headed and len(table.headings) == len(recipe.features):
        return table.names(), table.numbers(range(len(recipe.features)))
    return table.names(), table.numbers([table.column(n, "the run") for n in recipe.features])


@dataclass(frozen=True)
class _Table:
    sheet: Sheet
    headings: list[str]  # "column 3" where the file gives none
    given: list[str] | None  # the header as written
    body: list[Row]  # all as wide as the headings
    class_names: list[str]  # where the classes are numbered, and named at the top

    @property
    def headed(self) -> bool:
        return self.given is not None

    @classmethod
    def of(cls, sheet: Sheet) -> "_Table":
        header, rows, class_names = _layout(sheet)
        if not rows:
            raise MarkiError(f"{sheet.path} has no rows of numbers below its header.")
        width = max(len(header or []), _usual_width(rows))
        body = [Row(row.line, sheet.padded(row, width)) for row in rows]
        if header is not None:
            header = header + [""] * (width - len(header))
        names = [spelling(name) for name in header or [""] * width]
        headings = [
            name if name and names.count(name) == 1 else f"column {at + 1}"
            for at, name in enumerate(names)
        ]
        return cls(sheet, headings, header, body, class_names)

    def names(self) -> list[str]:
        return [f"{spelling(self.sheet.path.name)} line {row.line}" for row in self.body]

    def cells(self, at: int) -> list[str]:
        return [row.cells[at] for row in self.body]

    def column(self, name: str, asker: str) -> int:
        keys = [heading_key(heading) for heading in self.headings]
        if name in self.headings:
            return self.headings.index(name)
        if keys.count(heading_key(name)) == 1:
            return keys.index(heading_key(name))
        if name.isdecimal() and 1 <= int(name) <= len(keys):
            return int(name) - 1
        raise MarkiError(
            f"{self.sheet.path} has no column {name!r}, which {asker} asks for. "
            + suggestion(name, self.headings)
        )

    def likely_label(self, features: list[int]) -> int:
        free = [
            at
            for at in range(len(self.headings))
            if at not in features and any(self.cells(at)) and not self._counts_rows(at)
        ]
        named = [at for at in free if heading_key(self.headings[at]) in _LABEL_HEADINGS]
        worded = [at for at in free if not self._is_numeric(at)]
        candidates = named or worded or free[-1:]
        if len(candidates) > 1:
            candidates = [at for at in candidates if self._repeats(at) and all(self.cells(at))]
        if len(candidates) != 1 or not (named or self._repeats(candidates[0])):
            raise MarkiError(
                f"{self.sheet.path}: it is not clear which column holds the class. "
                f"Set data.label to one of: {some(self.headings, 12)}."
            )
        return candidates[0]

    def likely_features(self, label: int) -> list[int]:
        features = []
        for at in range(len(self.headings)):
            if at == label or not any(self.cells(at)) or self._counts_rows(at):
                continue
            # Words are left out. Numbers that are badly written are not, and will be named.
            if any(_QUANTITY.match(row.cells[at]) for row in self.body[:200]):
                features.append(at)
        if not features:
            raise MarkiError(
                f"{self.sheet.path} has no column of numbers beside the class. "
                "Separate the columns with commas, semicolons or tabs."
            )
        return features

    def labels(self, at: int) -> list[str]:
        cells, heading = self.cells(at), self.headings[at]
        for missing in ("", "NA", "NaN", "#N/A"):  # as R, pandas and spreadsheets write it
            if missing in cells:
                line = self.body[cells.index(missing)].line
                problem = f"the class is {missing or 'empty'}. Fill it in, or delete the row."
                raise self.sheet.error(line, problem, heading)
        counts = Counter(cells)
        if (
            not self.headed
            and len(cells) > 10
            and [c for c in counts if counts[c] == 1] == cells[:1]
        ):
            raise self.sheet.error(
                self.body[0].line,
                "this may be a header or a row. Give the table a header of words.",
            )
        self._check_spelling(at, counts)
        names = {cell: spelling(re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell)) for cell in counts}
        numbered = {str(number): spelling(name) for number, name in enumerate(self.class_names)}
        return [numbered.get(names[cell], names[cell]) for cell in cells]

    def _check_spelling(self, at: int, counts: Counter[str]) -> None:
        usual: dict[str, str] = {}
        for cell, _ in counts.most_common():
            key = unicodedata.normalize("NFKC", cell).casefold().rstrip(".")
            if len(key) > 2 and spelling(usual.setdefault(key, cell)) != spelling(cell):
                raise self.sheet.error(
                    self.body[self.cells(at).index(cell)].line,
                    f"is {cell!r} the class {usual[key]!r}? Spell them alike, or rename one.",
                    self.headings[at],
                )

    def numbers(self, columns: Sequence[int]) -> Floats:
        numbers = np.empty((len(self.body), len(columns)))
        for index, (line, cells) in enumerate(self.body):
            numbers[index] = [self._number(cells[at], line, at) for at in columns]
        return numbers

    def _number(self, cell: str, line: int, at: int) -> float:
        try:
            return self.sheet.number(cell, line, self.headings[at])
        except MarkiError as error:
            raise MarkiError(f"{error} To leave the column out, set data.features.") from None

    def _is_numeric(self, at: int) -> bool:
        return _mostly_numbers([row.cells[at] for row in self.body[:200]])

    def _repeats(self, at: int) -> bool:
        """Whether a column could be classes: few values, and none of them a fraction."""
        values = set(self.cells(at))
        fractions = any(is_number(v) and re.search(r"[.,]\d*[1-9]", v) for v in values)
        return not fractions and len(values) <= max(len(self.body) / 2, min(len(self.body), 30))

    def _counts_rows(self, at: int) -> bool:
        """Row numbers and other identifiers. In a sorted table they would give the class away."""
        cells = self.cells(at)
        if self.given and heading_key(self.given[at]) in _ROW_HEADINGS:
            return len(set(cells)) == len(cells) or (bool(self.given[at]) and self._is_numeric(at))
        if len(cells) < 5 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
            return False
        numbers = np.array([int(cell) for cell in cells])
        consecutive = (np.diff(np.sort(numbers)) == 1).all()
        rising = at == 0 and not self.headed and (np.diff(numbers) > 0).all()
        return bool(consecutive or rising if len(cells) > 30 else consecutive and numbers[0] < 2)


def _layout(sheet: Sheet) -> tuple[list[str] | None, list[Row], list[str]]:
    """The header if there is one, the rows of data, and the class names of a counted table."""
    rows = sheet.rows
    width = _usual_width(rows)
    first = _filled(rows[0])
    if first[:2] == [str(len(rows) - 1), str(width - 1)] and not _mostly_numbers(first[2:]):
        return None, rows[1:], first[2:]  # scikit-learn's own: rows, features, class names
    sample = [row.cells + [""] * width for row in rows[-200:]]
    numeric = [at for at in range(width) if _mostly_numbers([cells[at] for cells in sample])]
    numeric = numeric or [at for at in range(width) if is_number(sample[-1][at])]

    def is_data(row: Row) -> bool:
        numbers = sum(is_number(row.cells[at]) for at in numeric if at < len(row.cells))
        return numbers > 0 and (len(_filled(row)) >= width or is_number(row.cells[0]))

    start = next((index for index, row in enumerate(rows) if is_data(row)), len(rows))
    if start < len(rows) and _numbers_columns(rows[start], width):
        return _filled(rows[start]), rows[start + 1 :], []
    top = max(range(start), key=lambda index: sum(map(bool, rows[index].cells)), default=None)
    if top is None or len(_filled(rows[top])) < max(width - 1, min(width, 2)):
        if top is not None and start < len(rows) and len(_filled(rows[top])) > 2:
            raise sheet.error(
                rows[top].line,
                f"{len(_filled(rows[top]))} headings stand over {width} columns. Name every "
                "column; numbers with decimal commas need semicolons between them.",
            )
        return None, rows[start:], []
    header = _filled(rows[top])
    if len(rows[top].cells) == width - 1 and all(r.cells[0].isdecimal() for r in rows[top + 1 :]):
        header = ["", *header]  # R leaves out the heading of its row numbers
    return header, rows[top + 1 :], []


def _numbers_columns(row: Row, width: int) -> bool:
    """pandas heads columns that have no names 0, 1, 2 and so on."""
    numbers = [cell for cell in row.cells if is_number(cell)]
    return len(numbers) >= max(4, width - 2) and numbers == [str(n) for n in range(len(numbers))]


def _filled(row: Row) -> list[str]:
    cells = row.cells.copy()
    while not cells[-1]:
        cells.pop()
    return cells


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(_filled(row)) for row in rows[-200:])
    return max(widths, key=lambda width: (widths[width], width))


def _mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell.casefold() not in _MISSING]
    return 2 * sum(map(is_number, present)) > len(present)
