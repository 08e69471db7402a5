"""Hands in the machine. All but `select` go into its journal."""

from typing import Annotated, Literal

from pydantic import Field

from marki import limits
from marki.common.random_streams import stream
from marki.console.console import Console, serial
from marki.console.controls.registry import among, control
from marki.errors import MarkiError
from marki.hardware.journal import Kind, device_count

Fault = Literal["seized-motor", "pulled-lead", "dead-photocell", "stuck-off-relay"]


@control
def select(console: Console, /, knob: int) -> None:
    console.selected = among(knob, len(console.session.parts.motor_gain), "potentiometer")


@control
def turn(console: Console, /, knob: int, volts: float) -> None:
    range_v = console.session.scenario.potentiometers.range_v
    _enter(console, "turned-knob", [knob], min(max(volts, -range_v), range_v))


@control
def replug(console: Console, /, lead: int, cell: int) -> None:
    session, most = console.session, limits.MARK1_LEADS_PER_S_UNIT
    among(cell, len(session.parts.cell_gain), "cell")
    if not session.scenario.crossbar and (session.machine.board.cell == cell).sum() >= most:
        raise MarkiError(f"All {most} sockets of that S-unit are taken. Choose another cell.")
    _enter(console, "moved-lead", [lead], cell)
    console.layout_serial = serial()


@control
def lamp(console: Console, /, brightness: Annotated[float, Field(ge=0, le=1)]) -> None:
    _enter(console, "lamp", [], brightness)


@control
def seize(console: Console, /, knob: int, on: bool) -> None:
    if on != (("seized-motor", knob) in console.session.broken_by_hand()):
        _enter(console, "seized-motor", [knob], 1 if on else -1)


@control
def damage(console: Console, /, kind: Fault, share: Annotated[float, Field(gt=0, le=1)]) -> None:
    """Break a random share of all the devices of a kind, from those that are still whole."""
    session = console.session
    count, broken = device_count(kind, session.parts), session.broken_by_hand()
    order = stream(session.scenario.seed, "damage", len(session.hand_entries)).permutation(count)
    whole = [unit for unit in order.tolist() if (kind, unit) not in broken]
    _enter(console, kind, sorted(whole[: round(share * count)]), 1)


@control
def repair(console: Console, /) -> None:
    while broken := console.session.broken_by_hand():
        kind, _ = next(iter(broken))
        _enter(console, kind, sorted(unit for other, unit in broken if other == kind), -1)
    lamp(console, brightness=1.0)


def _enter(console: Console, kind: Kind, units: list[int], value: float) -> None:
    count = device_count(kind, console.session.parts)
    console.session.enter(kind, [among(unit, count, "device") for unit in units], value)
    console.past, console.unsaved = None, True
