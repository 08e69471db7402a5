"""The log: a row for every presentation, enough to tell it and to play it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Ints, expect
from marki.hardware.banks import Machine
from marki.hardware.codes import nearest_class
from marki.hardware.operator import Tape, new_tape


@dataclass(frozen=True)
class Log:
    """Consecutive presentations. The first of a run is number 1."""

    presentation: Ints
    start_us: Ints
    slide: Ints  # index into the training slides
    taught: Ints  # the class that the operator took it for
    procedure: Bytes
    pulse_us: Ints
    answer: Ints  # the class nearest the meters
    lamps: Bools  # (row, R-unit)
    correction: Ints  # (row, R-unit): +1, -1 or 0

    def __len__(self) -> int:
        return len(self.presentation)

    def __getitem__(self, rows: slice | Bools) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def of(cls, tape: Tape, code: Bools, *, last: int) -> Self:
        """The log of a played tape that ended with presentation number `last`."""
        return cls(
            np.arange(last - len(tape.slide), last) + 1,
            tape.start_us,
            tape.slide,
            tape.taught,
            tape.procedure,
            tape.pulse_us.astype(np.int32),
            nearest_class(tape.meter_v, code).astype(np.int32),
            tape.meter_v > 0,
            tape.correction,
        )

    @classmethod
    def joined(cls, logs: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(log, f.name) for log in logs]) for f in fields(cls)))

    def tape(self, machine: Machine, *, keep_activity: bool = False) -> Tape:
        """A tape that asks for these presentations again."""
        return new_tape(
            machine,
            self.slide,
            taught=self.taught,
            procedure=self.procedure,
            pulse_us=self.pulse_us,
            start_us=self.start_us,
            keep_activity=keep_activity,
        )

    def arrays(self) -> dict[str, Array]:
        """For storage: the numbering as its start, and lamps and corrections as bits."""
        arrays = vars(self).copy()
        first, lamps, correction = map(arrays.pop, ("presentation", "lamps", "correction"))
        bits = np.packbits([lamps, correction > 0, correction < 0])
        return arrays | {"first": first[0], "r_units": np.array(lamps.shape[1]), "bits": bits}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        rows, r_units = len(arrays["slide"]), int(arrays["r_units"])
        expect("bits", arrays["bits"], "u", (-(-3 * rows * r_units // 8),))
        expect("first", arrays["first"], "i", ())
        bits = np.unpackbits(arrays["bits"], count=3 * rows * r_units).view(np.int8)
        lamps, up, down = bits.reshape(3, rows, r_units)
        return cls(
            presentation=arrays["first"] + np.arange(rows),
            lamps=lamps.astype(np.bool_),
            correction=up - down,
            **{field.name: arrays[field.name] for field in fields(cls)[1:-2]},
        )
