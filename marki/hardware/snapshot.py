"""Every device of a machine at one instant, for those who only look."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.a_units import firing_in
from marki.hardware.banks import Banks, associate
from marki.hardware.device import UV_PER_V, subroutine
from marki.hardware.journal import FAULTS
from marki.hardware.patchboard import leads_of_each_unit
from marki.hardware.r_units import read_meters
from marki.hardware.retina import catch_up, observe


@dataclass(frozen=True)
class Snapshot:
    """Half-risen cells, half-turned knobs and all. The retina is as the A-units see it."""

    cell_siemens: Floats
    cell_v: Floats
    lit: Bools
    pull_in_v: float
    drop_out_v: float
    lead_cell: Ints
    # Of each A-unit.
    excited: Ints  # lit excitatory leads
    inhibited: Ints
    leads: Ints  # plugged in, lit or not
    firing: Bools
    # Of each potentiometer, with angles in the volts that a perfect wiper would read.
    slack_v: Floats
    shaft_v: Floats
    stop_v: float
    weights_v: Floats
    # Of each R-unit.
    sum_v: Floats
    meter_v: Floats
    broken: dict[str, Bools]  # by kind of fault

    @classmethod
    def of(cls, banks: Banks) -> Self:
        """Read the banks, which must be a copy, as their clock stands."""
        clock, _, cells, s_units, board, a_units, motors, pots, r_units = banks
        seen_us = int(clock.now_us[0]) - banks.changes.lag_us
        catch_up(banks.changes, cells, s_units, seen_us)
        observe(cells, s_units, seen_us)
        associate(s_units, board, a_units)
        _read_meters(r_units, pots, listed := firing_in(a_units, 0), clock.presentations[0])
        lit, firing = s_units.closed.astype(np.bool_), np.zeros(len(a_units.threshold), np.bool_)
        firing[listed] = True
        return cls(
            cells.siemens,
            cells.volts,
            lit,
            s_units.pull_in_v,
            s_units.drop_out_v,
            board.cell,
            excited=leads_of_each_unit(board, lit[board.cell] & (board.sign > 0)),
            inhibited=leads_of_each_unit(board, lit[board.cell] & (board.sign < 0)),
            leads=leads_of_each_unit(board, True),
            firing=firing,
            slack_v=motors.slack_uv / UV_PER_V,
            shaft_v=pots.shaft_uv / UV_PER_V,
            stop_v=pots.stop_uv / UV_PER_V,
            weights_v=pots.wiper_uv[: len(pots.shaft_uv)] / UV_PER_V,
            sum_v=r_units.sum_uv[: len(r_units.meter_v)] / UV_PER_V,
            meter_v=r_units.meter_v,
            broken={
                name: getattr(getattr(banks, kind.bank), str(kind.counts)) != 0
                for name, kind in FAULTS.items()
            },
        )

    def broken_in(self, bank: str) -> Bools:
        """Which of the "cells", "board", "a_units" or "pots" have any fault."""
        faults = [self.broken[name] for name, kind in FAULTS.items() if kind.bank == bank]
        return np.asarray(np.any(faults, axis=0))


_read_meters = subroutine(read_meters)
