"""The open machine. Any SimPy process can watch it, break it, or be its operator."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import simpy
from numpy.typing import ArrayLike

from marki.analysis.explanation import Explanation
from marki.api.history import History
from marki.api.pairs import Pair, as_source
from marki.api.plans import MachinePlan, plan_from
from marki.api.stored_run import Run
from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError, suggestion
from marki.hardware.codes import nearest_class
from marki.hardware.journal import FAULTS, DialIn, Entry, Units, device_count
from marki.hardware.open_tape import OpenTape
from marki.hardware.simulation import Simulation, Steps
from marki.hardware.snapshot import Snapshot
from marki.hardware.tape import Tape
from marki.settings.loading import Overrides, ScenarioSource
from marki.settings.operation import LONGEST_PULSE_MS
from marki.stimuli import Slides, Stimuli
from marki.training.dial_in import weights_for
from marki.training.schedule import learning_rate_v, pulse_us
from marki.training.scoring import examine, settled_snapshot, unpacked
from marki.training.trainer import Trainer

__all__ = [
    "FAULTS",
    "Entry",
    "Explanation",
    "Machine",
    "Presentation",
    "Simulation",
    "Snapshot",
    "build",
]


@dataclass(frozen=True)
class Presentation:
    """What the operator reads at the end of an exposure."""

    meters: Floats  # volts
    firing: Bools  # of each A-unit
    _machine: "Machine"

    @property
    def lamps(self) -> Bools:
        return self.meters > 0

    @property
    def label(self) -> str:
        return self._machine.classes[self._machine.answer(self.meters)]


class Machine:
    """`marki.build` returns one. Methods that take machine time return an event to wait for."""

    def __init__(self, trainer: Trainer, history: History) -> None:
        self._trainer, self.history = trainer, history
        self.simulation: Simulation = trainer.simulation
        self.scenario, self.env = trainer.scenario, self.simulation.env
        self._open = OpenTape(self.simulation, history.note)
        self._process: simpy.Process | None = None
        self._before_tape = self.simulation  # a copy from when the latest tape began
        self._idle_since_us = self.simulation.now_us
        self.simulation.advance(self.simulation.now_us)  # what is broken from the start, breaks

    @classmethod
    def planned(cls, plan: MachinePlan, *, recorded: bool = True) -> Self:
        """Unless it is `recorded`, it touches no file, and cannot be saved."""
        trainer = Trainer(*plan)
        return cls(trainer, History.begun(trainer) if recorded else History(trainer))

    @classmethod
    def continuing(cls, run: Run) -> Self:
        """The machine as a run left it. The run's own folder is not changed."""
        history = History.continued(run)
        return cls(history.trainer, history)

    def __repr__(self) -> str:
        return f"<marki.Machine at {self.time_s:g} s, after {self.presentations:,} presentations>"

    # What there is to see, at any instant. Looking changes nothing.

    @property
    def stimuli(self) -> Stimuli:
        return self._trainer.stimuli

    @property
    def slides(self) -> Bytes:
        return self.simulation.operator.tray.reshape(self.stimuli.train.light.shape)

    @property
    def labels(self) -> Ints:
        return self.stimuli.train.labels.copy()

    @property
    def classes(self) -> list[str]:
        return self.stimuli.recipe.classes

    @property
    def code(self) -> Bools:
        return self.simulation.operator.code

    @property
    def a_unit(self) -> Ints:
        """Of each potentiometer."""
        return self.simulation.parts.ends[0].copy()

    @property
    def r_unit(self) -> Ints:
        return self.simulation.parts.ends[1].copy()

    @property
    def time_s(self) -> float:
        return self.simulation.now_us / 1e6

    @property
    def presentations(self) -> int:
        return self.simulation.presentations

    @property
    def corrections(self) -> int:
        return self.simulation.corrections

    @property
    def learning_rate_v(self) -> float:
        return learning_rate_v(self.scenario, self.simulation.parts)

    @property
    def weights_v(self) -> Floats:
        return self._rested().weights_v

    def snapshot(self, slide: Bytes | None = None) -> Snapshot:
        """Every device at this instant, or after a copy's long look at a slide."""
        if slide is None:
            return self._rested().snapshot()
        return settled_snapshot(self._rested(), self.history.own_slides.checked(slide))

    def answer(self, meters: Floats) -> int:
        """The number of the class that lies nearest these meter readings."""
        return int(nearest_class(meters, self.code))

    def accuracy(self, slides: Slides | None = None) -> float:
        """By meters; by default on the test slides, or without them on the training slides."""
        slides = slides or self.stimuli.test or self.stimuli.train
        return examine(self._rested(), slides).accuracies(slides.labels)[0]

    # Being the operator.

    def show(self, slide: ArrayLike, label: int | None = None) -> simpy.Event:
        """Change the slide. The event ends after the exposure, with the `Presentation`.

        `slide` is one of `slides`, its number, or light of your own, whose class `label` may give.
        """
        self._require_idle()
        self.history.catch_up()
        if label is not None and label not in range(len(self.classes)):
            raise MarkiError(
                f"label is {label!r}, but the classes are 0 to {len(self.classes) - 1}."
            )
        number, known = self.history.own_slides.number_of(slide)
        self._rest()
        return self._start(self._read(self._open.show(number, known if label is None else label)))

    def _read(self, exposure: Steps) -> Generator[simpy.Event, Any, Presentation]:
        yield from self._timed(exposure)
        tape, row = self._open.tape, self._open.row
        assert tape is not None
        firing = unpacked(tape.activity[row], len(self.simulation.parts.board.threshold))
        return Presentation(tape.meter_v[row].copy(), firing, self)

    def reinforce(self, drive: ArrayLike, pulse_ms: float | None = None) -> simpy.Event:
        """Run the motors of the A-units that fired, with a drive from -1 to 1 for each R-unit."""
        self._require_idle()
        if not self._open.awaits_pulse:
            raise MarkiError("Each slide that is shown can be reinforced once. Show one first.")
        drive, r_units = np.asarray(drive), self.code.shape[1]
        if drive.shape != (r_units,) or drive.dtype.kind not in "biuf" or not abs(drive).max() <= 1:
            raise MarkiError(
                f"The drive must be {r_units} numbers from -1 to 1, not {drive!r:.80}."
            )
        if pulse_ms is not None and not 0 <= pulse_ms <= LONGEST_PULSE_MS:
            raise MarkiError(
                f"pulse_ms is {pulse_ms}, but must be from 0 to {LONGEST_PULSE_MS:,.0f}."
            )
        parts = self.simulation.parts
        length_us = pulse_us(self.scenario, parts) if pulse_ms is None else round(1000 * pulse_ms)
        return self._start(self._timed(self._open.reinforce(drive, length_us)))

    def _timed(self, steps: Steps) -> Steps:
        started_s = time.perf_counter()
        yield from steps
        self._trainer.wall_s += time.perf_counter() - started_s
        self._idle_since_us = self.simulation.now_us

    # The scenario's own operator.

    def train(self) -> None:
        """Run `env` until the scenario's operator has finished."""
        if self.env.active_process:
            raise MarkiError("Inside a process, write: yield machine.lessons()")
        self.env.run(self.lessons())

    def lessons(self, count: float = math.inf) -> simpy.Event:
        """Its next so many presentations, or all that are left."""
        self._take_over()
        return self._start(self._lessons(self.presentations + count))

    def _lessons(self, until: float) -> Steps:
        trainer = self._trainer
        while not trainer.finished and self.presentations < until:
            self.history.catch_up()
            tape = trainer.next_tape(until - self.presentations)
            yield from self._playing(tape, trainer.playing(tape))
        if trainer.finished:
            yield from trainer.ending()
            self._idle_since_us = self.simulation.now_us

    def _playing(self, tape: Tape, steps: Steps) -> Steps:
        self._before_tape = self.simulation.copy()
        yield from steps if self.history.paced else self._timed(steps)
        self._idle_since_us = self.simulation.now_us
        self.history.played(tape, self._before_tape)

    @property
    def finished(self) -> bool:
        return self._trainer.finished

    @property
    def epochs(self) -> int:
        return len(self._trainer.epochs)

    @property
    def shown_in_epoch(self) -> int:
        return self._trainer.position[1]

    # Hands in the machine. Each change is a microsecond from now, and goes into the journal.

    def fail(self, kind: str, units: ArrayLike) -> simpy.Event:
        """Break some devices: `kind` is one of `FAULTS`, and `units` their numbers or a mask."""
        return self._enter(self._fault(kind), units, +1)

    def repair(self, kind: str, units: ArrayLike) -> simpy.Event:
        """Undo a `fail`. What was not broken so stays as it is."""
        broken = self.history.broken_by_hand(self._fault(kind))
        return self._enter(kind, np.intersect1d(self._numbers(kind, units), broken), -1)

    def dim(self, brightness: float) -> simpy.Event:
        return self._enter("lamp", [], brightness)

    def turn_knob(self, potentiometer: int, volts: float) -> simpy.Event:
        return self._enter("turned-knob", potentiometer, volts)

    def move_lead(self, lead: int, cell: int) -> simpy.Event:
        return self._enter("moved-lead", lead, cell)

    def dial_in(self, weights: str | Path | ArrayLike) -> simpy.Event:
        """Have the motors set a learner's weights, a CSV file's, or these volts."""
        self._take_over()
        simulation = self.simulation
        needs = self.scenario, self.stimuli, simulation.parts
        usual_us = pulse_us(self.scenario, simulation.parts)
        entry = DialIn.of(simulation.now_us + 1, weights_for(weights, *needs), usual_us)

        def dialling() -> Steps:
            yield from simulation.ready()
            yield simulation.enter(replace(entry, time_us=simulation.now_us + 1))
            yield from simulation.ready()

        return self._start(self._timed(dialling()))

    def device_count(self, kind: str) -> int:
        return device_count(kind, self.simulation.parts)

    def _fault(self, kind: str) -> str:
        if kind not in FAULTS:
            raise MarkiError(f"{kind!r} is no fault. {suggestion(str(kind), FAULTS)}")
        return kind

    def _numbers(self, kind: str, units: ArrayLike) -> Ints:
        given, count = np.atleast_1d(units), self.device_count(kind)
        if given.dtype == np.bool_ and given.shape == (count,):
            return np.flatnonzero(given)
        if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
            raise MarkiError(f"For {kind}, this machine has units 0 to {count - 1}.")
        return given.ravel().astype(np.int64)

    def _enter(self, kind: str, units: ArrayLike, value: float) -> simpy.Event:
        """The event ends once the change has come through the relays."""
        if kind in ("seized-motor", "turned-knob"):
            self._rest()
        simulation = self.simulation
        entry = Entry(
            simulation.now_us + 1, kind, Units.of(self._numbers(kind, units)), float(value)
        )
        try:
            return simulation.enter(entry)
        except ValueError as error:
            raise MarkiError(f"{error}.") from None

    # Keeping time by hand, as the console does.

    @property
    def busy(self) -> bool:
        return self._process is not None and self._process.is_alive

    def advance(self, until_us: float = math.inf) -> bool:
        """Go on with what is under way, up to and including an instant. Says whether it ended."""
        simulation, started_s, pace = (
            self.simulation,
            time.perf_counter(),
            self.simulation.fast_forward,
        )
        simulation.fast_forward, self.history.paced = until_us == math.inf, True
        events = simulation.events(until_us)
        while self.busy and next(events, False) is None:
            pass
        simulation.advance(int(until_us) if self.busy else simulation.now_us)
        simulation.fast_forward = pace
        self._trainer.wall_s += time.perf_counter() - started_s
        return not self.busy

    def settle(self) -> None:
        """Finish what is under way, and let every change by hand come through."""
        self.advance()
        with self._not_idle():
            self.env.run(self.env.process(self.simulation.ready()))
        self.let_changes_through()

    def let_changes_through(self) -> None:
        """Let just so much time pass that every change by hand has come through the relays."""
        due_us = max(map(self.simulation.effective_us, self.history.hand_entries), default=0)
        if self.advance(due_us):
            with self._not_idle():
                self.simulation.advance(due_us)

    @contextlib.contextmanager
    def _not_idle(self) -> Iterator[None]:
        """Nobody asked for this wait, so no decay is owed for it."""
        before_us = self.simulation.now_us
        yield
        self._idle_since_us += self.simulation.now_us - before_us

    # The record.

    def save(self, out: str | Path, *, force: bool = False) -> Run:
        """Score the machine as it stands, and write an ordinary run folder. It can then go on."""
        self._take_over()
        if not self.env.active_process:
            self.settle()
        return self.history.save(Path(out), force=force)

    def _take_over(self) -> None:
        self._require_idle()
        self._rest()
        self._open.close()

    def _require_idle(self) -> None:
        if self.busy:
            raise MarkiError(
                "A presentation is under way. Wait for it: yield the event that show, reinforce"
                " or lessons returned."
            )

    def _start(self, steps: Generator[simpy.Event, Any, Any]) -> simpy.Event:
        self._process = self.env.process(steps)
        return self._process

    def _idle_s(self) -> float:
        """Decay comes at the end of each presentation, so time between them is still owed."""
        owed = self.scenario.potentiometers.decay_per_s and not (
            self.busy or self._open.awaits_pulse
        )
        return (self.simulation.now_us - self._idle_since_us) / 1e6 if owed else 0.0

    def _rest(self) -> None:
        idle_s, self._idle_since_us = self._idle_s(), self.simulation.now_us
        if idle_s:
            self._enter("rest", [], idle_s)

    def _rested(self) -> Simulation:
        if not (idle_s := self._idle_s()):
            return self.simulation
        twin = self.simulation.copy()
        twin.env.run(twin.enter(Entry(twin.now_us + 1, "rest", Units.of([]), idle_s)))
        return twin


def build(
    scenario: ScenarioSource | Pair,
    overrides: Overrides | None = None,
    *,
    progress: Progress = unwatched,
) -> Machine:
    """The machine of a scenario, DATA or (X, y). Nothing has run yet."""
    with contextlib.ExitStack() as stack:
        return Machine.planned(plan_from(as_source(scenario, stack), overrides, progress))
