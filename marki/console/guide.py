"""The line above the cabinets: what is happening, and what to do next."""

from typing import Literal, NamedTuple

import numpy as np

from marki.api.build import Snapshot
from marki.api.history import brightness_at
from marki.common.wording import counted
from marki.console.console import Console, Mode

Target = Literal["", "slate", "lamp", "reinforce", "run", "tray", "monitor"]
Key = Literal["", "run", "pause", "present"]

_MOST_LESSONS = 6  # of one figure in a row, before the guide stops asking for another


class Advice(NamedTuple):
    heading: str
    sentence: str
    target: Target = ""  # the control that it recommends
    key: Key = ""  # a control that the line itself offers


def advice(console: Console, seen: Snapshot, *, keyboard: bool = False) -> Advice:
    found = _interruption(console) or _activity(console, seen)
    found = found or _Guide(console, seen, keyboard).advice()
    return found._replace(sentence=found.sentence[0].upper() + found.sentence[1:])


def _interruption(console: Console) -> Advice | None:
    if console.wipe_in_s is not None:
        warning = f"In {console.wipe_in_s} s this machine is wiped for the next visitor."
        return Advice("Still there?", f"{warning} Touch anywhere to keep it.")
    if console.demonstrating:
        what = "This simulated machine of 1960 learns to see by turning its own knobs."
        return Advice("Your turn", f"{what} Draw on the slate to teach it.", "slate")
    if console.trouble:
        return Advice("Stopped", console.trouble)
    if console.past:
        latest = counted(console.session.machine.presentations, "presentation")
        when = f"The machine as it was after {console.shown.presentations:,} of {latest}."
        return Advice("History", f"{when} Step moves through the past.", key="present")
    if console.lead_in_hand is not None:
        how = "Press the S-unit where this lead should go, or the lead again to leave it."
        return Advice("Re-plug", how, "monitor")
    return None


def _activity(console: Console, seen: Snapshot) -> Advice | None:
    mode, pace = console.mode, console.pace
    if mode is Mode.STILL:
        return None
    if mode is Mode.RUNNING and (pace.hurried or (pace.speed or 0) > 1):
        heading = "Running"
        sentence = "The operator shows slide after slide, and the motors turn the knobs."
    elif console.shown.forced.any():
        heading, sentence = "Learning", _pulse(console, seen)
    else:
        heading = "Looking"
        sentence = "The photocells warm, and each meter sums the knobs of its firing A-units."
    if mode is Mode.PAUSED:
        return Advice("Paused", sentence, key="run")
    return Advice(heading, sentence, key="pause" if mode is Mode.RUNNING else "")


def _pulse(console: Console, seen: Snapshot) -> str:
    session, turning = console.session, console.shown.motor_drive * ~seen.broken["seized-motor"]
    motors = counted(int(np.count_nonzero(turning)), "motor")
    if session.scenario.training.procedure == "spontaneous" and session.hand_word is None:
        return f"Nobody says what is right: {motors} turning toward the machine's own answer."
    return f"The right answer is forced: {motors} turning, up for a lamp that should light."


class _Guide:
    """For a machine that stands still. The first two classes are taught in numbered steps."""

    def __init__(self, console: Console, seen: Snapshot, keyboard: bool) -> None:
        self.console, self.seen, self.keyboard = console, seen, keyboard
        self.session, self.tray = console.session, console.session.tray
        self.known, self.answer = len(self.tray.taught), console.answer(seen)
        self.says, self.filed, self.forced = (
            "" if word is None else f"“{self.tray.names[word]}”"
            for word in (self.answer, console.filed_as, console.forced)
        )
        self.run: Key = "run" if self.session.can_run and self.known > 1 else ""

    def advice(self) -> Advice:
        stand = self.console.stand
        if not stand or self.console.blank:
            return self.without_figure()
        if stand.slide is None:
            return self.about_new_figure()
        return self.after_lesson(stand.lessons) if stand.lessons else self.about_slide()

    def without_figure(self) -> Advice:
        session, machine = self.session, self.session.machine
        if self.tray.is_table and not self.tray:
            return Advice("Empty", "Every row has been removed. Undo, or choose another machine.")
        if self.forced:
            return self.next_figure("Next", "Now", f"a figure for {self.forced}")
        if not self.known:
            return self.next_figure("Step 1", "To begin,", "a ring, a cross or any figure")
        if self.known < 2:
            return self.next_figure("Step 4", "Now", "a different figure")
        if self.console.stand or not session.can_run:
            return self.next_figure("Try it", "To see which lamp lights,", "a figure")
        if not session.resting:
            job = "go on with" if machine.shown_in_epoch else "teach"
            slides = f"the {counted(len(self.tray), 'slide')} in the tray"
            return Advice("Ready", f"Run the automatic operator to {job} {slides}.", "run", "run")
        if self.damaged:
            cost = "The learning curve shows what the trouble cost."
            return Advice(
                "Damaged", f"{cost} Run on, and see what the knobs make up for.", "run", "run"
            )
        done = f"The operator has finished, after {counted(machine.corrections, 'correction')}."
        return self.next_figure("Finished", f"{done} To test it,", "a figure")

    def about_new_figure(self) -> Advice:
        if self.tray.is_table:
            return self.next_figure("Try it", "Only the table's own rows can be taught, so", "")
        if self.forced:
            heading = ("Step 3", "Step 6", "Teach")[min(self.known, 2)]
            how = f"Press Reinforce to teach this as {self.forced}. The motors will turn the knobs."
            return Advice(heading, how, "reinforce")
        if not self.known:
            return Advice("Step 2", f"{self.force('that should light for this figure')}.", "lamp")
        if self.known < 2:
            how = self.force("that is to be its own")
            return Advice("Step 5", f"If this is a new kind of figure, {how}.", "lamp")
        remedy = f"{self.force('that should light')}, then Reinforce"
        return Advice("Is it right?", f"It says {self.says}. If not, {remedy}. Or wipe the slate.")

    def about_slide(self) -> Advice:
        """The guide tells of refiling, but never urges it."""
        filed = f"This slide is filed as {self.filed}"
        if self.console.refiles:
            return Advice("Refile?", f"{filed}. Refile makes it {self.forced}, and teaches that.")
        remedy = f"To refile it, {self.force('it belongs to')}."
        return Advice("Slide", f"{filed}, and the machine says {self.says}. {remedy}")

    def after_lesson(self, lessons: int) -> Advice:
        if self.console.refiles:
            found = self.next_figure("Next", "Now", f"a figure for {self.forced}")
            aside = "If you meant that lamp for this one, press Refile."
            return found._replace(sentence=f"{found.sentence} {aside}")
        if self.answer != self.console.filed_as:
            still = f"It still says {self.says}"
            if lessons < _MOST_LESSONS:
                return Advice("Again", f"{still}. Press Reinforce once more.", "reinforce")
            cause = "the machine is damaged" if self.damaged else "the two look alike to it"
            return Advice("Hard one", f"{still}: perhaps {cause}. Try another.", key=self.run)
        if self.forced:
            return self.next_figure("Next", "Now", f"another figure for {self.forced}")
        if self.known < 2:
            return self.next_figure(
                "Step 4", f"It has learnt {self.says}. Now", "a different figure"
            )
        outcome = f"Now it says {self.says}."
        if (tape := self.session.machine.history.last_tape) and not tape.drive.any():
            outcome = f"It was sure of {self.says}, so no motor ran."
        if len(self.tray) > self.known + 1 and self.run:
            more = "Teach it more, or press Run to go over the whole tray."
            return Advice("Try it", f"{outcome} {more}", "run", "run")
        return self.next_figure("Try it", f"{outcome} To test it,", "one of your figures afresh")

    def next_figure(self, heading: str, opening: str, figure: str) -> Advice:
        """Run is offered too, unless it would drop a switch that is waiting."""
        key = "" if self.forced else self.run
        if self.tray.is_table:
            return Advice(heading, f"{opening} press a row's slide in the tray.", "tray", key)
        how = f"set {figure} on the stimulus switches" if self.keyboard else f"draw {figure}"
        return Advice(heading, f"{opening} {how}.", "slate", key)

    def force(self, which: str) -> str:
        if not self.tray.lamp_per_class:
            return "choose the right answer"
        return f"{'throw the Force switch of' if self.keyboard else 'press'} the lamp {which}"

    @property
    def damaged(self) -> bool:
        simulation = self.session.machine.simulation
        dimmed = brightness_at(simulation.journal, simulation.now_us) < 1
        return dimmed or any(units.any() for units in self.seen.broken.values())
