"""The hardware, the ideal machine and the software learners, on the same presentations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from marki.analysis.finishing import conclude
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.compare.machines import MachineRow, dialled_in, other_machines
from marki.experiments.compare.novikoff import NovikoffCheck
from marki.experiments.compare.steps import conclusion, gain_on_slides, in_order, over_seeds, steps
from marki.hardware.parts import Parts
from marki.learners.trace import next_round_number
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Slides, Stimuli
from marki.training.building import build_parts
from marki.training.software import (
    ComparedRow,
    PerceptronRow,
    Seen,
    SoftwareRow,
    check_activity,
    seen_by,
    software_rows,
)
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
        self.machines = [self.hardware, *other_machines(trainer)]
        self._latest = self.see(self.hardware, stimuli.train).examples  # a row per slide
        self.software = software_rows(scenario, parts, self._latest)
        perceptrons = [one for one in self.software if isinstance(one, PerceptronRow)]
        self._novikoff = None
        if perceptrons and scenario.learners.novikoff:
            self._novikoff = NovikoffCheck(perceptrons[0])

    @property
    def compared(self) -> list[ComparedRow]:
        return in_order([*self.machines, *self.software], raw=self.raw)

    def train_on_record(self, folder: RunFolder, progress: Progress = unwatched) -> dict[str, Any]:
        """`folder` becomes the hardware's ordinary run, but for the summary, which is returned."""
        trainer = self.hardware.trainer
        trainer.recorder = Recorder(folder, trainer.simulation)
        self.train(progress)
        return conclude(trainer)

    def train(self, progress: Progress = unwatched) -> None:
        """The software learns each epoch as the hardware sees it, and then goes on alone."""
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
        lms = next((row for row in self.software if row.name == "lms" and not self.raw), None)
        if "dialled-in" in self.scenario.learners.rows and not (lms and lms.diverged):
            self.machines.append(dialled_in(self.hardware.trainer, lms))

        for other in self.machines[1:]:
            for epoch in self._epochs(other):
                if _plotted(epoch, digits=1):
                    other.extend_curve(self.see(other, self.watched))
                progress(f"Training {other.name}", epoch, most)
        for machine in self.machines:
            machine.trainer.train()

    def rows(self) -> list[dict[str, Any]]:
        """Score everyone. The software is scored on what the hardware sees at its own test."""
        figures, right = {}, {}
        for machine in self.machines:
            followers = self.software if machine is self.hardware else []
            train, test = (
                self.see(machine, slides) if slides else None
                for slides in (self.stimuli.train, self.stimuli.test)
            )
            for row in (machine, *followers):
                figures[row.name] = _figures(row, train, test)
                if (seen := test or train) and not row.diverged:
                    row.extend_curve(seen)
                    right[row.name] = row.answers(seen).answer == self.watched.labels
        rows = []
        for row, step in zip(self.compared, steps(self.compared, self.scenario), strict=True):
            gain = gain_on_slides(right.get(row.name), right.get(step["against"]))
            rows.append(figures[row.name] | step | gain)
        return rows

    def summary(self, progress: Progress = unwatched) -> dict[str, Any]:
        """With more seeds, the gains are of all the seeds, and the rest is of the first."""
        rows, seeds = self.rows(), self.scenario.learners.seeds
        measure = "test_accuracy" if self.stimuli.test else "train_accuracy"
        if seeds > 1:
            repeats = [rows, *self._repeats(progress)]
            rows = [
                row | more for row, more in zip(rows, over_seeds(repeats, measure), strict=True)
            ]
        return {
            "title": self.scenario.title,
            "classes": self.stimuli.recipe.classes,
            "inputs": self.scenario.learners.inputs,
            "seeds": seeds,
            "conclusion": "\n".join(conclusion(rows, measure, seeds)),
            "learners": rows,
            "novikoff": self._novikoff.findings(progress) if self._novikoff else [],
        }

    def _repeats(self, progress: Progress) -> Iterator[list[dict[str, Any]]]:
        scenario = self.scenario
        for done in range(1, scenario.learners.seeds):
            progress("Further seeds", done, scenario.learners.seeds)
            changes = {"seed": (scenario.seed + done) % 2**63, "learners.novikoff": False}
            other = overridden(scenario, changes)
            again = TrainedTogether(other, self.stimuli, build_parts(other, self.stimuli))
            again.train()
            yield again.rows()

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
    check_activity(stimuli, parts)


def _plotted(epoch: int, digits: int = 2) -> bool:
    return next_round_number(epoch - 1, digits) == epoch


def _figures(row: ComparedRow, train: Seen | None, test: Seen | None) -> dict[str, Any]:
    figures: dict[str, Any] = {"name": row.name, "rule": row.rule}
    for name, seen in (("train", train), ("test", test)):
        figures[f"{name}_accuracy"], figures[f"{name}_lamp_accuracy"] = row.accuracies(seen)
    return figures | row.effort
