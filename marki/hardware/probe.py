"""A recorder on the wipers, with a fixed length of paper."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Array, Ints
from marki.hardware.device import constant, copy_into, device, record, subroutine
from marki.hardware.potentiometers import Potentiometers

_FEWEST_ROWS = 4
_MOST_ROWS = 2**16
_COLUMNS = ("time_us", "presentation", "wiper_uv")


class Probe(NamedTuple):
    """Keeps the weights after every presentation that moved them. When the paper is full, it
    keeps one row in each stretch of `stride` presentations, and doubles the stride as needed."""

    followed: Ints  # potentiometers

    paper: Any
    time_us: Ints
    presentation: Ints
    wiper_uv: Ints  # (row, potentiometer)


def build_probe(followed: Ints, values: int) -> Probe:
    """With room for about so many values; with 0, one that records nothing."""
    rows = int(np.clip(values // len(followed), _FEWEST_ROWS, _MOST_ROWS)) if values else 0
    time_us, presentation = np.zeros((2, rows), np.int64)
    wiper_uv = np.zeros((rows, len(followed)), np.int64)
    paper = record(rows=0, stride=1)
    return Probe(constant(followed, np.uint32), paper, time_us, presentation, wiper_uv)


def recorded(probe: Probe) -> dict[str, Array]:
    rows, stride = probe.paper[0]
    return {name: getattr(probe, name)[:rows] for name in _COLUMNS} | {"stride": stride}


def reload(probe: Probe, stored: Mapping[str, Array], until_us: int) -> None:
    rows = min(int((stored["time_us"] <= until_us).sum()), len(probe.time_us) - 1)
    probe.paper[0] = rows, stored["stride"]
    for name in _COLUMNS:
        getattr(probe, name)[:rows] = stored[name][:rows]


@subroutine
def sample(probe: Probe, pots: Potentiometers, now_us: int, presentations: int) -> None:
    paper = probe.paper[0]
    if not (len(probe.time_us) and pots.moved[0]) or presentations & (paper.stride - 1):
        return
    pots.moved[0] = False
    probe.time_us[paper.rows], probe.presentation[paper.rows] = now_us, presentations
    for column in range(len(probe.followed)):
        probe.wiper_uv[paper.rows, column] = pots.wiper_uv[probe.followed[column]]
    paper.rows += 1
    while paper.rows == len(probe.time_us):
        _thin(probe)


@device
def _thin(probe: Probe) -> None:
    paper = probe.paper[0]
    if probe.presentation[-1] != probe.presentation[-2]:  # rounds of dialling share a presentation
        paper.stride *= 2
    kept = 0
    for row in range(1, paper.rows):
        stretch = (probe.presentation[row] - 1) // paper.stride
        kept += kept == 0 or stretch != (probe.presentation[kept] - 1) // paper.stride
        probe.time_us[kept] = probe.time_us[row]
        probe.presentation[kept] = probe.presentation[row]
        copy_into(probe.wiper_uv[kept], probe.wiper_uv[row])
    paper.rows = kept + 1
