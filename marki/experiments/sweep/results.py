"""What the rows of a sweep say: means, paired differences and their 95 % intervals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Floats
from marki.errors import MarkiError, suggestion
from marki.experiments.sweep.intervals import Interval, interval, is_clear, share_interval
from marki.experiments.sweep.running import Row
from marki.settings.scenario import Scenario

MEASURES = {
    "test_accuracy": "Test accuracy by meters",
    "train_accuracy": "Training accuracy by meters",
    "test_lamp_accuracy": "Test accuracy by lamps",
    "train_lamp_accuracy": "Training accuracy by lamps",
    "agreement": "Agreement either way round",
    "separable": "Share of sets that are separable",
    "learned": "Share of sets learned fully",
    "corrections": "Corrections",
    "presentations": "Presentations",
    "epochs": "Epochs",
    "machine_time_s": "Machine time (s)",
}


class Cost(NamedTuple):
    """By how much an imperfection lowers a measure, paired by seed."""

    name: str
    alone: Interval  # all off, less only this on
    among_all: Interval  # all but this on, less all on
    clear: bool  # whether either can be told from zero, allowing for how many there are


def is_yes_or_no(measure: str) -> bool:
    return measure in ("separable", "learned")


def is_share(measure: str) -> bool:
    return measure.endswith("accuracy") or measure == "agreement" or is_yes_or_no(measure)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def measured(row: Row, measure: str) -> float | None:
    if measure not in ("agreement", "learned"):
        return row.get(measure)
    if row["train_accuracy"] is None:
        return None
    if measure == "learned":
        return int(row["train_lamp_accuracy"] == 1)
    if len(row["classes"]) != 2:
        return None
    # An untaught machine cannot know which of two classes its lamp ought to stand for.
    right = row["train_accuracy"] if row["test_accuracy"] is None else row["test_accuracy"]
    return float(max(right, 1 - right))


@dataclass(frozen=True)
class Results:
    scenario: Scenario
    rows: list[Row]  # by point, then by seed

    @cached_property
    def points(self) -> dict[str, dict[str, Any]]:
        """The settings of each point, by its name."""
        of_a_run = {"data.seed"} if self.scenario.sweep.fresh_slides else set()
        rows = {row["point"]: row["settings"] for row in self.rows}
        return {n: {k: own[k] for k in own if k not in of_a_run} for n, own in rows.items()}

    @cached_property
    def across(self) -> str:
        """The key along a plot's axis: numbers before names, then the one with most values."""
        vary = self.scenario.sweep.vary

        def fitness(key: str) -> tuple[bool, int]:
            return len(vary[key]) > 1 and all(map(is_number, vary[key])), len(vary[key])

        return max(vary, key=fitness)

    @cached_property
    def curves(self) -> list[list[int]]:
        """The points, by number, that differ only `across`; numbers are in rising order."""
        vary = self.scenario.sweep.vary
        grid = np.arange(len(self.points)).reshape([len(values) for values in vary.values()])
        ticks = vary[self.across]
        lines = np.moveaxis(grid, list(vary).index(self.across), -1).reshape(-1, len(ticks))
        ordered = lines[:, np.argsort(ticks)] if all(map(is_number, ticks)) else lines
        return list(ordered.tolist())

    @cached_property
    def best_point(self) -> str:
        """The one with the highest mean of the first measure."""
        means = self.means()
        return max(means, key=lambda name: means[name].mean if means[name].samples else -np.inf)

    @cached_property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if row["error"]]

    @cached_property
    def measures(self) -> list[str]:
        """What to show: those that were asked for and that some run has, or else accuracies."""

        def available(names: Any) -> list[str]:
            return [n for n in names if any(measured(row, n) is not None for row in self.rows)]

        usual = available(["test_accuracy", "train_accuracy", "train_lamp_accuracy"])[:2]
        return available(self.scenario.sweep.measures or ()) or usual or ["train_accuracy"]

    def values(self, measure: str | None = None) -> Floats:
        """(point, seed), with NaN where a run failed. By default, of the first measure."""
        if (measure := measure or self.measures[0]) not in MEASURES:
            raise MarkiError(f"{measure} is not a measure. {suggestion(measure, MEASURES)}")
        values = np.array([measured(row, measure) for row in self.rows], np.float64)
        return values.reshape(len(self.points), -1)

    def means(self, measure: str | None = None) -> dict[str, Interval]:
        """Of each point, over its seeds."""
        values, measure = self.values(measure), measure or self.measures[0]
        means = map(share_interval if is_yes_or_no(measure) else interval, values)
        most = 1 if is_share(measure) else np.inf
        return {name: one.within(0, most) for name, one in zip(self.points, means, strict=True)}

    def changes(
        self, measure: str | None = None, against: str | None = None
    ) -> dict[str, Interval]:
        """Of each point, paired by seed, from the one named or else the first with results."""
        values, names = self.values(measure), list(self.points)
        if against is not None and against not in names:
            raise MarkiError(f"{against} is not a point. {suggestion(against, names[:100])}")
        at = np.isfinite(values).any(axis=1).argmax() if against is None else names.index(against)
        changes = (self._difference(one, measure) for one in values - values[at])
        return dict(zip(names, changes, strict=True))

    def costs(self, measure: str | None = None) -> list[Cost]:
        """The imperfections of an ablation, the costliest on its two counts together first."""
        by_seed = self.costs_by_seed(measure)
        costs = [
            Cost(
                name,
                self._difference(alone, measure),
                self._difference(among_all, measure),
                any(is_clear(count, among=2 * len(by_seed)) for count in (alone, among_all)),
            )
            for name, (alone, among_all) in by_seed.items()
        ]
        return sorted(costs, key=lambda c: -np.nansum([c.alone.mean, c.among_all.mean]))

    def costs_clear_first(self, measure: str | None = None) -> list[Cost]:
        """The others stand in the order of the settings, since to rank them would rank noise."""
        costs, names = self.costs(measure), list(self.costs_by_seed())
        return sorted(costs, key=lambda cost: -1 if cost.clear else names.index(cost.name))

    def costs_by_seed(self, measure: str | None = None) -> dict[str, tuple[Floats, Floats]]:
        """Of each imperfection: on alone, and among all the others."""
        at = dict(zip(self.points, self.values(measure), strict=True))
        names = [name.removeprefix("only ") for name in at if name.startswith("only ")]
        return {
            name: (at["all off"] - at[f"only {name}"], at[f"without {name}"] - at["all on"])
            for name in names
        }

    def _difference(self, by_seed: Floats, measure: str | None) -> Interval:
        most = 1 if is_share(measure or self.measures[0]) else np.inf
        return interval(by_seed).within(-most, most)
