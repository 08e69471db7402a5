"""A played tape, kept with enough of the machine to explain it when somebody asks."""

from dataclasses import dataclass, field

import numpy as np

from marki.analysis.explanation import Explanation, explain, play_past_reading
from marki.common.arrays import Array
from marki.hardware.banks import Machine, restore, state, twin
from marki.hardware.operator import Tape, build_operator
from marki.hardware.simulation import Simulation


def snapshot(machine: Machine) -> dict[str, Array]:
    return {name: array.copy() for name, array in state(machine).items()}


@dataclass
class PlayedTape:
    tape: Tape
    before: dict[str, Array]
    by_hand: bool
    _explanation: Explanation | None = field(default=None, init=False)

    def explained(self, live: Simulation) -> Explanation:
        """The tape's last correction, played again on a twin."""
        if self._explanation is None:
            machine = twin(live.machine)
            restore(machine, self.before)
            machine.pots.drive[:] = 0  # the live machine may be in the middle of a pulse
            operator = build_operator(live.scenario.training, *live.operator[1:])
            again = Simulation(live.scenario, live.parts, machine, operator, journal=live.journal)
            again.fast_forward = True
            last = np.flatnonzero(self.tape.correction.any(axis=1))[-1]
            again.play(self._rows(slice(last)))
            row = self._rows(slice(last, last + 1))
            self._explanation = explain(again, play_past_reading(again, row), row)
        return self._explanation

    def _rows(self, rows: slice) -> Tape:
        return Tape._make(column[rows].copy() for column in self.tape)
