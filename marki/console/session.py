"""One machine at the console, and the tapes that are played on it."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np
import simpy

from marki import limits
from marki.analysis.explanation import Explanation
from marki.console.curve import Curve
from marki.console.played_tape import PlayedTape, snapshot
from marki.console.tray import Tray, dark_slides
from marki.errors import MarkiError
from marki.hardware.journal import Entry, Kind, effective_us
from marki.hardware.operator import Procedure, Tape, build_operator, new_tape
from marki.hardware.parts import Parts
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.training.schedule import pulse_us
from marki.training.trainer import Trainer

_SETTINGS_NOT_FAULTS = ("lamp", "moved-lead", "turned-knob")


class Course(Trainer):
    """A trainer who can be sent back to the first epoch, and so to its long pulses."""

    def begin_again(self) -> list[list[int]]:
        """Returns the epochs of the course that is given up."""
        given_up, self.epochs, self._lessons = self.epochs, [], None
        return given_up


class Session:
    """However a tape is cut up or paced, it leaves the machine the same."""

    traced = False  # whether a probe follows the weights

    def __init__(self, scenario: Scenario, stimuli: Stimuli, parts: Parts) -> None:
        if parts.wired.sum() > limits.CONSOLE_KNOBS:
            raise MarkiError(
                f"This machine has {parts.wired.sum():,} potentiometers, and the console shows up"
                f" to {limits.CONSOLE_KNOBS:,}. Use marki run and marki trace for it."
            )
        self.scenario, self.tray, self.curve = scenario, Tray(stimuli, parts.code), Curve()
        if not self.tray:  # an operator needs a slide and a class, even with nothing to do
            stimuli = dark_slides(1, parts.board.side)
            parts = replace(parts, code=self.tray.words[:1])
        self.course = Course(scenario, stimuli, parts, traced=self.traced)
        self.simulation, self.machine = self.course.simulation, self.course.machine
        self.earlier_epochs: list[list[int]] = []
        self.courses_finished = 0
        self.resting = False  # the course is over, and the next lesson begins another
        self.played: PlayedTape | None = None  # the tape that is playing, or was played last
        self.last_corrected: PlayedTape | None = None
        self.changed_at: list[int] = []  # the presentations after which the journal acted
        self.simulation.on_entry = self._mark
        self._process: simpy.Process | None = None
        self._timed_entries = len(self.simulation.journal)
        self.curve.measure(self.simulation, self.tray)

    @property
    def parts(self) -> Parts:
        return self.simulation.parts

    @property
    def presentations(self) -> int:
        return int(self.machine.clock[0]["presentations"])

    @property
    def playing(self) -> bool:
        return self._process is not None

    @property
    def teaching_by_hand(self) -> bool:
        return bool(self.playing and self.played and self.played.by_hand)

    def begin_lessons(self, most: int) -> None:
        """Have the automatic operator start on its next presentations."""
        if not self.tray:
            raise MarkiError("The tray is empty. Teach a drawing first, or choose a scenario.")
        if self.resting:
            self._begin_again()
        if self.course.finished:
            raise MarkiError("training.epochs is 0, so the operator has nothing to do.")
        tape = self.course.next_tape(min(most, self.curve.due - self.presentations))
        self._begin(tape, by_hand=False)

    def begin_by_hand(self, slide: int, label: int) -> None:
        """Show a slide with the right answer forced, and hold the button for a full pulse."""
        training = self.course.scenario.training
        forced = training.procedure == "forced"
        tape = new_tape(
            self.machine,
            np.array([slide]),
            taught=label,
            procedure=Procedure.FORCED if forced else Procedure.ERROR_CORRECTION,
            pulse_us=pulse_us(self.scenario, self.parts),
        )
        self._begin(tape, by_hand=True)

    def play_until(self, until_us: float = np.inf) -> bool:
        """Go on with the tape up to and including an instant. Says whether it came to its end."""
        if not (self._process and self.played):
            return True
        env, started_s = self.simulation.env, time.perf_counter()
        while self._process.is_alive and env.peek() <= until_us:
            env.step()
        self.course.wall_s += time.perf_counter() - started_s
        if self._process.is_alive:
            if until_us >= env.now + 1:
                env.run(int(until_us))
            return False
        env.run(self._process)  # raises what the tape raised
        self._process = None
        if not self.played.by_hand:
            self.course.tally(self.played.tape)
        self._played(self.played)
        if not self.played.by_hand and self.course.finished:
            self._end_course()
        return True

    def halt(self) -> None:
        """Finish the presentation in hand at once, and let every change reach the A-units."""
        self.play_until()
        if self.hand_entries:
            latest_us = max(effective_us(entry, self.machine) for entry in self.hand_entries)
            if latest_us > self.simulation.now_us:
                self.simulation.idle(latest_us)
                self.curve.measure(self.simulation, self.tray, changed=True)

    def enter(self, kind: Kind, units: list[int], value: float) -> None:
        """Do something to the machine now, even in the middle of a pulse."""
        if len(self.simulation.journal) >= limits.CONSOLE_ENTRIES:
            raise MarkiError(
                f"The journal is full, at {limits.CONSOLE_ENTRIES:,} changes. Save this machine"
                " and start another."
            )
        entry = Entry(self.simulation.now_us + 1, kind, tuple(units), value)
        self.simulation.enter(entry)
        if self.playing:
            self.curve.restart(self.presentations)
            self.play_until(entry.time_us)
        if not self.playing:
            self.halt()

    @property
    def hand_entries(self) -> list[Entry]:
        return self.simulation.journal[self._timed_entries :]

    def broken_by_hand(self) -> Counter[tuple[Kind, int]]:
        """The devices that can be repaired here. The scenario's timed faults keep to its times."""
        faults: Counter[tuple[Kind, int]] = Counter()
        for entry in self.hand_entries:
            if entry.kind not in _SETTINGS_NOT_FAULTS:
                faults.update({(entry.kind, unit): int(entry.value) for unit in entry.units})
        return +faults

    def change_tray(self, *, new_course: bool = True) -> None:
        """Between tapes, hand the operator the tray as it is now."""
        course, simulation, tray = self.course, self.simulation, self.tray
        if tray:
            course.stimuli = tray.stimuli
            course.parts = simulation.parts = replace(self.parts, code=tray.code)
            simulation.operator = build_operator(
                course.scenario.training, tray.code, tray.stimuli.train.light, tray.on_switches
            )
        if new_course:
            self._begin_again()
            self.curve.measure(simulation, tray, changed=True)

    def last_correction(self) -> Explanation | None:
        return self.last_corrected.explained(self.simulation) if self.last_corrected else None

    def close(self) -> None:
        """Give up whatever the session holds outside memory."""

    def _begin(self, tape: Tape, *, by_hand: bool) -> None:
        self.played = PlayedTape(tape, snapshot(self.machine), by_hand)
        self.simulation.fast_forward = len(tape.slide) > 1
        self._process = self.simulation.start(tape)

    def _played(self, played: PlayedTape) -> None:
        if played.tape.correction.any():
            self.last_corrected = played
        if played.by_hand or self.presentations >= self.curve.due:
            self.curve.measure(self.simulation, self.tray, changed=played.by_hand)

    def _mark(self, entry: Entry) -> None:
        if self.presentations not in self.changed_at[-1:]:
            self.changed_at.append(self.presentations)

    def _end_course(self) -> None:
        self.curve.measure(self.simulation, self.tray)
        if not self.courses_finished:
            self.course.break_after_training()
            self.curve.measure(self.simulation, self.tray)
        self.courses_finished += 1
        self.resting = True

    def _begin_again(self) -> None:
        self.earlier_epochs += self.course.begin_again()
        self.resting = False
