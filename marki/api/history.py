"""A live machine's past: a temporary run folder that can be looked back through, and saved."""

import copy
import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from marki.analysis.epochs import learning_curve
from marki.analysis.explanation import Explanation, explain
from marki.analysis.finishing import conclude
from marki.analysis.outcome import stored_trainer
from marki.analysis.replay import replay
from marki.analysis.spans import ready_for
from marki.api.live_recorder import LiveRecorder
from marki.api.own_slides import OwnSlides
from marki.api.stored_run import Run
from marki.common.arrays import Bools, Bytes, Ints
from marki.errors import MarkiError
from marki.hardware.faults import timed_faults
from marki.hardware.journal import Entry, device_count
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.hardware.tape import OWN_SLIDES, Tape
from marki.records.destination import claimed
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.stimuli import Stimuli
from marki.training.trainer import Trainer

_CHECKPOINT_S = 0.5  # of computing; it bounds the wait when looking back
_LONG_REPLAY, _SHORT_REPLAY = 100_000, 2000  # presentations


class Moment(NamedTuple):
    """The machine just after a presentation, and its story, which numbers classes as it does."""

    simulation: Simulation
    explanation: Explanation | None  # there is none at the start


class History:
    """Without a folder it knows the journal and the latest correction, and no more."""

    def __init__(
        self, trainer: Trainer, folder: RunFolder | None = None, own_slides: Bytes | None = None
    ) -> None:
        self.trainer, self.own_slides = trainer, OwnSlides(trainer, own_slides)
        self.paced = False  # time is let pass bit by bit, so a tape's wall time says nothing
        self.last_tape: Tape | None = None
        self.origin: Run | None = None  # the run that this goes on from
        dials = bool(trainer.parts.dial_v.size)
        self._timed_entries = len(timed_faults(trainer.scenario, trainer.parts)) + dials
        self._stored: Stimuli | None = trainer.stimuli
        self._checkpoint_s = trainer.wall_s
        self._sealed: tuple[tuple[int, int], RunFolder] | None = None
        self._corrected: tuple[Simulation, Tape] | None = None  # the machine before, and the tape
        self._told: Moment | None = None
        self._recorder = LiveRecorder(folder, trainer.simulation) if folder else None
        trainer.recorder = self._recorder
        if not folder:
            trainer.simulation.attach_probe(1)

    @classmethod
    def begun(cls, trainer: Trainer) -> Self:
        return cls(
            trainer, RunFolder.create(None, trainer.scenario, trainer.stimuli, trainer.parts)
        )

    @classmethod
    def continued(cls, run: Run) -> Self:
        folder = run.folder
        history = cls(stored_trainer(folder), folder.continued(), folder.own_slides)
        history.origin = run
        return history

    # Writing.

    def catch_up(self) -> None:
        """Between presentations: raises OSError for as long as the record cannot be written."""
        if self._recorder:
            self._recorder.catch_up()

    def note(self, tape: Tape) -> None:
        self.trainer.note(tape)
        self._checkpoint()

    def played(self, tape: Tape, before: Simulation) -> None:
        self.last_tape = tape
        if tape.drive.any():
            self._corrected, self._told = (before, tape), None
        self._checkpoint()

    def _checkpoint(self) -> None:
        if self._recorder and self.trainer.wall_s > self._checkpoint_s + _CHECKPOINT_S:
            with self._recorder.unless_full():
                self._recorder.checkpoint({})
            self._checkpoint_s = self.trainer.wall_s

    def renumber(self, stimuli: Stimuli, parts: Parts, slides: Ints, classes: Ints) -> None:
        """Before the tray becomes `stimuli`: each slide's and class's new number, or -1.

        A slide that leaves the tray after it was shown is kept beside it, for the replay.
        """
        if self._recorder:
            own, shown = self.own_slides.light, np.zeros(len(slides), np.bool_)
            for log in self._recorder.logs():
                shown[log.slide[log.slide < OWN_SLIDES]] = True
            leaving, slides = shown & (slides < 0), slides.copy()
            slides[leaving] = OWN_SLIDES + len(own) + np.arange(leaving.sum())
            scenario = RunFolder(self._recorder.folder.path).scenario  # with its own bench data
            self._recorder = self.trainer.recorder = self._recorder.moved_to(
                RunFolder.create(None, scenario, stimuli, parts),
                lambda log: _renumbered(log, slides, classes),
            )
            own = np.concatenate([own, self.trainer.stimuli.train.light[leaving]])
            self.own_slides, self._stored = OwnSlides(self.trainer, own), None
        self.last_tape = None

    def rewound(self, trainer: Trainer) -> Self:
        """Of a shallow copy that was taken earlier: go on from there, with a trainer set back."""
        history = copy.copy(self)
        history.trainer, history.own_slides = trainer, OwnSlides(trainer, self.own_slides.light)
        history._stored = history._sealed = None
        if self._recorder:
            self._recorder.rewind(trainer.simulation)
            trainer.recorder = self._recorder
        return history

    def save(self, out: Path, *, force: bool) -> Run:
        # The diagnosis is about the scenario's operator.
        tallied = sum(self.epoch_lengths)
        with claimed(out, "run", force=force) as place:
            folder = self._seal()
            summary = conclude(
                self.trainer, diagnosed=2 * tallied >= self.trainer.simulation.presentations
            )
            folder.copy_to(place)
            RunFolder(place).write_json("summary.json", summary)
        return Run(RunFolder(out.absolute()))

    def close(self) -> None:
        if self._recorder:
            self._recorder.folder.discard()

    # Reading.

    @property
    def timed_entries(self) -> list[Entry]:
        """The scenario's timed faults, past and to come, and any weights that it dials in."""
        return self.trainer.simulation.journal[: self._timed_entries]

    @property
    def hand_entries(self) -> list[Entry]:
        """The rest of the journal."""
        return self.trainer.simulation.journal[self._timed_entries :]

    def broken_by_hand(self, kind: str) -> Ints:
        counts = np.zeros(device_count(kind, self.trainer.parts))
        for entry in self.hand_entries:
            if entry.kind == kind:
                counts[entry.units.numbers] += entry.value
        return np.flatnonzero(counts > 0)

    @property
    def epoch_lengths(self) -> list[int]:
        return [row[0] for row in self.trainer.epochs]

    @property
    def epoch_accuracies(self) -> list[tuple[int, float, float | None]]:
        """For each epoch: the presentations by its end, its share of right answers, the test's."""
        tested = chain(self.trainer.test_accuracy, repeat(math.nan))
        return [
            (row[1], row[4], None if math.isnan(test) else test)
            for row, test in zip(learning_curve(self.trainer.epochs), tested, strict=False)
        ]

    def last_correction(self) -> Moment | None:
        """Since this machine was built, or opened."""
        if self._corrected and not self._told:
            before, tape = self._corrected
            again = before.copy(self.trainer.simulation.journal)
            last = np.flatnonzero(tape.drive.any(axis=1))[-1]
            again.play(tape.rows(slice(last)))
            self._told = Moment(again, explain(again, tape.rows(slice(last, last + 1))))
        return self._told

    def after(self, presentation: int) -> Moment:
        """0 is the start."""
        folder = self._seal()
        if not presentation:
            return Moment(replay(folder, 0), None)
        nearest, _ = next(folder.checkpoints(until=presentation - 1), (0, None))
        if self._recorder and presentation - nearest > _LONG_REPLAY:
            self._recorder.checkpoint_of(replay(folder, presentation - _SHORT_REPLAY))
        return _after(folder, presentation)

    def _seal(self) -> RunFolder:
        """The record up to this instant, for reading."""
        trainer, simulation = self.trainer, self.trainer.simulation
        if not self._recorder:
            raise MarkiError("This machine keeps no record.")
        folder, instant = self._recorder.folder, (simulation.now_us, len(simulation.journal))
        if self._stored is not trainer.stimuli:
            self._sealed = None
            folder.write_machine(trainer.stimuli, trainer.parts)
            self._stored = trainer.stimuli
        if not self._sealed or self._sealed[0] != instant:
            if len(self.own_slides.light):
                folder.write_arrays("own-slides.npz", {"light": self.own_slides.light})
            self._recorder.close(trainer.progress)
            self._sealed = instant, RunFolder(folder.path)
        return self._sealed[1]


def brightness_at(journal: Iterable[Entry], time_us: int) -> float:
    """Of the projector."""
    changes = [entry for entry in journal if entry.kind == "lamp" and entry.time_us <= time_us]
    return max(reversed(changes), key=lambda entry: entry.time_us).value if changes else 1.0


def last_correction_of(run: Run) -> Moment | None:
    """It takes a replay, which for a long run lasts seconds."""
    folder, last = run.folder, run.summary["presentations"]
    for done in reversed(folder.numbered("log")):
        for log in folder.logs(done + 1, last):
            if (corrected := log.presentation[log.drive.any(axis=1)]).size:
                return _after(folder, int(corrected[-1]))
        last = min(last, done)
    return None


def _after(folder: RunFolder, presentation: int) -> Moment:
    """The answer is the logged one, since there may be more classes now than there were."""
    simulation, log = ready_for(folder, presentation, presentation)
    return Moment(simulation, replace(explain(simulation, log.tape()), answer=int(log.answer[0])))


def _renumbered(log: Log, slides: Ints, classes: Ints) -> Log:
    in_tray: Bools = log.slide < OWN_SLIDES
    slide, classes = log.slide.copy(), np.append(classes, -1)  # so that -1 stays -1
    slide[in_tray] = slides[slide[in_tray]]
    return replace(log, slide=slide, taught=classes[log.taught], answer=classes[log.answer])
