"""The cells and relays between readings, each relay at its own instant.

The simulation itself looks at the relays only when the lamps are read. Here copies of the machine
go through the same slides and journal, and solve for what happens in between.
"""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np

from marki.common.arrays import Array, Bools, Bytes
from marki.hardware.a_units import firing_in
from marki.hardware.banks import Banks, associate, copy_of
from marki.hardware.journal import KINDS, Entry, apply
from marki.hardware.photocells import crossing_us
from marki.hardware.retina import catch_up, observe, show
from marki.hardware.simulation import Simulation
from marki.hardware.tape import Tape

_SAMPLES_IN_LAGS = np.array([0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 10])


class Switching:
    """Instants and values in order of time, as the simulation is about to play a logged tape."""

    def __init__(self, simulation: Simulation, tape: Tape, due: list[Entry], end_us: int) -> None:
        self._start, self._tape, self._due, self._end_us = simulation.copy(), tape, due, end_us

    def cell_v(self) -> Iterator[tuple[int, Array]]:
        cells = self._start.banks.cells
        later_us = np.rint(max(cells.rise_us, cells.decay_us) * _SAMPLES_IN_LAGS).astype(int)
        for banks, since_us, until_us in self._segments():
            instants = {since_us, self._start.now_us, *(since_us + later_us).tolist()}
            for at_us in sorted(at for at in instants if since_us <= at < until_us):
                observe(banks.cells, banks.s_units, at_us)
                yield at_us, banks.cells.volts.round(3)

    def s_contacts(self) -> Iterator[tuple[int, Bytes]]:
        for banks, since_us, until_us in self._segments():
            relays, coil = banks.s_units, banks.s_units.coil.copy()
            yield since_us + relays.delay_us, coil.copy()
            if relays.on_switches:
                continue
            switching_v = np.where(coil, relays.drop_out_v, relays.pull_in_v)
            switch_us = np.ceil(crossing_us(banks.cells, switching_v))
            for at_us in np.unique(switch_us[switch_us < until_us]):
                coil ^= switch_us == at_us
                yield int(at_us) + relays.delay_us, coil.copy()

    def a_contacts(self) -> Iterator[tuple[int, Bools]]:
        banks, behind = copy_of(self._start.banks), [e for e in self._due if not _on_retina(e)]
        entries = sorted(
            ((self._start.effective_us(one), one) for one in behind), key=itemgetter(0)
        )
        contacts = ((at + banks.a_units.delay_us, closed) for at, closed in self.s_contacts())
        causes: Iterator[tuple[int, Any]] = heapq.merge(contacts, entries, key=itemgetter(0))
        for at_us, cause in causes:
            if isinstance(cause, Entry):
                self._apply(cause, banks)
            else:
                banks.s_units.closed[:] = cause
            associate(banks.s_units, banks.board, banks.a_units)
            firing = np.zeros(len(banks.a_units.threshold), np.bool_)
            firing[firing_in(banks.a_units, 0)] = True
            yield at_us, firing

    def _segments(self) -> Iterator[tuple[Banks, int, int]]:
        """A copy at the start of each stretch of steady light, with its start and end."""
        banks, tape = copy_of(self._start.banks), self._tape
        causes: list[tuple[int, Entry | int | None]] = [
            *((entry.time_us, entry) for entry in self._due if _on_retina(entry)),
            *((at_us, None) for at_us in banks.changes.at_us[: banks.changes.waiting[0]].tolist()),
            *((at_us, row) for row, at_us in enumerate(tape.start_us.tolist())),
        ]
        since_us = int(banks.cells.since_us[0])
        for at_us, cause in sorted(causes, key=itemgetter(0)):  # stable: the journal goes first
            yield banks, since_us, at_us
            since_us = at_us
            if isinstance(cause, Entry):
                self._apply(cause, banks)
                continue
            if cause is not None:
                light = self._start.light_of(tape.slide[cause]).ravel()
                show(banks.changes, light, at_us, self._start.presentations + cause)
            catch_up(banks.changes, banks.cells, banks.s_units, at_us)
        yield banks, since_us, self._end_us + 1

    def _apply(self, entry: Entry, banks: Banks) -> None:
        apply(entry, banks, self._start.parts, self._start.scenario)


def _on_retina(entry: Entry) -> bool:
    return KINDS[entry.kind].bank == "cells"
