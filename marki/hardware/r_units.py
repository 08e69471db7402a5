"""The R-units: each sums the wipers of its firing A-units onto a meter, and lights above zero."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.hardware.device import UV_PER_V, device, draw_noise, record
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import Potentiometers
from marki.settings.scenario import Scenario


class RUnits(NamedTuple):
    spec: Array
    offset_v: Floats
    meter_v: Floats  # at the last reading
    forced: Ints  # +1 or -1 while the operator holds the lamp on or off, else 0


def build_r_units(scenario: Scenario, parts: Parts) -> RUnits:
    count = len(parts.offset_v)
    spec = record(noise_v=scenario.response.noise_v, noise_key=parts.noise_keys[1])
    return RUnits(spec, parts.offset_v.copy(), np.zeros(count), np.zeros(count, np.int8))


@device
def read_meters(units: RUnits, pots: Potentiometers, firing: Bools, presentation: int) -> None:
    spec, narrow = units.spec[0], pots.spec[0].stop_uv < 2**31
    draw_noise(spec.noise_key, presentation, spec.noise_v, units.meter_v)
    for r in range(len(units.meter_v)):
        sum_uv = _sum(pots.narrow_uv[r], firing) if narrow else _sum(pots.wiper_uv[r], firing)
        units.meter_v[r] += sum_uv / UV_PER_V + units.offset_v[r]


@device
def _sum(wiper_uv: Ints, firing: Bools) -> int:
    total_uv = 0
    for a in range(len(firing)):
        total_uv += wiper_uv[a] & -np.int64(firing[a])
    return total_uv


def lamps(units: RUnits) -> Bools:
    return np.where(units.forced, units.forced > 0, units.meter_v > 0)
