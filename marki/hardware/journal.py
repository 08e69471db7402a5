"""The journal: everything that befalls the machine apart from the operator's presentations."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from marki.common.arrays import Ints
from marki.common.compiled import compiled
from marki.hardware.banks import Machine, begin_segment, catch_up, look
from marki.hardware.device import UV_PER_V
from marki.hardware.parts import Parts
from marki.hardware.patchboard import replug
from marki.hardware.photocells import LEVELS, settled_siemens
from marki.hardware.potentiometers import read_all_wipers, turn
from marki.settings.hardware import Camera

Kind = Literal[
    "dead-photocell",
    "stuck-on-photocell",
    "lamp",
    "pulled-lead",
    "moved-lead",
    "stuck-on-relay",
    "stuck-off-relay",
    "seized-motor",
    "open-wiper",
    "turned-knob",
]

ON_RETINA = ("dead-photocell", "stuck-on-photocell", "lamp")
_ON_BOARD = ("pulled-lead", "moved-lead")
_ON_A_UNITS = ("stuck-on-relay", "stuck-off-relay")


@dataclass(frozen=True)
class Entry:
    """One row of the journal.

    `value` is +1 when a fault begins and -1 when it is repaired. For the lamp it is the
    brightness, for a moved lead its new cell, and for a turned knob its new place in volts.
    """

    time_us: int
    kind: Kind
    units: tuple[int, ...]
    value: float


def device_count(kind: Kind, parts: Parts) -> int:
    """How many devices there are for an entry of this kind to name."""
    if kind in ON_RETINA:
        return len(parts.cell_gain)
    if kind in _ON_BOARD:
        return len(parts.board.lead_cell)
    return len(parts.board.threshold if kind in _ON_A_UNITS else parts.motor_gain)


def effective_us(entry: Entry, machine: Machine) -> int:
    """When an entry has come through the relays to the A-units' contacts, and so is applied."""
    if entry.kind in ON_RETINA:
        return entry.time_us + int(machine.transit.spec[0]["lag_us"])
    if entry.kind in _ON_BOARD:
        return entry.time_us + int(machine.a_relays.spec[0]["delay_us"])
    return entry.time_us


def apply(entry: Entry, machine: Machine, parts: Parts, camera: Camera) -> None:
    units = np.array(entry.units, np.int64)
    if entry.kind in ON_RETINA:
        _look_before_slide(machine, entry.time_us)
        cells = machine.cells
        if entry.kind == "lamp":
            light = np.linspace(0, entry.value, LEVELS)
            cells.siemens_by_level[:] = settled_siemens(camera, parts, light)
        else:
            broken = cells.dead if entry.kind == "dead-photocell" else cells.stuck_on
            broken[units] += int(entry.value)
        _begin_segment(machine, entry.time_us)
    elif entry.kind in _ON_BOARD:
        if entry.kind == "moved-lead":
            machine.board.cell[units] = int(entry.value)
        else:
            machine.board.pulled[units] += int(entry.value)
        replug(machine.board, machine.s_relays.closed)
    elif entry.kind in _ON_A_UNITS:
        relays = machine.a_relays
        stuck = relays.stuck_on if entry.kind == "stuck-on-relay" else relays.stuck_off
        stuck[units] += int(entry.value)
    else:
        _apply_to_potentiometers(entry, machine, *(ends[units] for ends in parts.ends))


def _apply_to_potentiometers(entry: Entry, machine: Machine, a_unit: Ints, r_unit: Ints) -> None:
    pots = machine.pots
    _turn(pots, machine.a_relays.firing, entry.time_us)  # what a pulse has done so far stays done
    if entry.kind == "turned-knob":
        stop_uv = pots.spec[0]["stop_uv"]
        pots.shaft_uv[r_unit, a_unit] = np.clip(round(entry.value * UV_PER_V), -stop_uv, stop_uv)
    else:
        broken = pots.seized if entry.kind == "seized-motor" else pots.disconnected
        broken[r_unit, a_unit] += int(entry.value)
    read_all_wipers(pots)


@compiled(allocates=False)
def _look_before_slide(machine: Machine, at_us: int) -> None:
    catch_up(machine, at_us - 1)  # at equal times, the journal goes first
    look(machine, at_us)


_begin_segment = compiled(allocates=False)(begin_segment)
_turn = compiled(allocates=False)(turn)
