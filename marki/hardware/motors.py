"""The motors that turn the potentiometers, and their gears.

    travel = drive * gain * curve(pulse length, angle at the start) * noise

There is a curve for each direction. With `soft_bounds` s, that for going up is multiplied by
1 - s x, and the other by 1 + s x, where x runs from -1 at the lower stop to 1 at the upper. The
noise is log-normal with mean 1. The shaft follows once the backlash is taken up, up to its stops.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.hardware.device import State, constant, device, gaussian, record, subroutine
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import Potentiometers, read_wiper, uv_per_degree
from marki.settings.hardware import PotentiometerSettings


class Motors(NamedTuple):
    up_curve: Floats  # pulse in us; then travel in uV, a row for each of some even angles
    down_curve: Floats
    gain: Floats
    half_backlash_uv: float
    log_noise_rms: float
    noise_key: int

    slack_uv: State[Floats]  # where the motor stands within the backlash

    pulse: Any  # the one under way
    running: Ints  # its motors
    drive: Floats  # and their supply, from -1 to 1
    pace: Floats  # their gain with this pulse's noise, and
    angle: Floats  # where they began, from 0 to 1; both are empty unless they matter


def build_motors(settings: PotentiometerSettings, parts: Parts) -> Motors:
    soft, count = settings.soft_bounds, len(parts.motor_gain)
    curves = [softened(parts.up_curve, -soft), softened(parts.down_curve, soft)]
    units = np.array([[1000.0]] + [[uv_per_degree(settings)]] * (len(curves[0]) - 1))
    varying = count if settings.step_noise or len(curves[0]) > 2 else 0
    return Motors(
        constant(curves[0] * units),
        constant(curves[1] * units),
        constant(parts.motor_gain, np.float64),
        float(round(settings.backlash_deg * uv_per_degree(settings) / 2)),
        math.sqrt(math.log1p(settings.step_noise**2)),
        parts.noise_key("step"),
        slack_uv=np.zeros(count),
        pulse=record(motors=0, start_us=0, turned_us=0),
        running=np.zeros(count + 1, np.uint32),
        drive=np.zeros(count + 1),
        pace=np.zeros(varying),
        angle=np.zeros(varying),
    )


def softened(curve: Floats, slope: float) -> Floats:
    """The curve times 1 + slope x."""
    x = np.linspace(-1, 1, max(len(curve) - 1, 2))[:, None]
    return np.vstack([curve[0], curve[1:] * (1 + slope * x)]) if slope else curve


@subroutine
def begin_pulse(motors: Motors, pots: Potentiometers, count: int, now_us: int, number: int) -> None:
    """Start the first so many of the motors that `running` names. `number` decides the noise."""
    pulse, rms = motors.pulse[0], motors.log_noise_rms
    pulse.motors, pulse.start_us, pulse.turned_us = count, now_us, 0
    for place, pot in enumerate(motors.running[: min(count, len(motors.pace))]):
        luck = (
            math.exp(gaussian(motors.noise_key, number, pot, rms) - rms * rms / 2) if rms else 1.0
        )
        motors.pace[place] = motors.gain[pot] * luck
        motors.angle[place] = 0.5 + _within(pots.shaft_uv[pot] / pots.range_uv, 1.0) / 2


@subroutine
def turn(motors: Motors, pots: Potentiometers, now_us: int) -> None:
    """Let the motors run up to now. Any number of calls within a pulse add up the same."""
    pulse, half_uv, stop_uv = motors.pulse[0], motors.half_backlash_uv, pots.stop_uv
    up, down, running = motors.up_curve, motors.down_curve, motors.running[: pulse.motors]
    before_us, after_us = pulse.turned_us, max(now_us - pulse.start_us, pulse.turned_us)
    pulse.turned_us = after_us
    before_uv = travel(down, before_us), travel(up, before_us)
    after_uv = travel(down, after_us), travel(up, after_us)
    for place, pot in enumerate(running):
        drive, gain = motors.drive[place], motors.gain[pot]
        from_uv, to_uv = _by_direction(before_uv, drive), _by_direction(after_uv, drive)
        if len(motors.pace):
            gain, angle, curve = motors.pace[place], motors.angle[place], up if drive > 0 else down
            from_uv, to_uv = travel(curve, before_us, angle), travel(curve, after_us, angle)
        step_uv = np.rint(gain * (drive * to_uv)) - np.rint(gain * (drive * from_uv))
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
def travel(curve: Floats, pulse: float, angle: float = 0.5) -> float:
    """How far the average motor gets, in the curve's units. Its last piece goes on for ever."""
    if pulse <= curve[0, 0]:
        return 0.0
    end = 1
    while end < curve.shape[1] - 1 and curve[0, end] < pulse:
        end += 1
    start, stop = _at_angle(curve, end - 1, angle), _at_angle(curve, end, angle)
    speed = (stop - start) / (curve[0, end] - curve[0, end - 1])
    return float(start + speed * (pulse - curve[0, end - 1]))


@device
def _at_angle(curve: Floats, column: int, angle: float) -> float:
    along = angle * (len(curve) - 2)
    row = 1 + int(along)
    low, high = curve[row, column], curve[min(row + 1, len(curve) - 1), column]
    return float(low + (high - low) * (along - int(along)))
