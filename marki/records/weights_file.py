"""Weights as CSV: a row for each potentiometer as the console writes, or a trace's last row."""

import re
from pathlib import Path

import numpy as np

from marki.common.arrays import Floats
from marki.common.sheets import heading_key, read_sheet
from marki.errors import MarkiError
from marki.hardware.parts import Parts
from marki.records.bench_columns import BenchColumns

_ENDS = ("a_unit", "r_unit")


def read_weights(path: Path, parts: Parts) -> tuple[Floats, bool]:
    """A weight for each potentiometer, and whether the file gives them in volts."""
    sheet, count = read_sheet(path), len(parts.motor_gain)
    headings = {heading_key(cell) for row in sheet.rows[:100] for cell in row.cells}
    if any(re.fullmatch(r"a\d+r\d+", heading) for heading in headings):
        names = [f"A{a}_R{r}" for a, r in zip(*parts.ends, strict=True)]
        if (
            len(headings & set(map(heading_key, names))) < count
            or len(sheet.rows[-1].cells) > count + 2
        ):
            raise MarkiError(
                f"{path} is not a trace of all {count:,} potentiometers of this machine."
            )
        line, cells = (sheet.records(names) or [(1, {})])[-1]
        return np.array([sheet.number(cells.get(name, ""), line, name) for name in names]), True

    column = "weight" if "weight" in headings else "weight_v"
    keys = ("potentiometer",) if "potentiometer" in headings else _ENDS
    others = [name for name in ("potentiometer", *_ENDS) if name not in keys]
    readings = BenchColumns.of(sheet, (*keys, column), others)
    if keys == _ENDS:
        places = {ends: pot for pot, ends in enumerate(zip(*parts.ends, strict=True))}
        pairs = zip(*(readings[end] for end in _ENDS), strict=True)
        readings.columns["potentiometer"] = np.array([places.get(ends, -1) for ends in pairs])
        no_such = "no potentiometer joins it to that R-unit."
        readings.refuse(readings["potentiometer"] < 0, "a_unit", no_such)
    numbers, weights = readings.numbers("potentiometer", count), np.zeros(count)
    for end, own in zip(_ENDS, parts.ends, strict=True):
        if end in readings.columns:
            other = "this machine's potentiometer is wired otherwise. Is it another machine's file?"
            readings.refuse(readings[end] != own[numbers], end, other)
    if len(numbers) < count:
        raise MarkiError(f"{path} has {len(numbers):,} weights, and this machine {count:,}.")
    weights[numbers] = readings[column]
    return weights, column == "weight_v"
