"""The automatic operator's keys, and the way back through what it did."""

from typing import Annotated

from pydantic import Field

from marki.console.console import Console
from marki.console.controls.registry import control
from marki.console.pace import Step
from marki.console.roles import Role
from marki.errors import MarkiError


@control(Role.VISITOR)
def run(console: Console, /) -> None:
    console.require_present()
    if console.session.hand_word is not None and console.pace.goal == "stop":
        console.pace.aim("presentation")  # a lesson that was paused goes on
    else:
        _hand_to_operator(console, None)


@control(Role.VISITOR)
def pause(console: Console, /) -> None:
    console.pace.goal = "stop"


@control(Role.STUDENT, "record", "Stepping")
def step(console: Console, /, by: Step) -> None:
    """The past is kept by presentations, so there an event is one of those."""
    session = console.session
    if console.past:
        shown = console.shown.presentations
        wanted = session.end_of_epoch_after(shown) if by == "epoch" else shown + 1
        look_back(console, min(wanted, session.machine.presentations))
    elif session.hand_word is not None and by != "epoch":
        console.pace.step(by)
    else:
        _hand_to_operator(console, by)


def _hand_to_operator(console: Console, step: Step | None) -> None:
    session = console.session
    session.check_can_run()
    if session.hand_word is not None:
        console.pace.halt()
    with console.undoable("step" if step else "run"):
        if step:
            console.pace.step(step)
        else:
            console.pace.aim("end")
        session.note_change()
        console.stand = console.forced = None


@control(Role.STUDENT)
def speed(console: Console, /, times: Annotated[float, Field(ge=1e-3, le=1e6)] | None) -> None:
    console.pace.speed = times


@control(Role.STUDENT)
def software_curves(console: Console, /, on: bool) -> None:
    console.set_software_curves(on)


@control(Role.STUDENT, "record", "Playing the log again")
def look_back(console: Console, /, presentation: Annotated[int, Field(ge=0)] | None) -> None:
    """To just after a presentation. Beyond the latest, or with None, lies the present."""
    machine = console.session.machine
    if presentation is None or presentation > machine.presentations:
        console.past = None
    elif not console.session.tray:
        raise MarkiError("The tray is empty, so there is no history to show.")
    else:
        console.pace.halt()
        console.past, console.lead_in_hand = machine.history.after(presentation), None


@control(Role.STUDENT)
def present(console: Console, /) -> None:
    console.past = None
