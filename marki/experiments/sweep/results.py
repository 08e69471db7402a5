"""What the rows of a sweep say: means, paired differences and their 95 % intervals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Floats
from marki.errors import MarkiError, suggestion
from marki.experiments.sweep.intervals import Interval, interval
from marki.experiments.sweep.running import Row
from marki.settings.scenario import Scenario

MEASURES = {
    "test_accuracy": "Test accuracy by meters",
    "train_accuracy": "Training accuracy by meters",
    "test_lamp_accuracy": "Test accuracy by lamps",
    "train_lamp_accuracy": "Training accuracy by lamps",
    "agreement": "Agreement, either way round",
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


def is_share(measure: str) -> bool:
    return measure.endswith("accuracy") or measure == "agreement"


def measured(row: Row, measure: str) -> float | None:
    if measure != "agreement":
        return row.get(measure)
    if len(row.get("classes") or ()) != 2:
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
        return {row["point"]: row["settings"] for row in self.rows}

    @cached_property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if row["error"]]

    @cached_property
    def measures(self) -> list[str]:
        """What to show: those that were asked for and that some run has, or else accuracies."""

        def available(names: Any) -> list[str]:
            return [n for n in names if any(measured(row, n) is not None for row in self.rows)]

        usual = available(["test_accuracy", "train_accuracy", "train_lamp_accuracy"])[:2]
        return available(self.scenario.sweep.measures or ()) or usual

    def values(self, measure: str | None = None) -> Floats:
        """(point, seed), with NaN where a run failed. By default, of the first measure."""
        if (measure := measure or self.measures[0]) not in MEASURES:
            raise MarkiError(f"{measure} is not a measure. {suggestion(measure, MEASURES)}")
        values = np.array([measured(row, measure) for row in self.rows], np.float64)
        return values.reshape(len(self.points), -1)

    def means(self, measure: str | None = None) -> dict[str, Interval]:
        """Of each point, over its seeds."""
        return dict(zip(self.points, map(interval, self.values(measure)), strict=True))

    def changes(self, measure: str | None = None) -> dict[str, Interval]:
        """Of each point from the first that has results, paired by seed."""
        values = self.values(measure)
        first = values[np.isfinite(values).any(axis=1).argmax()]
        return dict(zip(self.points, map(interval, values - first), strict=True))

    def costs(self, measure: str | None = None) -> list[Cost]:
        """The imperfections of an ablation, the costliest on its two counts together first."""
        by_point = dict(zip(self.points, self.values(measure), strict=True))
        names = [name.removeprefix("only ") for name in by_point if name.startswith("only ")]
        costs = [
            Cost(
                name,
                interval(by_point["all off"] - by_point[f"only {name}"]),
                interval(by_point[f"without {name}"] - by_point["all on"]),
            )
            for name in names
        ]
        return sorted(costs, key=lambda c: -np.nansum([c.alone.mean, c.among_all.mean]))
