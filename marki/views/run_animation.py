"""A run as an animation: the slide, the knobs and the learning curve."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.patches import Rectangle

from marki.analysis.excerpts import chosen_presentations, explained
from marki.analysis.explanation import Explanation
from marki.analysis.outcome import Outcome
from marki.common.arrays import Bools, Floats, Ints
from marki.views.animation import save_gif
from marki.views.learning import draw_answers, learning_curve
from marki.views.retinas import lamp_panel
from marki.views.style import (
    GREY,
    INK,
    SIGNED,
    full_scale,
    house_style,
    legend_below,
    new_figure,
    shortened,
)
from marki.views.timeline import Timeline

_MOST_KNOBS, _MOST_LAMPS = 512, 10
_KNOBS_ASPECT = 1.3
_NEXT_MS, _SKIP_MS = 700, 160  # before the very next presentation, and before a later one


class _Frame(NamedTuple):
    presentation: int
    time_s: float
    lit: Bools
    words: str
    weights_v: Floats
    driven: Bools

    @classmethod
    def of(cls, story: Explanation, classes: list[str], knobs: Ints) -> Self:
        answer, motors = shortened(classes[story.answer], 14), story.motors
        lamps = shortened("".join("○●"[lamp] for lamp in story.r_units.lamps.tolist()), _MOST_LAMPS)
        lines = [f"Presentation {story.presentation:,}", f"Lamps {lamps}", f"It answers {answer}"]
        if story.is_taught and story.taught != story.answer:
            lines.append(f"Wrong: it is {shortened(classes[story.taught], 14)}")
        elif story.is_taught:
            lines.append("Right, but reinforced" if story.pulse_ms else "Right")
        shown = story.retina.lit, "\n".join(lines)
        driven = motors.asked_deg[knobs] != 0
        return cls(story.presentation, story.end_s, *shown, motors.after_v[knobs], driven)


Show = Callable[[_Frame], list[Artist]]


def save_run_gif(outcome: Outcome, first: int, last: int, chosen: Ints, path: Path) -> None:
    """Presentations `first` to `last`, with the knobs of the `chosen` potentiometers."""
    folder, trace = outcome.folder, outcome.folder.trace
    busiest = np.argsort(-np.ptp(trace.weights_v[:, chosen], axis=0), kind="stable")
    knobs = np.sort(chosen[busiest[:_MOST_KNOBS]])
    knobs = knobs[np.argsort(trace.r_unit[knobs], kind="stable")]
    presentations = chosen_presentations(first, last)
    stories = explained(folder, presentations)
    frames = [_Frame.of(story, folder.recipe.classes, knobs) for story in stories]

    with house_style(), new_figure(12.8, 7.2) as figure:
        left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1, 1.3])[0]
        panels = left.subplot_mosaic([["slide", "words"], ["curve", "curve"]])
        figure.suptitle(shortened(folder.scenario.title or "The Mark I learns", 70), size=18)
        shows = (
            _slide(panels["slide"], panels["words"], frames[-1]),
            _knobs(right.subplots(), outcome, knobs, frames),
            _curve(panels["curve"], outcome, frames[-1]),
        )
    frame_ms = np.where(np.diff(presentations, append=last) == 1, _NEXT_MS, _SKIP_MS).tolist()
    save_gif(figure, lambda n: [one for show in shows for one in show(frames[n])], frame_ms, path)


def _slide(axes: Axes, beside: Axes, last: _Frame) -> Show:
    picture = axes.imshow(lamp_panel(last.lit))
    axes.set_title("The slide, as the S-units see it")
    words = beside.text(0.02, 0.5, "", size=14, va="center", linespacing=1.6, in_layout=False)
    for panel in (axes, beside):
        panel.set_axis_off()

    def show(frame: _Frame) -> list[Artist]:
        picture.set_data(np.asarray(lamp_panel(frame.lit)))
        words.set_text(frame.words)
        return [picture, words]

    return show


def _knobs(axes: Axes, outcome: Outcome, knobs: Ints, frames: list[_Frame]) -> Show:
    trace, pots = outcome.folder.trace, outcome.folder.scenario.potentiometers
    across = int(np.ceil(np.sqrt(len(knobs) * _KNOBS_ASPECT)))
    row, column = np.divmod(np.arange(len(knobs)), across)
    named = len(knobs) <= 48
    centres = np.column_stack([column, -row * (1.25 if named else 1)])
    most_v = full_scale(np.array([frame.weights_v for frame in frames]))
    dials = EllipseCollection(
        0.84, 0.84, 0, units="xy", offsets=centres, offset_transform=axes.transData
    )
    dials.set(cmap=SIGNED, norm=Normalize(-most_v, most_v), array=frames[-1].weights_v)
    pointers = LineCollection([], linewidths=np.clip(36 / across, 1.3, 4))
    for collection in (dials, pointers):
        axes.add_collection(collection, autolim=False)
    for knob, (x, y) in zip(knobs, centres, strict=True) if named else ():
        axes.text(x, y - 0.48, trace.name(knob), ha="center", va="top", size=10)
    total = len(trace.a_unit)
    which = f"The {total:,} knobs" if len(knobs) == total else f"{len(knobs)} of {total:,} knobs"
    axes.set_title(f"{which}; ringed ones have just been driven")
    axes.set(xlim=(-0.6, across - 0.4), ylim=(centres[-1, 1] - 0.8, 0.6), aspect="equal")
    axes.set_axis_off()
    axes.figure.colorbar(dials, ax=axes, label="wiper (V)", location="bottom", aspect=50, pad=0.01)

    def show(frame: _Frame) -> list[Artist]:
        share = np.clip(frame.weights_v / pots.range_v, -1, 1)
        angle = np.radians(share * pots.travel_deg / 2)
        tips = centres + 0.38 * np.column_stack([np.sin(angle), np.cos(angle)])
        pointers.set_segments(list(np.stack([centres, tips], axis=1)))
        dark = np.abs(frame.weights_v)[:, None] > 0.45 * most_v
        pointers.set_color(np.where(dark, to_rgba("white"), to_rgba(INK)).tolist())
        dials.set(
            array=frame.weights_v,
            edgecolor=np.where(frame.driven[:, None], to_rgba("black"), to_rgba(GREY)),
            linewidth=np.where(frame.driven, np.clip(48 / across, 2.2, 5), 0.6),
        )
        return [dials, pointers]

    return show


def _curve(axes: Axes, outcome: Outcome, last: _Frame) -> Show:
    timeline = Timeline(0, last.time_s, outcome.folder.journal)
    draw_answers(axes, learning_curve(outcome, last.presentation), timeline)
    timeline.mark([axes])
    legend_below(axes)
    future = Rectangle((0, 0), 0, 1, color="white", alpha=0.85, lw=0)
    future.set_transform(axes.get_xaxis_transform())
    axes.add_artist(future)
    now = axes.axvline(0, color=INK, lw=1.2)

    def show(frame: _Frame) -> list[Artist]:
        (at,) = timeline.at(np.array([frame.time_s]))
        future.set_bounds(at, 0.005, timeline.limits[1] - at, 1)
        now.set_xdata([at, at])
        return [future, now]

    return show
