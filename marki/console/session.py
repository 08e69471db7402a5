"""One machine at the console, with its tray and its learning curve: all that a saved run keeps."""

import bisect
import contextlib
import copy
import math
from collections.abc import Callable

import numpy as np

from marki import limits
from marki.api.build import Entry
from marki.api.editable import EditableMachine
from marki.api.history import Moment, last_correction_of
from marki.common.arrays import Bools, Ints
from marki.console.curve import Curve
from marki.console.roles import Caps
from marki.console.serials import serial
from marki.console.tray import Tray, new_numbers
from marki.errors import MarkiError

_LEAST_BOOKMARK_BYTES = 450_000  # from the growth of memory in benchmarks/classroom.py


class Session:
    """However its lessons are cut up or paced, they leave the machine the same."""

    def __init__(self, machine: EditableMachine, caps: Caps) -> None:
        self.scenario, self.caps = machine.scenario, caps
        self._attach(machine)
        self.tray, self.curve = Tray.of(machine.stimuli, machine.code), Curve.of(machine)
        # A run that does not say which lessons were by hand most likely began with them.
        untallied = machine.presentations - sum(machine.history.epoch_lengths)
        self.hand_lessons: Ints = 1 + np.arange(untallied)  # their presentations
        self.hand_word: int | None = None  # that the lesson under way teaches, if it is by hand
        self.revision = self.saved_revision = serial()
        self.saved_as = ""
        self.finding_correction = machine.history.origin is not None
        self._stored_correction: Moment | None = None  # an opened run's last

    def _attach(self, machine: EditableMachine) -> None:
        self.machine, machine.simulation.on_entry = machine, self._mark

    def _mark(self, entry: Entry) -> None:
        self.curve.mark(self.machine.presentations)

    @property
    def unsaved(self) -> bool:
        return self.revision != self.saved_revision

    @property
    def resting(self) -> bool:
        """The course is over, and the next lesson begins another."""
        return self.machine.finished and not self.machine.busy and bool(self.machine.epochs)

    @property
    def can_run(self) -> bool:
        room = self.machine.presentations < self.caps.presentations
        return room and bool(self.tray) and self.scenario.training.epochs > 0

    # Lessons.

    def begin_lessons(self, most: int) -> None:
        """Have the automatic operator start on its next presentations, within one epoch."""
        machine = self.machine
        self.check_can_run()
        if machine.finished:
            machine.begin_again()
        left = len(self.tray) - machine.shown_in_epoch
        machine.lessons(min(most, left, max(self.curve.due - machine.presentations, 1)))
        self._begun()

    def check_can_run(self) -> None:
        if not self.tray:
            raise MarkiError("The tray is empty. Teach a drawing first, or choose a scenario.")
        if not self.scenario.training.epochs:
            raise MarkiError("This machine's scenario has no epochs. Teach it by hand.")
        if not self.can_run:
            raise MarkiError(
                f"A machine here stops at {self.caps.presentations:,} presentations. Download its"
                " run, and choose another machine."
            )

    def begin_by_hand(self, slide: int, word: int) -> None:
        self.machine.teach(slide, self.tray.taught.index(word))
        self.hand_lessons = np.append(self.hand_lessons, self.machine.presentations + 1)
        self.hand_word = word
        self._begun()

    def _begun(self) -> None:
        self.machine.advance(self.machine.env.now)  # the slide changes
        self.note_change()

    def play_until(self, until_us: float = math.inf) -> bool:
        """Go on up to and including an instant. Says whether the lessons came to their end."""
        if self.machine.busy and self.machine.advance(until_us):
            self._ended()
        return not self.machine.busy

    def _ended(self) -> None:
        machine, by_hand, self.hand_word = self.machine, self.hand_word is not None, None
        if by_hand or machine.finished or machine.presentations >= self.curve.due:
            self.curve.measure(machine, changed=by_hand)

    # Changes.

    def note_change(self) -> None:
        self.revision = serial()

    def check_room_in_journal(self) -> None:
        if len(self.machine.simulation.journal) >= limits.CONSOLE_ENTRIES:
            raise MarkiError(
                f"The journal is full, at {limits.CONSOLE_ENTRIES:,} changes. Keep this run, and"
                " choose another machine."
            )

    def follow_change(self) -> None:
        """Something was just done to the machine. It shows at once, even in mid-presentation."""
        machine = self.machine
        self.note_change()
        machine.let_changes_through()
        if machine.busy:
            self.curve.restart(machine)
        else:
            self.hand_word = None
            self.curve.measure(machine, changed=True)

    def rename(self, tray: Tray) -> None:
        """The same slides under other names. The machine need not stop for that."""
        self.tray = tray
        self.note_change()

    def change_tray(self, tray: Tray, kept: Bools | None = None) -> None:
        """Between lessons. The operator starts afresh. `kept` says which old slides are in it."""
        if len(tray) > max(self.caps.slides, len(self.tray)):
            raise MarkiError(f"The tray holds {self.caps.slides:,} slides. Remove some first.")
        self._hand_over(tray, kept)
        self.rename(tray)
        self.machine.begin_again()
        self.curve.measure(self.machine, changed=True)

    def prepare_to_save(self) -> None:
        if not self.tray:
            raise MarkiError("There is nothing to keep yet. Teach the machine a drawing first.")
        if self.machine.stimuli is not self.tray.stimuli:
            self._hand_over(self.tray)

    def _hand_over(self, tray: Tray, kept: Bools | None = None) -> None:
        slides = np.arange(len(self.tray)) if kept is None else new_numbers(kept)
        classes = new_numbers(np.isin(self.tray.taught, tray.taught))
        self.machine.replace_slides(tray.stimuli, tray.code, slides, classes)

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the session back to this instant."""
        mark, curve = self.machine.bookmark(), copy.copy(self.curve)
        rest = self.tray, self.hand_lessons, self.hand_word, self.revision

        def go_back() -> None:
            self._attach(self.machine.back_at(mark))
            self.tray, self.hand_lessons, self.hand_word, self.revision = rest
            self.curve = curve

        return go_back

    @property
    def bookmark_bytes(self) -> int:
        """Roughly the most that one can keep alive, in memory and on disk."""
        knobs, presentations = len(self.machine.a_unit), self.machine.presentations
        return _LEAST_BOOKMARK_BYTES + 200 * knobs + 2 * self.tray.light.nbytes + 8 * presentations

    # The past.

    def epoch_of(self, presentation: int) -> int:
        """How many epochs had begun by the end of a presentation."""
        by_operator = presentation - bisect.bisect_right(self.hand_lessons, presentation)
        return int(
            np.searchsorted(np.cumsum([0, *self.machine.history.epoch_lengths]), by_operator)
        )

    def end_of_epoch_after(self, presentation: int) -> int:
        """The first presentation after this one that ends an epoch, or else the latest."""
        hands = self.hand_lessons
        ends = np.cumsum(self.machine.history.epoch_lengths, dtype=np.int64)
        ends += np.searchsorted(hands - 1 - np.arange(len(hands)), ends)  # add the lessons before
        return int(ends[ends > presentation].min(initial=self.machine.presentations))

    @property
    def last_correction(self) -> Moment | None:
        return self.machine.history.last_correction() or self._stored_correction

    def find_stored_correction(self) -> None:
        """It takes a replay, which may be done in another thread."""
        if origin := self.machine.history.origin:
            with contextlib.suppress(MarkiError):  # History says why, if it is asked
                self._stored_correction = last_correction_of(origin)
        self.finding_correction = False
