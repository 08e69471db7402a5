"""The plots of every comparison: learning curves and weights."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, PercentFormatter

from marki.common.arrays import Array
from marki.experiments.compare.together import TrainedTogether
from marki.training.software import ComparedRow
from marki.views.style import Plot, new_figure, plain_numbers, shortened

_RUNAWAY = 1e12  # weights of a learner that diverged can be too large for any axis
_MOST_LINES = 48
_MOST_COLUMNS = 3
_NEGLIGIBLE = 1e-5


def caption(row: ComparedRow) -> str:
    return f"{row.name} (diverged)" if row.diverged else row.name


def grid_shape(panels: int) -> tuple[int, int]:
    """Rows and columns."""
    rows = math.ceil(panels / _MOST_COLUMNS)
    return rows, math.ceil(panels / rows)


def panels_of(figure: Plot, count: int) -> list[Axes]:
    return [figure.add_subplot(*grid_shape(count), place + 1) for place in range(count)]


def learning_curves(together: TrainedTogether) -> Plot:
    with new_figure(10, 5.5) as figure:
        axes = figure.subplots()
        for row in together.compared:
            presentations, accuracy = np.array(row.curve).reshape(-1, 2).T
            presentations = np.maximum(presentations, 1)
            machine = row.rule == "machine"
            # The machines' lines are broad, so that a learner that matches one does not hide it.
            width, alpha, size = (5, 0.55, 11) if machine else (1.6, 1, 6)
            (line,) = axes.plot(
                presentations, accuracy, label=caption(row), linewidth=width, alpha=alpha
            )
            axes.plot(
                presentations[-1:], accuracy[-1:], "o", color=line.get_color(), markersize=size
            )
        watched = "Test" if together.stimuli.test else "Training"
        axes.set(xscale="log", xlabel="Presentations", ylabel=f"{watched} accuracy by meters")
        axes.set_title(shortened(together.scenario.title, 70) or "Learning curves")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        first, last = axes.get_xlim()
        if last < 100 * first:
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        plain_numbers(axes.xaxis)
        figure.legend(loc="outside right upper", ncols=1 + len(together.compared) // 20)
    return figure


def weight_traces(compared: Sequence[ComparedRow], traces: dict[str, dict[str, Array]]) -> Plot:
    lines, columns = grid_shape(len(compared))
    with new_figure(4.6 * columns, 0.6 + 3.1 * lines) as figure:
        for axes, row in zip(panels_of(figure, len(compared)), compared, strict=True):
            trace = traces[row.name]
            count = trace["weights"].shape[1]
            shown = np.linspace(0, count - 1, min(count, _MOST_LINES)).astype(int)
            weights = np.ma.masked_outside(trace["weights"][:, shown], -_RUNAWAY, _RUNAWAY)
            axes.plot(trace["presentations"], weights, "-", linewidth=0.9)
            axes.set_title(f"{caption(row)}: {len(shown)} of {row.effort['weights']:,}")
            axes.locator_params(axis="x", nbins=4)
            plain_numbers(axes.xaxis)
        figure.supxlabel("Presentations")
        figure.supylabel("Weights")
    return figure


def weight_sizes(weights: dict[str, Array]) -> Plot:
    """Networks side by side: L2 shrinks every weight, and L1 sends most to zero."""
    with new_figure(10, 5) as figure:
        axes = figure.subplots()
        for name, values in weights.items():
            shares = np.linspace(0, 1, 501)
            axes.plot(np.quantile(np.maximum(abs(values), _NEGLIGIBLE), shares), shares, label=name)
        axes.set(xscale="log", xlabel="Size of a weight", ylabel="Share of the weights no larger")
        axes.set_title("The weights after training")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        plain_numbers(axes.xaxis)
        figure.legend(loc="outside right upper")
    return figure
