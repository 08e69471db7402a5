"""Writes a run into its folder as it goes, so that it can be resumed and replayed."""

from collections.abc import Mapping

import numpy as np

from marki.common.arrays import Array
from marki.hardware.banks import state
from marki.hardware.operator import Tape
from marki.hardware.simulation import Simulation
from marki.records.checks import check_trace
from marki.records.folder import RunFolder
from marki.records.log import Log

_LOG_BYTES_IN_MEMORY = 2**21
_LOGS_IN_MEMORY = 256
_CHECKPOINTS_KEPT = 12
_TRACE_COLUMNS = ("time_us", "presentation", "wiper_uv")


class Recorder:
    def __init__(self, folder: RunFolder, simulation: Simulation) -> None:
        """Take up the record where the machine stands; whatever was written past that goes."""
        self.folder, self.simulation = folder, simulation
        self._logs: list[Log] = []
        if self._presentations:
            self._reload_trace()
        for subfolder, kept in (
            ("log", self._presentations),
            ("checkpoints", self._presentations + 1),
        ):
            for done, name in folder.numbered(subfolder).items():
                if done >= kept:
                    (folder.path / name).unlink()

    @property
    def _presentations(self) -> int:
        return int(self.simulation.machine.clock[0]["presentations"])

    def note(self, tape: Tape) -> None:
        """Log a tape that has just been played."""
        self._logs.append(Log.of(tape, self.simulation.parts.code, last=self._presentations))
        rows = self._presentations - self._logs[0].presentation[0]
        row_bytes = 40 + 2 * tape.correction.shape[1]
        if rows * row_bytes > _LOG_BYTES_IN_MEMORY or len(self._logs) >= _LOGS_IN_MEMORY:
            self._write_log()

    def checkpoint(self, progress: Mapping[str, Array]) -> None:
        """Between presentations, make everything so far safe, with the trainer's `progress`."""
        if not self._presentations:
            return  # the start is not restored, but assembled from the parts
        self._write_log()
        if progress:  # without it, this is only a place to replay from, and need not wait
            self._write_trace()
        arrays = state(self.simulation.machine) | dict(progress)
        self.folder.write_arrays(f"checkpoints/{self._presentations:012d}.npz", arrays)
        checkpoints = self.folder.numbered("checkpoints")
        if len(checkpoints) > _CHECKPOINTS_KEPT:
            done = np.array([0, *checkpoints])
            least_missed = done[1 + (done[2:] - done[:-2]).argmin()]
            (self.folder.path / checkpoints[least_missed]).unlink()

    def close(self) -> None:
        """Store the machine as it stands, and end the trace on it."""
        self._write_log()
        self._write_trace(to_now=True)
        self.folder.write_journal(self.simulation.journal)
        self.folder.write_arrays("machine.npz", state(self.simulation.machine))

    def _write_log(self) -> None:
        if self._logs:
            log = Log.joined(self._logs)
            self.folder.write_arrays(f"log/{log.presentation[0] - 1:012d}.npz", log.arrays())
            self._logs.clear()

    def _write_trace(self, *, to_now: bool = False) -> None:
        probe, machine = self.simulation.probe, self.simulation.machine
        rows, now_us = probe.spec[0]["rows"], machine.clock[0]["now_us"]
        if to_now and probe.time_us[rows - 1] < now_us:  # a probe always has one row to spare
            probe.time_us[rows], probe.presentation[rows] = now_us, self._presentations
            probe.wiper_uv[rows] = machine.pots.wiper_uv[probe.r_unit, probe.a_unit]
            rows += 1
        columns = {name: getattr(probe, name)[:rows] for name in _TRACE_COLUMNS}
        self.folder.write_arrays("trace.npz", columns | {"stride": probe.spec[0]["stride"]})

    def _reload_trace(self) -> None:
        probe, now_us = self.simulation.probe, self.simulation.now_us
        with self.folder.arrays("trace.npz") as arrays:
            check_trace(arrays, self.simulation.parts)
            rows = min(int((arrays["time_us"] <= now_us).sum()), len(probe.time_us) - 1)
            probe.spec[0] = rows, int(arrays["stride"])
            for name in _TRACE_COLUMNS:
                getattr(probe, name)[:rows] = arrays[name][:rows]
