"""A run's weight trace, which can also draw itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from marki.common.arrays import Floats
from marki.common.files import refuse_to_replace
from marki.errors import MarkiError, suggestion
from marki.hardware.journal import Entry
from marki.records.folder import RunFolder
from marki.records.trace import Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from marki.views.style import GivenAxes, Size

_AT_A_STOP = 0.99  # of the wiper's voltage there


@dataclass(frozen=True, eq=False, repr=False)
class WeightTrace(Trace):
    title: str
    journal: Sequence[Entry]
    stops_v: tuple[float, float]  # infinite on a machine without end stops

    @classmethod
    def of(cls, trace: Trace, folder: RunFolder) -> Self:
        pots, kohm = folder.scenario.potentiometers, folder.parts.track_curve[1]
        range_v = pots.range_v if pots.end_stops else np.inf
        stops_v = (2 * kohm[0] / kohm[-1] - 1) * range_v, range_v
        recorded: dict[str, Any] = vars(trace) | {"inputs": folder.inputs}
        return cls(
            **recorded,
            title=folder.scenario.title,
            journal=folder.journal,
            stops_v=stops_v,
        )

    def __repr__(self) -> str:
        rows, pots = self.weights_v.shape
        return f"<marki trace of {pots:,} potentiometers at {rows:,} instants>"

    def _repr_png_(self) -> bytes:
        from marki.views.style import figure_bytes

        return figure_bytes(self.plot(), "png")

    @property
    def at_stops(self) -> Floats:
        """For each row, the share of the potentiometers that stand at an end stop."""
        low_v, high_v = (_AT_A_STOP * volts for volts in self.stops_v)
        return np.asarray(((self.weights_v <= low_v) | (self.weights_v >= high_v)).mean(axis=1))

    def plot(
        self,
        *panels: str,
        title: str | None = None,
        ax: "GivenAxes | None" = None,
        figsize: "Size | None" = None,
    ) -> "Figure":
        """A matplotlib figure of "lines", "heatmap" and "spread"; by default, what suits.

        `ax` is an axes of your own for each panel.
        """
        from marki.views.style import new_panels, shortened
        from marki.views.weights import PANELS, draw_weights

        for panel in set(panels) - set(PANELS):
            raise MarkiError(f"There is no panel {panel!r}. {suggestion(panel, PANELS)}")
        suitable = len(PANELS) if len(self.a_unit) > 10 else 1
        panels = panels or PANELS[: suitable if ax is None else np.size(cast(Any, ax))]
        size_in = 10, 2.6 + 1.8 / len(panels)
        with new_panels(len(panels), ax, figsize, panel_in=size_in, sharex=True) as (figure, grid):
            draw_weights(grid, panels, self, self.journal, self.at_stops)
            if ax is None and (title := self.title if title is None else title):
                figure.suptitle(shortened(title, round(8 * figure.get_figwidth())))
            elif title:
                grid[0].set_title(title)
        return figure

    def save_plot(
        self, path: str | Path, *panels: str, force: bool = False, figsize: "Size | None" = None
    ) -> None:
        """As PNG, SVG or PDF, whichever the name ends in."""
        from marki.views.style import save_figure

        if Path(path).suffix.lower() == ".gif":
            raise MarkiError("An animation needs the run's slides too. Use run.write_gif(path).")
        refuse_to_replace(Path(path), force=force, inputs=self.inputs)
        save_figure(self.plot(*panels, figsize=figsize), Path(path))
