"""The operator's schedule: each epoch's slides and pulses, and what those ask of a motor."""

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.common.random_streams import stream
from marki.hardware.device import UV_PER_V
from marki.hardware.motors import travel
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import uv_per_degree
from marki.settings.catalogue import catalogue
from marki.settings.operation import LONGEST_PULSE_MS
from marki.settings.scenario import Scenario

_USUAL_PULSE_MS, _USUAL_FINAL_SHARE = 500.0, 0.03


def lessons(scenario: Scenario, labels: Ints, classes: int, epoch: int) -> tuple[Ints, Ints]:
    """An epoch's slides in the order shown, and the class that the trainer takes each for."""
    training, order = scenario.training, np.arange(len(labels))
    if training.shuffle:
        stream(scenario.seed, "slide order", epoch).shuffle(order)
    taught = labels[order]
    if training.trainer_error_share and classes > 1:
        chance = stream(scenario.seed, "trainer", epoch)
        errs = chance.random(len(order)) < training.trainer_error_share
        taught = (taught + errs * chance.integers(1, classes, len(order))) % classes
    return order, taught


def suited_pulses(scenario: Scenario, up_curve: Floats, down_curve: Floats) -> tuple[float, float]:
    """`pulse_ms` and `final_pulse_share`. Those that are unset are chosen to suit this motor."""
    training, shortest_ms = scenario.training, shortest_pulse_ms(up_curve, down_curve)
    lost_ms = shortest_ms if shortest_ms > _USUAL_PULSE_MS / 2 else 0.0
    first_ms = training.pulse_ms or min(_USUAL_PULSE_MS + lost_ms, LONGEST_PULSE_MS)
    needed = min(round(shortest_ms / first_ms, 6), 1.0)
    return first_ms, training.final_pulse_share or max(_USUAL_FINAL_SHARE, needed)


def shortest_pulse_ms(up_curve: Floats, down_curve: Floats) -> float:
    """It outlasts the dead time a little, and the later way runs 3/4 as long as the other."""
    early_ms, late_ms = sorted((float(up_curve[0, 0]), float(down_curve[0, 0])))
    return late_ms + max(min(late_ms / 5, 10), 3 * (late_ms - early_ms))


def pulse_us(scenario: Scenario, parts: Parts, epoch: int = 0) -> int:
    first_ms, final_share = suited_pulses(scenario, parts.up_curve, parts.down_curve)
    share = final_share ** (epoch / max(scenario.training.epochs - 1, 1))
    return max(round(1000 * first_ms * share), 1)


def rated_deg(scenario: Scenario, parts: Parts, pulse_us: int, *, up: bool = True) -> float:
    """What a pulse asks of a motor: its speed times the length, or what was measured.

    The usual lag is one of the imperfections, but a longer one is allowed for.
    """
    if scenario.measured.motor_travel:
        return travel_deg(parts, pulse_us, up=up)
    pots, usual_ms = scenario.potentiometers, catalogue()["potentiometers.start_lag_ms"].default
    allowed_us = 1000 * max(pots.start_lag_ms - float(usual_ms), 0)
    return pots.speed_deg_per_s * max(pulse_us - allowed_us, 0) / 1e6


def travel_deg(parts: Parts, pulse_us: int, *, up: bool = True) -> float:
    """How far a pulse turns the average motor."""
    return float(travel(parts.up_curve if up else parts.down_curve, pulse_us / 1000))


def learning_rate_v(scenario: Scenario, parts: Parts, epoch: int = 0) -> float:
    """The lecture's learning rate: what an upward pulse asks of a motor, in volts at the wiper."""
    degrees = rated_deg(scenario, parts, pulse_us(scenario, parts, epoch))
    return round(degrees * uv_per_degree(scenario.potentiometers)) / UV_PER_V
