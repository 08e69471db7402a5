"""A sweep as one figure: curves with bands, a ranking, or the scatter between seeds."""

import re
import textwrap
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from marki.common.arrays import Floats
from marki.experiments.sweep.results import MEASURES, Results, is_share
from marki.settings.catalogue import catalogue
from marki.settings.sweep import spelt
from marki.views.style import BLUE, INK, PALETTE, new_figure, plain_numbers, shortened

_MARKS = "os^Dv<>p"
_MOST_DOTS = 1500
_MOST_NAMES = 16


def sweep_plot(results: Results) -> Figure:
    settings, measures = results.scenario.sweep, results.measures
    if settings.ablate:
        return _ranking(results)
    rows, columns = (2, 2) if len(measures) == 4 else (1, len(measures))
    with new_figure(9 if columns == 1 else 12, 1.8 + 4 * rows) as figure:
        alike = len(results.points) > 1 and all(map(is_share, measures))
        panels = figure.subplots(rows, columns, sharey=alike, squeeze=False).ravel()
        for axes, measure in zip(panels, measures, strict=True):
            axes.set_title(MEASURES[measure])
            (_curves if len(results.points) > 1 else _scatter)(axes, results, measure)
        for axes, measure in zip(panels, measures, strict=True):  # once shared limits are known
            _measure_axis(axes.yaxis if len(results.points) > 1 else axes.xaxis, measure)
        handles, names = panels[0].get_legend_handles_labels()
        if len(names) > 1:
            step = -(-len(names) // _MOST_NAMES)
            across = max(1, min(5, (60 if columns == 1 else 100) // (6 + max(map(len, names)))))
            figure.legend(
                handles[::step], names[::step], loc="outside lower center", ncols=across,
                title=shortened(", ".join(k for k in settings.vary if k != _across(results)), 80),
            )  # fmt: skip
        figure.suptitle(_heading(results))
    return figure


def _heading(results: Results) -> str:
    seeds = results.scenario.sweep.seeds
    basis = f"Mean and 95 % interval of {seeds:,} seeds" if seeds > 1 else "One seed"
    return f"{shortened(results.scenario.title or 'Sweep', 56)}\n{basis}"


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _across(results: Results) -> str:
    """The key along the horizontal axis: numbers before names, then the one with most values."""
    vary = results.scenario.sweep.vary

    def fitness(key: str) -> tuple[bool, int]:
        return len(vary[key]) > 1 and all(map(_is_number, vary[key])), len(vary[key])

    return max(vary, key=fitness)


def _label(value: Any) -> str:
    if isinstance(value, list):
        return " + ".join(map(_label, value)) or "none"
    return re.split(r"[/\\]", value)[-1] or "unset" if isinstance(value, str) else spelt(value)


def _curves(axes: Axes, results: Results, measure: str) -> None:
    key = _across(results)
    ticks = results.scenario.sweep.vary[key]
    numeric = all(map(_is_number, ticks))
    means, values = np.array(list(results.means(measure).values())), results.values(measure)
    lines: dict[str, list[int]] = {}
    for point, settings in enumerate(results.points.values()):
        lines.setdefault(spelt([v for k, v in settings.items() if k != key]), []).append(point)
    every = list(results.points.values())
    many = colormaps["viridis"](np.linspace(0, 0.9, len(lines)))
    for number, points in enumerate(lines.values()):
        colour = PALETTE[number] if len(lines) <= len(PALETTE) else many[number]
        name = ", ".join(_label(v) for k, v in every[points[0]].items() if k != key)
        # matplotlib leaves a name that starts with an underscore out of the legend.
        style: dict[str, Any] = {"color": colour, "label": f"\N{HAIR SPACE}{shortened(name, 40)}"}
        if numeric:
            x, points = np.sort(ticks), [points[at] for at in np.argsort(ticks)]
        else:
            x = np.arange(len(ticks)) + 0.6 * ((number + 0.5) / len(lines) - 0.5)
        mean, low, high, _ = means[points].T
        low, high = np.clip([low, high], 0, 1 if is_share(measure) else None)
        if values.size <= _MOST_DOTS:
            dots = np.repeat(x, values.shape[1]), values[points].ravel()
            axes.plot(*dots, ".", color=colour, alpha=0.25, markeredgewidth=0)
        mark = _MARKS[number % len(_MARKS)]  # hollow, so that curves that coincide both show
        if numeric:
            axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
            axes.plot(x, mean, mark * (len(x) < 40) + "-", fillstyle="none", markersize=8, **style)
        else:
            axes.vlines(x, low, high, color=colour)
            axes.plot(x, mean, mark, fillstyle="none", markersize=10, **style)
    unit = catalogue()[key].unit if key in catalogue() else ""
    axes.set_xlabel(f"{key} ({unit})" if unit else key)
    (_number_axis if numeric else _name_axis)(axes, ticks)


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


def _name_axis(axes: Axes, ticks: list[Any]) -> None:
    shown = range(0, len(ticks), -(-len(ticks) // _MOST_NAMES))
    names = [shortened(_label(ticks[at]), 36) for at in shown]
    if len(names) > 4:
        axes.set_xticks(shown, names, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(shown, [textwrap.fill(name, 48 // len(names)) for name in names])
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
    (mean,) = results.means(measure).values()
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) > 40:
        axes.hist(values, 30, color=BLUE, rwidth=0.9)
    else:
        axes.bar(levels, counts, 0.8 * min(np.diff(levels), default=0.01), color=BLUE)
    if len(levels) == 1:
        axes.set_xlim(0, max(1.05 * levels[0], 1.02))
    axes.axvspan(mean.low, mean.high, color=INK, alpha=0.15, linewidth=0)
    axes.axvline(mean.mean, color=INK, linewidth=1)
    axes.set_ylabel("machines")
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))


def _ranking(results: Results) -> Figure:
    costs, measure = results.costs(), results.measures[0]
    scale, unit = (100, " (points)") if is_share(measure) else (1, "")
    counts = {
        "On alone": [cost.alone for cost in costs],
        "With all the others on": [cost.among_all for cost in costs],
    }
    with new_figure(12, 1.8 + 0.33 * len(costs)) as figure:
        places = np.arange(len(costs))
        panels = figure.subplots(1, 2, sharex=True, sharey=True)
        for axes, (title, intervals) in zip(panels, counts.items(), strict=True):
            mean, low, high, _ = scale * np.array(intervals).T
            clear = (low > 0) | (high < 0)
            axes.axvline(0, color=INK, linewidth=1)
            axes.hlines(places, low, high, color=BLUE)
            axes.scatter(mean, places, 50, np.where(clear, BLUE, "white"), edgecolor=BLUE, zorder=3)
            axes.set_title(title)
        panels[0].set_yticks(places, [cost.name for cost in costs])
        panels[0].set_ylim(len(costs) - 0.4, -0.6)
        figure.supxlabel(
            f"Loss of {MEASURES[measure].lower()}{unit}. A hollow mark cannot be told from zero.",
            fontsize="medium",
        )
        figure.suptitle(_heading(results))
    return figure
