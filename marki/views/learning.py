"""The learning curve of a run, from its log."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from marki.common.arrays import Floats
from marki.records.folder import RunFolder
from marki.views.style import BLUE, GREEN, VERMILION, Plot, new_figure
from marki.views.timeline import Timeline

_MOST_POINTS, _FEWEST_PER_POINT = 120, 20


def presentations_per_point(presentations: int, slides: int) -> int:
    """Whole epochs where there are enough of them, so that every point is of the same slides."""
    fewest = max(-(-presentations // _MOST_POINTS), min(_FEWEST_PER_POINT, presentations // 8), 1)
    return -(-fewest // slides) * slides if presentations >= 8 * slides else fewest


def learning_curve(folder: RunFolder, presentations: int, per_point: int) -> Floats:
    """Rows of the mean time in seconds, and the shares right by meters, by lamps, and corrected."""
    totals = np.zeros((5, max(presentations // per_point, 1)))
    for log in folder.logs():
        corrected, *right = log.outcomes(folder.stimuli.train.labels, folder.parts.code)
        columns = log.start_us / 1e6, *right, corrected
        point = np.minimum((log.presentation - 1) // per_point, totals.shape[1] - 1)
        totals += [np.bincount(point, values, totals.shape[1]) for values in (None, *columns)]
    return np.asarray(totals[1:] / totals[0])


def plot_learning(folder: RunFolder, summary: Mapping[str, Any]) -> Plot:
    """For a run with at least one presentation."""
    per_point = presentations_per_point(summary["presentations"], len(folder.stimuli.train))
    time_s, *shares = learning_curve(folder, summary["presentations"], per_point)
    timeline = Timeline(0, summary["machine_time_s"], folder.journal)
    looks = (
        ("right by meters", BLUE, "-", "o"),
        ("right by lamps", GREEN, "--", "s"),
        ("corrected", VERMILION, ":", "^"),
    )
    with new_figure(11, 4.2) as figure:
        axes = figure.subplots()
        for share, (label, colour, dashes, marker) in zip(shares, looks, strict=True):
            look: Any = {"color": colour, "label": label, "lw": 3.5 if dashes == "-" else 2}
            axes.plot(
                timeline.at(time_s), share, marker + dashes if len(share) <= 40 else dashes, **look
            )
        for name, label, marker in (("train", "training", "D"), ("test", "test", "*")):
            if (accuracy := summary[f"{name}_accuracy"]) is not None:
                final: Any = {"label": f"{label} set at the end", "clip_on": False, "zorder": 4}
                size = 16 if name == "test" else 9
                axes.plot(timeline.limits[1], accuracy, marker, ms=size, mec=BLUE, mfc="w", **final)
        axes.set_ylim(-0.03, 1.03)
        axes.set_title(f"Answers given while learning, {per_point:,} to a point")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
        timeline.mark([axes])
    return figure
