"""A plot of several panels with its words, which can be laid out for a file, a page or a caller."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from marki.views.style import (
    PANEL_IN,
    GivenAxes,
    Size,
    legend_below,
    legend_options,
    new_panels,
    shortened,
)

Panel = Callable[[Axes], None]
"""Draws one panel, and labels what belongs in the legend. It holds plain data, for pickling."""

_MOST_IN_LEGEND = 24


@dataclass(frozen=True)
class Chart:
    heading: str
    caption: str
    panels: Sequence[Panel]
    small: bool = False  # two of its panels stand abreast on a phone

    def figure(self, ax: GivenAxes | None = None, figsize: Size | None = None) -> Figure:
        """The whole chart. A caller who gives fewer axes than there are panels gets the first."""
        if ax is not None:
            panels = self.panels[: np.size(cast(Any, ax))]
            with new_panels(len(panels), ax, figsize) as (figure, grid):
                legend_below(grid[-1], *_drawn(panels, grid))
            return figure
        rows = math.ceil(len(self.panels) / (4 if self.small else 3))
        columns = math.ceil(len(self.panels) / rows)
        width_in, height_in = (3.6, 3.1) if self.small else PANEL_IN
        size_in = figsize or (max(columns * width_in, 8), rows * height_in + 1)
        return _laid_out(self.panels, columns, size_in, self.heading)

    def strips(self) -> list[Figure]:
        """For a page: a figure, as wide as a phone, for each row of panels."""
        across = 2 if self.small else 1
        size_in = PANEL_IN[0], 3.1 if self.small else 4.6
        return [
            _laid_out(self.panels[first : first + across], across, size_in)
            for first in range(0, len(self.panels), across)
        ]


def _laid_out(panels: Sequence[Panel], columns: int, size_in: Size, title: str = "") -> Figure:
    with new_panels(len(panels), figsize=size_in, columns=columns) as (figure, grid):
        handles, names = _drawn(panels, grid)
        if names:
            options = legend_options(names, size_in[0])
            figure.legend(handles, names, loc="outside lower center", **options)
        if title:
            figure.suptitle(shortened(title, round(8 * size_in[0])))
    return figure


def _drawn(panels: Sequence[Panel], grid: Sequence[Axes]) -> tuple[list[Any], list[str]]:
    """Draw them, and gather one legend for all."""
    legend: dict[str, Any] = {}
    for panel, axes in zip(panels, grid, strict=True):
        panel(axes)
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True):
            legend.setdefault(name, handle)
    return list(legend.values())[:_MOST_IN_LEGEND], list(legend)[:_MOST_IN_LEGEND]
