"""The machines that a search asks for, as points of a sweep, and their accuracies."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from marki.common.arrays import Floats
from marki.common.progress import Progress
from marki.errors import MarkiError
from marki.experiments.sweep.plan import Point, point_name
from marki.experiments.sweep.results import is_share, measured
from marki.experiments.sweep.running import Row, Runs
from marki.stimuli import vary

Settings = dict[str, Any]
"""What differs from the scenario."""


class TriedMachines:
    """Settings that make the same machine share their runs."""

    def __init__(self, runs: Runs, progress: Progress) -> None:
        self._runs, self._progress, plan = runs, progress, runs.plan
        self._points: dict[str, Point] = {}  # by name
        self._used: dict[str, tuple[Point, int]] = {}  # with how many seeds, by digest
        self.scenario = plan.scenario
        stimuli = vary(plan.inputs[plan.points[0].inputs].clean, self.scenario.data)
        self.recipe = stimuli.recipe
        asked = filter(is_share, self.scenario.sweep.measures or ())
        self.measure = next(
            one
            for one in (*asked, "test_accuracy", "train_accuracy")
            if (stimuli.test or not one.startswith("test"))
            and (one != "agreement" or len(self.recipe.classes) == 2)
        )
        tested = None if self.measure.startswith("train") else stimuli.test
        self.slides_scored = len(tested or stimuli.train)

    def train(self, wanted: Iterable[tuple[Settings, int]]) -> None:
        """Each with the first so many seeds."""
        work = [(self._point(settings), self._runs.plan.seeds[:n]) for settings, n in wanted]
        for point, seeds in work:
            first, most = self._used.get(point.digest, (point, 0))
            self._used[point.digest] = first, max(most, len(seeds))
        self._runs.make(work, self._designing)

    def accuracies(self, settings: Settings, seeds: int) -> Floats:
        rows = [self._runs.row(self._point(settings), n) for n in self._runs.plan.seeds[:seeds]]
        for row in (row for row in rows if row["error"]):
            raise MarkiError(f"{row['point']}: {row['error']}" if settings else row["error"])
        return np.array([measured(row, self.measure) or 0.0 for row in rows])  # 0 if it diverged

    def rows(self) -> list[Row]:
        seeds = self._runs.plan.seeds
        return self._runs.rows([(one, seeds[:n]) for one, n in self._used.values() if one.digest])

    def _point(self, settings: Settings) -> Point:
        if (name := point_name(settings, {})) not in self._points:
            self._points[name] = self._runs.plan.further_point(name, settings)
        return self._points[name]

    def _designing(self, job: str, done: int, total: int) -> None:
        if job != "Sweeping":  # nobody knows yet how many runs it will take
            self._progress(job, done, total)
