"""The live learning curve. Each point is an examination of a twin, so it changes nothing."""

from typing import NamedTuple

import numpy as np

from marki.api.build import Machine
from marki.stimuli import Slides

_SLIDES_EXAMINED = 500
_MOST_POINTS = 600
_POINTS_PER_E_FOLD = 32


class CurvePoint(NamedTuple):
    presentations: int
    train: float
    test: float | None


class Curve:
    """Points are dense after the start and after each change by hand, and then thin out."""

    def __init__(self, machine: Machine) -> None:
        """Of a stored run's past, it has the answers that were given in each epoch."""
        self._machine, self._changed_at = machine, 0
        past = machine.history.epoch_accuracies[:-1]
        self.points = [
            CurvePoint(*point, None) for point in past[:: 1 + 2 * len(past) // _MOST_POINTS]
        ]
        self.measure()

    def restart(self) -> None:
        self._changed_at = self._machine.presentations
        self.due = self._changed_at + 1  # presentations at the next point

    def measure(self, *, changed: bool = False) -> None:
        machine, done = self._machine, self._machine.presentations
        if changed:
            self.restart()
        self.due = done + 1 + (done - self._changed_at) // _POINTS_PER_E_FOLD
        if len(machine.classes) < 2:  # with one class, no answer can be wrong
            return
        if self.points and {point.presentations for point in self.points[-2:]} == {done}:
            self.points.pop()  # before and after is enough, however long a dial was turned
        if len(self.points) >= _MOST_POINTS:
            del self.points[1 : _MOST_POINTS // 2 : 2]
        train, test = machine.stimuli.train, machine.stimuli.test
        tested = machine.accuracy(examined(test)) if test else None
        self.points.append(CurvePoint(done, machine.accuracy(examined(train)), tested))


def examined(slides: Slides) -> Slides:
    """All the slides, or an even sample of a large tray."""
    rows = np.linspace(0, len(slides) - 1, min(len(slides), _SLIDES_EXAMINED)).round().astype(int)
    return Slides(slides.light[rows], slides.labels[rows], slides.names[rows])
