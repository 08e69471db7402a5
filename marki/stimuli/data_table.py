"""A table as columns of cells, before any is given a part to play."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from marki.common.arrays import Array, Floats
from marki.common.sheets import Row, Sheet, heading_key, is_number
from marki.errors import MarkiError, suggestion
from marki.stimuli.header import SAMPLE_ROWS, find_header, is_missing, mostly_numbers
from marki.stimuli.sources import name_words, spelling

_QUANTITY = re.compile(r"\W{0,3}\d[\d.,'\u2019\s]*+(?!st|nd|rd|th)\D*")  # 5 cm or $5, but not 5th


class DataTable:
    """The rows of a CSV file or of an array."""

    def __init__(
        self,
        sheet: Sheet,
        header: list[str] | None,
        rows: Sequence[Sequence[Any]] | Array,
        lines: Sequence[int],
        class_names: Sequence[str] = (),
    ) -> None:
        self.sheet, self.path, self.rows, self.lines = sheet, sheet.path, rows, lines
        self.headed = header is not None
        self.class_names = class_names  # where the classes are numbered, and named at the top
        given = [spelling(name) for name in header or []]
        given += [""] * (len(rows[0]) - len(given))
        uses = Counter(given)
        self.columns = [
            Column(self, at, name if name and uses[name] == 1 else f"column {at + 1}", name)
            for at, name in enumerate(given)
        ]

    @classmethod
    def of_sheet(cls, sheet: Sheet) -> Self:
        header, rows, width, class_names = find_header(sheet)
        cells = [sheet.padded(row, width) for row in rows]
        return cls(sheet, header, cells, [row.line for row in rows], class_names)

    @classmethod
    def of_array(cls, path: Path, values: Array, header: list[str] | None) -> Self:
        """An array of numbers, or of text that is read as a CSV file's cells are."""
        texts = np.strings.strip(values).tolist() if values.dtype.kind == "U" else []
        sheet = Sheet(path, [Row(*row) for row in enumerate(texts, 1)], counted_in="row")
        return cls(sheet, header, texts or values, range(1, len(values) + 1))

    @cached_property
    def numbers(self) -> Floats:
        """(row, column), and not finite where a cell holds no number."""
        if isinstance(self.rows, np.ndarray):
            return self.rows if self.rows.dtype.kind == "f" else self.rows.astype(np.float64)
        numbers = self.sheet.numbers(chain.from_iterable(self.rows))
        size = len(self.rows) * len(self.columns)
        return np.fromiter(numbers, np.float64, size).reshape(len(self.rows), -1)

    def names(self) -> list[str]:
        place = f"{spelling(self.path.name)} {self.sheet.counted_in}"
        return [f"{place} {line}" for line in self.lines]

    def find(self, heading: str) -> "Column | None":
        """The column with this heading, or else the only one that is spelt nearly so."""
        alike = self._by_key.get(heading_key(heading), [])
        exact = [column for column in alike if column.heading == heading]
        return next(iter(exact or (alike if len(alike) == 1 else [])), None)

    def chosen(self, names: Sequence[str], asker: str) -> list["Column"]:
        """The columns that a setting gives by heading, by number from 1, or as a range."""
        chosen = []
        for name in names:
            span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", name)
            if column := self.find(name):
                chosen.append(column)
            elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(self.columns):
                chosen += self.columns[int(span[1]) - 1 : int(span[2] or span[1])]
            else:
                raise self.lacks(name, asker)
        return list(dict.fromkeys(chosen))

    def lacks(self, heading: str, asker: str) -> MarkiError:
        headings = [column.heading for column in self.columns[:100]]
        return MarkiError(
            f"{self.path} has no column {heading!r}, which {asker} asks for. "
            + suggestion(heading, headings)
        )

    @cached_property
    def _by_key(self) -> dict[str, list["Column"]]:
        found: dict[str, list[Column]] = {}
        for column in self.columns:
            found.setdefault(heading_key(column.heading), []).append(column)
        return found


class Column:
    def __init__(self, table: DataTable, at: int, heading: str, given: str) -> None:
        self.table, self.at = table, at
        self.heading = heading  # "column 3" where the file gives none, or the same one twice
        self.key, self.heading_words = heading_key(given), name_words(given)

    @property
    def numbers(self) -> Floats:
        return self.table.numbers[:, self.at]

    @cached_property
    def cells(self) -> list[str]:
        return [str(row[self.at]) for row in self.table.rows]

    @cached_property
    def texts(self) -> list[str]:
        """The cells as the names of things: 1.0 is 1."""
        names = {cell: _name(cell) for cell in set(self.cells)}
        return [names[cell] for cell in self.cells]

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each text occurs, missing values aside."""
        counts = Counter(self.texts)
        return Counter({text: counts[text] for text in counts if not is_missing(text)})

    @cached_property
    def is_numeric(self) -> bool:
        if isinstance(self.table.rows, np.ndarray) or np.isfinite(self.numbers[:SAMPLE_ROWS]).all():
            return True
        return mostly_numbers(self._sample)

    @cached_property
    def is_worded(self) -> bool:
        """Words, as against numbers, numbers with units, or nothing at all."""
        return not self.is_numeric and not self.is_quantities and bool(self.counts)

    @property
    def is_quantities(self) -> bool:
        return 2 * sum(_QUANTITY.fullmatch(c) is not None for c in self._sample) > len(self._sample)

    @property
    def is_empty(self) -> bool:
        return not self.is_numeric and not any(self.cells)

    @cached_property
    def has_fractions(self) -> bool:
        numbers = self.numbers[np.isfinite(self.numbers)]
        return self.is_numeric and bool((numbers != np.rint(numbers)).any())

    @property
    def repeats(self) -> bool:
        """Whether there are several values, and each comes twice or more on average."""
        return 2 <= len(self.counts) <= max(2, len(self.cells) / 2)

    def error(self, text: str, problem: str) -> MarkiError:
        """An error that points to the first cell with this text."""
        line = self.table.lines[self.texts.index(text)]
        return self.table.sheet.error(line, problem, self.heading)

    def check_spelling(self, what: str) -> None:
        """Refuse a word that differs from a commoner one only in its case or a full stop."""
        usual: dict[str, str] = {}
        for text, _ in Counter(self.texts).most_common():
            key = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
            if len(key) > 2 and usual.setdefault(key, text) != text:
                raise self.error(
                    text, f"is {text!r} the {what} {usual[key]!r}? Spell them alike, or rename one."
                )

    @cached_property
    def _sample(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)][:SAMPLE_ROWS]


def _name(cell: str) -> str:
    if is_number(cell) and re.search("[.,]|[eE][-+]", cell):
        number = float(cell.replace(",", ".").replace("\u2212", "-"))
        if number.is_integer():
            return str(int(number))
    return spelling(cell)
