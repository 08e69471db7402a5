"""A sweep's tables in words and rounded figures, the same for the terminal and the pages."""

from collections import Counter
from collections.abc import Iterable

from marki.experiments.sweep.intervals import FEWEST_SEEDS, Interval
from marki.experiments.sweep.results import MEASURES, Results, is_share, is_yes_or_no
from marki.experiments.sweep.theory import theory_for
from marki.settings.labels import setting_label, setting_words
from marki.settings.sweep import is_bench_text, named
from marki.views.phrases import value_words, with_interval
from marki.views.table import Table


def main_table(results: Results, *, keys: bool = False) -> Table:
    """With `keys`, the settings are named as `--set` takes them."""
    return (cost_table if results.scenario.sweep.ablate else point_table)(results, keys=keys)


def point_table(results: Results, *, keys: bool = False) -> Table:
    """A row for each point: its means and, for the first measure, its difference from one."""
    scenario, first, columns = results.scenario, results.measures[0], dict[str, Iterable[str]]()
    for key in scenario.sweep.vary:
        values = [one[key] for one in results.points.values()]
        if keys:
            columns[key] = [named(key, value, scenario.sweep.vary) for value in values]
        else:
            columns[setting_label(key, scenario)] = [shown(results, key, one) for one in values]
    names = len(columns := columns or {"Point": results.points})
    caption = _basis(results)
    for measure in results.measures:
        title = MEASURES[measure] + (" (%)" if is_share(measure) else "")
        columns[title] = _cells(results.means(measure).values(), measure)
        if theory := theory_for(results, measure):
            predicted = ("" if p is None else f"{100 * p:.1f}" for p in theory.shares)
            columns[f"{theory.name} (%)"] = predicted
        if measure == first and len(results.points) > 1 and not is_yes_or_no(first):
            best = results.best_point if is_share(first) else None
            changes = results.changes(against=best).values()
            columns["From the best" if best else "From the first"] = _cells(changes, first, "+")
            caption += " Differences are paired by seed."
    return Table.of(columns, caption, names)


def cost_table(results: Results, *, keys: bool = False) -> Table:
    """A row for each imperfection of an ablation. Only the clear costs are ranked."""
    costs, measure = results.costs_clear_first(), results.measures[0]
    columns = {
        "Imperfection": [
            (one.name if keys else setting_words(one.name, results.scenario))
            + (" *" if one.clear else "")
            for one in costs
        ],
        "On alone": _cells((one.alone for one in costs), measure, "+"),
        "With all the others on": _cells((one.among_all for one in costs), measure, "+"),
    }
    unit = ", in points" if is_share(measure) else ""
    caption = f"Loss of {MEASURES[measure].lower()}{unit}. {_basis(results)}"
    if any(one.clear for one in costs):
        caption += (
            " Those marked * can be told from zero, even among so many; the others are unranked."
        )
    return Table.of(columns, caption)


def shown(results: Results, key: str, value: object) -> str:
    """A value of a varied setting."""
    vary = results.scenario.sweep.vary
    return named(key, value, vary) if is_bench_text(value) else value_words(value)


def failure_lines(results: Results) -> list[str]:
    counts = Counter((row["point"], row["error"]) for row in results.failures)
    seeds = results.scenario.sweep.seeds
    return [
        f"{point} ({count:,} of {seeds:,} seeds): {error}"
        for (point, error), count in counts.items()
    ]


def _basis(results: Results) -> str:
    if (seeds := results.scenario.sweep.seeds) < FEWEST_SEEDS:
        return f"{'One seed' if seeds == 1 else 'Means of two seeds'}, too few for intervals."
    return f"Means of {seeds:,} seeds, with 95 % intervals in brackets."


def _cells(intervals: Iterable[Interval], measure: str, sign: str = "") -> list[str]:
    scale = 100 if is_share(measure) else 1
    return [with_interval(one, scale=scale, sign=sign) for one in intervals]
