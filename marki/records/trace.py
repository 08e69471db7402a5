"""Weight traces: every potentiometer's voltage at the recorded instants."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.common.files import refuse_to_replace, replacing
from marki.common.sheets import write_sheet
from marki.errors import MarkiError
from marki.hardware.device import UV_PER_V

Units = int | Iterable[int] | None
"""One unit's number, several, or None for all."""


@dataclass(frozen=True, eq=False)
class Trace:
    """A row holds the weights after that many presentations; row 0 is the start."""

    time_s: Floats
    presentation: Ints
    weights_v: Floats  # (row, potentiometer)
    a_unit: Ints  # of each potentiometer
    r_unit: Ints
    inputs: Sequence[Path] = field(default=(), kw_only=True)  # files that no export may replace

    @staticmethod
    def of_probe(rows: Mapping[str, Array], a_unit: Ints, r_unit: Ints) -> "Trace":
        time_s, weights_v = rows["time_us"] / 1e6, rows["wiper_uv"] / UV_PER_V
        return Trace(time_s, rows["presentation"], weights_v, a_unit, r_unit)

    @property
    def names(self) -> list[str]:
        return [self.name(pot) for pot in range(len(self.a_unit))]

    def name(self, potentiometer: int) -> str:
        return f"A{self.a_unit[potentiometer]}_R{self.r_unit[potentiometer]}"

    def select(
        self, unit: Units = None, r_unit: Units = None, *, from_s: float = 0, to_s: float = np.inf
    ) -> Self:
        """The potentiometers of some A-units or R-units, over a stretch of machine time."""
        pots = self.find(unit, r_unit)
        if not (rows := (from_s <= self.time_s) & (self.time_s <= to_s)).any():
            raise MarkiError(
                f"No weight was recorded between {from_s:g} s and {to_s:g} s. The trace runs from"
                f" {self.time_s[0]:g} s to {self.time_s[-1]:g} s."
            )
        return dataclasses.replace(
            self,
            time_s=self.time_s[rows],
            presentation=self.presentation[rows],
            weights_v=self.weights_v[np.ix_(rows, pots)],
            a_unit=self.a_unit[pots],
            r_unit=self.r_unit[pots],
        )

    def find(self, unit: Units = None, r_unit: Units = None) -> Ints:
        """The columns of the potentiometers that join these A-units to these R-units."""
        chosen = _among(self.a_unit, unit, "A-unit") & _among(self.r_unit, r_unit, "R-unit")
        if not chosen.any():
            raise MarkiError(
                "No potentiometer joins those A-units to those R-units. Choose by one or the other."
            )
        return np.flatnonzero(chosen)

    def busiest(self, count: int) -> Ints:
        """The columns of the weights that ranged furthest, in their own order."""
        return np.sort(np.argsort(-np.ptp(self.weights_v, axis=0), kind="stable")[:count])

    def write_csv(self, path: str | Path, *, force: bool = False) -> None:
        refuse_to_replace(Path(path), force=force, inputs=self.inputs)
        rows = zip(self.time_s.tolist(), self.presentation.tolist(), self.weights_v, strict=True)
        with replacing(Path(path)) as draft:
            write_sheet(
                draft,
                ["time_s", "presentation", *self.names],
                ([time_s, number, *weights.tolist()] for time_s, number, weights in rows),
            )


def _among(ends: Ints, wanted: Units, kind: str) -> Bools:
    if wanted is None:
        return np.ones(len(ends), np.bool_)
    numbers = np.array(list(wanted) if isinstance(wanted, Iterable) else [wanted])
    if numbers.dtype == np.bool_:
        raise MarkiError(
            f"Give the {kind}s' numbers, such as np.flatnonzero(mask), and not a mask."
        )
    if len(missing := np.setdiff1d(numbers, ends)):
        raise MarkiError(
            f"There is no {kind} {missing[0]} here, only {ends.min()} to {ends.max()}."
        )
    return np.isin(ends, numbers)
