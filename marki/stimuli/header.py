"""Which line of a CSV table is the header, and where its rows begin."""

from collections import Counter
from typing import NamedTuple

from marki.common.sheets import Row, Sheet, is_number
from marki.errors import MarkiError

SAMPLE_ROWS = 200
"""So many rows show what a column holds."""

SMALL_TABLE_ROWS = 30
"""Up to here, a column's values may well all differ, by chance or by design."""

_MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"))


class Layout(NamedTuple):
    header: list[str] | None
    rows: list[Row]
    width: int
    class_names: list[str]  # scikit-learn's files number the classes, and name them at the top


def find_header(sheet: Sheet) -> Layout:
    width, first = _usual_width(sheet.rows), _filled(sheet.rows[0])
    if first[:2] == [str(len(sheet.rows) - 1), str(width - 1)] and not mostly_numbers(first[2:]):
        header, rows, class_names = None, sheet.rows[1:], first[2:]
    else:
        (header, rows), class_names = _header_and_rows(sheet, width), []
    if not rows:
        raise MarkiError(f"{sheet.path} has no rows of numbers below its header.")
    return Layout(header, rows, max(len(header or []), _usual_width(rows)), class_names)


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def _header_and_rows(sheet: Sheet, width: int) -> tuple[list[str] | None, list[Row]]:
    rows = sheet.rows
    start = _first_data(rows, width)
    if start < len(rows) and _numbers_columns(rows[start], width):
        return _filled(rows[start]), rows[start + 1 :]
    top = max(range(start), key=lambda index: sum(map(bool, rows[index].cells)), default=None)
    if top is None or len(_filled(rows[top])) < max(width - 1, min(width, 2)):
        if top is not None and start < len(rows) and len(_filled(rows[top])) > 2:
            raise sheet.error(
                rows[top].line,
                f"{len(_filled(rows[top]))} headings stand over {width} columns. Name every "
                "column; numbers with decimal commas need semicolons between them.",
            )
        return None, rows[start:]
    header, body = _filled(rows[top]), rows[top + 1 :]
    if header[0] == "#" and sheet.delimiter == " " and len(header) > width:
        header = header[1:]  # numpy writes the header as a comment
    header[0] = header[0].removeprefix("# ")
    if len(rows[top].cells) == width - 1 and all(row.cells[0].isdecimal() for row in body):
        header = ["", *header]  # R leaves out the heading of its row numbers
    return header, body


def _first_data(rows: list[Row], width: int) -> int:
    sample = [row.cells + [""] * width for row in rows[-SAMPLE_ROWS:]]
    numeric = [at for at in range(width) if mostly_numbers([cells[at] for cells in sample])]
    numeric = numeric or [at for at in range(width) if is_number(sample[-1][at])]

    def is_data(index: int) -> bool:
        cells = _filled(rows[index])
        if numeric:
            numbers = any(is_number(cells[at]) for at in numeric if at < len(cells))
            return numbers and (len(cells) >= width or is_number(cells[0]))
        # Where all is words, those of a row come again below it, and those of a header do not.
        below = [row.cells for row in rows[index + 1 : index + SAMPLE_ROWS]]
        again = sum(any(row[at : at + 1] == [c] for row in below) for at, c in enumerate(cells))
        return 2 * again >= width > 1

    searched = range(len(rows) if numeric else min(len(rows), SAMPLE_ROWS))
    return next(filter(is_data, searched), len(rows))


def _numbers_columns(row: Row, width: int) -> bool:
    """pandas heads columns that have no names 0, 1, 2 and so on."""
    numbers = [cell for cell in row.cells if is_number(cell)]
    least = 4 if row.cells[0] else 2  # the heading of its index is blank
    return len(numbers) >= max(least, width - 2) and numbers == list(map(str, range(len(numbers))))


def _filled(row: Row) -> list[str]:
    cells = row.cells.copy()
    while not cells[-1]:
        cells.pop()
    return cells


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(_filled(row)) for row in rows[-SAMPLE_ROWS:])
    return max(widths, key=lambda width: (widths[width], width))
