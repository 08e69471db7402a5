"""The charts of a comparison: learning curves and weights, and any that its data allow."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, PercentFormatter

from marki.common.arrays import Array, Floats
from marki.experiments.compare.together import TrainedTogether
from marki.learners.backprop import Backprop
from marki.training.software import ComparedRow, SoftwareRow
from marki.views.charts import Chart
from marki.views.planes import descent_chart, plane_charts
from marki.views.style import GREY, colour, plain_numbers, shortened, small_title
from marki.views.timeline import evenly

Traces = Mapping[str, Mapping[str, Array]]

_RUNAWAY = 1e12  # a learner that diverged can have numbers too large for any axis
_MOST_LINES, _MOST_NAMED, _MOST_POINTS = 48, 4, 300
_NEGLIGIBLE = 1e-5


class _Curve(NamedTuple):
    number: int  # of its row, which decides its colour in every panel
    name: str
    presentations: Floats
    values: Floats
    of_a_machine: bool = False


def charts(together: TrainedTogether, traces: Traces) -> Iterator[tuple[str, Chart]]:
    """Each with the name of its file."""
    yield "curves", _learning_curves(together)
    yield from plane_charts(together)
    yield from descent_chart(together, traces)
    networks = [one for one in together.software if one.rule == "backprop" and not one.diverged]
    if len(networks) > 1:
        yield "sizes", _weight_sizes(networks)
    yield "weights", _weight_traces(together, traces)


def _name(row: ComparedRow) -> str:
    return f"{row.name} (diverged)" if row.diverged else row.name


def _learning_curves(together: TrainedTogether) -> Chart:
    accuracies, errors, slides = [], [], len(together.stimuli.train)
    for number, row in enumerate(together.compared):
        presentations, shares = np.array(row.curve).reshape(-1, 2).T
        accuracies.append(_Curve(number, _name(row), presentations, shares, row.rule == "machine"))
        if isinstance(row, SoftwareRow) and _lowers_squared_error(row, together):
            count = len(row.learner.errors)
            epochs = np.unique(np.geomspace(1, count, _MOST_POINTS).round().astype(int))
            squared = 2 * np.take(row.learner.errors, epochs - 1)  # they keep half the square
            errors.append(_Curve(number, _name(row), epochs * slides, squared))
    tray = "test" if together.stimuli.test else "training"
    caption = (
        f"The share of the {tray} slides that each gets right, by meters, as it learns. Broad lines"
        " are machines, and a dot marks where each stopped."
    )
    panels = [partial(_draw_accuracy, accuracies, tray)]
    if errors:
        panels.append(partial(_draw_errors, errors))
        caption += (
            " The squared error is what some rules make small, in place of mistakes. It is each"
            " epoch's mean, against each learner's own targets."
        )
    return Chart("How each one learned", caption, panels)


def _lowers_squared_error(row: SoftwareRow, together: TrainedTogether) -> bool:
    learners = together.scenario.learners
    if row.rule == "backprop":
        chosen: Any = dict(learners.named_variants()).get(row.name, learners.backprop)
        return bool(chosen.loss == "squared")
    return row.rule != "perceptron"


def _draw_accuracy(curves: Sequence[_Curve], tray: str, axes: Axes) -> None:
    _draw_curves(curves, axes)
    axes.set_title(f"Accuracy on the {tray} slides")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_errors(curves: Sequence[_Curve], axes: Axes) -> None:
    sane = [
        one._replace(values=np.where(one.values < _RUNAWAY, one.values, np.nan)) for one in curves
    ]
    _draw_curves(sane, axes)
    axes.set_title("Squared error on the training slides")
    if axes.get_ylim()[1] > 100:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:.3g}")
        axes.yaxis.set_minor_formatter("")
    else:
        axes.set_ylim(bottom=0)


def _draw_curves(curves: Sequence[_Curve], axes: Axes) -> None:
    colours = len(set(rcParams["axes.prop_cycle"].by_key().get("color", "k")))
    for number, name, presentations, values, of_a_machine in curves:
        # The machines' lines are broad, so that a learner that matches one does not hide it.
        width, alpha, size = (4, 0.55, 9) if of_a_machine else (1.6, 1, 5)
        look: Any = {"color": colour(number % colours), "label": name, "lw": width, "alpha": alpha}
        if len(values) and not presentations.any():  # it was set, and not taught
            axes.axhline(values[-1], linestyle=":", **look | {"lw": 2.5})
            continue
        dashes = ("-", "--", "-.")[number // colours % 3]
        axes.plot(presentations, values, dashes, **look)
        axes.plot(presentations[-1:], values[-1:], "o", color=look["color"], markersize=size)
    if not any(one.presentations.any() for one in curves):
        axes.set_xlim(1, 10)
    axes.set(xscale="log", xlabel="Presentations")
    first, last = axes.get_xlim()
    if last < 20 * first:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain_numbers(axes.xaxis)


def _weight_traces(together: TrainedTogether, traces: Traces) -> Chart:
    panels, features = [], together.stimuli.recipe.features
    for row in together.compared:
        trace, count = traces[row.name], row.effort["weights"]
        rows = evenly(len(trace["presentations"]), _MOST_POINTS)
        weights = trace["weights"][np.ix_(rows, evenly(trace["weights"].shape[1], _MOST_LINES))]
        linear = isinstance(row, SoftwareRow) and not isinstance(row.learner, Backprop)
        named = linear and together.raw and count == len(features) + 1 <= _MOST_NAMED
        names = ["the bias", *(f"for {shortened(name)}" for name in features)] if named else []
        panels.append(
            partial(_draw_weights, _name(row), trace["presentations"][rows], weights, names)
        )
    caption = (
        f"A line for each weight, or for {_MOST_LINES} evenly chosen ones. A machine's weights are"
        " volts at its wipers."
    )
    return Chart("How the weights moved", caption, panels, small=True)


def _draw_weights(
    title: str, presentations: Array, weights: Floats, names: list[str], axes: Axes
) -> None:
    sane = np.ma.masked_outside(weights, -_RUNAWAY, _RUNAWAY)
    along = presentations if presentations.any() else np.arange(len(sane))
    many = sane.shape[1] > _MOST_NAMED  # they take less space as one picture
    lines = axes.plot(along, sane, "-", color=GREY, linewidth=0.7, rasterized=many)
    axes.set(xlabel="Presentations", ylabel="Weight")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.locator_params(axis="x", nbins=3)
    if not presentations.any():
        axes.set(xlabel="Before any slide", xticks=[])
    lines[0].set_label("a weight")
    for number, name in enumerate(names):
        lines[number].set(color=colour(number), linewidth=1.5, label=name)
    small_title(axes, title)


def _weight_sizes(networks: Sequence[SoftwareRow]) -> Chart:
    shares = np.linspace(0, 1, 501)
    sizes = {
        row.name: np.quantile(np.maximum(abs(row.learner.weights), _NEGLIGIBLE), shares)
        for row in networks
    }
    caption = (
        "A curve that lies further left has smaller weights. An L2 penalty shrinks every weight,"
        " and an L1 penalty sends most to zero."
    )
    return Chart("How large the weights ended", caption, [partial(_draw_sizes, sizes, shares)])


def _draw_sizes(sizes: Mapping[str, Floats], shares: Floats, axes: Axes) -> None:
    for name, size in sizes.items():
        axes.plot(size, shares, label=name)
    axes.set(xscale="log", xlabel="Size of a weight", ylabel="Share that are no larger")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(axis="x", numticks=4)
    plain_numbers(axes.xaxis)
