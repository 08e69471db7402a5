"""An exhibit: one seat, with a demonstration between visitors and a new machine for each."""

import math
import time

from marki.api.plans import MachinePlan
from marki.console.console import Console
from marki.console.machines import Machines
from marki.console.roles import Role
from marki.console.room import Room
from marki.console.serials import serial

_DEMONSTRATION_SPEED = 4.0
_REST_S = 8.0  # on the finished demonstration, before it begins again
_WARNING_S = 15.0


class Kiosk(Room):
    def __init__(self, machines: Machines, demonstration: MachinePlan, idle_s: float) -> None:
        super().__init__(Console(None, machines, Role.VISITOR))
        self.prefix = ""  # it holds no files, so there is nothing for a token to guard
        self._demonstration, self._idle_s = demonstration, idle_s
        self._demonstrate()

    async def tick(self) -> None:
        async with self.seat.lock:
            self.check_idle(time.monotonic())
        await super().tick()

    def check_idle(self, now_s: float) -> None:
        console = self.seat.console
        if console.demonstrating and console.pace.goal != "stop":
            console.touched_s = now_s
        left_s = console.touched_s + (_REST_S if console.demonstrating else self._idle_s) - now_s
        if left_s <= 0:
            self._demonstrate()
        elif not console.demonstrating and left_s <= min(_WARNING_S, self._idle_s / 2):
            console.wipe_in_s, console.version = math.ceil(left_s), serial()

    def _demonstrate(self) -> None:
        console = self.seat.console
        console.start(self._demonstration)
        console.undos, console.wipe_in_s, console.demonstrating = [], None, True
        console.pace.speed = _DEMONSTRATION_SPEED
        console.pace.aim("end")
