"""A patchboard as a CSV file that a person can edit.

    unit,r_unit,threshold,excitatory,inhibitory,class,lamps
    0,0,1,r3c4 r3c5,r4c4,circle,R0
    1,1,1,r9c9,r9c10 r10c9,square,R1
    2,all,0,,,,

The last two columns are a table of their own, and optional: the lamps that name each class.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from marki import limits
from marki.common.arrays import Bools
from marki.common.sheets import Sheet, read_sheet, write_sheet
from marki.errors import MarkiError
from marki.hardware.board import EVERY_R_UNIT, Board

_UNIT_COLUMNS = ("unit", "r_unit", "threshold", "excitatory", "inhibitory")
_CODE_COLUMNS = ("class", "lamps")
_SIGNS = {"excitatory": 1, "inhibitory": -1}
_CELL = re.compile(r"r(\d{1,6})c(\d{1,6})", re.IGNORECASE)
_LAMP = re.compile(r"r(\d{1,6})", re.IGNORECASE)

Words = dict[str, set[int]]
"""The R-units whose lamps light for each class."""


def cell_name(cell: int, side: int) -> str:
    return "r{}c{}".format(*divmod(cell, side))


def lamp_names(word: Bools) -> str:
    return " ".join(f"R{r}" for r in np.flatnonzero(word)) or "none"


def write_board(path: Path, board: Board, code: Bools, classes: Sequence[str]) -> None:
    names = [cell_name(cell, board.side) for cell in range(board.side**2)]
    leads: list[dict[int, list[str]]] = [{1: [], -1: []} for _ in board.threshold]
    for cell, unit, sign in np.c_[board.lead_cell, board.lead_unit, board.lead_sign].tolist():
        leads[unit][sign].append(names[cell])
    units = (
        [unit, "all" if r == EVERY_R_UNIT else r, threshold, *map(" ".join, leads[unit].values())]
        for unit, (r, threshold) in enumerate(np.c_[board.r_unit, board.threshold].tolist())
    )
    words = ([name, lamp_names(word)] for name, word in zip(classes, code, strict=True))
    rows = ((unit or [""] * 5) + (word or [""] * 2) for unit, word in zip_longest(units, words))
    write_sheet(path, _UNIT_COLUMNS + _CODE_COLUMNS, rows)


def read_board(path: Path, side: int) -> tuple[Board, Words]:
    """The board, and the lamp code if the file has one. Rows may stand in any order."""
    sheet = read_sheet(path)
    units: dict[int, tuple[int, int, list[tuple[int, int]]]] = {}
    words: Words = {}
    for line, row in sheet.records(_UNIT_COLUMNS, _CODE_COLUMNS):
        if any(row[column] for column in _UNIT_COLUMNS):
            unit = _whole(sheet, line, row, "unit", 0, limits.A_UNITS)
            if unit in units:
                raise sheet.error(line, f"unit {unit} is listed twice. Keep one row.", "unit")
            every = row["r_unit"].casefold() == "all"
            units[unit] = (
                EVERY_R_UNIT if every else _whole(sheet, line, row, "r_unit", 0, limits.R_UNITS),
                _whole(sheet, line, row, "threshold", -limits.LEADS, limits.LEADS),
                _leads(sheet, line, row, side),
            )
        if name := row.get("class"):
            if name in words:
                raise sheet.error(line, f"{name!r} is listed twice. Keep one row.", "class")
            words[name] = _lamps(sheet, line, row.get("lamps", ""))
    if not units:
        raise MarkiError(f"{path} lists no A-units. Add a row for each below the header.")
    r_unit, threshold, leads = zip(*(units[unit] for unit in sorted(units)), strict=True)
    flat = [(cell, unit, sign) for unit, own in enumerate(leads) for cell, sign in own]
    cell, lead_unit, sign = np.array(flat, np.int64).reshape(-1, 3).T
    return Board(side, cell, lead_unit, sign, np.array(threshold), np.array(r_unit)), words


def _whole(sheet: Sheet, line: int, row: dict[str, str], column: str, low: int, high: int) -> int:
    value = sheet.number(row[column], line, column)
    if not (value.is_integer() and low <= value <= high):
        raise sheet.error(line, f"write a whole number from {low:,} to {high:,}.", column)
    return int(value)


def _leads(sheet: Sheet, line: int, row: dict[str, str], side: int) -> list[tuple[int, int]]:
    leads = []
    for column, sign in _SIGNS.items():
        for name in _items(row[column]):
            found = _CELL.fullmatch(name)
            if not found or max(int(found[1]), int(found[2])) >= side:
                last = cell_name(side**2 - 1, side)
                raise sheet.error(line, f"{name!r} is no cell. Cells are r0c0 to {last}.", column)
            leads.append((int(found[1]) * side + int(found[2]), sign))
    return leads


def _lamps(sheet: Sheet, line: int, text: str) -> set[int]:
    if text.casefold() == "none":
        return set()
    found = [_LAMP.fullmatch(name) for name in _items(text)]
    lamps = [int(lamp[1]) for lamp in found if lamp and int(lamp[1]) < limits.R_UNITS]
    if not lamps or len(lamps) < len(found):
        raise sheet.error(line, f"{text!r} is no list of lamps. Write R0 R2, or none.", "lamps")
    return set(lamps)


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
