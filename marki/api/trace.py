"""A run's weight trace, which can also draw itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from marki.common.arrays import Floats
from marki.common.files import refuse_to_replace
from marki.errors import MarkiError, suggestion
from marki.hardware.journal import Entry
from marki.records.folder import RunFolder
from marki.records.trace import Trace

if TYPE_CHECKING:
    from marki.views.style import Plot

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
        return self.plot()._repr_png_()

    @property
    def at_stops(self) -> Floats:
        """For each row, the share of the potentiometers that stand at an end stop."""
        low_v, high_v = (_AT_A_STOP * volts for volts in self.stops_v)
        return np.asarray(((self.weights_v <= low_v) | (self.weights_v >= high_v)).mean(axis=1))

    def plot(self, *panels: str, title: str | None = None) -> "Plot":
        """A matplotlib figure of "lines", "heatmap" and "spread"; by default, what suits."""
        from marki.views.weights import PANELS, plot_weights

        for panel in set(panels) - set(PANELS):
            raise MarkiError(f"There is no panel {panel!r}. {suggestion(panel, PANELS)}")
        suitable = PANELS if len(self.a_unit) > 10 else ["lines"]
        title = self.title if title is None else title
        return plot_weights(self, panels or suitable, title, self.journal, self.at_stops)

    def save_plot(self, path: str | Path, *panels: str, force: bool = False) -> None:
        """As PNG, SVG or PDF, whichever the name ends in."""
        from marki.views.style import save_figure

        refuse_to_replace(Path(path), force=force, inputs=self.inputs)
        save_figure(self.plot(*panels), Path(path))
