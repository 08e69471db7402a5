"""An exhibit's attendant: a demonstration between visitors, and a new machine for each."""

import time
from collections.abc import Callable

from marki.api.plans import MachinePlan
from marki.console.console import Console

_DEMONSTRATION_SPEED = 4.0
_REST_S = 8.0  # on the finished demonstration, before it begins again


class Attendant:
    def __init__(
        self,
        console: Console,
        demonstration: MachinePlan,
        idle_s: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.console, self.demonstration = console, demonstration
        self._idle_s, self._clock = idle_s, clock
        self._demonstrate()

    def greet(self) -> None:
        """A control is about to be used."""
        if self.console.demonstrating:
            self.console.start_blank()
            self.console.pace.speed, self.console.demonstrating = 1.0, False
        self._due_s = self._clock() + self._idle_s

    def look_in(self) -> None:
        if self.console.demonstrating and self.console.pace.goal != "stop":
            self._due_s = self._clock() + _REST_S
        elif self._clock() >= self._due_s:
            self._demonstrate()

    def _demonstrate(self) -> None:
        console = self.console
        console.start(self.demonstration)
        console.pace.speed, console.demonstrating = _DEMONSTRATION_SPEED, True
        console.pace.aim("end")
        self._due_s = self._clock() + _REST_S
