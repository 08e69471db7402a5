"""What can be drawn of a table with one or two columns: boundaries, and the error surface."""

from dataclasses import dataclass

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.experiments.compare.together import TrainedTogether
from marki.hardware.codes import nearest_class
from marki.learners.examples import Examples
from marki.stimuli import Slides, prepare
from marki.training.software import SoftwareRow

# Corrections after which a boundary is drawn: those of Mozharovskyi's lecture, and some more.
_SHOWN = (0, 1, 10, 100, 500)
_SHOWN_FOR_BATCHES = (0, 1, 5, 10, 100)
_GRID = 160
_MOST_POINTS = 2000


@dataclass(frozen=True)
class MovingBoundary:
    """One learner's boundary as it moved."""

    regions: dict[int, Ints]  # by corrections made: the class at each point of the grid
    corrections: Ints
    error: Floats  # the share of the plane's points that it got wrong then


class Plane:
    """A comparison on a table of two columns."""

    def __init__(self, together: TrainedTogether, columns: Floats) -> None:
        self.together = together
        sample = slice(None, None, -(-len(columns) // _MOST_POINTS))
        self.points = Examples.of_columns(columns[sample], together.stimuli.train.labels[sample])
        low, high = columns.min(axis=0), columns.max(axis=0)
        border = np.where(high > low, 0.08 * (high - low), 1)
        self.x, self.y = np.linspace(low - border, high + border, _GRID).T
        grid = np.stack(np.meshgrid(self.x, self.y), axis=-1).reshape(-1, 2)
        self._grid = Examples.of_columns(grid, np.zeros(len(grid), int))

    def final_regions(self) -> dict[str, Ints]:
        """Each row's class for every point of the grid, set on the switches if need be."""
        together, grid, regions = self.together, self._grid, {}
        light = prepare(together.stimuli.recipe, grid.rows)
        slides = Slides(light, grid.labels, np.zeros(len(light), str), grid.rows)
        seen_by = {one.name: together.see(one, slides) for one in together.machines}
        for row in together.compared:
            if not row.diverged:
                answers = row.answers(seen_by.get(row.name, seen_by["hardware"]))
                regions[row.name] = answers.answer.reshape(_GRID, _GRID)
        return regions

    def history(self, row: SoftwareRow) -> MovingBoundary | None:
        """For a learner on the raw columns whose trace holds all its weights."""
        learner, trace = row.learner, row.learner.trace.arrays()
        if not self.together.raw or len(trace["followed"]) < learner.weight_count:
            return None

        def classes(weights: Floats, examples: Examples) -> Ints:
            with np.errstate(over="ignore", invalid="ignore"):  # the last steps of a divergence
                meters = learner.meters_with(weights, row.prepared(examples))
                return nearest_class(meters, row.code)

        corrections, snapshots = trace["corrections"], trace["weights"]
        early = _SHOWN_FOR_BATCHES if row.rule == "gradient-descent" else _SHOWN
        regions = {
            int(count): classes(weights, self._grid).reshape(_GRID, _GRID)
            for count, weights in zip(corrections, snapshots, strict=True)
            if count in (*early, corrections[-1])
        }
        error = [np.mean(classes(w, self.points) != self.points.labels) for w in snapshots]
        return MovingBoundary(regions, corrections, np.array(error))


@dataclass(frozen=True)
class Surface:
    """The squared error of one linear neuron on one column, a quadratic in (w0, w1)."""

    correlation: Floats  # the mean of x x', with x = (1, column)
    best: Floats  # the least-squares weights

    @classmethod
    def of(cls, column: Floats, targets: Floats) -> "Surface":
        inputs = np.column_stack([np.ones(len(column)), column])
        best = np.linalg.lstsq(inputs, targets)[0]
        return cls(inputs.T @ inputs / len(inputs), best)

    def excess(self, weights: Floats) -> Floats:
        """The error at `weights`, less the least error."""
        away = weights - self.best
        excess: Floats = np.sum(away @ self.correlation * away, axis=-1) / 2
        return excess

    @property
    def critical_rate(self) -> float:
        """Gradient descent diverges above this."""
        return float(2 / np.linalg.eigvalsh(self.correlation).max())
