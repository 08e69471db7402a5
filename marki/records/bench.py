"""Bench data: measured curves and devices, put in place of the parametric ones."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from marki.common.arrays import Floats
from marki.common.sheets import heading_key, read_sheet
from marki.errors import MarkiError
from marki.hardware.parts import Parts, motor_curves
from marki.settings.catalogue import catalogue
from marki.settings.scenario import Scenario
from marki.settings.unused import refuse_if_changed

# For each file of single devices: their array among the parts, the two columns, and a lower bound.
_DEVICES = {
    "cell_gains": ("cell_gain", "cell", "gain", 0),
    "motor_gains": ("motor_gain", "potentiometer", "gain", 0),
    "r_offsets": ("offset_v", "r_unit", "offset_v", -1000),
}


def with_measured(parts: Parts, scenario: Scenario) -> Parts:
    files = scenario.measured
    measured: dict[str, Any] = {}
    if files.motor_travel:
        measured["up_curve"], measured["down_curve"] = fitted_motor(scenario)
    if files.track:
        measured["track_curve"] = _track(files.track, scenario.potentiometers.travel_deg)
    if files.photocell:
        curve = measured["cell_curve"] = _photocell(files.photocell)
        if curve[0, 0] == 0:
            refuse_if_changed(
                scenario, "camera.dark_kohm", f"if {files.photocell} has no row at 0 lx"
            )
    for part, (name, *_) in _DEVICES.items():
        if getattr(files, part):
            measured[name] = _devices(scenario, part, getattr(parts, name))
    return dataclasses.replace(parts, **measured)


def fitted_motor(scenario: Scenario) -> tuple[Floats, Floats]:
    """The curves, up and down, of the measured motor if there is one."""
    if not (path := scenario.measured.motor_travel):
        return motor_curves(scenario.potentiometers)
    pulse_ms, up_deg, down_deg = _curve(path, "pulse_ms", "up_deg", "down_deg")
    return _travel(path, pulse_ms, up_deg), _travel(path, pulse_ms, down_deg)


def _readings(path: Path, *columns: str) -> list[tuple[int, list[float]]]:
    """Each row's line and numbers. A further column could hold a condition, so it is refused."""
    sheet = read_sheet(path)
    records = sheet.records(columns)
    header, known = sheet.rows[-len(records) - 1], set(map(heading_key, ("", *columns)))
    for heading in (cell for cell in header.cells if heading_key(cell) not in known):
        raise sheet.error(
            header.line,
            f"marki would ignore the column {heading}. It reads {', '.join(columns)}: delete the"
            " others, and keep the rows that hold for this part.",
        )
    return [(n, [sheet.number(row[name], n, name) for name in columns]) for n, row in records]


def _curve(path: Path, *columns: str) -> Floats:
    """The columns in rising order of the first. Repeated readings of one point are averaged."""
    table = np.array([row for _, row in _readings(path, *columns)]).reshape(-1, len(columns))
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


def _devices(scenario: Scenario, part: str, drawn: Floats) -> Floats:
    """Devices that the file leaves out keep their drawn values."""
    path, (_, key, column, above) = getattr(scenario.measured, part), _DEVICES[part]
    values, seen = drawn.copy(), set()
    for line, (number, value) in _readings(path, key, column):
        place = f"{path}, line {line}, column"
        if not (number.is_integer() and 0 <= number < len(values)) or number in seen:
            raise MarkiError(f"{place} {key}: list each of 0 to {len(values) - 1} at most once.")
        if not above < value <= 1000:
            raise MarkiError(f"{place} {column}: it must be above {above} and at most 1000.")
        seen.add(number)
        values[int(number)] = value
    if not seen:
        raise MarkiError(f"{path} lists no {key}. Add a row for each below the header.")
    if len(seen) == len(values):
        (spread,) = (one.key for one in catalogue().values() if one.measured_by == part)
        refuse_if_changed(scenario, spread, f"for the devices that {path} leaves out")
    return values
