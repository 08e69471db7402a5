"""Machine time against the clock on the wall. Nothing here can change a result."""

import math
import time
from typing import Literal

from marki.console.session import Session

Goal = Literal["stop", "presentation", "epoch", "end"]
Step = Literal["event", "presentation", "epoch"]

_SLICE_S = 0.004  # the longest that a control should wait for the machine
_LONGEST_LAPSE_S = 0.25  # time lost to anything longer is not made up


class Pace:
    def __init__(self, session: Session, speed: float | None) -> None:
        self.session = session
        self.speed = speed  # machine seconds per second; None is flat out
        self.goal: Goal = "stop"
        self.behind = False  # the last slice was too short for what was due
        self._rows = 1  # of a tape that fits into a slice
        self._last_s = time.monotonic()

    @property
    def hurried(self) -> bool:
        return self.goal == "epoch" or (self.goal != "stop" and self.speed is None)

    def aim(self, goal: Goal) -> None:
        """Set out for a goal, from the presentation under way or else the operator's next."""
        if not self.session.machine.busy:
            self.session.begin_lessons(1)
        self.goal, self._last_s = goal, time.monotonic()

    def halt(self) -> None:
        """Finish the presentation in hand at once, and stop."""
        self.goal = "stop"
        self.session.play_until()

    def step(self, step: Step) -> None:
        machine = self.session.machine
        if step == "epoch":
            self.aim("epoch")
            return
        next_us = machine.env.peek() if machine.busy else machine.env.now
        self.aim("stop")  # between presentations, this changes the slide, which is an event
        self.session.play_until(next_us if step == "event" else math.inf)

    def advance(self) -> None:
        """Let the machine catch up with the wall clock, for one slice at most."""
        session, now_s = self.session, time.monotonic()
        lapse_s, self._last_s = min(now_s - self._last_s, _LONGEST_LAPSE_S), now_s
        until_us, self.behind = math.inf, False
        if self.speed and not self.hurried:
            until_us = session.machine.env.now + lapse_s * self.speed * 1e6
        while self.goal != "stop" and (started_s := time.monotonic()) < now_s + _SLICE_S:
            if not session.machine.busy:
                if self._arrived:
                    self.goal = "stop"
                    return
                session.begin_lessons(self._rows if self.hurried else 1)
            if not session.play_until(until_us):
                return
            self._fit_tapes_to_slice(time.monotonic() - started_s)
        self.behind = self.goal != "stop"

    @property
    def _arrived(self) -> bool:
        session = self.session
        if self.goal == "epoch":
            return session.machine.shown_in_epoch == 0
        return self.goal == "presentation" or session.resting

    def _fit_tapes_to_slice(self, took_s: float) -> None:
        if self.hurried and (tape := self.session.machine.history.last_tape):
            rows = len(tape.slide)
            if took_s > _SLICE_S / 2:
                self._rows = max(self._rows // 2, 1)
            elif rows == self._rows:
                self._rows *= 2
