"""Writes a run into its folder as it goes, so that it can be resumed and replayed."""

from collections.abc import Mapping

import numpy as np

from marki.common.arrays import Array, narrowed
from marki.hardware.simulation import Simulation
from marki.records.checks import check_trace
from marki.records.folder import RunFolder
from marki.records.log import Log

_LOG_BYTES_IN_MEMORY = 2**21
_LOGS_IN_MEMORY = 256
_CHECKPOINTS_KEPT = 12


class Recorder:
    def __init__(self, folder: RunFolder, simulation: Simulation) -> None:
        """Go on with the record where the machine stands; whatever was written past that goes."""
        self.folder, self.simulation = folder, simulation
        self._logs: list[Log] = []
        done, values = simulation.presentations, simulation.scenario.simulation.trace_values
        if simulation.now_us:
            with folder.arrays("trace.npz") as stored:
                check_trace(stored, simulation.parts)
            simulation.attach_probe(values, stored=stored)
        else:
            simulation.attach_probe(values)
        for subfolder, first_stale in (("log", done), ("checkpoints", done + 1)):
            for number, name in folder.numbered(subfolder).items():
                if number >= first_stale:
                    (folder.path / name).unlink()

    def note(self, log: Log) -> None:
        self._logs.append(log)
        rows = log.presentation[-1] - self._logs[0].presentation[0]
        row_bytes = 48 + log.lamps[0].nbytes + log.drive[0].nbytes
        if rows * row_bytes > _LOG_BYTES_IN_MEMORY or len(self._logs) >= _LOGS_IN_MEMORY:
            self._write_log()

    def checkpoint(self, progress: Mapping[str, Array]) -> None:
        """Between presentations, make everything so far safe, with the trainer's `progress`."""
        if not (done := self.simulation.presentations):
            return  # the start is not restored, but assembled from the parts
        self._write_log()
        if progress:  # without it, this is only a place to replay from, and need not wait
            self._write_trace(to_now=False)
        arrays = self.simulation.state() | dict(progress)
        self.folder.write_arrays(f"checkpoints/{done:012d}.npz", arrays)
        checkpoints = self.folder.numbered("checkpoints")
        if len(checkpoints) > _CHECKPOINTS_KEPT:
            numbers = np.array([0, *checkpoints])
            least_missed = numbers[1 + (numbers[2:] - numbers[:-2]).argmin()]
            (self.folder.path / checkpoints[least_missed]).unlink()

    def close(self, progress: Mapping[str, Array]) -> None:
        """Store the machine as it stands, and end the trace on it."""
        self._write_log()
        self._write_trace(to_now=True)
        self.folder.write_journal(self.simulation.journal)
        self.folder.write_arrays("machine.npz", self.simulation.state() | dict(progress))

    def _write_trace(self, *, to_now: bool) -> None:
        rows = self.simulation.trace(to_now=to_now)
        self.folder.write_arrays("trace.npz", rows | {"wiper_uv": narrowed(rows["wiper_uv"])})

    def _write_log(self) -> None:
        if self._logs:
            log = Log.joined(self._logs)
            self.folder.write_arrays(f"log/{log.presentation[0] - 1:012d}.npz", log.arrays())
            self._logs.clear()
