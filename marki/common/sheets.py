"""The one reader and writer of CSV, as spreadsheets and people save it."""

import codecs
import csv
import io
import math
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from marki import limits
from marki.common.file_kinds import refuse_other_kinds
from marki.errors import MarkiError

_DELIMITERS = "\t;,|"  # a tie goes to the earlier: commas between semicolons are decimal
_NUMBER = re.compile(r"[-+\u2212]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")
_COMMON_CELLS = 1024  # pixels take few values: each is parsed once, and stored once
_FORMULA = re.compile(r"['\s]*[-=+@]")


class Row(NamedTuple):
    line: int  # where it starts in the file, from 1
    cells: list[str]  # without the spaces around them


@dataclass(frozen=True)
class Sheet:
    """The rows of a file that are not blank."""

    path: Path
    rows: list[Row]
    delimiter: str = ","
    counted_in: str = "line"  # what a message calls the place of a row

    def records(
        self, required: Sequence[str], optional: Sequence[str] = ()
    ) -> list[tuple[int, dict[str, str]]]:
        """Each row below the header as (line, cells by column name).

        An optional column that the file lacks is left out; a cell that a row lacks is "".
        """
        top = self._header(required)
        header = [heading_key(cell) for cell in self.rows[top].cells]
        places = {}
        for name in (*required, *optional):
            if header.count(heading_key(name)) > 1:
                raise self.error(self.rows[top].line, f"two columns are called {name}. Keep one.")
            if heading_key(name) in header:
                places[name] = header.index(heading_key(name))
        return [
            (row.line, {name: cells[place] for name, place in places.items()})
            for row in self.rows[top + 1 :]
            for cells in [self.padded(row, len(header))]
        ]

    def padded(self, row: Row, width: int) -> list[str]:
        """The row's cells, exactly `width` of them."""
        if len(row.cells) == width:
            return row.cells
        if any(row.cells[width:]):
            raise self.error(
                row.line,
                f"{len(row.cells)} cells, but the sheet has {width} columns. "
                f"Put quotes around any cell that holds {self.delimiter!r}.",
            )
        return row.cells[:width] + [""] * (width - len(row.cells))

    def number(self, text: str, line: int, column: str) -> float:
        """A cell as a finite number, with a decimal point or a decimal comma."""
        if not math.isnan(value := self._number_or_nan(text)):
            return value
        if not text:
            problem = "the cell is empty. Fill it in, or delete the row."
        elif _THOUSANDS.fullmatch(text):
            problem = (
                f"{text!r} may mean {_value(text):g} or {_value(text) * 1000:.0f}. "
                "Save the sheet with decimal points and no thousands separators."
            )
        else:
            problem = f"{text[:60]!r} is not a number. Write plain digits, or delete the row."
        raise self.error(line, problem, column)

    def numbers(self, cells: Iterable[str]) -> Iterator[float]:
        """Many cells at once, with NaN for each that `number` refuses."""
        return map(lru_cache(_COMMON_CELLS)(self._number_or_nan), cells)

    def error(self, line: int, problem: str, column: str = "") -> MarkiError:
        """An error that points into this sheet."""
        across = f", column {column.removeprefix('column ')}" if column else ""
        return MarkiError(f"{self.path}, {self.counted_in} {line}{across}: {problem}")

    def _number_or_nan(self, text: str) -> float:
        if not is_number(text) or not math.isfinite(value := _value(text)):
            return math.nan
        doubt = _THOUSANDS.fullmatch(text)
        return math.nan if doubt and doubt[1] not in self._decimal_marks else value

    def _header(self, required: Sequence[str]) -> int:
        def lacking(index: int) -> list[str]:
            found = {heading_key(cell) for cell in self.rows[index].cells}
            return [name for name in required if heading_key(name) not in found]

        top = min(range(min(len(self.rows), 100)), key=lambda index: len(lacking(index)))
        if missing := lacking(top):
            raise self.error(
                self.rows[top].line,
                f"no column is called {' or '.join(missing)}. "
                f"The header needs: {', '.join(required)}.",
            )
        return top

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that this sheet's unambiguous numbers use, or else its dialect's own."""

        def used(mark: str) -> bool:
            cells = (cell for row in self.rows for cell in row.cells if mark in cell)
            return any(is_number(cell) and not _THOUSANDS.fullmatch(cell) for cell in cells)

        return set(filter(used, ".,")) or {"," if self.delimiter == ";" else "."}


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def heading_key(heading: str) -> str:
    """A heading without the differences that do not matter: case, spaces and joining marks."""
    return re.sub(r"^#|[\s_.()-]", "", heading).casefold()


def _value(text: str) -> float:
    return float(text.replace(",", ".").replace("\u2212", "-"))


def read_sheet(path: Path) -> Sheet:
    """Read a CSV file, whichever of the usual delimiters it has."""
    lines = _lines(path)
    first = list(islice(lines, 400))
    declared = re.match(r'"?sep=([\t;,|: ])"?\n', "".join(first[:1]))
    delimiter = declared[1] if declared else _delimiter("".join(first))
    # The blank line at the end is lost only inside quotes.
    reader = csv.reader(chain(first, lines, "\n"), delimiter=delimiter, skipinitialspace=True)
    cleaned = lru_cache(_COMMON_CELLS)(_cleaned)
    rows, line = [], 1
    try:
        for raw in reader:
            cells = list(map(cleaned, raw))
            if any(cells) and not (declared and line == 1):
                rows.append(Row(line, cells))
            start, line = line, reader.line_num + 1
    except csv.Error as error:
        raise MarkiError(f"{path}, line {line}: {error}. Look for an unclosed quote.") from None
    if raw:
        raise MarkiError(f"{path}, line {start}: a quote is never closed. Close or remove it.")
    if not rows:
        raise MarkiError(f"{path} is empty.")
    return Sheet(path, rows, delimiter)


def sheet_bytes(path: Path) -> bytes:
    """A CSV file as it is on disk."""
    try:
        refuse_other_kinds(path)
        if path.stat().st_size > limits.SHEET_BYTES:
            raise MarkiError(f"{path} is over the limit of {limits.SHEET_BYTES:,} bytes for CSV.")
        return path.read_bytes()
    except OSError as error:
        raise MarkiError(f"Cannot read {path}: {error.strerror}.") from None


def _lines(path: Path) -> Iterator[str]:
    content = sheet_bytes(path)
    if max(map(content.count, b"\r\n")) > limits.SHEET_LINES:
        raise MarkiError(f"{path} is over the limit of {limits.SHEET_LINES:,} lines for CSV.")
    binary = b"\0" in content
    if binary and path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise MarkiError(f"{path} is a binary file of a kind that marki does not read.")
    not_utf8 = MarkiError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".')
    if binary:
        raise not_utf8
    try:
        yield from io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8 from None


def _delimiter(text: str) -> str:
    """The one that cuts the most lines in succession, and the most into equal numbers of cells."""
    lines = [line for line in text[:100_000].split("\n") if line.strip(_DELIMITERS + " ")][:200]

    def regularity(delimiter: str) -> int:
        widths = [len(row) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
        runs = [list(run) for cut, run in groupby(widths, lambda width: width > 1) if cut]
        return max((len(run) + max(Counter(run).values()) for run in runs), default=0)

    best = max(_DELIMITERS, key=regularity)
    # Spaces also part words, so they count only between numbers that nothing else parts.
    spaced = sum(any(map(is_number, line.split())) for line in lines) > len(lines) / 2
    if spaced and regularity(" ") > 2 * regularity(best):
        return " "
    return best if regularity(best) else ","


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run as a formula gets an apostrophe.

    Excel garbles all but ASCII unless a byte-order mark leads, and some programs stumble over the
    mark, so it is written only where it is needed.
    """
    plain = True

    def written(cell: object) -> object:
        nonlocal plain
        if not isinstance(cell, str):
            return cell
        plain &= cell.isascii()
        return _guarded(cell)

    with tempfile.SpooledTemporaryFile(2**24) as body:
        writer = csv.writer(codecs.getwriter("utf-8")(body), lineterminator="\n")
        writer.writerows(map(written, row) for row in chain([header], rows))
        body.seek(0)
        with path.open("wb") as file:
            file.write(b"" if plain else codecs.BOM_UTF8)
            shutil.copyfileobj(body, file)


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def _cleaned(cell: str) -> str:
    text = cell.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
