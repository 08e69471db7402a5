"""A sweep as tidy tables: a variable to a column, an observation to a row."""

import math
from collections.abc import Iterable
from typing import Any

from marki.experiments.sweep.intervals import Interval
from marki.experiments.sweep.results import Results, measured
from marki.settings.catalogue import catalogue
from marki.settings.sweep import named

Table = tuple[list[str], Iterable[list[Any]]]

_NOT_RESULTS = ("point", "settings", "seed", "title", "out", "error")


def tables(results: Results) -> dict[str, Table]:
    """By file name."""
    files = {"results.csv": run_table(results), "points.csv": _points(results)}
    return files | ({"ablation.csv": _costs(results)} if results.scenario.sweep.ablate else {})


def _settings(results: Results) -> tuple[list[str], dict[str, list[str]]]:
    """Every key that some point changes, and each point's values, spelt as `--set` takes them."""
    keys = list({key: None for settings in results.points.values() for key in settings})
    vary = results.scenario.sweep.vary
    usual = {key: catalogue()[key].value_in(results.scenario) for key in keys if key not in vary}
    return keys, {
        name: [named(key, (usual | settings)[key], vary) for key in keys]
        for name, settings in results.points.items()
    }


def run_table(results: Results) -> Table:
    keys, values = _settings(results)
    first = next(row for row in results.rows if not row["error"])
    figures = [k for k in first if k not in _NOT_RESULTS and not isinstance(first[k], list | dict)]
    figures += [name for name in results.measures if name not in figures]
    return ["point", *keys, "seed", *figures, "out", "error"], (
        [
            *(row["point"], *values[row["point"]], row["seed"]),
            *(measured(row, name) for name in figures),
            *(row["out"], row["error"]),
        ]
        for row in results.rows
    )


def _points(results: Results) -> Table:
    keys, values = _settings(results)
    header = ["point", *keys, "measure", "seeds", "mean", "low", "high"]
    header += [of + end for of in ("change", "from_best") for end in ("", "_low", "_high")]
    return header, (
        [name, *values[name], measure, mean.samples, *_cells(mean), *_cells(first), *_cells(best)]
        for measure in results.measures
        for (name, mean), first, best in zip(
            results.means(measure).items(),
            results.changes(measure).values(),
            results.changes(measure, results.best_point).values(),
            strict=True,
        )
    )


def _costs(results: Results) -> Table:
    header = ["measure", "rank", "imperfection"]
    header += [count + end for count in ("alone", "among_all") for end in ("", "_low", "_high")]
    return [*header, "clear"], (
        [measure, rank, cost.name, *_cells(cost.alone), *_cells(cost.among_all), cost.clear]
        for measure in results.measures
        for rank, cost in enumerate(results.costs(measure), 1)
    )


def _cells(interval: Interval) -> list[float | None]:
    return [None if math.isnan(value) else round(value, 10) for value in interval[:3]]
