"""A sweep in words and rounded figures, the same for the terminal and the report."""

import math
from collections import Counter

from marki.experiments.sweep.intervals import Interval
from marki.experiments.sweep.results import MEASURES, Results, is_share
from marki.settings.sweep import spelt


def point_table(results: Results) -> list[list[str]]:
    """A header, and a row for each point: its means and, for the first measure, its change."""
    keys, first = list(results.scenario.sweep.vary), results.measures[0]
    columns = {key: [spelt(one[key]) for one in results.points.values()] for key in keys}
    columns = columns or {"Point": list(results.points)}
    for measure in results.measures:
        title = MEASURES[measure] + " (%)" * is_share(measure)
        columns[title] = [_with_margin(mean, measure) for mean in results.means(measure).values()]
        if measure == first and len(results.points) > 1:
            changes = results.changes().values()
            columns["Change"] = [_with_margin(change, first, "+") for change in changes]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def cost_table(results: Results) -> list[list[str]]:
    """A header, and a row for each imperfection of an ablation, the costliest first."""
    return [["Imperfection", "On alone", "With all the others on"]] + [
        [name, *(_with_margin(count, results.measures[0], "+") for count in counts)]
        for name, *counts in results.costs()
    ]


def failure_lines(results: Results) -> list[str]:
    counts = Counter((row["point"], row["error"]) for row in results.failures)
    seeds = results.scenario.sweep.seeds
    return [
        f"{point} ({count:,} of {seeds:,} seeds): {error}"
        for (point, error), count in counts.items()
    ]


def _with_margin(interval: Interval, measure: str, sign: str = "") -> str:
    if not interval.samples:
        return "n/a"
    scale = 100 if is_share(measure) else 1
    mean, margin = scale * interval.mean, scale * (interval.high - interval.mean)
    return f"{mean:{sign}z,.1f}" + ("" if math.isnan(margin) else f" ± {margin:,.1f}")
