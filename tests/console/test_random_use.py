"""Thousands of random actions, beside a plain account of what the user meant by them."""

import collections
import contextlib
import random

import numpy as np
import pytest

import marki
from marki.api.plans import plan_from
from marki.console import panel
from marki.console.charts import charts
from marki.console.console import Console, Mode
from marki.errors import MarkiError

ACTIONS = 450  # for each case
FAULTY = {
    "title": "Faulty",
    "data": {"generate": "letters", "classes": list("ABEX"), "copies": 2, "test_copies": 1},
    "patchboard": {"association_units": 64},
    "potentiometers": {"decay_per_s": 0.001},
    "training": {"epochs": 3, "stop_when_clean": False},
    "faults": [
        {"kind": "seized-motor", "at_s": 1.75, "for_s": 9, "fraction": 0.3},
        {"kind": "dimming-lamp", "at_s": 6, "for_s": 25, "brightness": 0.7},
        {"kind": "dead-photocell", "after_training": True, "fraction": 0.1},
    ],
}
PATTERNS = FAULTY | {"faults": [], "response": {"code": "binary"}}
TABLE = "xor-associated"
FAULTS = {
    "photocell": "dead-photocell",
    "lead": "pulled-lead",
    "relay": "stuck-off-relay",
    "knob": "seized-motor",
}


def state_of(console):
    """All that is the user's work."""
    session = console.session
    simulation, tray = session.machine.simulation, session.tray
    return {
        "machine": (simulation.now_us, simulation.presentations, simulation.weights_sha256),
        "course": (session.machine.epochs, session.machine.shown_in_epoch, session.resting),
        "journal": list(simulation.journal),
        "slides": list(zip(map(bytes, tray.light), tray.slide_words.tolist(), strict=True)),
        "names": tray.given_names,
    }


class User:
    def __init__(self, hands, figure, seed, source):
        self.hands, self.console, self.figure = hands, hands.console, figure
        self.chance, self.source, self.done = random.Random(seed), source, collections.Counter()
        self.begin()

    def begin(self):
        self.hands.blank(discard=True)
        if self.source:
            self.console.start(plan_from(self.source, {"training.epochs": 3}))
        self.console.undos.clear()
        self.slides = state_of(self.console)["slides"]  # as the user means them to be filed
        self.pressed = None  # the lamp, until Reinforce has used it
        self.before = []  # the state before each action that can be undone
        self.seen = {}  # the weights and the epoch, as some presentations ended

    def work(self, control, **arguments):
        """Says whether the console agreed. If it did not, or shows History, nothing may change."""
        console, hands = self.console, self.hands
        if (
            control in ("reinforce", "remove", "run", "step")
            and console.session.hand_word is not None
        ):
            console.pace.halt()  # as they would, so that the state to come back to is known
        if control in ("reinforce", "remove"):
            console.pace.halt()
        before, undo, in_history = state_of(console), console.undos[-1:], console.past
        try:
            getattr(hands, control)(**arguments)
        except MarkiError:
            assert state_of(console) == before
            return False
        assert not in_history or state_of(console) == before
        if control != "undo" and console.undos[-1:] != undo:
            self.before.append(before if control not in ("name", "wipe") else None)
        self.done[control] += 1
        return True

    def pick(self, things):
        return self.chance.randrange(max(len(things), 1))

    # What a user may do.

    def draw(self):
        kind = self.chance.choice(["ring", "cross", "triangle"])
        return self.work("draw", strokes=self.figure(kind, self.chance.randrange(300)))

    def use_camera(self):
        self.chance.choice(
            [
                lambda: self.work("wipe"),
                lambda: self.work("flip", cell=self.chance.randrange(400), on=True),
                lambda: self.work("show", slide=self.pick(self.slides)),
                lambda: self.work("show", slide=self.pick(self.slides)),
            ]
        )()

    def press_lamp(self):
        word = self.pick(self.console.session.tray.words[:4])
        if self.work("force", word=word):
            self.pressed = word

    def reinforce(self):
        light, slide = bytes(self.console.light), self.console.stand and self.console.stand.slide
        if not self.work("reinforce"):
            return False
        if slide is None:
            self.slides.append((light, self.pressed))
        elif self.pressed is not None:
            self.slides[slide] = light, self.pressed
        self.pressed = None
        return True

    def remove(self):
        slide, whole_class = self.console.slide, self.chance.random() < 0.25
        if self.work("remove", whole_class=whole_class):
            _, word = self.slides.pop(slide)
            self.slides = [one for one in self.slides if not (whole_class and one[1] == word)]

    def name(self):
        word = self.pick(self.console.session.tray.words)
        self.work("name", word=word, name=self.chance.choice(["", "o", "<x>", "figure 2", "é"]))

    def operate(self, control=None):
        control = control or self.chance.choice(["run", "step", "step", "step"])
        by = {"by": self.chance.choice(["event", "event", "presentation", "epoch"])}
        worked = self.work(control, **by if control == "step" else {})
        if worked and not self.console.past:
            self.pressed = None
        return worked

    def wait(self):
        console = self.console
        if console.pace.goal == "stop":
            return
        if self.chance.random() < 0.4:
            console.session.play_until(console.shown.now_us + self.chance.randrange(900_000))
            self.work("pause")
        else:
            self.hands.wait()
            self.seen[console.shown.presentations] = (
                console.shown.weights_sha256,
                console.session.machine.epochs,
            )

    def touch_devices(self):
        knob, chance = self.chance.randrange(3), self.chance
        control, arguments = chance.choice(
            [
                ("damage", {"kind": chance.choice(list(FAULTS.values())), "share": 0.1}),
                ("repair", {}),
                ("turn", {"knob": knob, "volts": chance.uniform(-12, 12)}),
                ("dim", {"brightness": chance.choice([0.6, 0.8, 1])}),
                ("seize", {"knob": knob, "on": chance.random() < 0.5}),
                ("plug_in", {"cell": chance.randrange(400)}),
            ]
        )
        if control == "plug_in":
            self.work("pick_up", lead=knob)
        self.work(control, **arguments)

    def look_back(self):
        wanted = self.chance.choice([0, None, *self.seen])
        if self.work("look_back", presentation=wanted) and wanted:
            frame = self.hands.frame
            assert (frame["mode"], frame["presentations"]) == ("history", wanted)
            assert frame["epochs"] == self.seen[wanted][1]
            if not self.source:  # a scenario's late faults may end a run
                assert frame["weights_sha256"] == self.seen[wanted][0]

    def undo(self):
        if self.work("undo"):
            before, now = self.before.pop(), state_of(self.console)
            assert before in (None, now)
            self.slides, self.pressed = now["slides"], None if before else self.pressed
            self.seen = {at: one for at, one in self.seen.items() if at <= now["machine"][1]}

    def follow_the_guide(self):
        """What it recommends must work, and leave every slide as it was filed."""
        advice, filed = self.hands.frame["advice"], list(self.slides)
        if advice["target"] == "reinforce":
            assert self.reinforce()
        elif advice["target"] == "slate":
            assert self.draw()
        elif advice["target"] == "lamp":
            self.press_lamp()
        elif advice["key"] == "run":
            assert self.operate("run")
        elif advice["key"]:
            assert self.work(advice["key"])
        assert self.slides[: len(filed)] == filed

    def save_and_open(self):
        if not self.slides or self.console.past:
            return
        console = self.console
        self.hands.save()
        assert not console.session.unsaved
        with contextlib.closing(Console(console.run_store)) as other:
            other.open(run := console.run_store.find(console.session.saved_as))
            other.session.find_stored_correction()
            assert state_of(other) == state_of(console)
            assert panel.layout(other) == panel.layout(console)
            for chart in ("curve", "marks"):
                assert charts(other)[chart] == charts(console)[chart]
            assert charts(other)["logbook"]["rows"] == charts(console)["logbook"]["rows"]
            for one in (other, console):  # and both go on alike
                one.session.begin_lessons(1)
                one.session.play_until()
            assert state_of(other) == state_of(console)
        marki.load_run(run).weights_at(console.shown.presentations - 1)  # the replay checks itself
        console.stand, console.undos, self.before = None, [], []
        self.done["save"] += 1

    # What must hold after each.

    def check(self):
        console, frame = self.console, self.hands.frame
        tray, shown = console.session.tray, console.shown
        assert state_of(console)["slides"] == self.slides
        assert console.forced == self.pressed
        assert {word for _, word in self.slides} <= set(tray.taught)
        assert [one["count"] for one in panel.layout(console)["classes"]] == [
            [word for _, word in self.slides].count(word) for word in sorted(tray.taught)
        ]
        assert (frame["presentations"], frame["time_s"]) == (
            shown.presentations,
            shown.now_us / 1e6,
        )
        if frame["answer"] is not None:
            nearness = np.where(tray.words, 1, -1) @ frame["meters_v"]
            assert nearness[frame["answer"]] == pytest.approx(nearness[list(tray.taught)].max())
        if console.mode is not Mode.HISTORY:
            self.check_faults(frame)
        charts(console)

    def check_faults(self, frame):
        """Whatever a hand has done shows at once, and the scenario's faults at their times."""
        machine = self.console.session.machine
        simulation, history = machine.simulation, machine.history
        due = [
            one
            for one in history.timed_entries
            if simulation.effective_us(one) <= simulation.now_us
        ]
        if any(simulation.effective_us(one) > simulation.now_us for one in history.hand_entries):
            assert machine.finished  # the scenario's late faults are on their way
            return
        for noun, kind in FAULTS.items():
            counts = np.zeros(machine.device_count(kind))
            for entry in [*due, *history.hand_entries]:
                counts[entry.units.numbers if entry.kind == kind else []] += entry.value
            assert frame["faults"][noun] == np.count_nonzero(counts)


WEIGHTS = {
    User.follow_the_guide: 30,
    User.wait: 22,
    User.draw: 8,
    User.use_camera: 12,
    User.press_lamp: 10,
    User.reinforce: 10,
    User.remove: 6,
    User.name: 3,
    User.operate: 12,
    User.touch_devices: 10,
    User.look_back: 3,
    User.undo: 10,
    User.save_and_open: 1.5,
}


@pytest.mark.parametrize(
    ("seed", "source"), list(enumerate([None, None, None, None, FAULTY, FAULTY, PATTERNS, TABLE]))
)
def test_no_sequence_of_actions_harms_a_lesson_or_shows_an_untruth(hands, figure, seed, source):
    hands.speed(times=None)
    user = User(hands, figure, seed, source)
    for done, action in enumerate(
        user.chance.choices(list(WEIGHTS), WEIGHTS.values(), k=ACTIONS), 1
    ):
        action(user)
        user.check()
        if done % 150 == 0:
            user.begin()
    assert min(user.done[one] for one in ("reinforce", "undo", "step", "look_back", "save")) > 0
