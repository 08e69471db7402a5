"""The loss against each imperfection, with the limit where it crosses the loss sought."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from marki.errors import MarkiError, suggestion
from marki.experiments.tolerance.limits import Findings, Limit
from marki.settings.labels import setting_label
from marki.views.phrases import value_words
from marki.views.style import GivenAxes, Size, colour, ink, new_panels

_PANEL_IN = 3.4, 2.7
_LOSSES_SHOWN = -1, 4  # in those sought


def worth_plotting(findings: Findings) -> list[Limit]:
    """Those with a limit or, if none has one, all that were tried."""
    tried = [one for one in findings.found if one.curve] or findings.found
    return [one for one in tried if one.limit is not None] or tried


def tolerance_plot(
    findings: Findings, only: Sequence[str] | None, ax: GivenAxes | None, figsize: Size | None
) -> Figure:
    keys = [one.setting for one in findings.found]
    for key in (key for key in only or () if key not in keys):
        raise MarkiError(f"{key} was not searched. {suggestion(key, keys)}")
    chosen = [one for key in only or () for one in findings.found if one.setting == key]
    return limit_panels(findings, chosen or worth_plotting(findings), ax, figsize)


def limit_panels(
    findings: Findings,
    limits: list[Limit],
    ax: GivenAxes | None = None,
    figsize: Size | None = None,
) -> Figure:
    rows = -(-len(limits) // (max(1, round(figsize[0] / 3)) if figsize else 4))
    layout: dict[str, Any] = {"columns": -(-len(limits) // rows), "panel_in": _PANEL_IN}
    with new_panels(len(limits), ax, figsize, **layout) as (figure, every):
        for axes, limit in zip(every, limits, strict=True):
            _draw(axes, findings, limit)
        if ax is None and len(limits) > 1:
            named = {
                name: mark
                for axes in every
                for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)
            }
            across = 4 if figure.get_figwidth() > 9 else 2
            figure.legend(named.values(), named, loc="outside upper center", ncols=across)
    return figure


def _draw(axes: Axes, findings: Findings, one: Limit) -> None:
    sought, own = 100 * findings.loss, one.imperfection.own
    values = np.array(list(one.curve))
    mean, low, high, _ = 100 * np.array(list(one.curve.values())).reshape(-1, 4).T
    axes.errorbar(
        values, mean, [mean - low, high - mean], fmt="o-", color=colour(0), markersize=4,
        linewidth=1.3, elinewidth=0.8, label="Loss, 95 % interval",
    )  # fmt: skip
    axes.axhline(sought, color=ink(), linewidth=1, linestyle="--", label="Loss tolerated")
    if one.limit is not None and one.low is not None and one.high is not None:
        axes.axvspan(one.low, one.high, color=colour(1), alpha=0.18, linewidth=0)
        axes.axvline(one.limit, color=colour(1), linewidth=1.5, linestyle="-", label="Limit")
    if own is not None and one.imperfection.has_size:
        at_the_foot = axes.get_xaxis_transform()
        axes.plot(own, 0.04, "^", color=ink(), transform=at_the_foot, label="This machine")
    axes.set_ylim(sought * _LOSSES_SHOWN[0], sought * _LOSSES_SHOWN[1])
    axes.set_ylabel("Loss (points)")
    axes.set_xlabel(textwrap.fill(setting_label(one.setting, findings.scenario), 28))
    _value_axis(axes, one, values[low < sought * _LOSSES_SHOWN[1]].tolist())


def _value_axis(axes: Axes, one: Limit, in_view: list[float]) -> None:
    if not one.imperfection.has_size:
        axes.set_xticks([0, 1], ["without", "with"])
        axes.set_xlim(-0.5, 1.5)
        return
    marks = [one.imperfection.own, one.limit, one.low, one.high, *in_view]
    shown = [mark for mark in marks if mark] or [one.scale.worst or 1]
    least, most = min(shown), max(shown)
    if least > 0 and most > 12 * least:
        axes.set_xscale("log")
        axes.set_xlim(least / 1.6, most * 1.6)
        steps = (1,) if most > 60 * least else (1, 3)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=4 if len(steps) == 1 else 9))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        room = 0.12 * (most - least or most)
        axes.set_xlim(least - room, most + room)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: value_words(float(value))))
