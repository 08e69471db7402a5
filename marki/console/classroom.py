"""A class: the teacher's seat, and one for each student's browser."""

import itertools
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from marki import limits
from marki.api.plans import MachinePlan
from marki.common.arrays import Bytes
from marki.common.wording import counted
from marki.console.allowance import Allowance
from marki.console.console import Console, Handout, Pile
from marki.console.machines import for_a_student
from marki.console.panel import packed
from marki.console.roles import Role
from marki.console.room import Room
from marki.console.seat import Seat
from marki.console.serials import serial
from marki.console.tray import Tray
from marki.errors import MarkiError

_UNUSED_S = 120.0  # how long a machine that was never touched outlasts its page
_CURVE_POINTS = 60


@dataclass
class Student:
    number: int
    seat: Seat
    joined_s: float
    dismissed: bool = False

    @property
    def name(self) -> str:
        return self.seat.console.student or f"Student {self.number}"

    @property
    def tray(self) -> Tray:
        return self.seat.console.session.tray


class _Drawing(NamedTuple):
    name: str
    student: Student
    light: Bytes


class Classroom(Room):
    """Trays and curves never change in place, so the teacher reads them without locking a seat."""

    def __init__(self, teacher: Console, plan: MachinePlan, idle_s: float) -> None:
        super().__init__(teacher)
        teacher.classroom, self.teacher_key = self, secrets.token_urlsafe(16)
        self.students: dict[str, Student] = {}  # by the secret in each one's cookie
        self.unseated_time = Allowance(0.5, 12.0)  # for all who have no seat yet
        self._plan, self._idle_s, self._numbers = for_a_student(plan), idle_s, itertools.count(1)
        self._handout: Handout | None = None

    @property
    def own_path(self) -> str:
        return f"{self.prefix}/teacher/?key={self.teacher_key}"

    async def admit(self) -> str:
        """A machine for a new student. Returns the secret that leads to it."""
        machines = self.seat.console.machines
        self._require_room()
        console = await self.scheduler.run(
            "record", lambda: Console(None, machines, Role.STUDENT, self._plan)
        )
        self._require_room()  # others may have come in meanwhile
        number, secret = next(self._numbers), secrets.token_urlsafe(16)
        console.handout = self._handout
        self.students[secret] = Student(number, Seat(console, self.scheduler), console.touched_s)
        return secret

    def _require_room(self) -> None:
        if len(self.students) >= limits.CLASS_MACHINES:
            raise MarkiError(
                f"The class is full, at {limits.CLASS_MACHINES} machines. Ask the teacher to drop"
                " one."
            )

    def dismiss(self, number: int) -> None:
        self._numbered(number).dismissed = True

    async def tick(self) -> None:
        await super().tick()
        for secret, student in list(self.students.items()):
            if self._has_left(student, time.monotonic()) and not student.seat.lock.locked():
                await self.students.pop(secret).seat.close()

    def _has_left(self, student: Student, now_s: float) -> bool:
        touched_s = student.seat.console.touched_s
        unused = touched_s == student.joined_s and now_s > student.seat.seen_s + _UNUSED_S
        return student.dismissed or unused or now_s > touched_s + self._idle_s

    async def close(self) -> None:
        for student in self.students.values():
            await student.seat.close()
        await super().close()

    # For the teacher.

    def overview(self) -> list[dict[str, Any]]:
        rows = []
        for student in self.students.values():
            console, tray = student.seat.console, student.tray
            points = console.session.curve.points
            rows.append(
                {
                    "number": student.number,
                    "name": student.name,
                    "title": console.session.scenario.title,
                    "tray": tray.serial,
                    "slides": len(tray),
                    "curve": [*points[: -1 : 1 + len(points) // _CURVE_POINTS], *points[-1:]],
                }
            )
        return rows

    def drawings(self, number: int) -> list[dict[str, Any]]:
        """The slides that a student made, by class."""
        tray = self._numbered(number).tray
        return [
            {"name": tray.names[word], "count": len(light), "light": packed(light)}
            for word, light in _own_slides(tray)
        ]

    def pooled(self, into: Tray) -> tuple[Pile, ...]:
        """A pile for each name. The largest are offered the free lamps."""
        piles, free = [], len(into.free_words)
        for found in sorted(self._new_drawings(into), key=len, reverse=True):
            (name, first), students = found[0][:2], {one.student.number for one in found}
            needs_lamp = bool(name) and into.word_called(name) not in into.taught
            free -= needs_lamp
            suggested = "" if needs_lamp and free < 0 else name
            source = first.name if len(students) == 1 else counted(len(students), "student")
            title = f"“{name}”, from {source}" if name else f"A lamp with no name, from {source}"
            sources = np.array([f"student {one.student.number}" for one in found])
            piles.append(Pile(title, np.stack([one.light for one in found]), sources, suggested))
        return tuple(piles)

    def _new_drawings(self, into: Tray) -> Iterable[list[_Drawing]]:
        """Those that a tray lacks, by name. Two lamps with no name need not mean the same."""
        seen, groups = set(map(bytes, into.light)), defaultdict(list)
        for student in self.students.values():
            tray = student.tray
            for word, light in _own_slides(tray) if tray.side == into.side else ():
                name = tray.given_names[word]
                for slide in light:
                    if bytes(slide) not in seen:
                        seen.add(bytes(slide))
                        kind = name.casefold() or (student.number, word)
                        groups[kind].append(_Drawing(name, student, slide))
        return groups.values()

    def offer(self, handout: Handout) -> None:
        """To all who are here, and all who come later."""
        self._handout = handout
        for student in self.students.values():
            student.seat.console.handout, student.seat.console.version = handout, serial()

    def _numbered(self, number: int) -> Student:
        for student in self.students.values():
            if student.number == number:
                return student
        raise MarkiError(f"Student {number} has left.")


def _own_slides(tray: Tray) -> list[tuple[int, Bytes]]:
    light, words = tray.light[tray.first_own :], tray.slide_words[tray.first_own :]
    return [(word, light[words == word]) for word in np.unique(words).tolist()]
