"""The live learning curve. Each point is an examination of a twin, so it changes nothing."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from marki.api.build import Machine
from marki.stimuli import Slides

_SLIDES_EXAMINED = 500
_MOST_POINTS = 600
_POINTS_PER_E_FOLD = 32
_MOST_MARKS = 100


class CurvePoint(NamedTuple):
    presentations: int
    train: float
    test: float | None


@dataclass
class Curve:
    """Points are dense after the start and after each change by hand, and then thin out."""

    points: tuple[CurvePoint, ...] = ()
    marks: tuple[int, ...] = ()  # the presentations after which the journal acted
    dense_from: int = 0
    due: int = 1  # presentations at the next point

    @classmethod
    def of(cls, machine: Machine) -> Self:
        """Of a stored run's past, it has the answers that were given in each epoch."""
        past = machine.history.epoch_accuracies[:-1]
        curve = cls(tuple(map(CurvePoint._make, past[:: 1 + 2 * len(past) // _MOST_POINTS])))
        curve.measure(machine)
        return curve

    def mark(self, presentations: int) -> None:
        if presentations not in self.marks[-1:]:
            self.marks = (*self.marks, presentations)[-_MOST_MARKS:]

    def restart(self, machine: Machine) -> None:
        self.dense_from, self.due = machine.presentations, machine.presentations + 1

    def measure(self, machine: Machine, *, changed: bool = False) -> None:
        done, points = machine.presentations, list(self.points)
        if changed:
            self.restart(machine)
        self.due = done + 1 + (done - self.dense_from) // _POINTS_PER_E_FOLD
        train, test = machine.stimuli.train, machine.stimuli.test
        if len(machine.classes) < 2 or not train:  # with one class, no answer can be wrong
            return
        if [point.presentations for point in points[-2:]] == [done, done]:
            points.pop()  # before and after is enough, however long a dial was turned
        if len(points) >= _MOST_POINTS:
            del points[1 : _MOST_POINTS // 2 : 2]
        tested = machine.accuracy(examined(test)) if test else None
        self.points = (*points, CurvePoint(done, machine.accuracy(examined(train)), tested))


def examined(slides: Slides) -> Slides:
    """All the slides, or an even sample of a large tray."""
    rows = np.linspace(0, len(slides) - 1, min(len(slides), _SLIDES_EXAMINED)).round().astype(int)
    return Slides(slides.light[rows], slides.labels[rows], slides.names[rows])
