"""Hands in the machine. All but `select` go into its journal."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from marki import limits
from marki.api.build import FAULTS, Machine
from marki.common.random_streams import stream
from marki.console.console import Console, serial
from marki.console.controls.registry import among, control
from marki.errors import MarkiError

Fault = Literal["seized-motor", "pulled-lead", "dead-photocell", "stuck-off-relay"]


@control
def select(console: Console, /, knob: int) -> None:
    console.selected = among(knob, len(console.session.machine.a_unit), "potentiometer")


@control
def turn(console: Console, /, knob: int, volts: float) -> None:
    range_v = console.session.scenario.potentiometers.range_v
    with _changing(console) as machine:
        machine.turn_knob(knob, min(max(volts, -range_v), range_v))


@control
def replug(console: Console, /, lead: int, cell: int) -> None:
    most = limits.MARK1_LEADS_PER_S_UNIT
    with _changing(console) as machine:
        if not machine.scenario.crossbar and (machine.snapshot().lead_cell == cell).sum() >= most:
            raise MarkiError(f"All {most} sockets of that S-unit are taken. Choose another cell.")
        machine.move_lead(lead, among(cell, machine.device_count("dead-photocell"), "cell"))
    console.layout_serial = serial()


@control
def lamp(console: Console, /, brightness: Annotated[float, Field(ge=0, le=1)]) -> None:
    with _changing(console) as machine:
        machine.dim(brightness)


@control
def seize(console: Console, /, knob: int, on: bool) -> None:
    if on != (knob in console.session.machine.history.broken_by_hand("seized-motor")):
        with _changing(console) as machine:
            (machine.fail if on else machine.repair)("seized-motor", knob)


@control
def damage(console: Console, /, kind: Fault, share: Annotated[float, Field(gt=0, le=1)]) -> None:
    """Break a random share of all the devices of a kind, from those that are still whole."""
    with _changing(console) as machine:
        count, history = machine.device_count(kind), machine.history
        order = stream(machine.scenario.seed, "damage", len(history.hand_entries)).permutation(
            count
        )
        whole = order[~np.isin(order, history.broken_by_hand(kind))]
        machine.fail(kind, whole[: round(share * count)])


@control
def repair(console: Console, /) -> None:
    with _changing(console) as machine:
        for kind in FAULTS:
            while len(broken := machine.history.broken_by_hand(kind)):
                machine.repair(kind, broken)
        machine.dim(1.0)


@contextlib.contextmanager
def _changing(console: Console) -> Iterator[Machine]:
    console.session.check_room_in_journal()
    yield console.session.machine
    console.session.follow_change()
    console.past, console.unsaved = None, True
