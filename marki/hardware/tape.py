"""A tape: a row for each presentation, with what the operator is to do, and then what happened."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes, Floats, Ints
from marki.hardware.rules import LmsRule, Procedure

OWN_SLIDES = 2**30  # the number of the first slide that a user's operator brought along
UNDECIDED = -1  # as a slide or a pause: the operator stops there, and waits to be told


class Tape(NamedTuple):
    slide: Ints
    taught: Ints  # the class that the operator takes it for; -1 if nobody said
    procedure: Bytes
    start_us: Ints  # not before this; afterwards, when it did start
    pause_us: Ints  # from the reading to the pulse, or to the end if there is none
    pulse_us: Ints
    lms: LmsRule
    decided: bool  # `drive` is given, and the procedure is not followed again

    meter_v: Floats  # (row, R-unit)
    drive: Floats  # (row, R-unit): from -1 to 1
    lit: Bytes  # (row, byte): the S-units, packed low bit first; no columns unless asked for
    activity: Bytes  # the same of the A-units

    def rows(self, rows: slice) -> "Tape":
        """These rows, to be played again."""
        columns = (np.copy(one[rows]) if isinstance(one, np.ndarray) else one for one in self)
        return Tape._make(columns)._replace(decided=True)


def new_tape(
    slide: Ints,
    r_units: int,
    *,
    taught: Ints | int = 0,
    procedure: Bytes | Procedure = Procedure.LOOK,
    start_us: Ints | int = 0,
    pause_us: Ints | int = 0,
    pulse_us: Ints | int = 0,
    lms: LmsRule = LmsRule(),  # noqa: B008
    drive: Floats | Ints | None = None,
    cells: int = 0,
    a_units: int = 0,
) -> Tape:
    """It will hold the pattern of so many `cells` and `a_units`: all of them, or none."""
    rows = len(slide)
    return Tape(
        np.array(slide, np.int32),
        np.full(rows, taught, np.int32),
        # Not the enum itself: numpy's probing of one runs Python code, and swallows a Ctrl-C there.
        np.full(rows, procedure.value if isinstance(procedure, Procedure) else procedure, np.uint8),
        np.full(rows, start_us, np.int64),
        np.full(rows, pause_us, np.int64),
        np.full(rows, pulse_us, np.int64),
        lms,
        decided=drive is not None or procedure is Procedure.LOOK,
        meter_v=np.zeros((rows, r_units)),
        drive=np.zeros((rows, r_units)) if drive is None else np.array(drive, float, order="C"),
        lit=np.zeros((rows, -(-cells // 8)), np.uint8),
        activity=np.zeros((rows, -(-a_units // 8)), np.uint8),
    )
