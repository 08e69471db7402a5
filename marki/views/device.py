"""The weight device as fitted, with any measured points on it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from marki.analysis.device import pulse_train
from marki.common.arrays import Floats
from marki.hardware.motors import softened, travel
from marki.hardware.parts import Parts
from marki.records.bench_motor import WAYS, degrees_moved, motor_readings
from marki.settings.scenario import Scenario
from marki.training.schedule import pulse_us
from marki.views.style import GivenAxes, Size, colour, legend_below, new_panels

_NEAR = 0.05  # of a pulse's length, or of the travel: such a reading belongs on the line
_LONGEST_SHOWN = 4  # times the train's pulse


def is_special(scenario: Scenario) -> bool:
    pots = scenario.potentiometers
    return bool(scenario.measured.motor_travel or pots.soft_bounds or pots.step_noise)


def plot_device(
    scenario: Scenario, parts: Parts, ax: GivenAxes | None = None, figsize: Size | None = None
) -> Figure:
    """Three panels: a train of pulses up and down, and one step by angle and by pulse length."""
    pots, usual_ms = scenario.potentiometers, pulse_us(scenario, parts) / 1000
    points = _points(scenario)
    lengths_ms = points[0][0][points[0][0] > 0]
    pulse_ms = (
        lengths_ms[abs(np.log(lengths_ms / usual_ms)).argmin()] if len(lengths_ms) else usual_ms
    )
    train_deg = pulse_train(scenario, parts, max(round(1000 * pulse_ms), 1))
    curves = (
        softened(parts.up_curve, -pots.soft_bounds),
        softened(parts.down_curve, pots.soft_bounds),
    )
    with new_panels(3, ax, figsize, panel_in=(5.2, 2.5)) as (figure, (train, by_angle, by_length)):
        count = len(train_deg) // 2
        for way, (curve, (given_ms, angle_deg, moved_deg)) in enumerate(
            zip(curves, points, strict=True)
        ):
            numbers, name = np.arange(count + 1) + way * count, ("up", "down")[way]
            train.plot(numbers, train_deg[numbers], "-", color=colour(way), label=name)
            share, long_ms = np.linspace(0, 1, 101), np.linspace(0, _LONGEST_SHOWN * pulse_ms, 201)
            long_ms *= min(1.2 * max(lengths_ms, default=np.inf) / long_ms[-1], 1)
            steps = [travel(curve, pulse_ms, at) for at in share]
            by_angle.plot(share * pots.travel_deg, steps, "-", color=colour(way))
            by_length.plot(long_ms, [travel(curve, ms) for ms in long_ms], "-", color=colour(way))

            alike = abs(given_ms - pulse_ms) <= _NEAR * pulse_ms
            _mark(by_angle, angle_deg[alike], moved_deg[alike], way)
            off_centre = abs(angle_deg / pots.travel_deg - 0.5)
            central = (off_centre <= off_centre.min(initial=1) + _NEAR / 4) & (
                given_ms <= long_ms[-1]
            )
            _mark(by_length, given_ms[central], moved_deg[central], way)
            # A reading stands one pulse after the place where the train passes its angle.
            sign = 1 - 2 * way
            passed = np.maximum.accumulate(sign * train_deg[numbers])
            on_the_way = alike & (passed[0] <= sign * angle_deg) & (sign * angle_deg <= passed[-1])
            reached, firsts = np.unique(passed, return_index=True)
            after = np.interp(sign * angle_deg[on_the_way], reached, numbers[firsts]) + 1
            ends_deg = (angle_deg + sign * moved_deg)[on_the_way].clip(0, pots.travel_deg)
            _mark(train, after, ends_deg, way, f"{name}, measured")
        train.set(title=f"Pulses of {pulse_ms:.3g} ms", xlabel="Pulses", ylabel="Angle (deg)")
        by_angle.set(title="One such pulse", xlabel="Angle at its start (deg)")
        by_length.set(title="One pulse from the middle", xlabel="Its length (ms)")
        for axes in (by_angle, by_length):
            axes.set(ylabel="Step (deg)", ylim=(0, 1.08 * axes.get_ylim()[1]))
        legend_below(train)
    return figure


def _points(scenario: Scenario) -> list[Floats]:
    """For each way, the readings' pulses, angles and steps."""
    if not (source := scenario.measured.motor_travel):
        return [np.zeros((3, 0))] * 2
    readings = motor_readings(source)
    middle = np.full(len(readings.lines), scenario.potentiometers.travel_deg / 2)
    where = readings["pulse_ms"], readings.columns.get("angle_deg", middle)
    tables = (np.array([*where, degrees_moved(readings, way)]) for way in WAYS)
    return [table[:, np.isfinite(table[2])] for table in tables]


def _mark(axes: Axes, x: Floats, y: Floats, way: int, label: str | None = None) -> None:
    if len(x):
        axes.plot(x, y, "^v"[way], color=colour(way), markersize=5, fillstyle="none", label=label)
