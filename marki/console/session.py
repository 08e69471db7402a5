"""One machine at the console, with its tray and its learning curve."""

import math

from marki import limits
from marki.api.build import Entry, Machine
from marki.console.curve import Curve
from marki.console.tray import Tray
from marki.errors import MarkiError


class Session:
    """However its lessons are cut up or paced, they leave the machine the same."""

    def __init__(self, machine: Machine) -> None:
        if (knobs := len(machine.a_unit)) > limits.CONSOLE_KNOBS:
            machine.history.close()
            raise MarkiError(
                f"This machine has {knobs:,} potentiometers, and the console shows up to"
                f" {limits.CONSOLE_KNOBS:,}. Use marki run and marki trace for it."
            )
        self.machine, self.scenario = machine, machine.scenario
        self.tray, self.curve = Tray(machine.stimuli, machine.code), Curve(machine)
        self.by_hand = False  # the presentation that is under way, or was the last
        self.changed_at: list[int] = []  # the presentations after which the journal acted
        machine.simulation.on_entry = self._mark

    @property
    def resting(self) -> bool:
        """The course is over, and the next lesson begins another."""
        return self.machine.finished and not self.machine.busy and bool(self.machine.epochs)

    def begin_lessons(self, most: int) -> None:
        """Have the automatic operator start on its next presentations, within one epoch."""
        machine = self.machine
        if not self.tray:
            raise MarkiError("The tray is empty. Teach a drawing first, or choose a scenario.")
        if machine.finished:
            machine.begin_again()
        if machine.finished:
            raise MarkiError("training.epochs is 0, so the operator has nothing to do.")
        left = len(self.tray) - machine.shown_in_epoch
        machine.lessons(min(most, left, self.curve.due - machine.presentations))
        self.by_hand = False

    def begin_by_hand(self, slide: int, label: int) -> None:
        self.machine.teach(slide, label)
        self.by_hand = True

    def play_until(self, until_us: float = math.inf) -> bool:
        """Go on up to and including an instant. Says whether the lessons came to their end."""
        machine = self.machine
        if machine.busy and machine.advance(until_us):
            if self.by_hand or machine.finished or machine.presentations >= self.curve.due:
                self.curve.measure(changed=self.by_hand)
            return True
        return not machine.busy

    def halt(self) -> None:
        """Finish the presentation in hand at once, and let every change reach the A-units."""
        self.play_until()
        before_s = self.machine.time_s
        self.machine.settle()
        if self.machine.time_s > before_s:
            self.curve.measure(changed=True)

    def check_room_in_journal(self) -> None:
        if len(self.machine.simulation.journal) >= limits.CONSOLE_ENTRIES:
            raise MarkiError(
                f"The journal is full, at {limits.CONSOLE_ENTRIES:,} changes. Save this machine"
                " and start another."
            )

    def follow_change(self) -> None:
        """Something was just done to the machine, perhaps in the middle of a pulse."""
        if self.machine.busy:
            self.curve.restart()
            self.play_until(self.machine.env.now + 1)
        if not self.machine.busy:
            self.halt()

    def change_tray(self, *, new_course: bool = True) -> None:
        """Between lessons, hand the operator the tray as it is now."""
        self.machine.replace_slides(self.tray.stimuli, self.tray.code)
        if new_course:
            self.machine.begin_again()
            self.curve.measure(changed=True)

    def _mark(self, entry: Entry) -> None:
        if self.machine.presentations not in self.changed_at[-1:]:
            self.changed_at.append(self.machine.presentations)
