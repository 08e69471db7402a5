"""The training programme: which slide comes next, with what pulse, and when to stop."""

import time
from collections.abc import Iterator, Mapping

import numpy as np

from marki.common.arrays import Array, Ints
from marki.common.random_streams import stream
from marki.hardware.banks import assemble, restore
from marki.hardware.codes import lamps_right, nearest_class
from marki.hardware.faults import late_faults, timed_faults
from marki.hardware.journal import effective_us
from marki.hardware.operator import Procedure, Tape, build_operator, new_tape
from marki.hardware.parts import Parts
from marki.hardware.probe import attach_probe
from marki.hardware.simulation import Simulation
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Stimuli
from marki.training.schedule import pulse_us

TALLIES = ("presentations", "corrections", "right_by_meters", "right_by_lamps", "end_us")

# A tape is short enough that progress, Ctrl-C and checkpoints never wait long for it.
_DEVICES_PER_TAPE = 2**27
_ROWS_PER_TAPE = 2**14


def lessons(scenario: Scenario, labels: Ints, classes: int, epoch: int) -> tuple[Ints, Ints]:
    """An epoch's slides in the order shown, and the class that the trainer takes each for."""
    training, order = scenario.training, np.arange(len(labels))
    if training.shuffle:
        stream(scenario.seed, "slide order", epoch).shuffle(order)
    taught = labels[order]
    if training.trainer_error_share and classes > 1:
        chance = stream(scenario.seed, "trainer", epoch)
        errs = chance.random(len(order)) < training.trainer_error_share
        taught = (taught + errs * chance.integers(1, classes, len(order))) % classes
    return order, taught


class Trainer:
    """Takes a machine through its epochs, a tape at a time.

    `checkpoint` goes on from a stored state. `traced` attaches the weight probe, and
    `keep_activity` has each tape hold the A-patterns.
    """

    def __init__(
        self,
        scenario: Scenario,
        stimuli: Stimuli,
        parts: Parts,
        *,
        checkpoint: Mapping[str, Array] | None = None,
        traced: bool = False,
        keep_activity: bool = False,
    ) -> None:
        self.scenario = scenario
        self.stimuli, self.parts, self.keep_activity = stimuli, parts, keep_activity
        self.machine = assemble(scenario, parts)
        self.epochs: list[list[int]] = []  # a row of TALLIES each; the last may be unfinished
        self.wall_s = 0.0
        if checkpoint:
            restore(self.machine, checkpoint)
            self.epochs, self.wall_s = checkpoint["epochs"].tolist(), float(checkpoint["wall_s"])
        self._lessons: tuple[int, Ints, Ints] | None = None

        on_switches = stimuli.recipe.on_switches
        self.simulation = Simulation(
            scenario,
            parts,
            self.machine,
            build_operator(scenario.training, parts.code, stimuli.train.light, on_switches),
            journal=timed_faults(scenario, parts),
            probe=attach_probe(self.machine, parts, scenario.simulation.trace_values * traced),
        )
        self.simulation.play(new_tape(self.machine, np.arange(0)))  # compiles, off the stopwatch

    @property
    def progress(self) -> dict[str, Array]:
        """What a checkpoint needs besides the machine."""
        epochs = np.array(self.epochs, np.int64).reshape(-1, len(TALLIES))
        return {"epochs": epochs, "wall_s": np.array(self.wall_s)}

    @property
    def position(self) -> tuple[int, int]:
        """The epoch that comes next, and how many of its slides have been shown."""
        if self.epochs and self.epochs[-1][0] < len(self.stimuli.train):
            return len(self.epochs) - 1, self.epochs[-1][0]
        return len(self.epochs), 0

    @property
    def finished(self) -> bool:
        return self.position[0] >= self.scenario.training.epochs or self.stopped_clean

    @property
    def stopped_clean(self) -> bool:
        """Whether enough epochs in a row have passed without a correction to end the training."""
        training = self.scenario.training
        latest = [corrections for _, corrections, *_ in self.epochs[-training.clean_epochs :]]
        clean = self.position[1] == 0 and latest == [0] * training.clean_epochs
        return clean and training.stop_when_clean

    def next_tape(self, most: int = _ROWS_PER_TAPE) -> Tape:
        """The next presentations, all from one epoch. Play it, then `tally` it."""
        (epoch, shown), training = self.position, self.scenario.training
        if not self._lessons or self._lessons[0] != epoch:
            labels, classes = self.stimuli.train.labels, len(self.parts.code)
            self._lessons = epoch, *lessons(self.scenario, labels, classes, epoch)
        _, order, taught = self._lessons
        devices = self.parts.wired.size + len(self.parts.board.lead_cell)
        rows = slice(shown, shown + min(most, _ROWS_PER_TAPE, _DEVICES_PER_TAPE // devices))
        return new_tape(
            self.machine,
            order[rows],
            taught=taught[rows],
            procedure=Procedure.named(training.procedure),
            pulse_us=pulse_us(self.scenario, self.parts, epoch),
            keep_activity=self.keep_activity,
        )

    def tally(self, tape: Tape) -> None:
        """Count a played tape into its epoch."""
        if self.position[1] == 0:
            self.epochs.append([0] * len(TALLIES))
        labels, code, row = self.stimuli.train.labels[tape.slide], self.parts.code, self.epochs[-1]
        row[0] += len(labels)
        row[1] += int(np.count_nonzero(tape.correction.any(axis=1)))
        row[2] += int(np.count_nonzero(nearest_class(tape.meter_v, code) == labels))
        row[3] += int(np.count_nonzero(lamps_right(tape.meter_v, code[labels])))
        row[4] = self.simulation.now_us

    def tapes(self, until: float = np.inf) -> Iterator[Tape]:
        """Train to the end, or `until` so many presentations, yielding each tape once played."""
        while not self.finished and (left := until - self.machine.clock[0]["presentations"]) > 0:
            started_s = time.perf_counter()
            tape = self.next_tape(int(min(left, _ROWS_PER_TAPE)))
            self.simulation.play(tape)
            self.tally(tape)
            self.wall_s += time.perf_counter() - started_s
            yield tape

    def train(self) -> None:
        """Train to the end, and break what is to break then."""
        for _ in self.tapes():
            pass
        self.break_after_training()

    def break_after_training(self) -> None:
        entries = late_faults(self.scenario, self.parts, self.simulation.now_us + 1)
        for entry in entries:
            self.simulation.enter(entry)
        if entries:
            self.simulation.idle(max(effective_us(entry, self.machine) for entry in entries))
