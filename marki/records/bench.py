"""Bench data: measured curves and devices, put in place of the parametric ones."""

import dataclasses
from typing import Any

import numpy as np

from marki.common.arrays import Floats
from marki.hardware.parts import Parts
from marki.records.bench_columns import JITTER, BenchColumns, read_bench
from marki.records.bench_motor import fitted_motor
from marki.settings.catalogue import catalogue
from marki.settings.scenario import Scenario
from marki.settings.unused import refuse_if_changed

# For each file of single devices: their array among the parts, and a lower bound.
_DEVICES = {
    "cell_gains": ("cell_gain", 0),
    "motor_gains": ("motor_gain", 0),
    "r_offsets": ("offset_v", -1000),
}


def with_measured(parts: Parts, scenario: Scenario) -> Parts:
    given = scenario.measured
    measured: dict[str, Any] = {}
    if given.motor_travel:
        measured["up_curve"], measured["down_curve"] = fitted_motor(scenario)
    if given.track:
        track = read_bench("track", given.track)
        measured["track_curve"] = _track(track, scenario.potentiometers.travel_deg)
    if given.photocell:
        cell = read_bench("photocell", given.photocell)
        curve = measured["cell_curve"] = _photocell(cell)
        if curve[0, 0] == 0:
            refuse_if_changed(scenario, "camera.dark_kohm", f"if {cell.name} has no row at 0 lx")
    for part, (name, _) in _DEVICES.items():
        if getattr(given, part):
            measured[name] = _devices(scenario, part, getattr(parts, name))
    return dataclasses.replace(parts, **measured)


def _track(readings: BenchColumns, travel_deg: float) -> Floats:
    angle_deg, kohm = readings["angle_deg"], readings["kohm"]
    ends = f"it must run from 0 to potentiometers.travel_deg, which is {travel_deg:g}."
    for end, at_deg in (
        (angle_deg == angle_deg.min(), 0),
        (angle_deg == angle_deg.max(), travel_deg),
    ):
        readings.refuse(end & (abs(angle_deg - at_deg) > JITTER * travel_deg), "angle_deg", ends)
    curve = readings.curve("angle_deg", "kohm", near=JITTER * travel_deg / 2)
    curve[0] = np.interp(curve[0], curve[0, [0, -1]], [0, travel_deg])
    whole = curve[1, -1]
    rising = "it must rise from 0 or more at the lower stop to the whole track's."
    readings.refuse(
        (abs(kohm - whole / 2) > whole * (0.5 + JITTER)) | (curve[1, 0] >= whole), "kohm", rising
    )
    curve[1] = curve[1].clip(0, whole)
    return curve


def _photocell(readings: BenchColumns) -> Floats:
    readings.refuse(readings["lux"] < 0, "lux", "it cannot be negative.")
    readings.refuse(readings["kohm"] <= 0, "kohm", "it must be above 0.")
    curve = readings.curve("lux", "kohm")
    brightest = readings["lux"] == readings["lux"].max()
    falls = (curve[0] > 0).sum() > 1 and curve[1, -1] < curve[1, 0]
    readings.refuse(
        brightest & (not falls), "kohm", "give two or more lit readings, falling as lux rises."
    )
    return curve


def _devices(scenario: Scenario, part: str, drawn: Floats) -> Floats:
    """Devices that the file leaves out keep their drawn values."""
    readings, above = read_bench(part, getattr(scenario.measured, part)), _DEVICES[part][1]
    key, column = readings.columns
    numbers, values = readings.numbers(key, len(drawn)), drawn.copy()
    outside = (readings[column] <= above) | (readings[column] > 1000)
    readings.refuse(outside, column, f"it must be above {above} and at most 1000.")
    values[numbers] = readings[column]
    if len(numbers) == len(values):
        (spread,) = (one.key for one in catalogue().values() if one.measured_by == part)
        refuse_if_changed(scenario, spread, f"for the devices that {readings.name} leaves out")
    return values
