"""The patchboard at work: it counts, for each A-unit, the leads that favour firing.

Those are its lit excitatory leads and its dark inhibitory ones. A signal is a word of 64 bits,
one for each of as many retinas, so the counting is done as a logic circuit would do it.
"""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Ints
from marki.hardware.board import Board
from marki.hardware.device import State, constant, device

SOCKETS = 6  # an A-unit's leads end in as many strips of these as they need
LANES = 64


class Patchboard(NamedTuple):
    unit: Ints  # of each lead
    sign: Ints
    socket: Ints
    first_strip: Ints  # of each A-unit, and then the number of strips

    cell: State[Ints]  # of each lead
    pulled: State[Ints]

    inhibitory: Ints  # of each A-unit's leads, how many such are plugged in
    plugged: Ints  # for each socket, which of the signals it carries
    signals: Array  # every S-unit's, then the opposite of each, and one that is never on


def build_patchboard(board: Board) -> Patchboard:
    leads = np.bincount(board.lead_unit, minlength=len(board.threshold))
    first_strip = np.append(0, np.maximum(-(-leads // SOCKETS), 1).cumsum())
    socket = np.empty(len(board.lead_unit), np.int32)
    skipped = SOCKETS * first_strip[:-1] - (leads.cumsum() - leads)
    socket[np.argsort(board.lead_unit, kind="stable")] = np.arange(len(socket)) + skipped.repeat(
        leads
    )
    return Patchboard(
        constant(board.lead_unit, np.int32),
        constant(board.lead_sign, np.int8),
        constant(socket),
        constant(first_strip, np.uint32),
        cell=board.lead_cell.astype(np.int32),
        pulled=np.zeros(len(socket), np.int16),
        inhibitory=np.zeros(len(leads), np.int32),
        plugged=np.full(SOCKETS * first_strip[-1], 2 * board.side**2, np.uint16),
        signals=np.zeros(2 * board.side**2 + 1, np.uint64),
    )


def replug(board: Patchboard) -> None:
    """Bring the sockets up to date after any lead was plugged, moved or pulled."""
    cells, live = len(board.signals) // 2, board.pulled == 0
    board.plugged[board.socket] = np.where(live, board.cell + cells * (board.sign < 0), 2 * cells)
    board.inhibitory[:] = leads_of_each_unit(board, board.sign < 0)


def leads_of_each_unit(board: Patchboard, which: Bools | bool) -> Ints:
    """How many of these leads each A-unit has plugged in."""
    return np.bincount(board.unit[which & (board.pulled == 0)], minlength=len(board.inhibitory))


@device
def connect(board: Patchboard, cell: int, lit: np.uint64) -> None:
    board.signals[cell], board.signals[len(board.signals) // 2 + cell] = lit, ~lit


@device
def count_leads(board: Patchboard, unit: int, digits: Array) -> int:
    """Put the binary digits of each lane's count in `digits`, and return how many there are."""
    first, used = board.first_strip[unit], 3
    digits[0], digits[1], digits[2] = _count_strip(board, first)
    for strip in range(first + 1, board.first_strip[unit + 1]):
        if SOCKETS * (strip - first + 1) >> used:
            digits[used], used = 0, used + 1
        ones, twos, fours = _count_strip(board, strip)
        digits[0], carry = digits[0] ^ ones, digits[0] & ones
        digits[1], carry = _add(digits[1], twos, carry)
        digits[2], carry = _add(digits[2], fours, carry)
        for digit in range(3, used):
            digits[digit], carry = digits[digit] ^ carry, digits[digit] & carry
    return used


@device
def _count_strip(board: Patchboard, strip: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    signals, sockets = board.signals, board.plugged[np.uint64(SOCKETS * strip) :]
    left, left_twos = _add(signals[sockets[0]], signals[sockets[1]], signals[sockets[2]])
    right, right_twos = _add(signals[sockets[3]], signals[sockets[4]], signals[sockets[5]])
    twos, fours = _add(left_twos, right_twos, left & right)
    return left ^ right, twos, fours


@device
def _add(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A full adder: the sum and the carry."""
    return a ^ b ^ c, (a & b) | (c & (a ^ b))
