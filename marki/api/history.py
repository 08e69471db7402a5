"""A live machine's past: a temporary run folder that can be looked back through, and saved."""

from pathlib import Path
from typing import Self

import numpy as np

from marki.analysis.conclusion import conclude, learning_curve, stored_tallies
from marki.analysis.explanation import Explanation, explain
from marki.analysis.replay import replay
from marki.analysis.spans import ready_for
from marki.api.own_slides import OwnSlides
from marki.api.stored_run import Run
from marki.common.arrays import Bytes, Ints
from marki.errors import MarkiError
from marki.hardware.faults import timed_faults
from marki.hardware.journal import Entry, device_count
from marki.hardware.simulation import Simulation
from marki.hardware.tape import Tape
from marki.records.destination import claimed
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.training.trainer import Trainer

_CHECKPOINT_S = 0.5  # of computing; it bounds the wait when looking back


class History:
    """Without a folder it knows the journal and the latest correction, and no more."""

    def __init__(
        self, trainer: Trainer, folder: RunFolder | None = None, own_slides: Bytes | None = None
    ) -> None:
        self.trainer, self.own_slides = trainer, OwnSlides(trainer, own_slides)
        self.paced = False  # time is let pass bit by bit, so a tape's wall time says nothing
        self.last_tape: Tape | None = None
        self._timed_entries = len(timed_faults(trainer.scenario, trainer.parts))
        self._stored, self._checkpoint_s = trainer.stimuli, trainer.wall_s
        self._sealed: tuple[tuple[int, int], RunFolder] | None = None
        self._corrected: tuple[Simulation, Tape] | Explanation | None = None
        if folder:
            trainer.recorder = Recorder(folder, trainer.simulation)
        else:
            trainer.simulation.attach_probe(1)

    @classmethod
    def begun(cls, trainer: Trainer) -> Self:
        return cls(
            trainer, RunFolder.create(None, trainer.scenario, trainer.stimuli, trainer.parts)
        )

    @classmethod
    def continued(cls, run: RunFolder) -> Self:
        needs, journal = (run.scenario, run.stimuli, run.parts), run.journal
        with run.state() as stored:
            trainer = Trainer(*needs, stored=stored, journal=journal)
        if "epochs" not in stored:
            trainer.epochs, trainer.wall_s = stored_tallies(run), run.summary["train_wall_s"]
            trainer.has_ended = trainer.finished
        history = cls(trainer, run.continued(), run.own_slides)
        trainer.recorder.checkpoint({})  # type: ignore[union-attr]
        last = run.summary["presentations"]
        for log in run.logs(max(last - 2**14, 1), last) if not run.model_changes else ():
            last_corrected = log.presentation[log.drive.any(axis=1)][-1:].tolist()
            history._corrected_at = (last_corrected or [history._corrected_at])[0]
        return history

    _corrected_at = 0  # the same in a run that is continued, where only the log knows it

    def note(self, tape: Tape) -> None:
        self.trainer.note(tape)
        self._checkpoint()

    def played(self, tape: Tape, before: Simulation) -> None:
        self.last_tape = tape
        if tape.drive.any():
            self._corrected = before, tape
        self._checkpoint()

    def _checkpoint(self) -> None:
        if self.trainer.recorder and self.trainer.wall_s > self._checkpoint_s + _CHECKPOINT_S:
            self.trainer.recorder.checkpoint({})
            self._checkpoint_s = self.trainer.wall_s

    @property
    def hand_entries(self) -> list[Entry]:
        """The journal, less the scenario's timed faults."""
        return self.trainer.simulation.journal[self._timed_entries :]

    def broken_by_hand(self, kind: str) -> Ints:
        counts = np.zeros(device_count(kind, self.trainer.parts))
        for entry in self.hand_entries:
            if entry.kind == kind:
                counts[entry.units.numbers] += entry.value
        return np.flatnonzero(counts > 0)

    @property
    def epoch_accuracies(self) -> list[tuple[int, float]]:
        """The presentations by the end of each epoch, and the share of its right answers."""
        return [(row[1], row[4]) for row in learning_curve(self.trainer.epochs)]

    def last_correction(self) -> Explanation | None:
        if isinstance(self._corrected, tuple):
            before, tape = self._corrected
            again = before.copy(self.trainer.simulation.journal)
            last = np.flatnonzero(tape.drive.any(axis=1))[-1]
            again.play(tape.rows(slice(last)))
            self._corrected = explain(again, tape.rows(slice(last, last + 1)))
        elif not self._corrected and self._corrected_at and self.trainer.simulation.tape is None:
            self._corrected = self.after(self._corrected_at)[1]
        return self._corrected

    def after(self, presentation: int) -> tuple[Simulation, Explanation | None]:
        """The machine just after a presentation, and its story. 0 is the start."""
        if not presentation:
            return replay(self._seal(), 0), None
        simulation, log = ready_for(self._seal(), presentation, presentation)
        return simulation, explain(simulation, log.tape())

    def save(self, out: Path, *, force: bool) -> Run:
        # The diagnosis is about the scenario's operator.
        tallied = sum(row[0] for row in self.trainer.epochs)
        with claimed(out, "run", force=force) as place:
            folder = self._seal()
            summary = conclude(
                self.trainer, diagnosed=2 * tallied >= self.trainer.simulation.presentations
            )
            folder.copy_to(place)
            RunFolder(place).write_json("summary.json", summary)
        return Run(RunFolder(out.absolute()))

    def close(self) -> None:
        if self.trainer.recorder:
            self.trainer.recorder.folder.discard()

    def _seal(self) -> RunFolder:
        """The record up to this instant, for reading."""
        trainer, simulation = self.trainer, self.trainer.simulation
        if not trainer.recorder:
            raise MarkiError("This machine keeps no record.")
        folder, instant = trainer.recorder.folder, (simulation.now_us, len(simulation.journal))
        if self._stored is not trainer.stimuli:
            self._stored, self._sealed = trainer.stimuli, None
            folder.write_machine(trainer.stimuli, trainer.parts)
        if not self._sealed or self._sealed[0] != instant:
            if len(self.own_slides.light):
                folder.write_arrays("own-slides.npz", {"light": self.own_slides.light})
            trainer.recorder.close(trainer.progress)
            self._sealed = instant, RunFolder(folder.path)
        return self._sealed[1]
