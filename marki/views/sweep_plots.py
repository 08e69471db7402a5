"""A sweep as a figure: curves with bands, an ablation's costs, or the scatter between seeds."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from marki.common.arrays import Floats
from marki.experiments.sweep.intervals import FEWEST_SEEDS
from marki.experiments.sweep.results import MEASURES, Results, is_number, is_share, is_yes_or_no
from marki.experiments.sweep.theory import theory_for
from marki.settings.labels import setting_label, setting_words
from marki.views.phrases import quantity
from marki.views.style import (
    PALETTE,
    PANEL_IN,
    GivenAxes,
    Size,
    colour,
    ink,
    legend_below,
    new_panels,
    plain_numbers,
    shortened,
    width_in,
)
from marki.views.sweep_tables import shown

_MARKS = "os^Dv<>p"
_MOST_DOTS = 1500
_MOST_NAMES = 12


def sweep_plot(
    results: Results,
    measures: Sequence[str] | None,
    ax: GivenAxes | None = None,
    figsize: Size | None = None,
) -> Figure:
    ablate = results.scenario.sweep.ablate
    measures = measures or results.measures[: 1 if ablate or isinstance(ax, Axes) else None]
    if ablate:
        draw, height_in = _costs, 2.1 + 0.27 * len(results.costs())
    elif len(results.points) > 1:
        legend_in = 0.25 * min(len(results.curves) - 1, _MOST_NAMES)
        draw, height_in = _curves, PANEL_IN[1] + legend_in
    else:
        draw, height_in = _scatter, PANEL_IN[1]
    layout: dict[str, Any] = {"columns": 2 if len(measures) == 4 else len(measures)}
    layout["panel_in"] = PANEL_IN[0], height_in
    layout["sharey"] = draw is _curves and all(map(is_share, measures))
    with new_panels(len(measures), ax, figsize, **layout) as (figure, panels):
        for axes, measure in zip(panels, measures, strict=True):
            draw(axes, results, measure)
        for axes, measure in zip(panels, measures, strict=True):  # once shared limits are known
            if not ablate:
                _measure_axis(axes.yaxis if draw is _curves else axes.xaxis, measure)
    return figure


def _ends(intervals: Any, results: Results) -> Floats:
    """Rows of means, lows and highs. Too few seeds get no interval."""
    mean, low, high, _ = np.array(list(intervals)).T
    enough = results.scenario.sweep.seeds >= FEWEST_SEEDS
    return np.array([mean, low, high] if enough else [mean] * 3)


def _curves(axes: Axes, results: Results, measure: str) -> None:
    key, curves, every = results.across, results.curves, list(results.points.values())
    ticks = [every[at][key] for at in curves[0]]
    numeric, values = all(map(is_number, ticks)), results.values(measure)
    ends, theory = _ends(results.means(measure).values(), results), theory_for(results, measure)
    many = colormaps["viridis"](np.linspace(0, 0.9, len(curves)))
    for number, points in enumerate(curves):
        style: dict[str, Any] = {
            "color": colour(number) if len(curves) <= len(PALETTE) else many[number]
        }
        beside = 0.6 * ((number + 0.5) / len(curves) - 0.5)
        x = np.array(ticks, np.float64) if numeric else np.arange(len(ticks)) + beside
        mean, low, high = ends[:, points]
        if values.size <= _MOST_DOTS and not is_yes_or_no(measure):
            dots = np.repeat(x, values.shape[1]), values[points].ravel()
            axes.plot(*dots, ".", alpha=0.25, markeredgewidth=0, **style)
        if numeric:
            axes.fill_between(x, low, high, alpha=0.2, linewidth=0, **style)
        else:
            axes.vlines(x, low, high, **style)
        # Hollow marks, so that curves that coincide both show.
        style |= {
            "marker": _MARKS[number % len(_MARKS)] if len(x) < 40 else "",
            "fillstyle": "none",
        }
        # matplotlib leaves a name that starts with an underscore out of the legend.
        name = f"\N{HAIR SPACE}{_curve_name(results, every[points[0]])}"
        axes.plot(x, mean, linestyle="-" if numeric else "", markersize=7, label=name, **style)
        if theory:
            predicted = np.array(theory.shares, np.float64)[points]
            dashed: dict[str, Any] = {"linestyle": "--", "linewidth": 1.2, "zorder": 3}
            name = theory.name if number == len(curves) - 1 else "_the same"
            axes.plot(
                x, predicted, marker="" if numeric else "x", color=ink(), label=name, **dashed
            )
    axes.set(xlabel=setting_label(key, results.scenario), ylabel=MEASURES[measure])
    if numeric:
        _number_axis(axes, ticks)
    else:
        _name_axis(axes, [shown(results, key, tick) for tick in ticks])
    handles, names = axes.get_legend_handles_labels()
    if len(curves) > 1 or theory:
        step = -(-len(names) // _MOST_NAMES)
        others = [k for k, its in results.scenario.sweep.vary.items() if k != key and its[1:]]
        title = ", ".join(setting_words(other, results.scenario) for other in others)
        legend_below(axes, handles[::step], names[::step], title=shortened(title, 48) or None)


def _curve_name(results: Results, settings: dict[str, Any]) -> str:
    names = [
        quantity(key, value) if is_number(value) else shown(results, key, value)
        for key, value in settings.items()
        if key != results.across and results.scenario.sweep.vary[key][1:]
    ]
    return shortened(", ".join(names), 36) or "Simulation"


def _number_axis(axes: Axes, ticks: list[float]) -> None:
    """Logarithmic where the values grow by factors; a zero among them then stands at the left."""
    positive = np.sort([tick for tick in ticks if tick > 0])
    if min(ticks) >= 0 and len(positive) > 2 and _uneven(np.log(positive)) < _uneven(positive) / 2:
        if min(ticks) > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.5)
        if len(ticks) <= 9:
            axes.set_xticks(ticks)
            axes.minorticks_off()
    elif all(type(tick) is int for tick in ticks):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    plain_numbers(axes.xaxis)


def _uneven(places: Floats) -> float:
    """The widest gap over the narrowest."""
    return float(np.diff(places).max() / max(np.diff(places).min(), 1e-300))


def _name_axis(axes: Axes, ticks: list[str]) -> None:
    places = range(0, len(ticks), -(-len(ticks) // _MOST_NAMES))
    names, letters = [shortened(ticks[at], 30) for at in places], int(8 * width_in(axes))
    if len(names) * max(len(word) for name in names for word in name.split() or [""]) > letters:
        axes.set_xticks(places, names, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(places, [textwrap.fill(name, letters // len(names)) for name in names])
    axes.set_xlim(-0.5, len(ticks) - 0.5)
    axes.grid(False, axis="x")


def _measure_axis(axis: Axis, measure: str) -> None:
    if is_share(measure):
        axis.set_major_formatter(PercentFormatter(1, symbol=" %"))
        low, high = axis.get_view_interval()
        axis.set_view_interval(low, min(high, 1 + 0.04 * (1 - low)), ignore=True)
    else:
        plain_numbers(axis)


def _scatter(axes: Axes, results: Results, measure: str) -> None:
    """A lone point has no curve, so show how its machines differ."""
    values = results.values(measure)[0]
    values = values[np.isfinite(values)]
    mean, low, high = _ends(results.means(measure).values(), results)[:, 0]
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) > 40:
        axes.hist(values, 30, color=colour(0), rwidth=0.9)
    else:
        axes.bar(levels, counts, 0.8 * min(np.diff(levels), default=0.01), color=colour(0))
    if len(levels) == 1:
        axes.set_xlim(0, max(1.05 * levels[0], 1.02))
    axes.axvspan(low, high, color=ink(), alpha=0.15, linewidth=0)
    axes.axvline(mean, color=ink(), linewidth=1)
    axes.set(xlabel=MEASURES[measure], ylabel="Machines")
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))


def _costs(axes: Axes, results: Results, measure: str) -> None:
    costs = results.costs_clear_first(measure)
    scale, unit = (100, " (points)") if is_share(measure) else (1, "")
    counts = {
        "On alone": [cost.alone for cost in costs],
        "With all the others on": [cost.among_all for cost in costs],
    }
    axes.axvline(0, color=ink(), linewidth=1, linestyle="-")
    for number, (name, intervals) in enumerate(counts.items()):
        mean, low, high = scale * _ends(intervals, results)
        places = np.arange(len(costs)) + 0.36 * (number - 0.5)
        faces = [colour(number) if cost.clear else axes.get_facecolor() for cost in costs]
        axes.hlines(places, low, high, color=colour(number), linewidth=1.5, label=name)
        mark = _MARKS[number]
        axes.scatter(mean, places, s=24, c=faces, marker=mark, edgecolor=colour(number), zorder=3)
    names = [shortened(setting_words(cost.name, results.scenario), 26) for cost in costs]
    axes.set_yticks(range(len(costs)), names)
    axes.set_ylim(len(costs) - 0.4, -0.6)
    axes.set_xlabel(f"Loss{unit}" if unit else f"Loss of {MEASURES[measure].lower()}")
    legend_below(axes, ncols=1)
