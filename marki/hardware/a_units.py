"""The A-units: relays that close when excitation less inhibition reaches their threshold."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Ints
from marki.common.compiled import lowest_bit, substituted
from marki.hardware.device import State, constant, device, microseconds, subroutine
from marki.hardware.parts import Parts
from marki.hardware.patchboard import LANES, Patchboard, count_leads
from marki.settings.scenario import Scenario

_EVERY_LANE = np.uint64(2**64 - 1)


class AUnits(NamedTuple):
    delay_us: int
    threshold: Ints

    stuck_on: State[Ints]
    stuck_off: State[Ints]

    digits: Array  # of one unit's count
    counts: Ints  # for each lane of the patchboard, how many units fire
    scratch_firing: Ints  # and which, in rising order


def build_a_units(scenario: Scenario, parts: Parts) -> AUnits:
    count = len(parts.board.threshold)
    return AUnits(
        microseconds(scenario.a_units.delay_ms),
        constant(parts.board.threshold, np.int32),
        stuck_on=np.zeros(count, np.int16),
        stuck_off=np.zeros(count, np.int16),
        digits=np.zeros(32, np.uint64),
        counts=np.zeros(LANES, np.uint32),
        # Rows a power of two apart would all compete for one place in the processor's cache.
        scratch_firing=np.empty((LANES, (count | 31) + 17), np.uint32),
    )


@subroutine
def fire(units: AUnits, board: Patchboard, lanes: int) -> None:
    """Find the units that fire, for the retinas in so many of the patchboard's lanes."""
    in_use = _EVERY_LANE >> np.uint64(LANES - lanes)
    units.counts[:] = 0
    for unit in range(len(units.threshold)):
        used = count_leads(board, unit, units.digits)
        fires = _at_least(units.threshold[unit] + board.inhibitory[unit], units.digits, used)
        if units.stuck_on[unit] or units.stuck_off[unit]:
            fires = ~_EVERY_LANE if units.stuck_off[unit] else _EVERY_LANE
        fires &= in_use
        while fires:
            lane = lowest_bit(fires)
            units.scratch_firing[lane, units.counts[lane]] = unit
            units.counts[lane] += 1
            fires &= fires - np.uint64(1)


@substituted
def firing_in(units: AUnits, lane: int) -> Ints:
    firing: Ints = units.scratch_firing[lane, : units.counts[lane]]
    return firing


@device
def _at_least(needed: int, digits: Array, used: int) -> np.uint64:
    """The lanes whose count reaches `needed`. A higher digit overrules those below it."""
    reached, needed = _EVERY_LANE, max(needed, 0)
    for digit in range(used):
        reached = reached & digits[digit] if needed >> digit & 1 else reached | digits[digit]
    return ~_EVERY_LANE if needed >> used else reached
