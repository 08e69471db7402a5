"""The open machine as the console needs it: taught by hand, given another tray, or set back."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import simpy

from marki.api.build import Machine
from marki.api.history import History
from marki.common.arrays import Array, Bools, Ints
from marki.hardware.journal import Entry
from marki.hardware.simulation import Simulation, Steps
from marki.stimuli import Stimuli
from marki.training.trainer import Trainer

Lesson = Callable[["EditableMachine"], object]


@dataclass(frozen=True)
class Bookmark:
    """An instant. One within a presentation is kept as that presentation's start."""

    simulation: Simulation
    stimuli: Stimuli
    progress: dict[str, Array]
    journal: list[Entry]
    history: History
    trace_stride: Array
    lesson: Lesson | None  # begins that presentation again
    now_us: int


class EditableMachine(Machine):
    _lesson: Lesson | None = None  # what began the latest presentations

    def teach(self, slide: int, label: int) -> simpy.Event:
        """One presentation with the right answer forced, and the first epoch's pulse."""
        self._take_over()
        self.history.catch_up()
        procedure = self.scenario.training.procedure.replace("spontaneous", "error-correction")
        tape = self._trainer.new_tape(np.array([slide]), label, procedure)

        def steps() -> Steps:
            yield from self.simulation.playing(tape)
            self._trainer.note(tape)

        self._lesson = lambda machine: machine.teach(slide, label)
        return self._start(self._playing(tape, steps()))

    def lessons(self, count: float = math.inf) -> simpy.Event:
        self._lesson = lambda machine: machine.lessons(count)
        return super().lessons(count)

    def begin_again(self) -> None:
        """Send the scenario's operator back to the first epoch, and so to its long pulses."""
        self._trainer.begin_again()

    def replace_slides(self, stimuli: Stimuli, code: Bools, slides: Ints, classes: Ints) -> None:
        """Another tray, with the new number of each old slide and class, or -1 if it has gone."""
        self._take_over()
        parts = replace(self.simulation.parts, code=code)
        if any((numbers != np.arange(len(numbers))).any() for numbers in (slides, classes)):
            self.history.renumber(stimuli, parts, slides, classes)
        self._trainer.stimuli, self.simulation.parts = stimuli, parts
        self.simulation.load(stimuli.train.light, code)

    def bookmark(self) -> Bookmark:
        """Between presentations, or within the only one that was asked for."""
        simulation, under_way = self.simulation, self.simulation.tape is not None
        return Bookmark(
            self._before_tape if under_way else simulation.copy(),
            self.stimuli,
            self._trainer.progress,
            list(simulation.journal),
            copy.copy(self.history),
            simulation.trace(to_now=False)["stride"],
            self._lesson if under_way else None,
            simulation.now_us,
        )

    def back_at(self, mark: Bookmark) -> Self:
        """The machine as it was, on a clock of its own. It takes this one's record over."""
        stored = mark.simulation.state() | mark.progress
        trainer = Trainer(
            self.scenario, mark.stimuli, mark.simulation.parts, stored=stored, journal=mark.journal
        )
        trace = self.simulation.trace(to_now=False) | {"stride": mark.trace_stride}
        trainer.simulation.attach_probe(self.simulation.probe.wiper_uv.size, stored=trace)
        machine = type(self)(trainer, mark.history.rewound(trainer))
        if mark.lesson:
            mark.lesson(machine)
            machine.advance(mark.now_us)
        return machine
