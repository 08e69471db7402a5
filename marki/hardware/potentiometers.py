"""The weights: potentiometers between -V and +V, each turned by its own motor.

    motor   travel = drive * gain * curve(pulse length)       one curve for each direction
    gears   the shaft follows once the backlash is taken up, as far as its end stops
    wiper   V = V_shaft / (1 + x (1 - x) R_track / R_summing) at the nearest turn of wire,
            or on the end terminal at a stop; x runs from 0 to 1 along the track

An angle is kept as the whole microvolts that a perfect wiper would read there, so a pulse
cut into pieces adds up exactly, and so do the R-units' sums. Arrays are (R-unit, A-unit);
where the two are not joined, the motor's gain is zero and the wiper stays at zero.
"""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.common.compiled import compiled
from marki.hardware.device import UV_PER_V, copy_into, device, record
from marki.hardware.parts import Parts
from marki.settings.hardware import PotentiometerSettings

_TAPER_POINTS = 4097
_NO_STOP_UV = 2**62
_GOLDEN_SHARE = (5**0.5 - 1) / 2  # its multiples spread evenly between whole numbers
SLOW_DECAY = 2.0**-12  # a share so small that rounding would hold a shaft of 2 mV for ever


class Potentiometers(NamedTuple):
    spec: Array
    up_curve: Floats  # pulse in us, travel in uV
    down_curve: Floats
    taper_uv: Floats  # unloaded wiper at even angles from stop to stop; empty if linear
    gain: Floats
    seized: Ints
    disconnected: Ints  # an open wiper, or no potentiometer at all
    slack_uv: Ints  # where the motor stands within the backlash
    shaft_uv: Ints
    wiper_uv: Ints
    narrow_uv: Ints  # the same in 32 bits, which sum faster and suffice between end stops
    drive: Floats  # (R-unit, 2): the motors' supply, for silent and for firing A-units


def uv_per_degree(settings: PotentiometerSettings) -> float:
    return 2 * settings.range_v * UV_PER_V / settings.travel_deg


def build_potentiometers(settings: PotentiometerSettings, parts: Parts) -> Potentiometers:
    range_uv = float(round(settings.range_v * UV_PER_V))
    angle_deg, kohm = parts.track_curve
    spec = record(
        range_uv=range_uv,
        stop_uv=int(range_uv) if settings.end_stops else _NO_STOP_UV,
        half_backlash_uv=round(settings.backlash_deg * uv_per_degree(settings) / 2),
        wire_turn_uv=2 * range_uv / settings.wire_turns if settings.wire_wound else 0.0,
        loading=float(kohm[-1] / settings.summing_kohm * settings.wiper_loading),
        decay_per_us=settings.decay_per_s / 1e6,
        pulse_start_us=0,
        turned_until_us=0,
        moved=False,  # since a probe last looked
    )
    along = np.interp(
        np.linspace(0, settings.travel_deg, _TAPER_POINTS), angle_deg, kohm / kohm[-1]
    )
    linear = np.allclose(along, np.linspace(0, 1, _TAPER_POINTS), rtol=0, atol=1e-9)
    curve_units = np.array([[1000.0], [uv_per_degree(settings)]])
    shape = parts.wired.shape
    pots = Potentiometers(
        spec,
        parts.up_curve * curve_units,
        parts.down_curve * curve_units,
        taper_uv=np.empty(0) if linear else (2 * along - 1) * range_uv,
        gain=np.zeros(shape),
        seized=np.zeros(shape, np.int16),
        disconnected=(~parts.wired).astype(np.int16, order="C"),
        slack_uv=np.zeros(shape, np.int64),
        shaft_uv=np.zeros(shape, np.int64),
        wiper_uv=np.zeros(shape, np.int64),
        narrow_uv=np.zeros(shape, np.int32),
        drive=np.zeros((shape[0], 2)),
    )
    a_unit, r_unit = parts.ends
    pots.gain[r_unit, a_unit] = parts.motor_gain
    pots.shaft_uv[r_unit, a_unit] = np.rint(parts.start_v * UV_PER_V)
    return pots


@device
def start_motors(pots: Potentiometers, now_us: int) -> None:
    pots.spec[0].pulse_start_us = pots.spec[0].turned_until_us = now_us


@device
def turn(pots: Potentiometers, firing: Bools, now_us: int) -> None:
    """Let every driven motor run up to now. Any number of calls within a pulse add up the same."""
    spec = pots.spec[0]
    before_us, after_us = spec.turned_until_us - spec.pulse_start_us, now_us - spec.pulse_start_us
    spec.turned_until_us = now_us
    half_uv, stop_uv = spec.half_backlash_uv, spec.stop_uv
    for r in range(len(pots.drive)):
        if pots.drive[r, 1] == 0:
            continue
        silent_before = travel_uv(pots, pots.drive[r, 0], before_us)
        silent_after = travel_uv(pots, pots.drive[r, 0], after_us)
        firing_before = travel_uv(pots, pots.drive[r, 1], before_us)
        firing_after = travel_uv(pots, pots.drive[r, 1], after_us)
        gain, seized = pots.gain[r], pots.seized[r]
        slack_uv, shaft_uv = pots.slack_uv[r], pots.shaft_uv[r]
        for a in range(len(firing)):
            before = np.rint(gain[a] * (firing_before if firing[a] else silent_before))
            after = np.rint(gain[a] * (firing_after if firing[a] else silent_after))
            motor_uv = slack_uv[a] + np.int64(0.0 if seized[a] else after - before)
            slack_uv[a] = min(max(motor_uv, -half_uv), half_uv)
            shaft_uv[a] = min(max(shaft_uv[a] + motor_uv - slack_uv[a], -stop_uv), stop_uv)
        read_wipers(pots, r)


@device
def travel_uv(pots: Potentiometers, drive: float, pulse_us: int) -> float:
    return drive * travel(pots.up_curve if drive > 0 else pots.down_curve, pulse_us)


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


@device
def decay(pots: Potentiometers, elapsed_us: int, presentation: int) -> None:
    """Slow decay takes less than a microvolt at a time, so its rounding is dithered."""
    if pots.spec[0].decay_per_us == 0:
        return
    share = pots.spec[0].decay_per_us * elapsed_us
    left = np.exp(-share)
    dither_uv = (presentation + 1) * _GOLDEN_SHARE % 1 - 0.5 if share < SLOW_DECAY else 0.0
    for r in range(len(pots.drive)):
        shaft_uv, seized = pots.shaft_uv[r], pots.seized[r]
        for a in range(len(shaft_uv)):
            shaft_uv[a] = np.rint(shaft_uv[a] * (1.0 if seized[a] else left) + dither_uv)
        read_wipers(pots, r)


@compiled(allocates=False)
def read_all_wipers(pots: Potentiometers) -> None:
    for r in range(len(pots.drive)):
        read_wipers(pots, r)


@device
def read_wipers(pots: Potentiometers, r: int) -> None:
    """Bring one R-unit's wiper voltages up to date with its shafts."""
    spec = pots.spec[0]
    spec.moved = True
    range_uv, turn_uv, loading = spec.range_uv, spec.wire_turn_uv, spec.loading
    shaft_uv, wiper_uv, disconnected = pots.shaft_uv[r], pots.wiper_uv[r], pots.disconnected[r]
    turns_per_uv, per_range, stop_uv = 1 / turn_uv, 1 / range_uv, spec.stop_uv
    for a in range(len(shaft_uv)):
        on_wire = turn_uv > 0 and abs(shaft_uv[a]) < stop_uv
        wiper_uv[a] = (
            np.rint(np.rint(shaft_uv[a] * turns_per_uv) * turn_uv) if on_wire else shaft_uv[a]
        )
    if len(pots.taper_uv):
        pieces = len(pots.taper_uv) - 1
        for a in range(len(shaft_uv)):
            along = (wiper_uv[a] * per_range + 1) / 2 * pieces
            piece = min(max(int(along), 0), pieces - 1)
            low, high = pots.taper_uv[piece], pots.taper_uv[piece + 1]
            wiper_uv[a] = np.rint(low + (high - low) * (along - piece))
    for a in range(len(shaft_uv)):
        off_centre = wiper_uv[a] * per_range
        divider = 1 + loading * max(1 - off_centre * off_centre, 0.0) / 4
        wiper_uv[a] = np.rint(0.0 if disconnected[a] else wiper_uv[a] / divider)
    copy_into(pots.narrow_uv[r], wiper_uv)
