"""The hardware, the ideal machine and the software learners, on the same presentations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from marki import limits
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.compare.novikoff import NovikoffCheck
from marki.experiments.compare.rows import (
    ComparedRow,
    MachineRow,
    PerceptronRow,
    Seen,
    SoftwareRow,
    look,
    software_rows,
)
from marki.hardware.parts import Parts
from marki.learners.trace import next_round_number
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.settings.catalogue import imperfections
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Slides, Stimuli
from marki.training.building import parts_around
from marki.training.recording import conclude
from marki.training.trainer import Trainer, lessons


class TrainedTogether:
    """Every row of a scenario. `train` them, then ask for the `summary`."""

    def __init__(self, scenario: Scenario, stimuli: Stimuli, parts: Parts) -> None:
        _check(scenario, stimuli, parts)
        self.scenario, self.stimuli = scenario, stimuli
        self.raw = scenario.learners.inputs == "columns"
        self.watched = stimuli.test or stimuli.train  # the slides behind the learning curves
        trainer = Trainer(scenario, stimuli, parts, traced=True, keep_activity=not self.raw)
        self.hardware = MachineRow("hardware", trainer)
        self.machines = [self.hardware]
        if "ideal" in scenario.learners.rows:
            self.machines.append(MachineRow("ideal", _ideal_trainer(scenario, stimuli, parts)))
        self._latest = _see(self.hardware, stimuli.train).examples  # a row per slide
        self.software = software_rows(trainer, self._latest)
        perceptrons = [one for one in self.software if isinstance(one, PerceptronRow)]
        self._novikoff = None
        if perceptrons and scenario.learners.novikoff:
            self._novikoff = NovikoffCheck(perceptrons[0])

    @property
    def compared(self) -> list[ComparedRow]:
        return [*self.machines, *self.software]

    def train(self, folder: RunFolder, progress: Progress = unwatched) -> dict[str, Any]:
        """The software learns each epoch as the hardware sees it, and then goes on alone.

        `folder` becomes the hardware's ordinary run, but for the summary, which is returned.
        """
        recorder = Recorder(folder, self.hardware.trainer.simulation)
        most = self.scenario.training.epochs
        for epoch in self._epochs(self.hardware, recorder):
            learning = [one for one in self.software if not one.learner.verdict]
            for compared_row in learning:
                self._teach(compared_row)
            if _plotted(epoch):
                seen = _see(self.hardware, self.watched)
                for one in (self.hardware, *learning):
                    one.extend_curve(seen)
            progress("Training the hardware", epoch, most)

        seen = _see(self.hardware, self.watched)
        for compared_row in self.software:
            while not (learner := compared_row.learner).verdict:
                self._teach(compared_row)
                if _plotted(len(learner.errors), digits=1):
                    compared_row.extend_curve(seen)
                progress(f"Training {compared_row.name}", len(learner.errors), learner.epoch_limit)

        for ideal in self.machines[1:]:
            for epoch in self._epochs(ideal):
                if _plotted(epoch):
                    ideal.extend_curve(_see(ideal, self.watched))
                progress("Training the ideal machine", epoch, most)
        self.hardware.trainer.break_after_training()
        return conclude(self.hardware.trainer, recorder)

    def summary(self, progress: Progress = unwatched) -> dict[str, Any]:
        """Score everyone. The software is scored on what the hardware sees at its own test."""
        rows = []
        for machine in self.machines:
            train = _see(machine, self.stimuli.train)
            test = _see(machine, self.stimuli.test) if self.stimuli.test else None
            followers = self.software if machine is self.hardware else []
            rows += [_row(compared_row, train, test) for compared_row in (machine, *followers)]
        names = [compared_row.name for compared_row in self.compared]
        return {
            "title": self.scenario.title,
            "classes": self.stimuli.recipe.classes,
            "inputs": self.scenario.learners.inputs,
            "learners": sorted(rows, key=lambda row: names.index(row["name"])),
            "novikoff": self._novikoff.findings(progress) if self._novikoff else [],
        }

    def _epochs(self, machine: MachineRow, recorder: Recorder | None = None) -> Iterator[int]:
        """Train a machine, pausing after each epoch with any activity it kept in `_latest`."""
        trainer = machine.trainer
        for tape in trainer.tapes():
            if recorder:
                recorder.note(tape)
            if trainer.keep_activity:
                self._latest.rows[tape.slide] = tape.activity
            epochs, shown = trainer.position
            if not shown:
                if trainer.keep_activity:
                    self._latest = replace(self._latest)  # learners measure new examples anew
                yield epochs

    def _teach(self, compared_row: SoftwareRow) -> None:
        """The row's next epoch: in the operator's order, and with the operator's mistakes."""
        labels, epoch = self.stimuli.train.labels, len(compared_row.learner.errors)
        order, taught = lessons(self.scenario, labels, len(self.hardware.code), epoch)
        lesson = self._latest
        if self.scenario.training.trainer_error_share:
            lesson = replace(lesson, labels=taught[np.argsort(order)])
        compared_row.learn_epoch(lesson, order)
        if self._novikoff and compared_row is self._novikoff.compared_row:
            self._novikoff.note(lesson)


def _check(scenario: Scenario, stimuli: Stimuli, parts: Parts) -> None:
    if len(parts.code) < 2:
        raise MarkiError("A comparison needs at least two classes. Check data.classes.")
    if scenario.learners.inputs == "columns":
        if stimuli.train.columns is None:
            raise MarkiError(
                'learners.inputs = "columns" needs a CSV table as data.train. For pictures, '
                'patchboard.wiring = "one-to-one" gives the learners the retina as it is.'
            )
        return
    slides, a_units = max(len(stimuli.train), len(stimuli.test or ())), parts.wired.shape[1]
    if slides * a_units > 8 * limits.ACTIVITY_BYTES:
        raise MarkiError(
            f"The activity of {a_units:,} A-units on {slides:,} slides takes more than "
            f"{limits.ACTIVITY_BYTES:,} bytes. Use fewer A-units, or set data.train_per_class."
        )


def _ideal_trainer(scenario: Scenario, stimuli: Stimuli, parts: Parts) -> Trainer:
    """The same board and slides, with no imperfection and no fault."""
    off = imperfections() | {f"measured.{part}": None for part, _ in scenario.measured}
    ideal = overridden(scenario, off | {"faults": []})
    return Trainer(ideal, stimuli, parts_around(ideal, parts.board, parts.code), traced=True)


def _see(machine: MachineRow, slides: Slides) -> Seen:
    return look(machine.trainer, slides.light, slides.labels, slides.columns)


def _plotted(epoch: int, digits: int = 2) -> bool:
    return next_round_number(epoch - 1, digits) == epoch


def _row(compared_row: ComparedRow, train: Seen, test: Seen | None) -> dict[str, Any]:
    compared_row.extend_curve(test or train)
    row: dict[str, Any] = {"name": compared_row.name, "rule": compared_row.rule}
    for name, seen in (("train", train), ("test", test)):
        row[f"{name}_accuracy"], row[f"{name}_lamp_accuracy"] = compared_row.accuracies(seen)
    return row | compared_row.effort
