"""The patchboard at work: each S-relay that switches changes the A-units that it feeds."""

from typing import NamedTuple

import numpy as np

from marki.arrays import Bytes, Ints
from marki.hardware.bank import device
from marki.hardware.board import Board


class Patchboard(NamedTuple):
    # By lead number.
    cell: Ints
    unit: Ints
    sign: Ints
    pulled: Ints
    # The same leads bundled by S-unit; `replug` makes these.
    bundle_start: Ints
    bundle_unit: Ints
    bundle_sign: Ints
    excitation: Ints  # per A-unit: lit excitatory leads less lit inhibitory ones
    switched: Ints  # room to list the S-units that changed


def build_patchboard(board: Board) -> Patchboard:
    leads, cells = len(board.lead_cell), board.side**2
    return Patchboard(
        board.lead_cell.astype(np.int32),
        board.lead_unit.astype(np.int32),
        board.lead_sign.astype(np.int8),
        pulled=np.zeros(leads, np.int16),
        bundle_start=np.zeros(cells + 1, np.uint32),
        bundle_unit=np.zeros(leads, np.uint32),
        bundle_sign=np.zeros(leads, np.int8),
        excitation=np.zeros(len(board.threshold), np.int32),
        switched=np.zeros(cells + 1, np.uint32),
    )


def replug(board: Patchboard, closed: Bytes) -> None:
    """Bundle the leads anew after any of them was plugged, moved or pulled."""
    sign = board.sign * (board.pulled == 0)
    by_cell = np.argsort(board.cell.astype(np.uint16), kind="stable")  # 16 bits sort by radix
    board.bundle_start[1:] = np.bincount(board.cell, minlength=len(closed)).cumsum()
    board.bundle_unit[:] = board.unit[by_cell]
    board.bundle_sign[:] = sign[by_cell]
    board.excitation[:] = np.bincount(board.unit, sign * closed[board.cell], len(board.excitation))


@device
def conduct(board: Patchboard, closed: Bytes, coil: Bytes) -> None:
    """Move the S-relays from `closed` to `coil`, and the A-units' excitation with them."""
    count = np.uint32(0)
    for cell in range(len(closed)):  # no branch: which relays switch is unpredictable
        board.switched[count] = cell
        count += np.uint32(closed[cell] != coil[cell])
    for cell in board.switched[:count]:
        closed[cell] = coil[cell]
        change = 1 if coil[cell] else -1
        for lead in range(board.bundle_start[cell], board.bundle_start[cell + 1]):
            board.excitation[board.bundle_unit[lead]] += change * board.bundle_sign[lead]
