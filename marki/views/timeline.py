"""The axis of machine time that plots share, with the journal marked on it."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes

from marki.common.arrays import Array, Floats, Ints
from marki.hardware.journal import Entry
from marki.views.style import ink, width_in

_UNITS = {"days": 86_400, "h": 3600, "min": 60, "s": 1}
_MOST_MARKS = 40
_LABEL_WIDTH_IN = 0.22


def evenly(count: int, most: int) -> Ints:
    """All of `range(count)`, or at most so many with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


class Timeline:
    def __init__(self, start_s: float, end_s: float, journal: Sequence[Entry]) -> None:
        self._entries = sorted(
            (entry for entry in journal if start_s <= entry.time_us / 1e6 <= end_s),
            key=lambda entry: entry.time_us,
        )
        self._unit = next((name for name, s in _UNITS.items() if end_s - start_s >= 10 * s), "s")
        end_s = end_s if end_s > start_s else start_s + 1
        self.limits = start_s / _UNITS[self._unit], end_s / _UNITS[self._unit]

    def at(self, time_s: Floats) -> Floats:
        return time_s / _UNITS[self._unit]

    def mark(self, panels: Sequence[Axes] | Array) -> None:
        """Label the axis, and rule a dotted line through the panels at each entry."""
        for axes in panels:
            axes.set_xlim(self.limits)
        panels[-1].set_xlabel(f"machine time ({self._unit})")
        times = self.at(np.array([entry.time_us / 1e6 for entry in self._entries]))
        for axes in panels if len(times) else ():
            across = axes.get_xaxis_transform()
            marks = times[evenly(len(times), _MOST_MARKS)]
            axes.vlines(marks, 0, 1, ink(), ":", lw=1.4, transform=across, clip_on=False, zorder=3)

        # Entries too close to be labelled apart share the first one's label.
        first, width = 0, _LABEL_WIDTH_IN / width_in(panels[0]) * (self.limits[1] - self.limits[0])
        while first < len(times):
            after = int(np.searchsorted(times, times[first] + width))
            others = f" and {after - first - 1} more" if after - first > 1 else ""
            at_left_edge = times[first] < self.limits[0] + width
            panels[0].annotate(
                self._entries[first].words + others,
                (times[first], 0.03),
                xycoords=panels[0].get_xaxis_transform(),
                xytext=(4 if at_left_edge else -3, 0),
                textcoords="offset points",
                rotation=90,
                ha="left" if at_left_edge else "right",
                fontsize=0.9 * rcParams["font.size"],
                bbox={"facecolor": panels[0].get_facecolor(), "alpha": 0.75, "lw": 0, "pad": 1},
                in_layout=False,
            )
            first = after
