"""The R-units: each sums the wipers of its firing A-units onto a meter, and lights above zero."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.hardware.device import UV_PER_V, State, constant, device, noise
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import SPARE_WIPERS, Potentiometers
from marki.settings.hardware import Response

_IN_CACHE = 128  # A-units whose wipers stay in the processor's cache from one pass to the next


class RUnits(NamedTuple):
    noise_rms_v: float
    noise_key: int
    offset_v: Floats

    meter_v: State[Floats]  # at the last reading

    sum_uv: Ints


def build_r_units(settings: Response, parts: Parts) -> RUnits:
    count, offset_v = len(parts.offset_v), constant(parts.offset_v, np.float64)
    sum_uv = np.zeros(count + SPARE_WIPERS, np.int64)
    return RUnits(settings.noise_v, parts.noise_key("meter"), offset_v, np.zeros(count), sum_uv)


@device
def read_meters(units: RUnits, pots: Potentiometers, firing: Ints, presentation: int) -> None:
    units.sum_uv[:] = 0
    if pots.per_a_unit == 1:
        for pot in firing:
            units.sum_uv[pots.r_unit[pot]] += pots.wiper_uv[pot]
    else:
        for first in range(0, len(firing), _IN_CACHE):
            some = firing[first : first + _IN_CACHE]
            for r in range(0, pots.per_a_unit, 4):
                _sum_four(pots.wiper_uv[r:], np.uint64(pots.per_a_unit), some, units.sum_uv[r:])
    for r in range(len(units.meter_v)):
        steady_v = units.sum_uv[r] / UV_PER_V + units.offset_v[r]
        units.meter_v[r] = steady_v + noise(units.noise_key, presentation, r, units.noise_rms_v)


@device
def _sum_four(wiper_uv: Ints, per_a_unit: np.uint64, firing: Ints, sum_uv: Ints) -> None:
    """Four of a crossbar's R-units at once, since their sums then stay in registers."""
    first, second, third, fourth = sum_uv[0], sum_uv[1], sum_uv[2], sum_uv[3]
    for unit in firing:
        pot = np.uint64(unit) * per_a_unit  # unsigned, or each index is checked for a minus sign
        first += wiper_uv[pot]
        second += wiper_uv[pot + np.uint64(1)]
        third += wiper_uv[pot + np.uint64(2)]
        fourth += wiper_uv[pot + np.uint64(3)]
    sum_uv[0], sum_uv[1], sum_uv[2], sum_uv[3] = first, second, third, fourth
