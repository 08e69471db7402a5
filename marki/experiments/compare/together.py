"""The hardware, the ideal machine and the software learners, on the same presentations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from marki import limits
from marki.analysis.conclusion import conclude
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.compare.novikoff import NovikoffCheck
from marki.experiments.compare.rows import (
    ComparedRow,
    MachineRow,
    PerceptronRow,
    Seen,
    SoftwareRow,
    seen_by,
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
from marki.training.trainer import Trainer


class TrainedTogether:
    """Every row of a scenario. `train` them, then ask for the `summary`."""

    def __init__(self, scenario: Scenario, stimuli: Stimuli, parts: Parts) -> None:
        _check(scenario, stimuli, parts)
        self.scenario, self.stimuli = scenario, stimuli
        self.raw = scenario.learners.inputs == "columns"
        self.watched = stimuli.test or stimuli.train  # the slides behind the learning curves
        trainer = Trainer(scenario, stimuli, parts, keep_activity=not self.raw)
        self.hardware = MachineRow("hardware", trainer)
        self.machines = [self.hardware]
        if "ideal" in scenario.learners.rows:
            self.machines.append(MachineRow("ideal", _ideal_trainer(scenario, stimuli, parts)))
        self._latest = self.see(self.hardware, stimuli.train).examples  # a row per slide
        self.software = software_rows(scenario, parts, self._latest)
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
        trainer = self.hardware.trainer
        trainer.recorder = Recorder(folder, trainer.simulation)
        most = self.scenario.training.epochs
        for epoch in self._epochs(self.hardware):
            learning = [one for one in self.software if not one.learner.verdict]
            for row in learning:
                self._teach(row)
            if _plotted(epoch):
                seen = self.see(self.hardware, self.watched)
                for one in (self.hardware, *learning):
                    one.extend_curve(seen)
            progress("Training the hardware", epoch, most)

        seen = self.see(self.hardware, self.watched)
        for row in self.software:
            while not (learner := row.learner).verdict:
                self._teach(row)
                if _plotted(len(learner.errors), digits=1):
                    row.extend_curve(seen)
                progress(f"Training {row.name}", len(learner.errors), learner.epoch_limit)

        for ideal in self.machines[1:]:
            for epoch in self._epochs(ideal):
                if _plotted(epoch):
                    ideal.extend_curve(self.see(ideal, self.watched))
                progress("Training the ideal machine", epoch, most)
        trainer.train()
        return conclude(trainer)

    def summary(self, progress: Progress = unwatched) -> dict[str, Any]:
        """Score everyone. The software is scored on what the hardware sees at its own test."""
        rows = []
        for machine in self.machines:
            train = self.see(machine, self.stimuli.train)
            test = self.see(machine, self.stimuli.test) if self.stimuli.test else None
            followers = self.software if machine is self.hardware else []
            rows += [_figures(row, train, test) for row in (machine, *followers)]
        names = [row.name for row in self.compared]
        return {
            "title": self.scenario.title,
            "classes": self.stimuli.recipe.classes,
            "inputs": self.scenario.learners.inputs,
            "learners": sorted(rows, key=lambda row: names.index(row["name"])),
            "novikoff": self._novikoff.findings(progress) if self._novikoff else [],
        }

    def _epochs(self, machine: MachineRow) -> Iterator[int]:
        """Train a machine, pausing after each epoch with any activity it kept in `_latest`."""
        trainer = machine.trainer
        for tape in trainer.tapes():
            if trainer.keep_activity:
                self._latest.rows[tape.slide] = tape.activity
            epochs, shown = trainer.position
            if not shown:
                if trainer.keep_activity:
                    self._latest = replace(self._latest)  # learners measure new examples anew
                yield epochs

    def _teach(self, row: SoftwareRow) -> None:
        lesson = row.learn_epoch(self._latest, self.scenario)
        if self._novikoff and row is self._novikoff.row:
            self._novikoff.note(lesson)

    def see(self, machine: MachineRow, slides: Slides) -> Seen:
        return seen_by(machine.trainer.simulation, slides, raw=self.raw)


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
    trainer = Trainer(ideal, stimuli, parts_around(ideal, parts.board, parts.code))
    trainer.simulation.attach_probe(scenario.simulation.trace_values)
    return trainer


def _plotted(epoch: int, digits: int = 2) -> bool:
    return next_round_number(epoch - 1, digits) == epoch


def _figures(row: ComparedRow, train: Seen, test: Seen | None) -> dict[str, Any]:
    row.extend_curve(test or train)
    figures: dict[str, Any] = {"name": row.name, "rule": row.rule}
    for name, seen in (("train", train), ("test", test)):
        figures[f"{name}_accuracy"], figures[f"{name}_lamp_accuracy"] = row.accuracies(seen)
    return figures | row.effort
