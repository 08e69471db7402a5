"""What can be drawn of a table with one or two columns: boundaries, and the error surface."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.experiments.compare.machines import MachineRow
from marki.experiments.compare.together import TrainedTogether
from marki.hardware.codes import nearest_class, nearness
from marki.learners.examples import Examples
from marki.stimuli import Slides, prepare
from marki.training.scoring import look
from marki.training.software import SoftwareRow

# Corrections after which a boundary is drawn: those of Mozharovskyi's lecture, and some more.
_SHOWN = (0, 1, 10, 100, 500)
_SHOWN_FOR_BATCHES = (0, 1, 5, 10, 100)
_GRID = 160
_MOST_POINTS = 2000


@dataclass(frozen=True)
class Points:
    """The training rows, or an even sample of many."""

    rows: Floats  # (point, column)
    labels: Ints
    classes: list[str]
    features: list[str]
    extent: tuple[float, float, float, float]  # of the grid: left, right, bottom and top


@dataclass(frozen=True)
class Regions:
    """What one classifier makes of the plane."""

    answer: Ints  # the class at each place of the grid
    sureness: Floats  # its lead over the next class there, from 0 to the greatest, which is 1
    wrong: Bools  # for each point

    @classmethod
    def of(cls, meters: Floats, code: Bools, wrong: Bools) -> Self:
        with np.errstate(over="ignore", invalid="ignore"):  # the last steps of a divergence
            near = np.nan_to_num(nearness(meters, code))
            second, first = np.partition(near, -2, axis=1)[:, -2:].T
            lead = np.nan_to_num(first - second)
        sureness = (lead / (lead.max() or 1)).astype(np.float32)
        return cls(near.argmax(axis=1).reshape(_GRID, _GRID), sureness.reshape(_GRID, _GRID), wrong)

    @property
    def is_one_class(self) -> bool:
        return not np.ptp(self.answer)


@dataclass(frozen=True)
class MovingBoundary:
    """One learner's boundary as it moved."""

    regions: dict[int, Regions]  # by corrections made
    corrections: Ints
    error: Floats  # the share of the points that it got wrong then


class Plane:
    """A comparison on a table of two columns."""

    def __init__(self, together: TrainedTogether, columns: Floats) -> None:
        self._together, recipe = together, together.stimuli.recipe
        self._sample = slice(None, None, -(-len(columns) // _MOST_POINTS))
        rows, labels = columns[self._sample], together.stimuli.train.labels[self._sample]
        self._examples = Examples.of_columns(rows, labels)
        low, high = columns.min(axis=0), columns.max(axis=0)
        border = np.where(high > low, 0.1 * (high - low), 1)
        x, y = np.linspace(low - border, high + border, _GRID).T
        extent = x[0], x[-1], y[0], y[-1]
        self.points = Points(rows, labels, recipe.classes, list(recipe.features), extent)
        grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        self._grid = Examples.of_columns(grid, np.zeros(len(grid), int))

    @classmethod
    def of(cls, together: TrainedTogether) -> Self | None:
        columns = together.stimuli.train.columns
        return cls(together, columns) if columns is not None and columns.shape[1] == 2 else None

    @property
    def followed(self) -> list[SoftwareRow]:
        """The learners on the raw columns whose traces hold all their weights."""
        rows = self._together.software if self._together.raw else []
        return [row for row in rows if len(row.learner.trace.followed) == row.learner.weight_count]

    def final_regions(self) -> dict[str, Regions]:
        """For each row that did not diverge. The grid is set on the switches if need be."""
        together, grid, regions = self._together, self._grid, {}
        train, light = together.stimuli.train, prepare(together.stimuli.recipe, grid.rows)
        slides = Slides(light, grid.labels, np.zeros(len(light), str), grid.rows)
        on_grid, trained = (together.see(together.hardware, tray) for tray in (slides, train))
        for row in (row for row in together.compared if not row.diverged):
            if isinstance(row, SoftwareRow):
                meters, seen = row.learner.meters(row.prepared(on_grid.examples)), trained
            elif isinstance(row, MachineRow):
                meters = look(row.trainer.simulation, light, settled=True).meter_v
                seen = together.see(row, train)
            wrong = (row.answers(seen).answer != train.labels)[self._sample]
            regions[row.name] = Regions.of(meters, row.code, wrong)
        return regions

    def history(self, row: SoftwareRow) -> MovingBoundary:
        """Of one that is `followed`."""
        trace = row.learner.trace.arrays()
        corrections, snapshots = trace["corrections"], trace["weights"]
        early = _SHOWN_FOR_BATCHES if row.rule == "gradient-descent" else _SHOWN
        regions = {
            int(count): self.regions_with(row, weights)
            for count, weights in zip(corrections, snapshots, strict=True)
            if count in (*early, corrections[-1])
        }
        error = [self._wrong_with(row, weights).mean() for weights in snapshots]
        return MovingBoundary(regions, corrections, np.array(error))

    def regions_with(self, row: SoftwareRow, weights: Floats) -> Regions:
        meters = _meters_with(row, weights, self._grid)
        return Regions.of(meters, row.code, self._wrong_with(row, weights))

    def _wrong_with(self, row: SoftwareRow, weights: Floats) -> Bools:
        with np.errstate(over="ignore", invalid="ignore"):
            answers = nearest_class(_meters_with(row, weights, self._examples), row.code)
        return np.asarray(answers != self.points.labels)


def _meters_with(row: SoftwareRow, weights: Floats, examples: Examples) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):  # the last steps of a divergence
        return row.learner.meters_with(weights, row.prepared(examples))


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
