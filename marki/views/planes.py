"""The textbook's pictures: decision boundaries in a plane, and paths down an error surface."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import PercentFormatter

from marki.common.arrays import Array, Ints
from marki.experiments.compare.planes import MovingBoundary, Plane, Surface
from marki.views.comparison import grid_shape, panels_of
from marki.views.style import (
    GREY,
    INK,
    PALETTE,
    Plot,
    new_figure,
    plain_numbers,
    shortened,
)

_TINTS = 0.78 + 0.22 * np.array([to_rgb(colour) for colour in PALETTE])
_MOST_NAMED = 8


def final_boundaries(plane: Plane) -> Plot:
    regions = plane.final_regions()
    rows, columns = grid_shape(len(regions))
    with new_figure(max(4.3 * columns, 6), 0.6 + 3.6 * rows) as figure:
        for axes, name in zip(panels_of(figure, len(regions)), regions, strict=True):
            _draw_regions(axes, plane, regions[name], name)
        _name_classes(figure, plane)
    return figure


def moving_boundary(plane: Plane, name: str, history: MovingBoundary) -> Plot:
    """The boundary after some corrections, and the error after each, in plain and log time."""
    rows, columns = grid_shape(len(history.regions))
    with new_figure(max(4.3 * columns, 10), 4 + 3.4 * rows) as figure:
        above, below = figure.subfigures(2, squeeze=False, height_ratios=[rows, 0.9])[:, 0]
        for place, (corrections, regions) in enumerate(history.regions.items(), 1):
            title = f"After correction {corrections:,}"
            _draw_regions(above.add_subplot(rows, columns, place), plane, regions, title)
        for axes, scale in zip(below.subplots(1, 2), ("linear", "log"), strict=True):
            first = int(scale == "log")
            axes.plot(history.corrections[first:], history.error[first:], linewidth=1)
            axes.set(
                xscale=scale, xlabel="Corrections", ylabel="Training error", ylim=(-0.02, None)
            )
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            if scale == "linear":
                axes.locator_params(axis="x", nbins=5)
            plain_numbers(axes.xaxis)
        figure.suptitle(name)
        _name_classes(figure, plane)
    return figure


def descent_paths(surface: Surface, traces: dict[str, dict[str, Array]]) -> Plot:
    """Each path's (w0, w1) over the contours, and below it the error after each correction."""
    rows, columns = grid_shape(len(traces))
    with new_figure(max(4.6 * columns, 7), 3.6 + 4 * rows) as figure:
        above, below = figure.subfigures(2, squeeze=False, height_ratios=[rows, 0.75])[:, 0]
        errors = below.subplots()
        for place, ((name, trace), colour) in enumerate(zip(traces.items(), cycle(PALETTE)), 1):
            path, axes = trace["weights"], above.add_subplot(rows, columns, place)
            corners = np.vstack([path, surface.best])
            middle, reach = (corners.min(0) + corners.max(0)) / 2, np.ptp(corners, axis=0).max()
            w0, w1 = (middle + np.linspace(-0.6, 0.6, 101)[:, None] * (reach or 1)).T
            excess = surface.excess(np.stack(np.meshgrid(w0, w1), axis=-1))
            height = np.sqrt(abs(excess))  # for evenly spaced rings
            axes.contour(w0, w1, height, 12, colors=GREY, linewidths=0.7, linestyles="-")
            axes.plot(*path.T, "o-", color=colour, markersize=4, linewidth=1.3)
            axes.plot(*path[0], "s", color=INK)
            axes.plot(*surface.best, "*", color=INK, markersize=13)
            axes.set(title=name, xlabel="w0 (bias)", ylabel="w1", aspect="equal")
            axes.grid(False)
            errors.plot(
                trace["corrections"],
                np.maximum(surface.excess(path), 1e-30),
                "o-",
                color=colour,
                markersize=3,
                linewidth=1.3,
            )
        errors.set(yscale="log", xlabel="Corrections", ylabel="Error above the least")
        errors.locator_params(axis="x", integer=True)
        plain_numbers(errors.yaxis)
        figure.suptitle(f"Descent is stable at rates below {surface.critical_rate:.3g}")
    return figure


def _draw_regions(axes: Axes, plane: Plane, regions: Ints, title: str) -> None:
    recipe, points = plane.together.stimuli.recipe, plane.points
    extent = plane.x[0], plane.x[-1], plane.y[0], plane.y[-1]
    axes.imshow(_TINTS[regions % len(_TINTS)], origin="lower", extent=extent, aspect="auto")
    for label, marker in zip(np.unique(points.labels), cycle("o^sDv")):
        colour = PALETTE[label % len(PALETTE)]
        x, y = points.rows[points.labels == label].T
        axes.scatter(x, y, 70 if len(points) < 20 else 16, color=colour, marker=marker)
    across, up = map(shortened, recipe.features)
    axes.set(title=title, xlabel=across, ylabel=up)
    axes.grid(False)


def _name_classes(figure: Plot, plane: Plane) -> None:
    classes = plane.together.stimuli.recipe.classes
    if len(present := np.unique(plane.points.labels)) <= _MOST_NAMED:
        names = [shortened(classes[label]) for label in present]
        figure.legend(figure.axes[0].collections, names, loc="outside lower center", ncols=4)
