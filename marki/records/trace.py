"""Weight traces: every potentiometer's voltage at the recorded instants."""

from dataclasses import dataclass
from pathlib import Path

from marki.arrays import Floats, Ints
from marki.sheets import write_sheet


@dataclass(frozen=True)
class Trace:
    """A row holds the weights after that many presentations; row 0 is the start."""

    time_s: Floats
    presentation: Ints
    weights_v: Floats  # (row, potentiometer)
    a_unit: Ints  # of each potentiometer
    r_unit: Ints

    @property
    def names(self) -> list[str]:
        return [f"A{a}_R{r}" for a, r in zip(self.a_unit, self.r_unit, strict=True)]

    def write_csv(self, path: Path) -> None:
        rows = zip(self.time_s.tolist(), self.presentation.tolist(), self.weights_v, strict=True)
        write_sheet(
            path,
            ["time_s", "presentation", *self.names],
            ([time_s, number, *weights.tolist()] for time_s, number, weights in rows),
        )
