"""Setting given weights by write-and-verify: read the wipers, run the motors, and read again.

The operator reads one A-unit's wipers at a time, on the meters, with their noise. A knob that
overshoots is driven more gently in the next round, and one that falls short harder.
"""

from collections.abc import Iterator

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.hardware.banks import Banks
from marki.hardware.device import UV_PER_V, noise, subroutine
from marki.hardware.motors import begin_pulse, end_pulse, travel
from marki.hardware.potentiometers import Potentiometers, decay
from marki.hardware.r_units import RUnits

_ROUNDS, _PULSES_PER_ROUND = 40, 1000
_CLOSE_ENOUGH = 1e-4  # of the range, where neither the wire nor the noise sets a wider limit
_OWN_NOISE = 2**41  # presentation numbers that no slide has


def dial(
    banks: Banks, wanted_uv: Ints, pulse_us: int, reading_us: int, now_us: int
) -> Iterator[tuple[int, bool]]:
    """Yields each wait, in microseconds, and whether it is a pulse."""
    motors, pots = banks.motors, banks.pots
    close_uv = max(0.6 * pots.wire_turn_uv, banks.r_units.noise_rms_v * UV_PER_V)
    close_uv = max(close_uv, _CLOSE_ENOUGH * pots.range_uv)
    up_uv, down_uv = (max(travel(c, pulse_us), 1.0) for c in (motors.up_curve, motors.down_curve))
    off = np.arange(len(wanted_uv))
    boldness, (error_uv, play_uv) = np.ones(len(off)), np.zeros((2, len(off)))
    for _ in range(_ROUNDS):
        began_us, now_us = now_us, now_us + reading_us * len(np.unique(off // pots.per_a_unit))
        yield now_us - began_us, False
        before_uv, read_uv = error_uv[off], np.empty(len(off))
        _read(pots, banks.r_units, off, _OWN_NOISE + now_us, read_uv)
        error_uv[off] = wanted_uv[off] - read_uv
        left = np.divide(error_uv[off], before_uv, out=np.zeros(len(off)), where=before_uv != 0)
        boldness[off] = (boldness[off] / (1 - left).clip(0.6, 2)).clip(0.05, 20)
        # The gears' play is allowed for: all of it on turning back, and half at first.
        play_uv[off] = motors.half_backlash_uv * (1 - np.sign(left))
        if not len(off := off[np.abs(error_uv[off]) > close_uv]):
            return
        ask_uv = boldness[off] * (abs(error_uv[off]) + play_uv[off])
        pulses = ask_uv / np.where(error_uv[off] > 0, up_uv, -down_uv)
        most = min(2 * pots.range_uv / min(up_uv, down_uv), _PULSES_PER_ROUND)
        for done in range(int(np.ceil(min(np.abs(pulses).max(), most)))):
            count = len(running := np.flatnonzero(np.abs(pulses) > done))
            motors.running[:count] = off[running]
            motors.drive[:count] = (pulses[running] - done * np.sign(pulses[running])).clip(-1, 1)
            begin_pulse(motors, pots, count, now_us, _OWN_NOISE + now_us)
            yield pulse_us, True
            _end_pulse(motors, pots, now_us := now_us + pulse_us)
        decay(pots, now_us - began_us, 0)


@subroutine
def _read(pots: Potentiometers, meters: RUnits, which: Ints, number: int, read_uv: Floats) -> None:
    for place, pot in enumerate(which):
        noise_v = noise(meters.noise_key, number, pot, meters.noise_rms_v)
        read_uv[place] = pots.wiper_uv[pot] + noise_v * UV_PER_V


_end_pulse = subroutine(end_pulse)
