"""Plots of a weight trace. Their size is bounded, however long the run or large the machine."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from marki.common.arrays import Floats
from marki.hardware.journal import Entry
from marki.records.trace import Trace
from marki.views.style import SIGNED, colour, full_scale, ink, legend_below, width_in
from marki.views.timeline import Timeline, evenly

PANELS = ("lines", "heatmap", "spread")

_ALL_NAMED, _BUSIEST = 10, 6
_INSTANTS_PER_IN, _HEAT_ROWS = 40, 512


def draw_weights(
    grid: Sequence[Axes],
    panels: Sequence[str],
    trace: Trace,
    journal: Sequence[Entry],
    at_stops: Floats,
) -> None:
    """A panel on each axes, all on one clock. `at_stops` is a share for each row of the trace."""
    timeline = Timeline(trace.time_s[0], trace.time_s[-1], journal)
    timeline.mark(grid)
    for axes, panel in zip(grid, panels, strict=True):
        if panel == "lines":
            _lines(axes, trace, timeline)
        elif panel == "heatmap":
            _heatmap(axes, trace, timeline)
        else:
            _spread(axes, trace, timeline, at_stops)


def _lines(axes: Axes, trace: Trace, timeline: Timeline) -> None:
    count, rows = len(trace.a_unit), evenly(len(trace.time_s), 4 * _instants(axes))
    for pot in trace.busiest(count if count <= _ALL_NAMED else _BUSIEST):
        course = timeline.at(trace.time_s[rows]), trace.weights_v[rows, pot]
        axes.step(*course, where="post", label=trace.name(pot), lw=2 if len(rows) < 300 else 1.2)
    title = "Weights" if count <= _ALL_NAMED else f"The {_BUSIEST} weights that ranged furthest"
    axes.set(title=title, ylabel="wiper (V)")
    legend_below(axes)


def _heatmap(axes: Axes, trace: Trace, timeline: Timeline) -> None:
    count = len(trace.a_unit)
    named = count <= 12
    pots = np.arange(count) if named else np.lexsort((-trace.weights_v[-1], trace.r_unit))
    pots = pots[evenly(count, _HEAT_ROWS)]
    instants_s = np.linspace(trace.time_s[0], trace.time_s[-1], _instants(axes))
    rows = np.searchsorted(trace.time_s, instants_s, "right") - 1
    weights_v = trace.weights_v[np.ix_(rows, pots)].T
    most_v = full_scale(weights_v)
    extent = (*timeline.limits, len(pots), 0)
    image = axes.imshow(weights_v, SIGNED, vmin=-most_v, vmax=most_v, aspect="auto", extent=extent)
    image.set_interpolation("none")  # an SVG then holds the values as they are, not enlarged
    key = axes.inset_axes((1.02, 0, 0.025, 1))
    axes.figure.colorbar(image, key, label="wiper (V)", extend="both")
    axes.grid(False)
    if named:
        axes.set_yticks(np.arange(count) + 0.5, trace.names)
        axes.set_title("The weights as colour")
        return
    r_units, tops, sizes = np.unique(trace.r_unit[pots], return_index=True, return_counts=True)
    ticks = evenly(len(r_units), 10)
    axes.hlines(tops[1:] if len(tops) <= 16 else [], *timeline.limits, "black", lw=0.8)
    axes.set_yticks((tops + sizes / 2)[ticks], [f"R{r}" for r in r_units[ticks]])
    which = f"All {count:,}" if len(pots) == count else f"{len(pots)} of the {count:,}"
    axes.set_title(f"{which} weights, by R-unit")


def _spread(axes: Axes, trace: Trace, timeline: Timeline, at_stops: Floats) -> None:
    rows = evenly(len(trace.time_s), _instants(axes))
    time = timeline.at(trace.time_s[rows])
    centiles = np.percentile(trace.weights_v[rows], [0, 5, 25, 50, 75, 95, 100], axis=1)
    for band, (label, shade) in enumerate((("all", 0.14), ("90%", 0.25), ("50%", 0.45))):
        low, high = centiles[band], centiles[-1 - band]
        axes.fill_between(
            time, low, high, step="post", fc=colour(0), alpha=shade, lw=0, label=label
        )
    axes.step(time, centiles[3], where="post", color=ink(), lw=1.5, label="median")
    axes.set(title="Spread of the weights", ylabel="wiper (V)")
    axes.yaxis.set_major_locator(MaxNLocator(6))
    legend_below(axes)
    if not at_stops.any():
        return
    stops = axes.twinx()
    stops.step(time, at_stops[rows], "--", where="post", color=colour(1), clip_on=False)
    stops.set_ylim(0, min(max(2 * at_stops.max(), 0.1), 1))
    stops.set_ylabel("at an end stop (dashed)", color=colour(1))
    stops.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    stops.tick_params(colors=colour(1))
    stops.grid(False)


def _instants(axes: Axes) -> int:
    """As many as can be told apart across it."""
    return max(round(_INSTANTS_PER_IN * width_in(axes)), 100)
