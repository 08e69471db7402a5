"""Learners' boundaries as an animation, side by side."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from marki.experiments.compare.planes import Plane
from marki.training.software import SoftwareRow
from marki.views.animation import save_gif
from marki.views.planes import RegionsView, draw_mistakes
from marki.views.style import VERMILION, house_style, legend_options, new_figure

_FRAMES, _FRAME_MS = 60, 250


def save_boundary_gif(plane: Plane, rows: Sequence[SoftwareRow], path: Path) -> None:
    """Each goes through all its corrections in the same frames, and ever faster."""
    count = len(rows)
    frames = min(_FRAMES, max(len(row.trace()["corrections"]) for row in rows))
    size_in = max(4.2 * count, 7), 7.2
    with house_style(), new_figure(*size_in) as figure:
        above, below = figure.subplots(2, count, squeeze=False, height_ratios=[2.2, 1])
        shows = [_column(plane, row, frames, above[n], below[n]) for n, row in enumerate(rows)]
        handles, names = above[0].get_legend_handles_labels()
        options = legend_options(names, size_in[0])
        figure.legend(handles, names, loc="outside lower center", **options)
    save_gif(
        figure, lambda n: [one for show in shows for one in show(n)], [_FRAME_MS] * frames, path
    )


def _column(
    plane: Plane, row: SoftwareRow, frames: int, above: Axes, below: Axes
) -> Callable[[int], list[Artist]]:
    history, view = plane.history(row), RegionsView(above, plane.points)
    draw_mistakes(history, "log", below)
    (now,) = below.plot([], [], "o", color=VERMILION, markersize=9)
    above.set_title(row.name, pad=24)
    words = above.text(0, 1.02, "", transform=above.transAxes, in_layout=False)
    last = len(history.corrections) - 1
    wanted = np.geomspace(1, history.corrections[-1] + 1, frames) - 1
    # The first corrections come one by one, and not several frames to each.
    snapshots = np.maximum(np.searchsorted(history.corrections, wanted.round()), np.arange(frames))
    snapshots = np.append(np.minimum(snapshots[:-1], last), last)
    weights = row.learner.trace.arrays()["weights"]

    def show(frame: int) -> list[Artist]:
        corrections, wrong = history.corrections[at := snapshots[frame]], history.error[at]
        words.set_text(f"After correction {corrections:,}: {wrong:.0%} wrong")
        now.set_data([max(corrections, 1)], [wrong])
        return [*view.show(plane.regions_with(row, weights[at])), words, now]

    return show
