"""Boards that need no training data, and the limits that every board must keep."""

import numpy as np

from marki import limits
from marki.common.arrays import Bools, Ints
from marki.common.random_streams import stream
from marki.errors import MarkiError
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.settings.scenario import TRY_CROSSBAR, Scenario

_REDRAWS = 2000


def random_board(scenario: Scenario, r_units: int) -> Board:
    """Each lead starts at any cell of its unit's window, drawn with replacement."""
    settings, side = scenario.patchboard, scenario.camera.side_cells
    units = free_units(scenario, r_units)
    leads = settings.excitatory + settings.inhibitory
    room = limits.LEADS if scenario.crossbar else limits.MARK1_LEADS_PER_S_UNIT * side**2
    if units * leads > room:
        remedy = "Use fewer leads." if scenario.crossbar else f"Use fewer leads. {TRY_CROSSBAR}"
        raise MarkiError(
            f"{units:,} A-units with {leads} leads each need {units * leads:,} sockets, but the"
            f" patchboard has {room:,}. {remedy}"
        )

    chance, window = stream(scenario.seed, "patchboard"), min(settings.window_cells, side)

    def cells_within(width: int, *shape: int) -> Ints:
        return chance.integers(width, size=shape) * side + chance.integers(width, size=shape)

    corner = cells_within(side - window + 1, units, 1)
    offset = cells_within(window, units, leads)
    for attempt in range(0 if scenario.crossbar else _REDRAWS):
        if not (extra := _past_the_limit(corner + offset)).any():
            break
        offset[extra] = cells_within(window, int(extra.sum()))
        if attempt % 8 == 7:  # the whole window may be full
            moving = extra.any(axis=1)
            corner[moving] = cells_within(side - window + 1, int(moving.sum()), 1)

    signs = np.repeat([1, -1], [settings.excitatory, settings.inhibitory])
    return with_bias(
        scenario,
        r_units,
        lead_cell=(corner + offset).ravel(),
        lead_unit=np.repeat(np.arange(units), leads),
        lead_sign=np.tile(signs, units),
        threshold=np.full(units, settings.threshold),
    )


def one_to_one_board(scenario: Scenario, r_units: int) -> Board:
    """Each R-unit weighs every cell: the plain perceptron of the textbooks."""
    cells = scenario.camera.side_cells**2
    copies = 1 if scenario.crossbar else r_units
    units = np.arange(cells * copies)
    ones = np.ones_like(units)
    return with_bias(
        scenario,
        r_units,
        lead_cell=units // copies,
        lead_unit=units,
        lead_sign=ones,
        threshold=ones,
    )


def check_board(scenario: Scenario, board: Board, r_units: int) -> None:
    """Refuse a board that the preset could not hold."""
    a_units = len(board.threshold)
    shared = int((board.r_unit == EVERY_R_UNIT).sum())
    busiest = np.bincount(board.lead_cell, minlength=1)
    if scenario.crossbar:
        owner, remedy = "marki's limit is", "Make the machine smaller."
        needs = [
            (a_units, "A-units", limits.A_UNITS),
            (r_units, "R-units", limits.R_UNITS),
            (a_units * r_units, "potentiometers", limits.POTENTIOMETERS),
            (len(board.lead_cell), "leads", limits.LEADS),
        ]
    else:
        owner, remedy = "the Mark I has", TRY_CROSSBAR
        row, column = divmod(int(busiest.argmax()), board.side)
        needs = [
            (r_units, "R-units", limits.MARK1_R_UNITS),
            (a_units, "A-units", limits.MARK1_A_UNITS),
            (int(busiest.max()), f"leads from cell r{row}c{column}", limits.MARK1_LEADS_PER_S_UNIT),
            (r_units if shared else 1, "potentiometers on one A-unit", 1),
        ]
    for count, what, most in needs:
        if count > most:
            raise MarkiError(f"This board needs {count:,} {what}, but {owner} {most:,}. {remedy}")


def free_units(scenario: Scenario, r_units: int) -> int:
    """How many A-units are left for leads once the bias units are set aside."""
    settings = scenario.patchboard
    units = settings.association_units - _bias_units(scenario, r_units)
    if units < (fewest := 1 if scenario.crossbar else r_units):
        raise MarkiError(
            f"patchboard.association_units is {settings.association_units}, but these classes need"
            f" at least {settings.association_units - units + fewest}."
        )
    return units


def _bias_units(scenario: Scenario, r_units: int) -> int:
    return scenario.patchboard.bias * (1 if scenario.crossbar else r_units)


def with_bias(scenario: Scenario, r_units: int, *, threshold: Ints, **leads: Ints) -> Board:
    """Deal the units out among the R-units in turn, and add the bias units after them."""
    bias = np.arange(_bias_units(scenario, r_units))
    r_unit = np.append(np.arange(len(threshold)) % r_units, bias)
    return Board(
        scenario.camera.side_cells,
        threshold=np.append(threshold, np.zeros_like(bias)),
        r_unit=np.full_like(r_unit, EVERY_R_UNIT) if scenario.crossbar else r_unit,
        **leads,
    )


def _past_the_limit(cell: Ints) -> Bools:
    """Which leads find all the sockets of their S-unit taken."""
    order = np.argsort(cell.ravel().astype(np.uint16), kind="stable")
    in_order = cell.ravel()[order]
    socket = np.empty_like(order)
    socket[order] = np.arange(len(order)) - np.searchsorted(in_order, in_order)
    return socket.reshape(cell.shape) >= limits.MARK1_LEADS_PER_S_UNIT
