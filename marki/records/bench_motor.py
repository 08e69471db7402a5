"""A measured motor: how far it travels, by direction, pulse length and the angle it starts from."""

import functools
from pathlib import Path

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.errors import MarkiError
from marki.hardware.parts import motor_curves
from marki.records.bench_columns import JITTER, BenchColumns, averaged, read_bench, same_points
from marki.settings.scenario import Scenario

WAYS = ("up_deg", "down_deg")
_ANGLES = 301
_SLOPE_SPAN = 1.19  # a slope is taken between pulses at least this far apart, for the jitter
_SLIP = 0.25  # of the longest travel: a longer pulse that falls so far short is a mistake


def fitted_motor(scenario: Scenario) -> tuple[Floats, Floats]:
    """The curves, up and down, of the measured motor if there is one."""
    if not (source := scenario.measured.motor_travel):
        return motor_curves(scenario.potentiometers)
    fit = _fit.__wrapped__ if isinstance(source, Path) else _fit  # a file may have changed
    return fit(source, scenario.potentiometers.travel_deg)


def motor_readings(source: Path | str) -> BenchColumns:
    return read_bench("motor_travel", source, "angle_deg", gaps=WAYS)


def degrees_moved(readings: BenchColumns, way: str) -> Floats:
    """Downward travel may be written with its sign. A little the other way is jitter, and
    shows how little is no travel at all."""
    moved_deg = readings[way] * (-1 if np.nansum(readings[way]) < 0 else 1)
    backward = moved_deg < -2.5 * JITTER * np.nanmax(moved_deg, initial=0)
    readings.refuse(backward, way, "the other readings go the opposite way.")
    return np.where(moved_deg <= -2 * np.nanmin(moved_deg, initial=0), 0.0, moved_deg)


@functools.lru_cache(4)
def _fit(source: Path | str, travel_deg: float) -> tuple[Floats, Floats]:
    readings = motor_readings(source)
    readings.refuse(readings["pulse_ms"] < 0, "pulse_ms", "it cannot be negative.")
    if "angle_deg" in readings.columns:
        readings.refuse(
            abs(readings["angle_deg"] / travel_deg - 0.5) > 0.5 + JITTER,
            "angle_deg",
            f"angles run from 0 at the lower stop to potentiometers.travel_deg, {travel_deg:g}.",
        )
    else:
        readings.curve("pulse_ms", "pulse_ms")
    up, down = (_curve(readings, way, travel_deg) for way in WAYS)
    return up, down


def _curve(readings: BenchColumns, way: str, travel_deg: float) -> Floats:
    moved_deg = degrees_moved(readings, way)
    known = np.isfinite(moved_deg)
    given_ms, moved_deg = readings["pulse_ms"][known], moved_deg[known]
    if not (given_ms.any() and moved_deg[given_ms == given_ms.max()].any()):
        raise MarkiError(
            f"{readings.name}: the longest pulse must move the motor, both up and down."
        )
    (pulse_ms, table), point = np.split(averaged(given_ms, moved_deg), 2), same_points(given_ms)
    if "angle_deg" in readings.columns:
        angle_deg, even = readings["angle_deg"][known], np.linspace(0, travel_deg, _ANGLES)
        near = JITTER * travel_deg / 4
        columns = (averaged(angle_deg[at], moved_deg[at], near) for at in _each(point))
        table = np.transpose([np.interp(even, *column) for column in columns])
    mean, slipped = table.mean(axis=0), np.zeros_like(known)
    slipped[known] = (np.maximum.accumulate(mean) - mean > _SLIP * mean.max())[point]
    readings.refuse(slipped, way, "a shorter pulse went much further. Correct one of them.")
    return _from_standstill(pulse_ms[0], table)


def _each(point: Ints) -> list[Ints]:
    order = np.argsort(point, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(point[order])) + 1)


def _from_standstill(pulse_ms: Floats, table: Floats) -> Floats:
    """Start the curve where the motor starts: where its first moving piece comes down to zero."""
    mean = table.mean(axis=0)
    first = int(np.flatnonzero((mean == 0) | (pulse_ms == 0)).max(initial=-1)) + 1
    start_ms = pulse_ms[first - 1] if first else 0.0
    pulse_ms, table, mean = pulse_ms[first:], table[:, first:], mean[first:]
    second = min(pulse_ms.searchsorted(_SLOPE_SPAN * pulse_ms[0]), len(mean) - 1)
    if mean[second] > mean[0]:
        ms_per_deg = (pulse_ms[second] - pulse_ms[0]) / (mean[second] - mean[0])
        start_ms = max(start_ms, pulse_ms[0] - mean[0] * ms_per_deg)
    # A longer pulse passes through every shorter one, so scatter cannot take travel back.
    curve = np.vstack([pulse_ms, np.maximum.accumulate(table, axis=1)])
    curve = np.column_stack([np.append(start_ms, np.zeros(len(table))), curve])
    before = max(curve[0].searchsorted(pulse_ms[-1] / _SLOPE_SPAN, "right") - 1, 0)
    if before == len(pulse_ms) - 1:
        return curve
    return np.column_stack([curve, 2 * curve[:, -1] - curve[:, before]])  # it goes on at this slope
