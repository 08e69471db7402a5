"""The console's whole state. The page, and the guide line with it, is a function of this.

    Mode           What is going on                        The camera sees
    ------------   -------------------------------------   ------------------------------
    STILL          nothing, between presentations          the stand, or the last slide
    LESSON         one presentation, taught by hand        the stand
    RUNNING        the automatic operator                  the operator's slide
    PAUSED         either of those, in mid-presentation    the same
    HISTORY        an earlier moment, which is read-only   that moment's slide

A forcing switch is an order that waits: it stays thrown through drawing and wiping, and springs
back when Reinforce has carried it out. So no figure is ever filed by a switch that was meant for
the one before.
"""

import contextlib
import errno
import gc
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from marki.api.build import Simulation, Snapshot
from marki.api.editable import EditableMachine
from marki.api.history import Moment
from marki.api.plans import MachinePlan, is_run, plan_from
from marki.api.run import load_run
from marki.api.software_curves import SoftwareCurves
from marki.common.arrays import Array, Bytes
from marki.common.progress import Progress, unwatched
from marki.console import saving
from marki.console.curve import examined
from marki.console.machines import Machines, check_knobs, for_a_student
from marki.console.pace import Pace
from marki.console.roles import Role
from marki.console.serials import serial
from marki.console.session import Session
from marki.console.tray import Tray
from marki.errors import MarkiError
from marki.stimuli import is_blank

if TYPE_CHECKING:
    from marki.console.classroom import Classroom

_MOST_UNDOS = 30

Strokes = list[list[tuple[int, int]]]
"""Lines through points, in thousandths of the slate's width."""


class Mode(StrEnum):
    STILL = auto()
    LESSON = auto()
    RUNNING = auto()
    PAUSED = auto()
    HISTORY = auto()


@dataclass(frozen=True, eq=False)
class Stand:
    """What a hand holds before the camera. A twin looks at it until it is taught."""

    light: Bytes
    source: str = "slide"  # or "drawing", "switches" or a picture's name
    strokes: Strokes | None = None
    picture: Bytes | None = None  # before framing
    slide: int | None = None  # its place in the tray, once it is filed
    lessons: int = 0  # by hand, since it was put here
    serial: int = field(default_factory=serial, init=False)


@dataclass(frozen=True, eq=False)
class Pile:
    """Slides of one kind, which wait to be told their class."""

    title: str
    light: Bytes
    sources: Array
    suggested: str = ""  # the class's name
    serial: int = field(default_factory=serial, init=False)


class Handout(NamedTuple):
    """A teacher's tray, and the machine that goes with it."""

    plan: MachinePlan
    tray: Tray


class Undo(NamedTuple):
    what: str
    go_back: Callable[[], None]


class Console:
    session: Session
    pace: Pace
    stand: Stand | None
    forced: int | None  # the word on the forcing switches
    past: Moment | None
    piles: tuple[Pile, ...]
    lead_in_hand: int | None
    selected: int  # a potentiometer, and with it its A-unit
    software_curves: SoftwareCurves | None
    undos: list[Undo]

    def __init__(
        self,
        run_store: saving.RunStore | None = None,
        machines: Machines | None = None,
        role: Role = Role.OWNER,
        plan: MachinePlan | None = None,
    ) -> None:
        self.run_store, self.machines, self.role = run_store, machines or Machines(), role
        self.version = serial()  # new whenever there may be something else to show
        self.touched_s = time.monotonic()
        self.trouble = ""  # why the machine last stopped by itself
        self.progress: Progress = unwatched  # of a long job
        self.demonstrating = False  # a kiosk's
        self.wipe_in_s: int | None = None  # a kiosk's, once that is near
        self.classroom: Classroom | None = None  # a teacher's
        self.student = ""  # a student's name
        self.handout: Handout | None = None  # a student's, until it is taken or declined
        self._install(self._session_for(plan or self.machines.blank), speed=1.0)

    # What follows from the state.

    @property
    def mode(self) -> Mode:
        if self.past:
            return Mode.HISTORY
        if self.pace.goal == "stop":
            return Mode.PAUSED if self.session.machine.busy else Mode.STILL
        return Mode.LESSON if self.pace.goal == "presentation" else Mode.RUNNING

    @property
    def shown(self) -> Simulation:
        return self.past.simulation if self.past else self.session.machine.simulation

    @property
    def held(self) -> Stand | None:
        """The stand, unless History is on show."""
        return None if self.past else self.stand

    @property
    def slide(self) -> int | None:
        """The number of the slide that is before the camera, if it has one."""
        if self.past:
            return self.past.explanation.slide if self.past.explanation else None
        if self.stand:
            return self.stand.slide
        machine = self.session.machine
        tape = machine.simulation.tape or machine.history.last_tape
        return int(tape.slide[-1]) if tape else None

    @property
    def light(self) -> Bytes:
        if self.held:
            return self.held.light
        if (slide := self.slide) is None:
            return np.zeros((self.session.tray.side,) * 2, np.uint8)
        return self.shown.light_of(slide)

    @property
    def blank(self) -> bool:
        """Whether there is nothing to see. A tray's slide counts, even if it is all one tone."""
        return self.slide is None and bool(is_blank(self.light))

    @property
    def filed_as(self) -> int | None:
        """The word of the slide on the stand."""
        stand = self.held
        return (
            None
            if not stand or stand.slide is None
            else int(self.session.tray.slide_words[stand.slide])
        )

    @property
    def refiles(self) -> bool:
        """Whether Reinforce would move that slide to another class."""
        return self.filed_as is not None and self.forced not in (None, self.filed_as)

    def snapshot(self) -> Snapshot:
        """Every device as the panel shows it."""
        machine = self.session.machine
        if self.past or machine.busy or (self.slide is not None and not self.stand):
            return self.shown.snapshot()
        return machine.snapshot(self.light)

    def answer(self, seen: Snapshot) -> int | None:
        """The word of the class nearest the meters."""
        taught = self.session.tray.taught
        return (
            taught[self.session.machine.answer(seen.meter_v)] if taught and not self.blank else None
        )

    # Changing it.

    def require_present(self) -> None:
        if self.past:
            raise MarkiError("History cannot be changed. Go back to the present first.")

    def put_on_stand(self, stand: Stand) -> None:
        self.require_present()
        self.pace.halt()
        self.stand = stand

    def clear_stand(self) -> None:
        self.put_on_stand(Stand(np.zeros_like(self.light), "drawing", []))

    @contextlib.contextmanager
    def undoable(self, what: str, *, continued: bool = False) -> Iterator[None]:
        """Around a change to the machine or its tray. A `continued` one may join the last."""
        self.require_present()
        session, revision = self.session, self.session.revision
        go_back, before = session.bookmark(), (self.stand, self.piles, session.tray.stimuli.train)
        joins = continued and self.undos and self.undos[-1].what == what

        def undo() -> None:
            slides = session.tray.stimuli.train
            go_back()
            self.stand, self.piles, _ = before
            self._follow_slides(slides)

        try:
            yield
        finally:
            if session.revision != revision and not joins:
                self.remember(what, undo)
            self._follow_slides(before[-1])

    def remember(self, what: str, go_back: Callable[[], None]) -> None:
        room = min(self.role.caps.undo_bytes // self.session.bookmark_bytes, _MOST_UNDOS)
        self.undos = [*self.undos, Undo(what, go_back)][-max(room, 2) :]

    def undo(self) -> str:
        self.require_present()
        if not self.undos:
            raise MarkiError("There is nothing to undo.")
        what, go_back = self.undos.pop()
        machine = self.session.machine
        go_back()
        if self.session.machine is not machine:
            self.pace.goal, self.forced, self.lead_in_hand = "stop", None, None
        return what

    def set_software_curves(self, on: bool) -> None:
        machine = self.session.machine
        scored = examined(machine.stimuli.test or machine.stimuli.train)
        self.software_curves = SoftwareCurves(machine, scored) if on else None

    def _follow_slides(self, before: object) -> None:
        if self.software_curves and self.session.tray.stimuli.train is not before:
            self.set_software_curves(True)

    # Letting time pass.

    def advance(self) -> None:
        try:
            self.pace.advance()
        except Exception as error:  # the panel must live on
            if not isinstance(error, MarkiError | OSError):
                logging.getLogger("marki").exception("The machine has stopped: %r", error)
            self.pace.goal, self.trouble = "stop", in_words(error)
        self.version = serial()

    def background_job(self) -> Callable[[], None] | None:
        """What is left to work out for the desk. It may be done in another thread."""
        if self.session.finding_correction:
            return self.session.find_stored_correction
        curves = self.software_curves
        return curves.go_on if curves and curves.learning else None

    # Other machines.

    def start(self, plan: MachinePlan, tray: Tray | None = None) -> None:
        session = self._session_for(plan)
        session.tray = tray or session.tray
        self.change_to(session)

    def open(self, source: str | Path) -> None:
        """A run folder, a scenario or DATA."""
        if is_run(source):
            self.change_to(saving.opened(load_run(source), self.role.caps))
        else:
            self.start(plan_from(source, self.machines.overrides, self.progress))

    def change_to(self, session: Session) -> None:
        """The machine that was here is kept for Undo, but not any before that one."""
        old, stand = self.session, self.stand

        def go_back() -> None:
            self.session.machine.history.close()
            self._install(old, self.pace.speed)
            self.stand = stand

        self._install(session, self.pace.speed)
        self.remember("change of machine", go_back)
        gc.collect()  # a simulation is full of cycles, and the collector does not weigh arrays

    def close(self) -> None:
        self.session.machine.history.close()
        self.undos = []
        gc.collect()  # which removes the records that only Undo still needed

    def _session_for(self, plan: MachinePlan) -> Session:
        check_knobs(plan.parts.motor_gain.size, self.role.caps)
        plan = for_a_student(plan) if self.role is Role.STUDENT else plan
        machine = EditableMachine.planned(plan, recorded=self.role > Role.VISITOR)
        machine.settle()  # a scenario may begin by dialling weights in
        return Session(machine, self.role.caps)

    def _install(self, session: Session, speed: float | None) -> None:
        self.session, self.pace = session, Pace(session, speed)
        self.stand = self.past = self.software_curves = self.forced = self.lead_in_hand = None
        self.selected, self.piles, self.undos = 0, (), []


def in_words(error: Exception) -> str:
    """For the page, where a path or an errno is of no use."""
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Nothing is lost: make room on it, and try again."
    return f"A file could not be used: {error.strerror}. Nothing is lost."
