"""The live learning curve. Each point is an examination of a twin, so it changes nothing."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Ints
from marki.console.tray import Tray
from marki.hardware.codes import nearest_class
from marki.hardware.simulation import Simulation
from marki.stimuli import Slides
from marki.training.scoring import examine

_SLIDES_EXAMINED = 500
_MOST_POINTS = 600
_POINTS_PER_E_FOLD = 32


class CurvePoint(NamedTuple):
    presentations: int
    train: float
    test: float | None


class Curve:
    """Points are dense after the start and after each change by hand, and then thin out."""

    def __init__(self) -> None:
        self.points: list[CurvePoint] = []
        self.due = 1  # presentations at the next point
        self._changed_at = 0

    def restart(self, presentations: int) -> None:
        self._changed_at, self.due = presentations, presentations + 1

    def measure(self, simulation: Simulation, tray: Tray, *, changed: bool = False) -> None:
        done = int(simulation.machine.clock[0]["presentations"])
        if changed:
            self.restart(done)
        self.due = done + 1 + (done - self._changed_at) // _POINTS_PER_E_FOLD
        if len(tray.taught) < 2:  # with one class, no answer can be wrong
            return

        def accuracy(slides: Slides) -> float:
            chosen = examined(slides)
            needs = simulation.scenario, simulation.parts, simulation.machine, slides.light[chosen]
            meter_v = examine(*needs, on_switches=tray.on_switches).meter_v
            return float((nearest_class(meter_v, tray.code) == slides.labels[chosen]).mean())

        if self.points and {point.presentations for point in self.points[-2:]} == {done}:
            self.points.pop()  # before and after is enough, however long a dial was turned
        if len(self.points) >= _MOST_POINTS:
            del self.points[1 : _MOST_POINTS // 2 : 2]
        train, test = tray.stimuli.train, tray.stimuli.test
        self.points.append(CurvePoint(done, accuracy(train), accuracy(test) if test else None))


def examined(slides: Slides) -> Ints:
    """All the slides, or an even sample of a large tray."""
    return np.linspace(0, len(slides) - 1, min(len(slides), _SLIDES_EXAMINED)).round().astype(int)
