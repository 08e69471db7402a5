"""The banks of devices, joined into one machine, and their state as a run folder stores it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

import numpy as np

from marki.common.arrays import Array, expect
from marki.hardware.a_units import AUnits, build_a_units, fire
from marki.hardware.device import microseconds, plain_int, record, subroutine
from marki.hardware.motors import Motors, build_motors
from marki.hardware.parts import Parts
from marki.hardware.patchboard import LANES, Patchboard, build_patchboard, connect, replug
from marki.hardware.photocells import Photocells, build_photocells
from marki.hardware.potentiometers import Potentiometers, build_potentiometers, read_wipers
from marki.hardware.r_units import RUnits, build_r_units
from marki.hardware.retina import Changes, build_changes
from marki.hardware.s_units import SUnits, build_s_units
from marki.settings.scenario import Scenario


class Banks(NamedTuple):
    clock: Any
    changes: Changes
    cells: Photocells
    s_units: SUnits
    board: Patchboard
    a_units: AUnits
    motors: Motors
    pots: Potentiometers
    r_units: RUnits


def assemble(scenario: Scenario, parts: Parts, on_switches: bool) -> Banks:
    """A machine at time zero, in the dark."""
    s_units, a_units = build_s_units(scenario, parts, on_switches), build_a_units(scenario, parts)
    lag_us = s_units.delay_us + a_units.delay_us
    room = lag_us // microseconds(scenario.training.exposure_ms) + LANES + 3
    banks = Banks(
        record(now_us=0, presentations=0, corrections=0),
        build_changes(lag_us, room, len(parts.cell_gain)),
        build_photocells(scenario.camera, parts),
        s_units,
        build_patchboard(parts.board),
        a_units,
        build_motors(scenario.potentiometers, parts),
        build_potentiometers(scenario.potentiometers, parts),
        build_r_units(scenario.response, parts),
    )
    replug(banks.board)
    read_wipers(banks.pots)
    return banks


@subroutine
def associate(s_units: SUnits, board: Patchboard, a_units: AUnits) -> None:
    """The A-units that fire for the S-units as they were last looked at, in lane 0."""
    for cell in range(len(s_units.closed)):
        connect(board, cell, np.uint64(s_units.closed[cell]))
    fire(a_units, board, plain_int(1))


def copy_of(bank: Any) -> Any:
    """An independent copy of the banks, or of one of them. Constants are shared."""
    if isinstance(bank, tuple):
        copies = (
            np.empty_like(one) if name.startswith("scratch") else copy_of(one)
            for name, one in bank._asdict().items()  # type: ignore[attr-defined]
        )
        return type(bank)(*copies)
    return bank.copy() if isinstance(bank, np.ndarray) and bank.flags.writeable else bank


def state_of(banks: Banks) -> dict[str, Array]:
    """The arrays, not copies, that hold a machine's state between presentations, by name."""
    state = {f"clock.{name}": np.asarray(banks.clock[name]) for name in banks.clock.dtype.names}
    for bank_name, bank in list(banks._asdict().items())[1:]:
        for name, kind in type(bank).__annotations__.items():
            if "state" in get_args(kind):
                state[f"{bank_name}.{name}"] = getattr(bank, name)
    queue = ("changes.at_us", "changes.presentation", "changes.light")
    return state | {name: state[name][: banks.changes.waiting[0]] for name in queue}


def restore(banks: Banks, saved: Mapping[str, Array]) -> None:
    """What was not saved stays as it was built. Raises ValueError for what cannot be."""
    expect(
        "changes.waiting",
        saved["changes.waiting"],
        "i",
        (1,),
        0,
        len(banks.changes.at_us) - LANES - 2,
    )
    banks.changes.waiting[:] = saved["changes.waiting"]
    for name, array in state_of(banks).items():
        if name in saved:
            earliest = 0 if name.startswith(("clock", "changes", "board")) else -(2**62)
            expect(name, saved[name], array.dtype.kind, array.shape, earliest, 2**62)
            array[...] = saved[name]
    expect("board.cell", banks.board.cell, "i", (None,), 0, len(banks.cells.gain) - 1)
    times_us = np.r_[banks.cells.since_us, state_of(banks)["changes.at_us"], banks.clock.now_us]
    expect("the time from one event to the next", np.diff(times_us), "i", (None,), 0)
    replug(banks.board)
    read_wipers(banks.pots)
