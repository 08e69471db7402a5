"""A tape that is filled in as it is played, by a user's own operator."""

from collections.abc import Callable

import numpy as np

from marki.common.arrays import Floats
from marki.hardware.operator import Phase
from marki.hardware.rules import Procedure
from marki.hardware.simulation import Simulation, Steps
from marki.hardware.tape import UNDECIDED, Tape, new_tape

_VALUES = 2**14  # rows times R-units


class OpenTape:
    """A presentation stays open after its reading, until a pulse or the next slide ends it."""

    def __init__(self, simulation: Simulation, on_played: Callable[[Tape], None]) -> None:
        self._simulation, self._on_played = simulation, on_played
        self.tape: Tape | None = None
        self.row = -1  # of the latest presentation

    @property
    def awaits_pulse(self) -> bool:
        return self.tape is not None and self._simulation.phase == Phase.PAUSE

    def show(self, slide: int, taught: int) -> Steps:
        simulation = self._simulation
        self._end_presentation()
        if self.tape is not None and self.row + 1 == len(self.tape.slide):
            self.close()
        if self.tape is None:
            r_units, a_units = simulation.parts.wired.shape
            rows = min(_VALUES // r_units, 256)
            self.tape = new_tape(
                np.full(rows, UNDECIDED),
                r_units,
                procedure=Procedure.OWN,
                pause_us=UNDECIDED,
                drive=np.zeros((rows, r_units)),
                a_units=a_units,
            )
            simulation.begin(self.tape)
        self.row += 1
        self.tape.slide[self.row], self.tape.taught[self.row] = slide, taught
        return simulation.go_on()

    def reinforce(self, drive: Floats, pulse_us: int) -> Steps:
        assert self.tape is not None
        self._end_pause(self.tape)
        self.tape.drive[self.row], self.tape.pulse_us[self.row] = drive, pulse_us
        return self._simulation.go_on()

    def close(self) -> None:
        """Hand over what has been played."""
        if self.tape is not None:
            self._end_presentation()
            played, self._simulation.tape = self.tape.rows(slice(self.row + 1)), None
            self.tape, self.row = None, -1
            self._on_played(played)

    def _end_presentation(self) -> None:
        if self.tape is not None and self.awaits_pulse:
            self._end_pause(self.tape)
            self._simulation.end_presentation()

    def _end_pause(self, tape: Tape) -> None:
        read_us = tape.start_us[self.row] + self._simulation.operator.exposure_us
        tape.pause_us[self.row] = self._simulation.now_us - read_us
