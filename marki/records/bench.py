"""Bench data: measured curves and devices, put in place of the parametric ones."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from marki.arrays import Floats
from marki.errors import MarkiError
from marki.hardware.parts import Parts
from marki.settings.scenario import Scenario
from marki.sheets import read_sheet


def with_measured(parts: Parts, scenario: Scenario) -> Parts:
    files = scenario.measured
    measured: dict[str, Any] = {}
    if files.motor_travel:
        pulse_ms, up_deg, down_deg = _curve(files.motor_travel, "pulse_ms", "up_deg", "down_deg")
        measured["up_curve"] = _travel(files.motor_travel, pulse_ms, up_deg)
        measured["down_curve"] = _travel(files.motor_travel, pulse_ms, down_deg)
    if files.track:
        measured["track_curve"] = _track(files.track, scenario.potentiometers.travel_deg)
    if files.photocell:
        measured["cell_curve"] = _photocell(files.photocell)
    if files.cell_gains:
        measured["cell_gain"] = _devices(files.cell_gains, "cell", "gain", parts.cell_gain, 0)
    if files.motor_gains:
        measured["motor_gain"] = _devices(
            files.motor_gains, "potentiometer", "gain", parts.motor_gain, 0
        )
    if files.r_offsets:
        measured["offset_v"] = _devices(
            files.r_offsets, "r_unit", "offset_v", parts.offset_v, -1000
        )
    return dataclasses.replace(parts, **measured)


def _curve(path: Path, *columns: str) -> Floats:
    """The columns in rising order of the first. Repeated readings of one point are averaged."""
    sheet = read_sheet(path)
    table = np.array(
        [
            [sheet.number(row[column], line, column) for column in columns]
            for line, row in sheet.records(columns)
        ]
    ).reshape(-1, len(columns))
    points, which, repeats = np.unique(table[:, 0], return_inverse=True, return_counts=True)
    if len(points) < 2:
        raise MarkiError(f"{path}: a curve needs at least two different values of {columns[0]}.")
    if points[0] < 0 or np.abs(table).max() > 1e9:
        raise MarkiError(f"{path}: {columns[0]} cannot be negative, nor any value above 1e9.")
    return np.array([points, *(np.bincount(which, values) / repeats for values in table.T[1:])])


def _travel(path: Path, pulse_ms: Floats, travel_deg: Floats) -> Floats:
    """Start the curve where the motor starts: where its first moving piece comes down to zero."""
    travel_deg = np.abs(travel_deg)  # downward travel may be written with its sign
    first = int(np.flatnonzero((travel_deg == 0) | (pulse_ms == 0)).max(initial=-1)) + 1
    if first == len(pulse_ms):
        raise MarkiError(f"{path}: the longest pulse must move the motor, both up and down.")
    start_ms = pulse_ms[first - 1] if first else 0.0
    pulse_ms, travel_deg = pulse_ms[first:], travel_deg[first:]
    if len(pulse_ms) > 1 and travel_deg[1] > travel_deg[0]:
        ms_per_deg = (pulse_ms[1] - pulse_ms[0]) / (travel_deg[1] - travel_deg[0])
        start_ms = max(start_ms, pulse_ms[0] - travel_deg[0] * ms_per_deg)
    # A longer pulse passes through every shorter one, so scatter cannot take travel back.
    return np.array([[start_ms, *pulse_ms], [0.0, *np.maximum.accumulate(travel_deg)]])


def _track(path: Path, travel_deg: float) -> Floats:
    curve = _curve(path, "angle_deg", "kohm")
    if curve[0, 0] != 0 or not np.isclose(curve[0, -1], travel_deg):
        raise MarkiError(
            f"{path}: angle_deg runs from {curve[0, 0]:g} to {curve[0, -1]:g}, but must run from 0"
            f" to potentiometers.travel_deg, which is {travel_deg:g}."
        )
    if curve[1].min() < 0 or not curve[1, 0] < curve[1, -1] == curve[1].max():
        raise MarkiError(f"{path}: kohm must rise from the lower stop to the whole track's.")
    return curve


def _photocell(path: Path) -> Floats:
    curve = _curve(path, "lux", "kohm")
    if (curve[0] > 0).sum() < 2 or curve[1].min() <= 0 or curve[1, -1] >= curve[1, 0]:
        raise MarkiError(
            f"{path}: give at least two lit readings, with kohm above 0 and falling as lux rises."
        )
    return curve


def _devices(path: Path, key: str, column: str, drawn: Floats, above: float) -> Floats:
    """Devices that the file leaves out keep their drawn values."""
    sheet, values, seen = read_sheet(path), drawn.copy(), set()
    for line, row in sheet.records((key, column)):
        number, value = (sheet.number(row[name], line, name) for name in (key, column))
        if not (number.is_integer() and 0 <= number < len(values)) or number in seen:
            raise sheet.error(line, f"list each of 0 to {len(values) - 1} at most once.", key)
        if not above < value <= 1000:
            raise sheet.error(line, f"it must be above {above} and at most 1000.", column)
        seen.add(number)
        values[int(number)] = value
    return values
