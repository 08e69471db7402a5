"""Everything that the page shows. It is kept here, so that reloading the page loses nothing."""

import gc
import itertools
import logging
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from marki.api.build import Explanation, Machine, Simulation
from marki.api.plans import MachinePlan, is_run, plan_from
from marki.api.run import load_run
from marki.api.software_curves import SoftwareCurves
from marki.common.arrays import Bytes
from marki.console.curve import examined
from marki.console.machines import blank
from marki.console.pace import Pace
from marki.console.run_store import RunStore
from marki.console.session import Session
from marki.settings.loading import Overrides
from marki.stimuli import is_blank

_SERIALS = itertools.count(secrets.randbelow(2**40))  # unlike those of an earlier console


def serial() -> int:
    """A new number, by which the page knows that what it fetched is out of date."""
    return next(_SERIALS)


@dataclass
class Stand:
    """What is held before the camera. A twin looks at it until it is taught."""

    light: Bytes
    picture: Bytes | None = None  # before framing
    name: str = "drawing"
    slide: int | None = None  # its place in the tray, once it has one
    lessons: int = 0  # by hand, since it was put here
    ours: bool = True  # made here, so that it may be filed under another class
    serial: int = field(default_factory=serial)


@dataclass(frozen=True)
class Past:
    """An earlier moment of the session, rebuilt from its record."""

    simulation: Simulation
    explanation: Explanation | None  # of the presentation that had just ended


class Console:
    """With no run store it is a kiosk's: it keeps no record and touches no file."""

    session: Session
    stand: Stand | None
    past: Past | None
    software_curves: SoftwareCurves | None
    forced: int | None  # the word on the forcing switches
    selected: int  # a potentiometer, and with it its A-unit
    unsaved: bool  # there is work by hand that no run folder holds

    def __init__(self, run_store: RunStore | None, overrides: Overrides | None = None) -> None:
        self.run_store, self.overrides = run_store, overrides or {}
        self.demonstrating = False
        self.trouble = ""  # why the machine last stopped by itself
        self._blank = blank(self.overrides)
        self._seat(self._session_for(self._blank), speed=1.0)

    def start_blank(self) -> None:
        self.start(self._blank)

    def start(self, plan: MachinePlan) -> None:
        self._replace(self._session_for(plan))

    def open(self, source: str | Path) -> None:
        """A run folder, a scenario or DATA."""
        if is_run(source):
            self._replace(Session(Machine.continuing(load_run(source))))
        else:
            self.start(plan_from(source, self.overrides))

    def advance(self) -> None:
        try:
            self.pace.advance()
        except Exception as error:  # such as a full disk under the record; the panel must live on
            logging.getLogger("marki").error("The machine has stopped: %r", error)
            self.pace.goal, self.trouble = "stop", f"The machine has stopped: {error}"

    def put_on_stand(self, stand: Stand | None) -> None:
        self.pace.halt()
        self.stand, self.past = stand, None

    def tray_changed(self, *, new_course: bool = True) -> None:
        self.session.change_tray(new_course=new_course)
        self.layout_serial, self.unsaved = serial(), True
        if new_course and self.software_curves:
            self.set_software_curves(True)

    def set_software_curves(self, on: bool) -> None:
        if self.software_curves:
            self.software_curves.stop()
        self.software_curves = None
        if on:
            self.session.play_until()
            machine = self.session.machine
            scored = examined(machine.stimuli.test or machine.stimuli.train)
            self.software_curves = SoftwareCurves(machine, scored)

    @property
    def shown(self) -> Simulation:
        return self.past.simulation if self.past else self.session.machine.simulation

    @property
    def slide(self) -> int | None:
        """The tray's slide that is before the camera."""
        if self.stand:
            return self.stand.slide
        if self.past:
            return self.past.explanation.slide if self.past.explanation else None
        machine = self.session.machine
        tape = machine.simulation.tape or machine.history.last_tape
        return int(tape.slide[-1]) if tape and not self.session.by_hand else None

    @property
    def light(self) -> Bytes:
        if self.stand:
            return self.stand.light
        side, slide = self.session.tray.stimuli.recipe.side, self.slide
        if slide is None:
            return np.zeros((side, side), np.uint8)
        return self.session.machine.simulation.light_of(slide)

    @property
    def blank(self) -> bool:
        """Whether there is nothing to see. A tray's slide counts, even if it is all one tone."""
        return self.slide is None and bool(is_blank(self.light))

    def close(self) -> None:
        self.set_software_curves(False)
        self.session.machine.history.close()

    def _session_for(self, plan: MachinePlan) -> Session:
        return Session(Machine.planned(plan, recorded=bool(self.run_store)))

    def _replace(self, session: Session) -> None:
        self.close()
        self._seat(session, self.pace.speed)
        gc.collect()  # a simulation is full of cycles, and the collector does not weigh arrays

    def _seat(self, session: Session, speed: float | None) -> None:
        self.session, self.pace = session, Pace(session, speed)
        self.stand = self.past = self.software_curves = self.forced = None
        self.selected, self.unsaved, self.layout_serial = 0, False, serial()
