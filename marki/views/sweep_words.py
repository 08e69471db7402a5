"""What a sweep found, in sentences: the same for the terminal, the page, a notebook and JSON."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from marki.common.arrays import Floats
from marki.common.wording import counted, listed
from marki.experiments.sweep.intervals import (
    FEWEST_SEEDS,
    any_differ,
    interval,
    is_clear,
    seeds_needed,
)
from marki.experiments.sweep.results import MEASURES, Results, is_yes_or_no
from marki.experiments.sweep.theory import theory_for
from marki.settings.labels import setting_words
from marki.views.ablation_words import ablation_sentences
from marki.views.curve_words import course
from marki.views.phrases import figure, gap, measure_is, quantity
from marki.views.sweep_tables import shown

_MOST_CURVES = 4


def conclusion(results: Results) -> list[str]:
    """The chief finding first."""
    if np.isnan(results.values()).all():
        found = ["No run has an accuracy."]
    elif results.scenario.sweep.ablate:
        found = list(ablation_sentences(results))
    elif len(results.points) == 1:
        found = [_lone_point(results, measure) for measure in results.measures]
    else:
        found = [*_doubt(results), *_grid(results), *_theory(results)]
    return [*found, *_missing(results)]


def _lone_point(results: Results, measure: str) -> str:
    values, (mean,) = results.values(measure)[0], results.means(measure).values()
    least, most = (figure(end(values), measure) for end in (np.nanmin, np.nanmax))
    opening = f"{MEASURES[measure]}: {figure(mean.mean, measure)}"
    if mean.samples == 1:
        return f"{opening}, on one machine."
    if least == most:
        return f"{opening}, on all {mean.samples:,} machines."
    spread = "" if is_yes_or_no(measure) else f", which run from {least} to {most}"
    if mean.samples < FEWEST_SEEDS:
        return f"{opening} on average over two machines{spread}."
    ends = f"{figure(mean.low, measure)} to {figure(mean.high, measure)}"
    return f"{opening} on average (95 % interval {ends}) over {mean.samples:,} machines{spread}."


def _doubt(results: Results) -> Iterator[str]:
    """Where the points differ no more than seeds do, that is the chief finding."""
    values, measure = results.values(), results.measures[0]
    means, seeds = np.array([one.mean for one in results.means().values()]), values.shape[1]
    if np.nanmax(means) == np.nanmin(means) or any_differ(values):
        return
    widest = values[np.nanargmax(means)] - values[np.nanargmin(means)]
    size, pairs = gap(np.nanmax(means) - np.nanmin(means), measure), math.comb(len(means), 2)
    yield f"With {counted(seeds, 'seed')}, no difference can be told from chance."
    if needed := seeds_needed(widest, pairs):
        yield f"If the largest gap, {size}, is real, about {needed:,} seeds would show it."


def _grid(results: Results) -> Iterator[str]:
    across, curves = results.across, results.curves
    others = [key for key, values in results.scenario.sweep.vary.items() if len(values) > 1]
    effects = [_effect(results, key) for key in others if key != across]
    yield from (words for _, words in sorted(filter(None, effects), reverse=True))
    if len(curves) > _MOST_CURVES:
        best = _settings_words(results, results.points[results.best_point])
        mean = figure(results.means()[results.best_point].mean, results.measures[0])
        yield f"{measure_is(results.measures[0])} highest with {best}: {mean}."
        return
    against = setting_words(across, results.scenario)
    asked = results.scenario.sweep.measures and len(curves) == 1
    for measure in results.measures if asked else results.measures[:1]:
        for number, points in enumerate(curves):
            held = {k: v for k, v in [*results.points.values()][points[0]].items() if k != across}
            subject = [] if number else [f"{MEASURES[measure]} against {against}"]
            subject += [f"with {_settings_words(results, held)}"] if len(curves) > 1 else []
            opening = ", ".join(subject)
            yield f"{opening[0].upper()}{opening[1:]}: {course(results, measure, points)}."


def _effect(results: Results, key: str) -> tuple[float, str] | None:
    """Its size and its sentence. It is averaged over the points that all its values have."""
    vary, measure = results.scenario.sweep.vary, results.measures[0]
    grid = results.values().reshape(*map(len, vary.values()), -1)
    grid = np.moveaxis(grid, list(vary).index(key), 0).reshape(len(vary[key]), -1, grid.shape[-1])
    if not (whole := np.isfinite(grid).all(axis=(0, 2))).any():
        return None
    by_seed: Floats = grid[:, whole].mean(axis=1)
    low, *_, high = np.argsort(by_seed.mean(axis=1), kind="stable")
    difference, pairs = by_seed[high] - by_seed[low], math.comb(len(grid), 2)
    size = interval(difference).mean
    better, worse = (_settings_words(results, {key: vary[key][at]}) for at in (high, low))
    if size == 0:
        return 0, f"It comes to the same with {worse} as with {better}."
    doubt = "" if is_clear(difference, pairs) else ", which may be chance"
    widest = (grid[high] - grid[low])[whole].mean(axis=1).max()
    most = f", and up to {gap(widest, measure)}" if widest > 1.5 * size and not doubt else ""
    return size, (
        f"{measure_is(measure)} {gap(size, measure)} higher on average with {better} than with"
        f" {worse}{most}{doubt}."
    )


def _theory(results: Results) -> Iterator[str]:
    for measure in results.measures:
        if not (theory := theory_for(results, measure)):
            continue
        pairs = zip(theory.shares, results.means(measure).values(), strict=True)
        known = [(share, mean) for share, mean in pairs if share is not None and mean.samples]
        largest = max(abs(share - mean.mean) for share, mean in known)
        words = f"{theory.name} is within {gap(largest, measure)} of the simulation"
        if results.scenario.sweep.seeds >= FEWEST_SEEDS:
            inside = sum(mean.low - 5e-4 <= share <= mean.high + 5e-4 for share, mean in known)
            words += f", and inside {inside:,} of its {counted(len(known), 'interval')}"
        yield f"{words}."


def _missing(results: Results) -> Iterator[str]:
    diverged = [row for row in results.rows if row.get("stopped") == "diverged"]
    for rows, what in ((diverged, "diverged"), (results.failures, "failed")):
        if rows:
            names = dict.fromkeys(row["point"] for row in rows)
            where = [_settings_words(results, results.points[name]) for name in names]
            place = f", with {listed(where, most=3)}" if all(where) else ""
            yield f"Of {counted(len(results.rows), 'run')}, {len(rows):,} {what}{place}."


def _settings_words(results: Results, settings: dict[str, Any]) -> str:
    """Such as "gamma reinforcement and no bias unit". Those that do not vary are left out."""
    vary, phrases = results.scenario.sweep.vary, []
    for key in (key for key in settings if len(vary.get(key, ())) > 1):
        words, value = setting_words(key, results.scenario), settings[key]
        if isinstance(value, bool) or value == "":
            phrases.append(words if value else f"no {words}")
        elif isinstance(value, int | float):
            phrases.append(f"{words} at {quantity(key, value)}")
        else:
            phrases.append(f"{shown(results, key, value)} {words}")
    return listed(phrases, most=len(phrases)) if phrases else ""
