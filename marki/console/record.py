"""A session on record: a temporary run folder that can be scrubbed through, and saved."""

import copy
import tempfile
import time
from pathlib import Path
from typing import Self

from marki.analysis.replay import play_again
from marki.api.stored_run import Run
from marki.common.sheets import read_sheet
from marki.console.played_tape import PlayedTape, snapshot
from marki.console.session import Session
from marki.hardware.parts import Parts
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.training.recording import EPOCH_COLUMNS, finish

_CHECKPOINT_S = 0.5  # of computing; it bounds the wait when scrubbing


class RecordedSession(Session):
    traced = True

    def __init__(self, scenario: Scenario, stimuli: Stimuli, parts: Parts) -> None:
        super().__init__(scenario, stimuli, parts)
        self._temporary = tempfile.TemporaryDirectory(prefix="marki-")
        self._stored = self.course.stimuli
        folder = RunFolder.create(Path(self._temporary.name), scenario, self._stored, self.parts)
        self._recorder = Recorder(folder, self.simulation)
        self._checkpoint_s = 0.0
        self._sealed: tuple[int, RunFolder] | None = None

    @classmethod
    def of_run(cls, run: Run) -> Self:
        """Play a run again, checking it on the way, so that it can be carried on from its end."""
        folder = run.folder
        session = cls(folder.scenario, folder.stimuli, folder.parts)
        try:
            session._replay(folder, round(run.summary["machine_time_s"] * 1e6))
            session.earlier_epochs = _tallies(folder)
        except BaseException:
            session.close()
            raise
        session.course.wall_s = session._checkpoint_s = run.summary["train_wall_s"]
        session.courses_finished, session.resting = 1, True
        return session

    def sealed(self) -> RunFolder:
        """The record up to this instant, for reading."""
        self.halt()
        now_us, folder = self.simulation.now_us, self._recorder.folder
        if self._stored is not self.course.stimuli:
            self._stored, self._sealed = self.course.stimuli, None
            folder.write_machine(self._stored, self.parts)
        if not self._sealed or self._sealed[0] != now_us:
            self._recorder.close()
            self._sealed = now_us, RunFolder(folder.path)
        return self._sealed[1]

    def save(self, out: Path) -> Run:
        """Score the machine as it stands and copy the record. The session can go on."""
        folder, whole = self.sealed(), copy.copy(self.course)
        whole.epochs = self.earlier_epochs + self.course.epochs
        finish(whole, self._recorder)
        Run(RunFolder(folder.path)).save(out)
        (folder.path / "summary.json").unlink()  # the record goes on, and would outgrow it
        return Run(RunFolder(out))

    def close(self) -> None:
        self._temporary.cleanup()

    def _replay(self, folder: RunFolder, end_us: int) -> None:
        simulation = self.simulation
        simulation.fast_forward = True
        for entry in folder.journal[len(simulation.journal) :]:
            simulation.enter(entry)
        for log in folder.logs():
            while len(log):
                rows, started_s = self.curve.due - self.presentations, time.perf_counter()
                before = snapshot(self.machine)
                self.played = PlayedTape(
                    play_again(folder, simulation, log[:rows]), before, by_hand=False
                )
                self.course.wall_s += time.perf_counter() - started_s
                self._played(self.played)
                log = log[rows:]
        simulation.idle(end_us)
        self.curve.measure(simulation, self.tray)

    def _played(self, played: PlayedTape) -> None:
        self._recorder.note(played.tape)
        if self.course.wall_s > self._checkpoint_s + _CHECKPOINT_S:
            self._recorder.checkpoint({})
            self._checkpoint_s = self.course.wall_s
        super()._played(played)


def _tallies(folder: RunFolder) -> list[list[int]]:
    """A run's epochs as its trainer counted them."""
    sheet, tallies, before = read_sheet(folder.path / "epochs.csv"), [], 0.0
    for line, cells in sheet.records(EPOCH_COLUMNS):
        _, done, time_s, corrections, by_meters, by_lamps = (
            sheet.number(cells[column], line, column) for column in EPOCH_COLUMNS
        )
        shown, before = done - before, done
        counts = shown, corrections, by_meters * shown, by_lamps * shown, time_s * 1e6
        tallies.append([round(count) for count in counts])
    return tallies
