"""The log: a row for every presentation, enough to tell it and to play it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Ints, expect, narrowed
from marki.hardware.codes import nearest_class, rightness
from marki.hardware.tape import OWN_SLIDES, Tape, new_tape

_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("slide", "taught", "pulse_us", "answer"), np.int32),
    "procedure": np.uint8,
    "pause_us": np.int64,
}


@dataclass(frozen=True)
class Log:
    """Consecutive presentations. The first of a run is number 1."""

    presentation: Ints
    start_us: Ints
    slide: Ints  # index into the training slides, or from OWN_SLIDES into a user's own
    taught: Ints  # the class that the operator took it for
    procedure: Bytes
    pause_us: Ints
    pulse_us: Ints
    answer: Ints  # the class nearest the meters; -1 if the console has removed it since
    lamps: Bools  # (row, R-unit)
    drive: Array  # (row, R-unit): from -1 to 1; bytes where all are whole

    def __len__(self) -> int:
        return len(self.presentation)

    def __getitem__(self, rows: slice | Bools) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def correction(self) -> Ints:
        """(row, R-unit): +1, -1 or 0."""
        return np.sign(self.drive).astype(np.int8)

    def outcomes(self, labels: Ints, code: Bools) -> tuple[Bools, Bools, Bools]:
        """Which rows were corrected, right by meters, and right by lamps."""
        own = self.slide >= OWN_SLIDES
        labels = np.where(own, self.taught, labels.take(self.slide, mode="clip"))
        by_meters, by_lamps = rightness(self.answer, self.lamps, code, labels)
        return np.asarray(self.drive.any(axis=1)), by_meters, by_lamps & (labels >= 0)

    @classmethod
    def of(cls, tape: Tape, code: Bools, *, last: int) -> Self:
        """The log of a played tape that ended with presentation number `last`."""
        whole = tape.drive.astype(np.int8)
        return cls(
            np.arange(last - len(tape.slide), last) + 1,
            *(tape.start_us, tape.slide, tape.taught, tape.procedure, tape.pause_us),
            tape.pulse_us.astype(np.int32),
            nearest_class(tape.meter_v, code).astype(np.int32),
            tape.meter_v > 0,
            whole if np.array_equal(whole, tape.drive) else tape.drive,
        )

    @classmethod
    def joined(cls, logs: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(log, f.name) for log in logs]) for f in fields(cls)))

    def tape(self) -> Tape:
        """A tape that asks for these presentations and these very corrections again."""
        columns = ("taught", "procedure", "start_us", "pause_us", "pulse_us", "drive")
        return new_tape(self.slide, self.lamps.shape[1], **{c: getattr(self, c) for c in columns})

    def arrays(self) -> dict[str, Array]:
        """For storage: the numbering as its start, times as steps, and directions as bits."""
        lamps, drive = self.lamps, self.drive
        arrays = {name: narrowed(getattr(self, name)) for name in _COLUMNS}
        arrays |= {"first_us": self.start_us[0], "step_us": narrowed(np.diff(self.start_us))}
        if drive.dtype != np.int8:
            sizes = np.abs(drive[drive != 0])
            arrays["sizes"] = single if (sizes == (single := sizes.astype("f4"))).all() else sizes
        bits = np.packbits([lamps, drive > 0, drive < 0])
        first, r_units = self.presentation[0], np.array(lamps.shape[1])
        return arrays | {"first": first, "r_units": r_units, "bits": bits}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        expect("slide", arrays["slide"], "iu", (None,))
        expect("r_units", arrays["r_units"], "i", (), 1)
        rows, r_units = len(arrays["slide"]), int(arrays["r_units"])
        expect("bits", arrays["bits"], "u", (-(-3 * rows * r_units // 8),))
        expect("first", arrays["first"], "i", ())
        bits = np.unpackbits(arrays["bits"].astype(np.uint8), count=3 * rows * r_units).view(
            np.int8
        )
        lamps, up, down = bits.reshape(3, rows, r_units)
        drive: Array = up - down
        if "sizes" in arrays:
            expect("sizes", arrays["sizes"], "f", (int(np.count_nonzero(drive)),), 0, 1)
            drive = drive.astype(np.float64)
            drive[drive != 0] *= arrays["sizes"]
        for name, kind in _COLUMNS.items():
            expect(name, arrays[name], "iu", (rows,), np.iinfo(kind).min, np.iinfo(kind).max)
        expect("first_us", arrays["first_us"], "i", ())
        expect("step_us", arrays["step_us"], "iu", (rows - 1,))
        return cls(
            presentation=arrays["first"] + np.arange(rows),
            start_us=np.append(arrays["first_us"], arrays["step_us"].astype(np.int64)).cumsum(),
            lamps=lamps.astype(np.bool_),
            drive=drive,
            **{name: arrays[name].astype(kind) for name, kind in _COLUMNS.items()},
        )
