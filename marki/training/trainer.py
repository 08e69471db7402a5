"""The training programme: which slide comes next, with what pulse, and when to stop."""

import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from marki.common.arrays import Array, Ints, expect
from marki.hardware.faults import late_faults, timed_faults
from marki.hardware.journal import DialIn, Entry
from marki.hardware.parts import Parts
from marki.hardware.rules import LmsRule, Procedure
from marki.hardware.simulation import Simulation, Steps
from marki.hardware.tape import Tape, new_tape
from marki.records.log import Log
from marki.records.recorder import Recorder
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Stimuli
from marki.training.dial_in import with_weights_to_dial
from marki.training.lms import lms_rule, most_firing
from marki.training.schedule import lessons, pulse_us
from marki.training.scoring import examine

TALLIES = ("presentations", "corrections", "right_by_meters", "right_by_lamps", "end_us")

# A tape is short enough that progress, Ctrl-C and checkpoints never wait long for it.
_DEVICES_PER_TAPE = 2**27
_ROWS_PER_TAPE = 2**14


class Trainer:
    """Takes a machine through its epochs, a tape at a time.

    It goes on from a `stored` state if there is one. With `keep_activity`, each tape holds the
    A-patterns. Give it a `recorder` to have everything written down.
    """

    def __init__(
        self,
        scenario: Scenario,
        stimuli: Stimuli,
        parts: Parts,
        *,
        stored: Mapping[str, Array] | None = None,
        journal: Sequence[Entry] | None = None,
        keep_activity: bool = False,
    ) -> None:
        self.scenario, self.stimuli, self.keep_activity = scenario, stimuli, keep_activity
        if journal is None:
            parts = with_weights_to_dial(parts, scenario, stimuli)
            dialling = (
                [DialIn.of(0, parts.dial_v, pulse_us(scenario, parts))] if parts.dial_v.size else []
            )
            journal = sorted(timed_faults(scenario, parts) + dialling, key=lambda one: one.time_us)
        self.simulation = Simulation(
            scenario,
            parts,
            on_switches=stimuli.recipe.on_switches,
            state=stored,
            journal=journal,
        )
        self.simulation.load(stimuli.train.light)
        self.recorder: Recorder | None = None
        self.epochs: list[list[int]] = []  # a row of TALLIES each; the last may be unfinished
        self.test_accuracy: list[float] = []  # after each epoch on record; NaN where unknown
        self.first_epoch = 0  # of the present course, which begins again with long pulses
        self.has_ended = False  # some course has, so the faults that wait for that are in
        self.wall_s = self._testing_s = 0.0
        self._lessons: tuple[int, Ints, Ints] | None = None
        self._most_firing: tuple[Stimuli, int] | None = None
        if stored and "epochs" in stored:
            self._restore(stored)
        self.simulation.copy().play(self.new_tape(np.arange(0)))  # compiles, off the stopwatch

    @property
    def parts(self) -> Parts:
        return self.simulation.parts

    @property
    def progress(self) -> dict[str, Array]:
        """What a checkpoint needs besides the machine."""
        epochs = np.array(self.epochs, np.int64).reshape(-1, len(TALLIES))
        names = ("test_accuracy", "first_epoch", "has_ended", "wall_s")
        return {"epochs": epochs} | {name: np.array(getattr(self, name)) for name in names}

    def _restore(self, stored: Mapping[str, Array]) -> None:
        stored = self.progress | dict(stored)
        expect("epochs", stored["epochs"], "i", (None, len(TALLIES)), 0)
        expect("epochs", stored["epochs"][:, 0], "i", (None,), 1)
        expect("test_accuracy", np.nan_to_num(stored["test_accuracy"]), "f", (None,), 0, 1)
        expect("first_epoch", stored["first_epoch"], "i", (), 0, len(stored["epochs"]))
        expect("has_ended", stored["has_ended"], "b", ())
        expect("wall_s", stored["wall_s"], "f", (), 0, 1e9)
        for name in self.progress:
            setattr(self, name, stored[name].tolist())

    @property
    def position(self) -> tuple[int, int]:
        """The epoch of this course that comes next, and how many of its slides have been shown."""
        begun = len(self.epochs) - self.first_epoch
        if begun and self.epochs[-1][0] < len(self.stimuli.train):
            return begun - 1, self.epochs[-1][0]
        return begun, 0

    @property
    def finished(self) -> bool:
        return self.position[0] >= self.scenario.training.epochs or self.stopped_clean

    @property
    def stopped_clean(self) -> bool:
        """Whether enough epochs in a row have passed without a correction to end the training."""
        training = self.scenario.training
        latest = self.epochs[max(self.first_epoch, len(self.epochs) - training.clean_epochs) :]
        clean = [corrections for _, corrections, *_ in latest] == [0] * training.clean_epochs
        return clean and self.position[1] == 0 and training.stop_when_clean

    def begin_again(self) -> None:
        self.first_epoch, self._lessons = len(self.epochs), None

    def new_tape(
        self, slides: Ints, taught: Ints | int = 0, procedure: str = "look", epoch: int = 0
    ) -> Tape:
        r_units, a_units = self.parts.wired.shape
        return new_tape(
            slides,
            r_units,
            taught=taught,
            procedure=Procedure.named(procedure),
            pulse_us=pulse_us(self.scenario, self.parts, epoch),
            lms=self._lms_rule(epoch) if procedure == "lms" else LmsRule(),
            a_units=a_units if self.keep_activity else 0,
        )

    def _lms_rule(self, epoch: int) -> LmsRule:
        if not self._most_firing or self._most_firing[0] is not self.stimuli:
            self._most_firing = self.stimuli, most_firing(self.scenario, self.stimuli, self.parts)
        shown = epoch * len(self.stimuli.train)
        return lms_rule(self.scenario, self.parts, epoch, 1 / self._most_firing[1], shown)

    def next_tape(self, most: float = np.inf) -> Tape:
        """The next presentations, all from one epoch."""
        epoch, shown = self.position
        if not self._lessons or self._lessons[0] != epoch:
            labels, classes = self.stimuli.train.labels, len(self.parts.code)
            self._lessons = epoch, *lessons(self.scenario, labels, classes, epoch)
        _, order, taught = self._lessons
        devices = len(self.parts.motor_gain) + len(self.parts.board.lead_cell)
        rows = slice(shown, shown + int(min(most, _ROWS_PER_TAPE, _DEVICES_PER_TAPE // devices)))
        return self.new_tape(order[rows], taught[rows], self.scenario.training.procedure, epoch)

    def playing(self, tape: Tape) -> Steps:
        """Play the `next_tape`, and count it into its epoch."""
        yield from self.simulation.playing(tape)
        if self.position[1] == 0:
            self.epochs.append([0] * len(TALLIES))
        outcomes = self.note(tape).outcomes(self.stimuli.train.labels, self.parts.code)
        for column, count in enumerate([len(tape.slide), *(int(one.sum()) for one in outcomes)]):
            self.epochs[-1][column] += count
        self.epochs[-1][-1] = self.simulation.now_us
        if self.recorder and (test := self.stimuli.test) and self.position[1] == 0:
            started_s, untested = time.perf_counter(), len(self.epochs) - len(self.test_accuracy)
            share = examine(self.simulation, test).accuracies(test.labels)[0]
            self.test_accuracy += [np.nan] * (untested - 1) + [share]
            self._testing_s += time.perf_counter() - started_s

    def note(self, tape: Tape) -> Log:
        """Log any tape that has just been played."""
        log = Log.of(tape, self.parts.code, last=self.simulation.presentations)
        if self.recorder:
            self.recorder.note(log)
        return log

    def ending(self) -> Steps:
        """Break what is to break once training is over."""
        simulation = self.simulation
        yield from simulation.ready()
        late = (
            [] if self.has_ended else late_faults(self.scenario, self.parts, simulation.now_us + 1)
        )
        self.has_ended = True
        if late:
            yield simulation.env.all_of([simulation.enter(entry) for entry in late])

    def tapes(self, until: float = np.inf) -> Iterator[Tape]:
        """Train to the end, or `until` so many presentations, yielding each tape once played."""
        while not self.finished and (left := until - self.simulation.presentations) > 0:
            self._run_timed(self.playing(tape := self.next_tape(left)))
            yield tape

    def train(self) -> None:
        for _ in self.tapes():
            pass
        self._run_timed(self.ending())

    def _run_timed(self, steps: Steps) -> None:
        env, started_s = self.simulation.env, time.perf_counter() - self._testing_s
        env.run(env.process(steps))
        self.wall_s += time.perf_counter() - self._testing_s - started_s
