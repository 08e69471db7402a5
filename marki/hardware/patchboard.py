"""The patchboard at work: each A-unit adds up what its leads bring from the S-units."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes, Ints
from marki.hardware.board import Board
from marki.hardware.device import device

# An A-unit's leads end in as many strips of sockets as they need. A strip of fixed length is
# summed without a branch, which is over twice as fast as following only the relays that switched.
SOCKETS = 6


class Patchboard(NamedTuple):
    # By lead.
    cell: Ints
    unit: Ints
    sign: Ints
    pulled: Ints
    socket: Ints
    # The S-units' outputs: all the excitatory ones, all the inhibitory ones, and one at zero.
    outputs: Ints
    plugged: Ints  # per socket: which of the outputs it carries
    strip_unit: Ints  # every unit's first strip, then the further ones
    excitation: Ints  # per A-unit: lit excitatory leads less lit inhibitory ones


def build_patchboard(board: Board) -> Patchboard:
    leads = np.bincount(board.lead_unit, minlength=len(board.threshold))
    further = np.maximum(leads - 1, 0) // SOCKETS
    strip_unit = np.append(np.arange(len(leads)), np.repeat(np.arange(len(leads)), further))
    # Taken unit by unit, each unit's leads fill the sockets of its strips in order.
    sockets = np.argsort(strip_unit.repeat(SOCKETS), kind="stable")
    spare = (further + 1) * SOCKETS - leads
    socket = np.empty(len(board.lead_unit), np.int32)
    places = np.arange(len(socket)) + np.repeat(spare.cumsum() - spare, leads)
    socket[np.argsort(board.lead_unit, kind="stable")] = sockets[places]
    return Patchboard(
        board.lead_cell.astype(np.int32),
        board.lead_unit.astype(np.int32),
        board.lead_sign.astype(np.int8),
        pulled=np.zeros(len(socket), np.int16),
        socket=socket,
        outputs=np.zeros(2 * board.side**2 + 1, np.int32),
        plugged=np.full(len(sockets), 2 * board.side**2, np.uint16),
        strip_unit=strip_unit.astype(np.uint32),
        excitation=np.zeros(len(leads), np.int32),
    )


def replug(board: Patchboard, closed: Bytes) -> None:
    """Bring the sockets up to date after any lead was plugged, moved or pulled."""
    cells, live = len(closed), board.pulled == 0
    output = board.cell + cells * (board.sign < 0)
    board.plugged[board.socket] = np.where(live, output, 2 * cells)
    carried = board.sign * live * closed[board.cell]
    board.excitation[:] = np.bincount(board.unit, carried, len(board.excitation))


@device
def conduct(board: Patchboard, closed: Bytes) -> None:
    outputs, excitation = board.outputs, board.excitation
    inhibitory = outputs[len(closed) :]
    for cell in range(len(closed)):
        outputs[cell], inhibitory[cell] = closed[cell], -np.int32(closed[cell])
    for unit in range(len(excitation)):
        excitation[unit] = _carried(outputs, board.plugged, unit)
    for strip in range(len(excitation), len(board.strip_unit)):
        excitation[board.strip_unit[strip]] += _carried(outputs, board.plugged, strip)


@device
def _carried(outputs: Ints, plugged: Ints, strip: int) -> int:
    total = 0
    for socket in range(SOCKETS):
        total += outputs[plugged[np.uint64(SOCKETS * strip + socket)]]
    return total
