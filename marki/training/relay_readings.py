"""What slides do to the relays of a machine, found out on a twin."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools, Bytes, Ints
from marki.hardware.banks import Machine
from marki.hardware.operator import Phase, Tape, new_tape
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.settings.scenario import Scenario
from marki.training.scoring import LONG_LOOK_US, copy_to_look


class RelayReadings(NamedTuple):
    """A row for each slide, at the moment of reading."""

    lit: Bools  # (slide, cell)
    excitation: Ints  # (slide, A-unit)
    firing: Bools  # (slide, A-unit)


def read_relays(
    scenario: Scenario,
    parts: Parts,
    machine: Machine,
    light: Bytes,
    *,
    on_switches: bool,
    settled: bool = False,
) -> RelayReadings:
    """Show the slides in turn, at the training exposure or until the cells have `settled`."""
    simulation = copy_to_look(scenario, parts, machine, light, on_switches)
    if settled:
        simulation.operator.spec[0]["exposure_us"] = LONG_LOOK_US
    shown, units = simulation.machine, (len(light), len(parts.board.threshold))
    lit = np.empty((len(light), parts.board.side**2), np.bool_)
    excitation, firing = np.empty(units, np.int16), np.empty(units, np.bool_)
    before = int(shown.clock[0]["presentations"])
    for _ in event_by_event(simulation, new_tape(shown, np.arange(len(light)))):
        if (slide := shown.clock[0]["presentations"] - before - 1) >= 0:
            lit[slide], excitation[slide] = shown.s_relays.closed, shown.board.excitation
            firing[slide] = shown.a_relays.firing
    return RelayReadings(lit, excitation, firing)


def event_by_event(simulation: Simulation, tape: Tape) -> Iterator[Phase]:
    """Play a tape, and after each event yield what the operator is then waiting for."""
    pace, simulation.fast_forward = simulation.fast_forward, False
    playing = simulation.start(tape)
    while not playing.processed:
        simulation.env.step()
        yield Phase(simulation.operator.spec[0]["phase"])
    simulation.fast_forward = pace
