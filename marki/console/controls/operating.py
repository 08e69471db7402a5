"""The automatic operator's keys."""

from typing import Annotated

from pydantic import Field

from marki.console.console import Console
from marki.console.controls.registry import control
from marki.console.pace import Step


@control
def run(console: Console, /) -> None:
    by_hand = console.session.by_hand and console.session.machine.busy
    if by_hand and console.pace.goal == "stop":  # a lesson that was paused goes on
        return console.pace.aim("presentation")
    if by_hand:
        console.pace.halt()
    console.pace.aim("end")
    console.stand = console.past = console.forced = None
    return None


@control
def pause(console: Console, /) -> None:
    console.pace.goal = "stop"
    if not console.session.machine.busy:
        console.pace.halt()


@control
def step(console: Console, /, by: Step) -> None:
    by_hand = console.session.by_hand and console.session.machine.busy
    if by == "epoch":
        console.pace.halt()
    console.pace.step(by)
    if by == "epoch" or not by_hand:
        console.stand = console.past = console.forced = None


@control
def speed(console: Console, /, times: Annotated[float, Field(ge=1e-3, le=1e6)] | None) -> None:
    console.pace.speed = times


@control
def software_curves(console: Console, /, on: bool) -> None:
    console.set_software_curves(on)
