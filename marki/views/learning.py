"""The learning curve of a run."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from marki.analysis.outcome import Outcome
from marki.common.arrays import Floats
from marki.records.folder import RunFolder
from marki.views.style import colour, ink, legend_below
from marki.views.timeline import Timeline, evenly

_MOST_POINTS, _FEWEST_PER_POINT = 120, 20
_MOST_MARKED = 40


class LearningCurve(NamedTuple):
    """Of the answers given while learning. Each point is a stretch of presentations."""

    per_point: int
    time_s: Floats  # the middle of the stretch
    by_meters: Floats
    by_lamps: Floats
    corrected: Floats


def learning_curve(outcome: Outcome, last: int) -> LearningCurve:
    """Up to a presentation. A point is of whole epochs, and so of the same slides, where it can."""
    slides = len(outcome.folder.stimuli.train)
    per_point = max(-(-last // _MOST_POINTS), min(_FEWEST_PER_POINT, last // 8), 1)
    if last >= 8 * slides:
        per_point = -(-per_point // slides) * slides
    epochs = np.array(outcome.trainer.epochs[: last // slides]).reshape(-1, 5)
    if per_point % slides or outcome.outside_epochs or (epochs[:, 0] != slides).any():
        return curve_of_log(outcome.folder, last, per_point)
    shown, corrected, by_meters, by_lamps, end_us = epochs.T
    middle_s = (end_us + np.append(0, end_us[:-1])) / 2e6
    columns = shown, shown * middle_s, by_meters, by_lamps, corrected
    point = np.minimum(np.arange(len(epochs)) * slides // per_point, last // per_point - 1)
    count, *totals = (np.bincount(point, values) for values in columns)
    return LearningCurve(per_point, *(total / count for total in totals))


def curve_of_log(folder: RunFolder, last: int, per_point: int) -> LearningCurve:
    totals = np.zeros((5, max(last // per_point, 1)))
    for log in folder.logs(last=last):
        corrected, *right = log.outcomes(folder.stimuli.train.labels, folder.parts.code)
        columns = log.start_us / 1e6, *right, corrected
        point = np.minimum((log.presentation - 1) // per_point, totals.shape[1] - 1)
        totals += [np.bincount(point, values, totals.shape[1]) for values in (None, *columns)]
    return LearningCurve(per_point, *totals[1:] / totals[0])


def draw_learning(axes: Axes, outcome: Outcome) -> None:
    """For a run with at least one presentation."""
    summary, trainer = outcome.folder.summary, outcome.trainer
    timeline = Timeline(0, summary["machine_time_s"], outcome.folder.journal)
    draw_answers(axes, learning_curve(outcome, summary["presentations"]), timeline)
    tested = np.flatnonzero(np.isfinite(trainer.test_accuracy))
    if len(tested := tested[evenly(len(tested), _MOST_POINTS)]):
        end_s = np.array([trainer.epochs[epoch][-1] for epoch in tested]) / 1e6
        shares = np.take(trainer.test_accuracy, tested)
        style = ".-" if len(tested) <= _MOST_MARKED else "-"
        look: Any = {"color": ink(), "lw": 1.3, "clip_on": False, "zorder": 3}
        axes.plot(timeline.at(end_s), shares, style, label="test set, each epoch", **look)
    look = {"ms": 13, "mec": ink(), "mfc": axes.get_facecolor(), "clip_on": False, "zorder": 4}
    tray = "test" if outcome.scored == "test" else "training"
    axes.plot(
        timeline.limits[1], outcome.right.mean(), "*", label=f"{tray} set, at the end", **look
    )
    timeline.mark([axes])
    legend_below(axes)


def draw_answers(axes: Axes, curve: LearningCurve, timeline: Timeline) -> None:
    for share, label, number, dashes, marker, width in (
        (curve.by_meters, "right by meters", 0, "-", "o", 3),
        (curve.by_lamps, "right by lamps", 2, "--", "s", 1.8),
        (curve.corrected, "corrected", 1, ":", "^", 1.8),
    ):
        style = marker + dashes if len(share) <= _MOST_MARKED else dashes
        look: Any = {"color": colour(number), "label": label, "lw": width, "ms": 4.5}
        axes.plot(timeline.at(curve.time_s), share, style, **look)
    axes.set(ylim=(-0.03, 1.03), title="Answers while learning")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
