"""What a finished run came to: why it stopped, how each class fared, and what its faults cost.

It is all worked out from the run folder, so a run of any format has it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from marki.analysis.epochs import stored_tallies
from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.journal import FAULTS, Entry
from marki.records.folder import RunFolder
from marki.stimuli.slides import Slides
from marki.training.scoring import examine
from marki.training.trainer import Trainer

Stopped = Literal["clean epoch", "epoch limit", "by hand"]

_BY_HAND = ("moved-lead", "turned-knob", "rest")
# Counted, and not timed, so that a report is repeatable. Either takes a few seconds.
_MOST_PRESENTATIONS_AGAIN, _MOST_DEVICES_AGAIN = 2**21, 2**33


class FaultCost(NamedTuple):
    """Against the same machine, trained on the same slides in the same order without faults."""

    accuracy_without: float
    epochs_without: int
    loss: float  # of accuracy
    standard_error: float  # of the loss, paired by slide


@dataclass
class Outcome:
    folder: RunFolder

    @classmethod
    def in_hand(cls, trainer: Trainer, folder: RunFolder, summary: dict[str, Any]) -> Self:
        """Of a run that lacks only its summary.json, without reading back what is in memory."""
        outcome = cls(RunFolder(folder.path))
        vars(outcome.folder).update(stimuli=trainer.stimuli, summary=summary)
        vars(outcome).update(trainer=trainer)
        return outcome

    @cached_property
    def trainer(self) -> Trainer:
        return stored_trainer(self.folder)

    @property
    def scored(self) -> Literal["test", "train"]:
        """The slides that the figures here are of: the test set, if there is one."""
        return "test" if self.folder.manifest.has_test else "train"

    @property
    def slides(self) -> Slides:
        return self.folder.stimuli.test or self.folder.stimuli.train

    @property
    def answers(self) -> Ints:
        return self.folder.scores[self.scored].answer

    @property
    def right(self) -> Bools:
        return np.asarray(self.answers == self.slides.labels)

    @cached_property
    def class_slides(self) -> Ints:
        return np.bincount(self.slides.labels, minlength=len(self.folder.recipe.classes))

    @cached_property
    def class_accuracy(self) -> Floats:
        """By meters; NaN for a class that has no slide here."""
        right = np.bincount(self.slides.labels, self.right, len(self.class_slides))
        return np.asarray(right / np.where(self.class_slides, self.class_slides, np.nan))

    @property
    def untaught(self) -> bool:
        """Whether nobody told the machine which of two classes its lamp ought to stand for."""
        spontaneous = self.folder.scenario.training.procedure == "spontaneous"
        return spontaneous and len(self.class_slides) == 2

    @property
    def outside_epochs(self) -> int:
        """The presentations that were given by hand, or by a user's own operator."""
        return self.trainer.simulation.presentations - sum(row[0] for row in self.trainer.epochs)

    @property
    def stopped(self) -> Stopped:
        if self.trainer.stopped_clean:
            return "clean epoch"
        return "epoch limit" if self.trainer.finished else "by hand"

    @cached_property
    def journal(self) -> list[Entry]:
        """Those entries that had their effect before the scoring, in order."""
        simulation = self.trainer.simulation
        applied = (e for e in simulation.journal if simulation.effective_us(e) <= simulation.now_us)
        return sorted(applied, key=lambda entry: entry.time_us)

    @property
    def faults(self) -> list[Entry]:
        def breaks(entry: Entry) -> bool:
            if entry.kind == "lamp":
                return entry.value < 1
            return entry.kind in FAULTS and entry.value > 0 and len(entry.units) > 0

        return list(filter(breaks, self.journal))

    @cached_property
    def fault_cost(self) -> FaultCost | None:
        """None without faults, where more than they would differ, or where it would take long."""
        folder, trainer, parts = self.folder, self.trainer, self.folder.parts
        devices = len(parts.motor_gain) + len(parts.board.lead_cell)
        most = min(_MOST_PRESENTATIONS_AGAIN, _MOST_DEVICES_AGAIN // devices)
        comparable = self.faults and self.repeatable and not self.untaught
        if not comparable or trainer.simulation.presentations > most:
            return None
        quick = folder.scenario.simulation.model_copy(update={"fast_forward": True})
        scenario = folder.scenario.model_copy(update={"faults": [], "simulation": quick})
        faultless = Trainer(scenario, folder.stimuli, parts)
        for _ in faultless.tapes(until=most):
            pass
        if not faultless.finished:
            return None
        faultless.train()
        right = examine(faultless.simulation, self.slides).answer == self.slides.labels
        lost = right.astype(np.int8) - self.right
        error = lost.std() / len(lost) ** 0.5
        return FaultCost(
            float(right.mean()), len(faultless.epochs), float(lost.mean()), float(error)
        )

    @property
    def repeatable(self) -> bool:
        """Whether the scenario's operator, on today's model, did all but break things."""
        trainer, by_hand = self.trainer, any(entry.kind in _BY_HAND for entry in self.journal)
        changed = by_hand or self.outside_epochs or trainer.first_epoch or self.folder.model_changes
        return trainer.finished and not changed


def stored_trainer(folder: RunFolder) -> Trainer:
    """The trainer of a finished run, as the run left it."""
    needs, journal = (folder.scenario, folder.stimuli, folder.parts), folder.journal
    with folder.state() as stored:
        trainer = Trainer(*needs, stored=stored, journal=journal)
    if "epochs" not in stored:
        trainer.epochs, trainer.wall_s = stored_tallies(folder), folder.summary["train_wall_s"]
        trainer.has_ended = trainer.finished
    return trainer
