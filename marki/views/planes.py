"""The textbook's pictures: decision boundaries in a plane, and paths down an error surface."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, PercentFormatter

from marki.common.arrays import Array, Floats
from marki.experiments.compare.planes import MovingBoundary, Plane, Points, Regions, Surface
from marki.experiments.compare.together import TrainedTogether
from marki.learners.least_squares import GradientDescent, Lms
from marki.views.charts import Chart, Panel
from marki.views.style import GREY, colour, ink, plain_numbers, shortened, small_title, width_in

_MOST_NAMED = 8
_MOST_AS_SHAPES = 200  # more points than these are stored as one picture
_FAINTEST, _DEEPEST = 0.18, 0.42
_COLOURS = (
    "The ground has the colour of the class answered there, deeper where the answer is surer."
)


def plane_charts(together: TrainedTogether) -> Iterator[tuple[str, Chart]]:
    """Those of a table of two columns."""
    if not (plane := Plane.of(together)):
        return
    ends = plane.final_regions()
    caption = f"{_COLOURS} The points are the training rows."
    if any(regions.is_one_class for regions in ends.values()):
        caption += (
            " A panel of one colour is a learner that gives one answer for everything: it found no"
            " boundary that helps. A single neuron can only draw a straight line, and where no line"
            " parts the classes, its corrections undo each other."
        )
    panels = [partial(_draw_panel, plane.points, one, name) for name, one in ends.items()]
    yield "boundaries", Chart("Where each one drew the boundary", caption, panels, small=True)
    for row in plane.followed:
        yield f"boundary-{row.name}", _moving_boundary(plane.points, row.name, plane.history(row))


def _moving_boundary(points: Points, name: str, history: MovingBoundary) -> Chart:
    panels: list[Panel] = [
        partial(_draw_panel, points, regions, f"After correction {corrections:,}")
        for corrections, regions in history.regions.items()
    ]
    panels += [partial(draw_mistakes, history, scale) for scale in ("linear", "log")]
    caption = (
        f"{_COLOURS} The last two panels give the share of the rows that were wrong after each"
        " correction, on a plain scale and on one that stretches the beginning."
    )
    return Chart(f"The boundary of {name}, as it moved", caption, panels, small=True)


def _draw_panel(points: Points, regions: Regions, title: str, axes: Axes) -> None:
    RegionsView(axes, points).show(regions)
    small_title(axes, title)


class RegionsView:
    """The points on a pair of axes, over the regions of whichever classifier is shown."""

    def __init__(self, axes: Axes, points: Points) -> None:
        self._points, few = points, len(points.rows) < 20
        self._colours = np.array([to_rgb(colour(n)) for n in range(len(points.classes))])
        self._ground = axes.imshow(
            np.zeros((1, 1, 4)), origin="lower", extent=points.extent, aspect="auto"
        )
        self._ground.set_interpolation("none")
        present, many = np.unique(points.labels), len(points.rows) > _MOST_AS_SHAPES
        size, self._marks = width_in(axes) * (26 if few else 3 if many else 6), []
        for label, marker in zip(present, cycle("o^sDv")):
            x, y = points.rows[points.labels == label].T
            marks = axes.scatter(x, y, size, color=self._colours[label], marker=marker, lw=0)
            if len(present) <= _MOST_NAMED:
                # matplotlib leaves a name that starts with an underscore out of the legend.
                marks.set_label(f"\N{HAIR SPACE}{shortened(points.classes[label])}")
            self._marks.append(marks)
        self._rings = axes.scatter([], [], 3.5 * size, fc="none", ec=ink(), lw=0.8, label="wrong")
        for marks in (*self._marks, self._rings):
            marks.set_rasterized(many)
        box = {"facecolor": axes.get_facecolor(), "alpha": 0.8, "lw": 0}
        self._note = axes.text(0.5, 0.5 if few else 0.84, "", ha="center", va="center", bbox=box)
        self._note.set(transform=axes.transAxes, in_layout=False)
        across, up = map(shortened, points.features)
        axes.set(xlabel=across, ylabel=up, xlim=points.extent[:2], ylim=points.extent[2:])
        axes.locator_params(nbins=4)
        axes.grid(False)

    def show(self, regions: Regions) -> list[Artist]:
        """Returns what has to be drawn anew, the lowest first."""
        depth = _FAINTEST + (_DEEPEST - _FAINTEST) * regions.sureness
        self._ground.set_data(np.dstack([self._colours[regions.answer], depth]))
        self._rings.set_offsets(self._points.rows[regions.wrong])
        only = shortened(self._points.classes[regions.answer[0, 0]], 12)
        self._note.set_text(f"“{only}”\neverywhere" if regions.is_one_class else "")
        return [self._ground, *self._marks, self._rings, self._note]


def draw_mistakes(history: MovingBoundary, scale: str, axes: Axes) -> None:
    first = int(scale == "log")
    course = history.corrections[first:], history.error[first:]
    axes.plot(*course, "-", color=ink(), linewidth=0.8, label="share wrong")
    axes.set(xlabel="Corrections", ylabel="Rows wrong", ylim=(-0.02, None))
    axes.set_xlim(first, max(history.corrections[-1], 2))
    axes.set_xscale(scale)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(LogLocator(numticks=4) if first else MaxNLocator(3))
    axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def descent_chart(
    together: TrainedTogether, traces: Mapping[str, Mapping[str, Array]]
) -> Iterator[tuple[str, Chart]]:
    """For linear neurons on one raw column: their paths over the contours, and their errors."""
    train, code = together.stimuli.train, together.hardware.code
    paths = {
        f"{one.name}, rate {one.learner.learning_rate:.3g}": traces[one.name]
        for one in together.software
        if isinstance(one.learner, GradientDescent | Lms)
        and one.learner.weights.shape == (1, 2)
        and not one.standardiser
    }
    if not (paths and together.raw) or train.columns is None:
        return
    surface = Surface.of(train.columns, np.where(code[train.labels, 0], 1.0, -1.0))
    panels: list[Panel] = [
        partial(_draw_path, surface, name, trace["weights"], number)
        for number, (name, trace) in enumerate(paths.items())
    ]
    caption = (
        "Each ring joins weights of equal squared error, and each dot is one correction. The last"
        " panel gives how far each learner's error lay above the least."
    )
    heading = f"Descent is stable at rates below {surface.critical_rate:.3g}"
    yield "descent", Chart(heading, caption, [*panels, partial(_draw_excess, surface, paths)])


def _draw_path(surface: Surface, name: str, path: Floats, number: int, axes: Axes) -> None:
    corners = np.vstack([path, surface.best])
    middle, reach = (corners.min(0) + corners.max(0)) / 2, np.ptp(corners, axis=0).max()
    w0, w1 = (middle + np.linspace(-0.6, 0.6, 101)[:, None] * (reach or 1)).T
    excess = surface.excess(np.stack(np.meshgrid(w0, w1), axis=-1))
    height = np.sqrt(abs(excess))  # for evenly spaced rings
    axes.contour(w0, w1, height, 12, colors=GREY, linewidths=0.7, linestyles="-")
    axes.plot(*path.T, "o-", color=colour(number), markersize=4, linewidth=1.3)
    axes.plot(*path[0], "s", color=ink(), label="the start")
    axes.plot(*surface.best, "*", color=ink(), markersize=13, label="the least error")
    axes.set(title=name, xlabel="w0 (bias)", ylabel="w1", aspect="equal")
    axes.grid(False)


def _draw_excess(surface: Surface, paths: Mapping[str, Mapping[str, Array]], axes: Axes) -> None:
    for number, (name, trace) in enumerate(paths.items()):
        excess = np.maximum(surface.excess(trace["weights"]), 1e-30)
        axes.plot(trace["corrections"], excess, "o-", c=colour(number), ms=3, lw=1.3, label=name)
    axes.set(yscale="log", xlabel="Corrections", ylabel="Error above the least")
    axes.locator_params(axis="x", integer=True)
    plain_numbers(axes.yaxis)
