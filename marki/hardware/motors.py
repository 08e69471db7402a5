"""The motors that turn the potentiometers, and their gears.

    travel = drive * gain * curve(pulse length)       one curve for each direction

The shaft follows once the backlash is taken up, as far as its end stops.
"""

from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.hardware.device import State, constant, device, record, subroutine
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import Potentiometers, read_wiper, uv_per_degree
from marki.settings.hardware import PotentiometerSettings


class Motors(NamedTuple):
    up_curve: Floats  # pulse in us, travel in uV
    down_curve: Floats
    gain: Floats
    half_backlash_uv: float

    slack_uv: State[Floats]  # where the motor stands within the backlash

    pulse: Any  # the one under way
    running: Ints  # its motors
    drive: Floats  # and their supply, from -1 to 1


def build_motors(settings: PotentiometerSettings, parts: Parts) -> Motors:
    count, units = len(parts.motor_gain), np.array([[1000.0], [uv_per_degree(settings)]])
    return Motors(
        constant(parts.up_curve * units),
        constant(parts.down_curve * units),
        constant(parts.motor_gain, np.float64),
        float(round(settings.backlash_deg * uv_per_degree(settings) / 2)),
        slack_uv=np.zeros(count),
        pulse=record(motors=0, start_us=0, turned_us=0),
        running=np.zeros(count + 1, np.uint32),
        drive=np.zeros(count + 1),
    )


@device
def begin_pulse(motors: Motors, count: int, now_us: int) -> None:
    """Start the first so many of the motors that `running` names."""
    pulse = motors.pulse[0]
    pulse.motors, pulse.start_us, pulse.turned_us = count, now_us, 0


@subroutine
def turn(motors: Motors, pots: Potentiometers, now_us: int) -> None:
    """Let the motors run up to now. Any number of calls within a pulse add up the same."""
    pulse, half_uv, stop_uv = motors.pulse[0], motors.half_backlash_uv, pots.stop_uv
    before_us, after_us = pulse.turned_us, max(now_us - pulse.start_us, pulse.turned_us)
    pulse.turned_us = after_us
    before_uv = travel(motors.down_curve, before_us), travel(motors.up_curve, before_us)
    after_uv = travel(motors.down_curve, after_us), travel(motors.up_curve, after_us)
    running = motors.running[: pulse.motors]
    for place, pot in enumerate(running):
        drive, gain = motors.drive[place], motors.gain[pot]
        step_uv = np.rint(gain * (drive * _by_direction(after_uv, drive)))
        step_uv -= np.rint(gain * (drive * _by_direction(before_uv, drive)))
        motor_uv = motors.slack_uv[pot] + (0.0 if pots.seized[pot] else step_uv)
        slack_uv = motors.slack_uv[pot] = _within(motor_uv, half_uv)
        pots.shaft_uv[pot] = _within(pots.shaft_uv[pot] + motor_uv - slack_uv, stop_uv)
    for pot in running:
        read_wiper(pots, pot)


@device
def _by_direction(down_and_up: tuple[float, float], drive: float) -> float:
    """Without a branch, which the processor would guess wrongly half the time."""
    return down_and_up[0] * (drive <= 0) + down_and_up[1] * (drive > 0)


@device
def _within(value: float, limit: float) -> float:
    value = value if value < limit else limit
    return value if value > -limit else -limit


@device
def end_pulse(motors: Motors, pots: Potentiometers, now_us: int) -> None:
    turn(motors, pots, now_us)
    motors.pulse[0].motors = 0
    pots.moved[0] = True


@device
def travel(curve: Floats, pulse: float) -> float:
    """How far the average motor gets, in the curve's units. Its last piece goes on for ever."""
    if pulse <= curve[0, 0]:
        return 0.0
    end = 1
    while end < curve.shape[1] - 1 and curve[0, end] < pulse:
        end += 1
    speed = (curve[1, end] - curve[1, end - 1]) / (curve[0, end] - curve[0, end - 1])
    return float(curve[1, end - 1] + speed * (pulse - curve[0, end - 1]))
