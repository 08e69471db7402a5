"""Every signal of the machine over time, each relay at its own instant.

The simulation itself looks at the relays only when the lamps are read. Here twins of the machine
go through the same slides and journal, and solve for what happens in between.
"""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from marki.analysis.spans import ready_for
from marki.common.arrays import Array, Bytes
from marki.common.compiled import compiled
from marki.hardware.banks import Machine, catch_up, look, show, twin
from marki.hardware.device import UV_PER_V
from marki.hardware.journal import ON_RETINA, Entry, apply, effective_us
from marki.hardware.operator import Phase, Procedure
from marki.hardware.patchboard import conduct
from marki.hardware.photocells import crossing_us
from marki.hardware.potentiometers import turn
from marki.hardware.r_units import lamps
from marki.hardware.relays import fire
from marki.hardware.simulation import Simulation
from marki.records.entries import in_words
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.records.vcd import Change
from marki.training.relay_readings import event_by_event

_SAMPLES_IN_LAGS = np.array([0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 10])
_SAMPLES_PER_PULSE = 8

_from_python = compiled(allocates=False)
_show, _catch_up, _look = _from_python(show), _from_python(catch_up), _from_python(look)
_conduct, _fire, _turn = _from_python(conduct), _from_python(fire), _from_python(turn)


class Waveforms:
    """The changes that `simulation` goes through as it plays `log` and then idles to `end_us`."""

    def __init__(self, simulation: Simulation, log: Log, end_us: int, names: Sequence[str]) -> None:
        self._simulation, self._log, self._names = simulation, log, names
        self.start_us, self.end_us = simulation.now_us, end_us
        self._at_start = machine = twin(simulation.machine)
        self._s_delay_us = int(machine.s_relays.spec[0]["delay_us"])
        self._a_delay_us = int(machine.a_relays.spec[0]["delay_us"])
        self._due = [
            entry
            for entry in sorted(simulation.journal, key=lambda entry: entry.time_us)
            if not self.start_us or effective_us(entry, machine) > self.start_us
        ]

    def __iter__(self) -> Iterator[Change]:
        """In order of time. What came about before the start is dated at the start."""
        contacts = ((at_us, "s_relay", closed) for at_us, closed in self._s_contacts())
        streams = (self._journal(), self._cells(), contacts, self._a_contacts(), self._operator())
        machine = self._at_start
        now: dict[str, Array] = {"a_relay": machine.a_relays.firing}
        now["wiper_v"] = machine.pots.wiper_uv / UV_PER_V
        for at_us, signal, values in heapq.merge(*streams, key=itemgetter(0)):
            if at_us > self.end_us:
                break
            yield max(at_us, self.start_us), signal, values
            if signal in now:
                now[signal] = values
                sum_v = now["wiper_v"] @ now["a_relay"] + machine.r_units.offset_v
                yield max(at_us, self.start_us), "sum_v", sum_v

    def _journal(self) -> Iterator[Change]:
        past = len(self._simulation.journal) - len(self._due)
        yield from ((0, "entries", past), (0, "journal", "-"))
        for count, entry in enumerate(self._due, past + 1):
            yield entry.time_us, "entries", count
            yield entry.time_us, "journal", in_words(entry)

    def _segments(self) -> Iterator[tuple[Machine, int, int]]:
        """A twin at the start of each stretch of steady light, with its start and end."""
        machine, operator = twin(self._at_start), self._simulation.operator
        ring, log = machine.transit.spec[0], self._log
        waiting = np.arange(ring["felt"], ring["shown"]) % len(machine.transit.at_us)
        causes: list[tuple[int, Entry | int | None]] = [
            *((entry.time_us, entry) for entry in self._due if entry.kind in ON_RETINA),
            *((at_us, None) for at_us in machine.transit.at_us[waiting].tolist()),
            *((at_us, row) for row, at_us in enumerate(log.start_us.tolist())),
        ]
        since_us = int(machine.cells.spec[0]["since_us"])
        for at_us, cause in sorted(causes, key=itemgetter(0)):  # stable: the journal goes first
            yield machine, since_us, at_us
            since_us = at_us
            if isinstance(cause, Entry):
                self._apply(cause, machine)
                continue
            if cause is not None:
                clock, slide = machine.clock, log.slide[cause]
                clock[0]["now_us"], clock[0]["presentations"] = at_us, log.presentation[cause] - 1
                _show(machine.transit, clock, operator.light[slide], operator.on_switches[slide])
            _catch_up(machine, at_us)
        yield machine, since_us, self.end_us + 1

    def _cells(self) -> Iterator[Change]:
        spec = self._at_start.cells.spec[0]
        later_us = np.rint(max(spec["rise_us"], spec["decay_us"]) * _SAMPLES_IN_LAGS).astype(int)
        for machine, since_us, until_us in self._segments():
            instants = {since_us, self.start_us, *(since_us + later_us).tolist()}
            for at_us in sorted(at for at in instants if since_us <= at < until_us):
                _look(machine, at_us)
                yield at_us, "cell_v", machine.scratch.volts.round(3)

    def _s_contacts(self) -> Iterator[tuple[int, Bytes]]:
        for machine, since_us, until_us in self._segments():
            spec, coil = machine.s_relays.spec[0], machine.s_relays.coil.copy()
            yield since_us + self._s_delay_us, coil.copy()
            if spec["on_switches"]:
                continue
            switching_v = np.where(coil, spec["drop_out_v"], spec["pull_in_v"])
            switch_us = np.ceil(crossing_us(machine.cells, switching_v))
            for at_us in np.unique(switch_us[switch_us < until_us]):
                coil ^= switch_us == at_us
                yield int(at_us) + self._s_delay_us, coil.copy()

    def _a_contacts(self) -> Iterator[Change]:
        machine = twin(self._at_start)
        entries: list[tuple[int, Any]] = [
            (effective_us(one, machine), one) for one in self._due if one.kind not in ON_RETINA
        ]
        contacts = ((at_us + self._a_delay_us, closed) for at_us, closed in self._s_contacts())
        for at_us, cause in heapq.merge(
            contacts, sorted(entries, key=itemgetter(0)), key=itemgetter(0)
        ):
            if isinstance(cause, Entry):
                self._apply(cause, machine)
            else:
                machine.s_relays.closed[:] = cause
            _conduct(machine.board, machine.s_relays.closed)
            _fire(machine.a_relays, machine.board.excitation)
            yield at_us, "a_relay", machine.a_relays.firing.copy()

    def _operator(self) -> Iterator[Change]:
        simulation, machine = self._simulation, self._simulation.machine
        yield from self._panel(Phase.IDLE)
        for row in range(len(self._log)):
            one, shown = self._log[row : row + 1], False
            for phase in event_by_event(simulation, one.tape(machine)):
                if phase == Phase.EXPOSURE and not shown:
                    shown = True
                    yield from self._slide(one)
                yield from self._panel(phase)
                if phase == Phase.PULSE:
                    yield from self._ramp(int(one.pulse_us[0]))
        while simulation.env.peek() <= self.end_us:
            simulation.env.step()
            yield from self._panel(Phase.IDLE)

    def _slide(self, one: Log) -> Iterator[Change]:
        values = {
            "presentation": one.presentation[0],
            "slide": one.slide[0],
            "taught": self._names[one.taught[0]],
            "procedure": Procedure(one.procedure[0]).name.lower(),
        }
        return zip(itertools.repeat(self._simulation.now_us), values, values.values())

    def _panel(self, phase: Phase) -> Iterator[Change]:
        machine = self._simulation.machine
        pots, units = machine.pots, machine.r_units
        values = {
            "phase": phase.name.lower(),
            "drive": pots.drive[:, machine.a_relays.firing.astype(np.intp)],
            "wiper_v": pots.wiper_uv / UV_PER_V,
            "meter_v": units.meter_v.copy(),
            "lamp": lamps(units),
            "forced": units.forced.copy(),
        }
        return zip(itertools.repeat(self._simulation.now_us), values, values.values())

    def _ramp(self, pulse_us: int) -> Iterator[Change]:
        """The wipers up to the next event. However a pulse is cut up, it adds up the same."""
        simulation, machine = self._simulation, self._simulation.machine
        step_us = -(-pulse_us // _SAMPLES_PER_PULSE)
        for at_us in range(simulation.now_us + step_us, int(simulation.env.peek()), step_us):
            _turn(machine.pots, machine.a_relays.firing, at_us)
            yield at_us, "wiper_v", machine.pots.wiper_uv / UV_PER_V

    def _apply(self, entry: Entry, machine: Machine) -> None:
        apply(entry, machine, self._simulation.parts, self._simulation.scenario.camera)


def waveforms(folder: RunFolder, first: int, last: int) -> Waveforms:
    """The last presentation of a run takes along whatever befell the machine after it."""
    simulation, log = ready_for(folder, first, last)
    if last == folder.trace.presentation[-1]:
        end_us = round(folder.trace.time_s[-1] * 1e6)
    else:
        end_us = int(next(folder.logs(last + 1, last + 1)).start_us[0])
    return Waveforms(simulation, log, end_us, folder.recipe.classes)
