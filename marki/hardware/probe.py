"""A recorder on the wipers, with a fixed length of paper."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Ints
from marki.hardware.banks import Machine
from marki.hardware.device import copy_into, device, record
from marki.hardware.parts import Parts
from marki.hardware.potentiometers import Potentiometers

_FEWEST_ROWS = 4
_MOST_ROWS = 2**16


class Probe(NamedTuple):
    """Keeps the weights after every presentation that moved them. When the paper is full, it
    keeps one row in each stretch of `stride` presentations, and doubles the stride as needed."""

    spec: Array
    r_unit: Ints  # of each potentiometer
    a_unit: Ints
    time_us: Ints
    presentation: Ints
    wiper_uv: Ints  # (row, potentiometer)


def attach_probe(machine: Machine, parts: Parts, values: int, only: Ints | None = None) -> Probe:
    """A probe with room for about so many values; with 0, one that records nothing."""
    a_unit, r_unit = (ends.copy() if only is None else ends[only] for ends in parts.ends)
    rows = int(np.clip(values // len(a_unit), _FEWEST_ROWS, _MOST_ROWS)) if values else 0
    probe = Probe(
        record(rows=0, stride=1),
        r_unit,
        a_unit,
        time_us=np.zeros(rows, np.int64),
        presentation=np.zeros(rows, np.int64),
        wiper_uv=np.zeros((rows, len(a_unit)), np.int64),
    )
    if rows:
        probe.wiper_uv[0] = machine.pots.wiper_uv[r_unit, a_unit]
        probe.spec[0]["rows"] = 1
    return probe


@device
def sample(probe: Probe, pots: Potentiometers, clock: Array) -> None:
    spec, presentations = probe.spec[0], clock[0].presentations
    if not (len(probe.time_us) and pots.spec[0].moved) or presentations % spec.stride:
        return
    pots.spec[0].moved = False
    probe.time_us[spec.rows] = clock[0].now_us
    probe.presentation[spec.rows] = presentations
    for pot in range(len(probe.r_unit)):
        probe.wiper_uv[spec.rows, pot] = pots.wiper_uv[probe.r_unit[pot], probe.a_unit[pot]]
    spec.rows += 1
    while spec.rows == len(probe.time_us):
        _thin(probe)


@device
def _thin(probe: Probe) -> None:
    spec = probe.spec[0]
    spec.stride *= 2
    kept = 0
    for row in range(1, spec.rows):
        stretch = (probe.presentation[row] - 1) // spec.stride
        kept += stretch != (probe.presentation[kept] - 1) // spec.stride
        probe.time_us[kept] = probe.time_us[row]
        probe.presentation[kept] = probe.presentation[row]
        copy_into(probe.wiper_uv[kept], probe.wiper_uv[row])
    spec.rows = kept + 1
