"""Hands in the machine. Whatever they change goes into its journal."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from marki import limits
from marki.api.build import FAULTS, Machine
from marki.api.history import brightness_at
from marki.common.random_streams import stream
from marki.console.console import Console
from marki.console.controls.registry import among, control
from marki.console.roles import Role
from marki.errors import MarkiError

Fault = Literal["seized-motor", "pulled-lead", "dead-photocell", "stuck-off-relay"]

_TIMED = "The scenario's own faults keep to their own times."


@control(Role.VISITOR)
def select(console: Console, /, knob: int) -> None:
    console.selected = among(knob, len(console.session.machine.a_unit), "potentiometer")
    console.lead_in_hand = None


@control(Role.STUDENT)
def turn(console: Console, /, knob: int, volts: float) -> None:
    range_v = console.session.scenario.potentiometers.range_v
    with changing(console, f"turn of knob {knob}", continued=True) as machine:
        machine.turn_knob(knob, min(max(volts, -range_v), range_v))


@control(Role.STUDENT)
def pick_up(console: Console, /, lead: int | None) -> None:
    if lead is not None:
        console.require_present()
        among(lead, console.session.machine.device_count("pulled-lead"), "lead")
    console.lead_in_hand = lead


@control(Role.STUDENT)
def plug_in(console: Console, /, cell: int) -> None:
    most = limits.MARK1_LEADS_PER_S_UNIT
    with changing(console, "move of a lead") as machine:
        if (lead := console.lead_in_hand) is None:
            raise MarkiError(
                "To move a lead here, first press it in the A-unit's list on the desk."
            )
        if not machine.scenario.crossbar and (machine.snapshot().lead_cell == cell).sum() >= most:
            raise MarkiError(f"All {most} sockets of that S-unit are taken. Choose another cell.")
        machine.move_lead(lead, among(cell, machine.device_count("dead-photocell"), "cell"))
    console.lead_in_hand = None


@control(Role.STUDENT)
def dim(console: Console, /, brightness: Annotated[float, Field(ge=0, le=1)]) -> None:
    with changing(console, "dimming", continued=True) as machine:
        machine.dim(brightness)


@control(Role.STUDENT)
def seize(console: Console, /, knob: int, on: bool) -> None:
    with changing(console, "seizure" if on else "repair") as machine:
        if on == (knob in machine.history.broken_by_hand("seized-motor")):
            raise MarkiError("That motor is seized already." if on else _TIMED)
        (machine.fail if on else machine.repair)("seized-motor", knob)


@control(Role.STUDENT)
def damage(console: Console, /, kind: Fault, share: Annotated[float, Field(gt=0, le=1)]) -> None:
    """Break a random share of all the devices of a kind, from those that are still whole."""
    with changing(console, "damage") as machine:
        broken, entries = machine.snapshot().broken[kind], len(machine.history.hand_entries)
        if broken.all():
            raise MarkiError("All of those are broken already.")
        order = stream(machine.scenario.seed, "damage", entries).permutation(len(broken))
        machine.fail(kind, order[~broken[order]][: max(round(share * len(broken)), 1)])


@control(Role.STUDENT)
def repair(console: Console, /) -> None:
    with changing(console, "repair") as machine:
        history, now_us = machine.history, machine.simulation.now_us
        entries = len(history.hand_entries)
        for kind in FAULTS:
            while len(broken := history.broken_by_hand(kind)):
                machine.repair(kind, broken)
        scenarios_own = brightness_at(history.timed_entries, now_us + 1)
        if brightness_at(machine.simulation.journal, now_us + 1) != scenarios_own:
            machine.dim(scenarios_own)
        if len(history.hand_entries) == entries:
            raise MarkiError(_TIMED if history.timed_entries else "Nothing is broken.")


@contextlib.contextmanager
def changing(console: Console, what: str, *, continued: bool = False) -> Iterator[Machine]:
    with console.undoable(what, continued=continued):
        console.session.check_room_in_journal()
        yield console.session.machine
        console.session.follow_change()
