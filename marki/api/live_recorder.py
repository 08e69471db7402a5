"""The recorder of a live machine, whose record may be cut back or numbered anew."""

import contextlib
import copy
import shutil
from collections.abc import Callable, Iterator
from typing import Self

from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.records.recorder import Recorder


class LiveRecorder(Recorder):
    """A full disk loses nothing: the rows wait in memory, and `catch_up` is what fails."""

    _behind = False

    def note(self, log: Log) -> None:
        with self.unless_full():
            super().note(log)

    @contextlib.contextmanager
    def unless_full(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self._behind = True

    def catch_up(self) -> None:
        if self._behind:
            self._write_log()
            self._behind = False

    def logs(self, after: int = 0) -> Iterator[Log]:
        """The pieces on disk that begin after so many presentations or more, and then the rest."""
        for done, name in self.folder.numbered("log").items():
            if done >= after:
                with self.folder.log_piece(name) as log:
                    yield log
        yield from self._logs

    def checkpoint_of(self, replayed: Simulation) -> None:
        """Keep an earlier moment that took long to reach."""
        twin = copy.copy(self)
        twin.simulation, twin._logs = replayed, []
        twin.checkpoint({})

    def rewind(self, simulation: Simulation) -> None:
        """Go on from an earlier moment. This writes nothing."""
        done, pieces = simulation.presentations, self.folder.numbered("log")
        cut = max((first for first in pieces if first <= done), default=0)
        logs = []
        for log in self.logs(cut):
            if log.presentation[0] > done:
                break
            logs.append(log[log.presentation <= done])
        self.simulation, self._logs = simulation, logs
        for subfolder, first_stale in (("log", cut), ("checkpoints", done)):
            for number, name in self.folder.numbered(subfolder).items():
                if number >= first_stale:
                    (self.folder.path / name).unlink()

    def moved_to(self, folder: RunFolder, rewritten: Callable[[Log], Log]) -> Self:
        """The same record in a new folder. This one stays whole, to be gone back to."""
        moved = copy.copy(self)
        moved.folder, moved._logs, moved._behind = folder, [], False
        for log in self.logs():
            Recorder.note(moved, rewritten(log))
        if self.folder.numbered("checkpoints"):
            shutil.copytree(self.folder.path / "checkpoints", folder.path / "checkpoints")
        return moved
