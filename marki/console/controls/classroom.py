"""What passes between a teacher and the class."""

from dataclasses import replace

from marki.api.plans import MachinePlan
from marki.common.wording import counted
from marki.console.console import Console, Handout
from marki.console.controls.camera import require_camera
from marki.console.controls.registry import Name, control
from marki.console.machines import for_a_student
from marki.console.roles import Role
from marki.errors import MarkiError


@control(Role.STUDENT)
def sign(console: Console, /, name: Name) -> None:
    console.student = name


@control(Role.STUDENT, "record", "Building the machine")
def take_handout(console: Console, /, take: bool) -> str | None:
    handout, console.handout = console.handout, None
    if not (handout and take):
        return None
    console.start(handout.plan, handout.tray)
    return "This is a new machine, with the teacher's tray. Undo brings your own back."


@control(Role.TEACHER)
def pool(console: Console, /) -> None:
    """The students' drawings wait to be filed in the teacher's tray, a pile for each name."""
    assert console.classroom
    console.require_present()
    require_camera(console)
    if not (piles := console.classroom.pooled(console.session.tray)):
        raise MarkiError("The students have no drawings that are not in your tray already.")
    console.piles = piles


@control(Role.TEACHER)
def hand_out(console: Console, /) -> str:
    assert console.classroom
    session, tray = console.session, console.session.tray
    if not tray:
        raise MarkiError("Your tray is empty. Pool the drawings first, or choose a scenario.")
    plan = MachinePlan(session.scenario, tray.stimuli, session.machine.simulation.parts)
    console.classroom.offer(Handout(for_a_student(plan), replace(tray, first_own=len(tray))))
    return f"Every student is offered these {counted(len(tray), 'slide')}, on a new machine."


@control(Role.TEACHER)
def dismiss(console: Console, /, number: int) -> None:
    """Drop a student's machine."""
    assert console.classroom
    console.classroom.dismiss(number)
