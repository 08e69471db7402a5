"""Every signal of the machine over time, as changes for a waveform file."""

import heapq
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from marki.analysis.spans import ready_for
from marki.hardware.operator import Phase
from marki.hardware.rules import Procedure
from marki.hardware.simulation import Simulation
from marki.hardware.switching import Switching
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.records.vcd import Change

_SAMPLES_PER_PULSE = 8


class Waveforms:
    """The changes that `simulation` goes through as it plays `log` and then idles to `end_us`."""

    def __init__(self, simulation: Simulation, log: Log, end_us: int, names: Sequence[str]) -> None:
        self._simulation, self._log, self._names = simulation, log, names
        self.start_us, self.end_us = simulation.now_us, end_us
        self._due = [
            entry
            for entry in sorted(simulation.journal, key=lambda entry: entry.time_us)
            if not self.start_us or simulation.effective_us(entry) > self.start_us
        ]

    def __iter__(self) -> Iterator[Change]:
        """In order of time. What came about before the start is dated at the start."""
        parts, (a_unit, r_unit) = self._simulation.parts, self._simulation.parts.ends
        between = Switching(self._simulation, self._log.tape(), self._due, self.end_us)
        solved = {
            "cell_v": between.cell_v(),
            "s_relay": between.s_contacts(),
            "a_relay": between.a_contacts(),
        }
        streams = [_named(signal, changes) for signal, changes in solved.items()]
        now: dict[str, Any] = {
            "a_relay": self._simulation.snapshot().firing,
            "wiper_v": self._simulation.weights_v,
        }
        merged = heapq.merge(self._journal(), *streams, self._operator(), key=itemgetter(0))
        for at_us, signal, values in merged:
            if at_us > self.end_us:
                break
            yield max(at_us, self.start_us), signal, values
            if signal in now:
                now[signal] = values
                sum_v = np.bincount(
                    r_unit, now["wiper_v"] * now["a_relay"][a_unit], len(parts.offset_v)
                )
                yield max(at_us, self.start_us), "sum_v", sum_v + parts.offset_v

    def _journal(self) -> Iterator[Change]:
        past = len(self._simulation.journal) - len(self._due)
        yield from ((0, "entries", past), (0, "journal", "-"))
        for count, entry in enumerate(self._due, past + 1):
            yield entry.time_us, "entries", count
            yield entry.time_us, "journal", entry.words

    def _operator(self) -> Iterator[Change]:
        simulation, log, told = self._simulation, self._log, -1
        env, simulation.fast_forward = simulation.env, False
        yield from self._now(self._panel())
        env.process(simulation.playing(log.tape()))
        for _ in simulation.events(self.end_us):
            row = simulation.presentations + 1 - log.presentation[0]
            if simulation.phase == Phase.EXPOSURE and row > told:
                yield from self._now(self._slide(told := row))
            yield from self._now(self._panel())
            if simulation.phase == Phase.PULSE:  # a watcher, to be woken along the ramp
                step_us = -(-int(log.pulse_us[row]) // _SAMPLES_PER_PULSE)
                if simulation.now_us + step_us < env.peek():
                    env.timeout(step_us)

    def _slide(self, row: int) -> dict[str, Any]:
        log = self._log
        return {
            "presentation": log.presentation[row],
            "slide": log.slide[row],
            "taught": self._names[log.taught[row]] if log.taught[row] >= 0 else "-",
            "procedure": Procedure(log.procedure[row]).name.lower(),
        }

    def _panel(self) -> dict[str, Any]:
        simulation = self._simulation
        meter_v, forced = simulation.last_meter_v, simulation.forced
        return {
            "phase": simulation.phase.name.lower(),
            "drive": simulation.motor_drive,
            "wiper_v": simulation.weights_v,
            "meter_v": meter_v,
            "lamp": np.where(forced, forced > 0, meter_v > 0),
            "forced": forced,
        }

    def _now(self, signals: dict[str, Any]) -> list[Change]:
        return [(self._simulation.now_us, signal, values) for signal, values in signals.items()]


def _named(signal: str, changes: Iterator[tuple[int, Any]]) -> Iterator[Change]:
    return ((at_us, signal, values) for at_us, values in changes)


def waveforms(folder: RunFolder, first: int, last: int) -> Waveforms:
    """The last presentation of a run takes along whatever happened to the machine after it."""
    simulation, log = ready_for(folder, first, last)
    if last == folder.trace.presentation[-1]:
        end_us = round(folder.trace.time_s[-1] * 1e6)
    else:
        end_us = int(next(folder.logs(last + 1, last + 1)).start_us[0])
    return Waveforms(simulation, log, end_us, folder.recipe.classes)
