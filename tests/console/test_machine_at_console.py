"""The console's machine against `marki run` and the saved run, without a server."""

import base64
import itertools
import time

import numpy as np
import pytest
from PIL import Image

import marki
from marki import limits
from marki.api.plans import plan_from
from marki.console import panel
from marki.console.charts import charts
from marki.console.console import Console
from marki.console.controls import CONTROLS
from marki.console.kiosk import Attendant
from marki.errors import MarkiError

LETTERS = {
    "title": "Four letters",
    "data": {"generate": "letters", "classes": list("ABEX"), "copies": 3, "shift_cells": 1},
    "training": {"epochs": 5, "stop_when_clean": False},
}
FAULTY = LETTERS | {
    "potentiometers": {"decay_per_s": 0.001},
    "faults": [
        {"kind": "seized-motor", "at_s": 1.75, "for_s": 9, "fraction": 0.3},
        {"kind": "dimming-lamp", "at_s": 20, "for_s": 5, "brightness": 0.6},
        {"kind": "open-wiper", "after_training": True, "fraction": 0.2},
    ],
}


@pytest.fixture(autouse=True)
def no_report(request, monkeypatch):
    if "report" not in request.node.name:
        monkeypatch.setattr(marki.Run, "write_report", lambda run: None)


def seat(console, tables):
    console.start(plan_from(tables))


def saved(hands):
    hands.save()
    run_store = hands.console.run_store
    return marki.load_run(run_store.find(run_store.runs()[0]))


def weights(console):
    return console.shown.weights_v


def unpacked(array):
    return np.frombuffer(base64.b64decode(array["base64"]), array["dtype"])


@pytest.mark.parametrize("tables", [LETTERS, FAULTY])
def test_no_mixture_of_speeds_steps_and_looks_changes_the_result(console, hands, figure, tables):
    seat(console, tables)
    drawing = base64.b64encode(figure("ring"))
    moves = itertools.cycle(
        [
            lambda: hands.step(by="event"),
            lambda: hands.step(by="event"),
            lambda: hands.draw(png=drawing),
            lambda: (hands.speed(times=300), hands.run(), time.sleep(0.003), console.advance()),
            lambda: (hands.pause(), charts(console)),
            lambda: hands.step(by="presentation"),
            lambda: hands.scrub(presentation=1),
            lambda: (hands.step(by="epoch"), hands.wait()),
        ]
    )
    while not hands.frame["resting"]:
        next(moves)()

    expected, run = marki.run(tables).summary, saved(hands).summary
    for key in ("weights_sha256", "presentations", "corrections", "machine_time_s", "epochs"):
        assert run[key] == expected[key]
    assert console.session.curve.points[-1].train == expected["train_accuracy"]


def test_an_event_is_a_slide_change_a_reading_or_the_end_of_a_pulse(console, hands):
    seat(console, LETTERS)
    seen = []
    for _ in range(4):
        hands.step(by="event")
        seen.append((hands.frame["phase"], hands.frame["time_s"]))
    assert seen == [("exposure", 0), ("pulse", 0.5), ("idle", 1), ("exposure", 1)]


def test_the_machine_keeps_to_the_speed_switch(console, hands, monkeypatch):
    seat(console, LETTERS)
    wall_s = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: wall_s[0])
    hands.speed(times=5)
    hands.run()
    for _ in range(21):
        wall_s[0] += 1 / 8
        console.advance()
    assert hands.frame["time_s"] == 5 * 21 / 8


def test_cells_and_knobs_are_shown_half_way(console, hands):
    seat(console, LETTERS)
    hands.step(by="event")
    lit, travel = [], []
    for until_ms in (20, 50, 490, 500, 750, 1000):
        console.session.play_until(1000 * until_ms)
        lit.append(unpacked(hands.frame["lit"]).sum())
        travel.append(np.abs(unpacked(hands.frame["travel"])).sum())
    assert 0 == lit[0] < lit[1] < lit[2]
    assert travel[3] == 0
    assert travel[4] == pytest.approx(travel[5] / 2, rel=0.05)


def test_a_motor_seized_in_mid_pulse_stops_there_until_it_is_freed(console, hands):
    seat(console, LETTERS | {"machine": {"ideal": True}})
    hands.step(by="event")
    console.session.play_until(750_000)
    knob, other = np.flatnonzero(unpacked(hands.frame["turning"]))[:2].tolist()
    hands.seize(knob=knob, on=True)
    hands.step(by="presentation")
    assert abs(weights(console)[knob]) == pytest.approx(abs(weights(console)[other]) / 2, abs=1e-5)
    hands.seize(knob=knob, on=False)
    assert hands.frame["faults"]["knob"] == 0


@pytest.mark.parametrize("checkpoint_s", [0, 1000])
def test_a_session_by_hand_is_an_ordinary_run(console, hands, figure, monkeypatch, checkpoint_s):
    monkeypatch.setattr("marki.api.history._CHECKPOINT_S", checkpoint_s)
    hands.name(word=5, name="<b>ring")
    hands.teach(figure("ring"), 5)
    history = [np.zeros(512), weights(console)]
    for meddle in (
        lambda: hands.turn(knob=3, volts=-4.0),
        lambda: hands.replug(lead=7, cell=210),
        lambda: hands.lamp(brightness=0.8),
        lambda: hands.damage(kind="seized-motor", share=0.25),
        hands.repair,
    ):
        meddle()
        hands.teach(figure("cross", len(history)), 2)
        history.append(weights(console))
        hands.step(by="event")
        meddle()  # and again in the middle of an exposure
        hands.step(by="presentation")
        history.append(weights(console))
    hands.turn(knob=9, volts=2.0)
    last = weights(console)

    run = saved(hands)
    assert run.classes == ["<b>ring", "figure 3"]
    for presentation, expected in enumerate(history):
        assert (run.weights_at(presentation) == expected).all()
    assert (run.trace.weights_v[-1] == last).all()

    hands.blank()
    hands.open_run(name=run.folder.path.name)
    assert (weights(console) == last).all()
    assert hands.frame["weights_sha256"] == run.summary["weights_sha256"]
    hands.scrub(presentation=4)
    assert (weights(console) == history[4]).all()
    hands.teach(figure("ring", 30), 0)  # an opened run can be carried on, with a new class
    again = saved(hands)
    assert again.classes == [*run.classes, "figure 1"]
    assert (again.weights_at(len(history)) == weights(console)).all()


def test_a_saved_machine_names_new_drawings_and_has_its_report(hands, figure, tmp_path):
    hands.name(word=6, name="cross")
    hands.teach(figure("ring"), 3)
    hands.teach(figure("cross"), 6)
    run = saved(hands)
    for kind, label in (("ring", "figure 4"), ("cross", "cross")):
        (tmp_path / "new.png").write_bytes(figure(kind, squash=25))
        with Image.open(tmp_path / "new.png") as picture:
            assert run.classify(picture).label == label
    assert "figure 4" in (run.folder.path / "report.html").read_text(encoding="utf-8")


def test_saving_twice_makes_two_runs_and_the_session_goes_on(console, hands):
    seat(console, LETTERS)
    hands.step(by="presentation")
    hands.save()
    hands.run_out()
    hands.save()
    early, late = (marki.load_run(console.run_store.find(f"four-letters-{n}")) for n in (1, 2))
    assert early.summary["presentations"] == 1
    assert late.summary["weights_sha256"] == marki.run(LETTERS).summary["weights_sha256"]


def test_a_run_made_elsewhere_is_scrubbed_and_explained_as_marki_explain_would(console, hands):
    run = marki.run(FAULTY)
    console.open(run.folder.path)
    assert hands.frame["weights_sha256"] == run.summary["weights_sha256"]
    assert hands.frame["epochs"] == 5
    log = run.log()
    last = int(log.presentation[log.correction.any(axis=1)][-1])
    for at in (None, 2, 31):
        if at:
            hands.scrub(presentation=at)
            assert (weights(console) == run.weights_at(at)).all()
        told, expected = charts(console)["explanation"], run.explain(at or last)
        assert told["presentation"] == (at or last)
        assert [row[1] for row in told["r_units"]] == expected.r_units.meter_v.tolist()


def test_it_recovers_from_damage_when_run_on(console, hands):
    console.open("shapes")
    hands.run_out()
    for _ in range(2):
        hands.damage(kind="pulled-lead", share=0.4)
    assert hands.frame["faults"]["lead"] == pytest.approx(0.8 * 3054, abs=1)
    damaged = console.session.curve.points[-1].train
    hands.run_out()
    assert damaged + 0.03 < console.session.curve.points[-1].train


def test_repair_leaves_a_scenarios_own_faults_to_their_times(console, hands):
    seat(console, FAULTY)
    for _ in range(3):
        hands.step(by="presentation")
    timed = hands.frame["faults"]["knob"]
    hands.damage(kind="seized-motor", share=1)
    hands.repair()
    assert hands.frame["faults"]["knob"] == timed == round(0.3 * 512)


def test_a_drawing_taught_under_the_wrong_lamp_can_be_put_right(console, hands, figure):
    hands.teach(figure("ring"), 0)
    hands.force(word=1)
    hands.reinforce()
    assert [slide["word"] for slide in panel.layout(console)["slides"]] == [1]


def test_a_slide_of_one_tone_is_not_taken_for_an_empty_slate(console, hands):
    console.open("xor")
    hands.speed(times=None)
    for slide in range(4):
        hands.show(slide=slide)
        assert hands.frame["answer"] is not None
        hands.reinforce()
        hands.wait()
    assert hands.frame["presentations"] == 4


def test_an_s_unit_has_only_forty_sockets(console, hands):
    taken = console.session.machine.snapshot().lead_cell == 0
    *fitting, last = np.flatnonzero(~taken)[: 41 - taken.sum()].tolist()
    for lead in fitting:
        hands.replug(lead=lead, cell=0)
    with pytest.raises(MarkiError, match="All 40 sockets"):
        hands.replug(lead=last, cell=0)


def test_the_software_learners_get_curves_of_their_own(console, hands):
    console.open("shapes")
    hands.software_curves(on=True)
    while console.software_curves.learning:
        time.sleep(0.02)
    curves = charts(console)["software_curves"]
    assert set(curves) == {"lms", "backprop"}
    for points in curves.values():
        assert points[0][0] == 180
        assert points[-1][1] > 0.85


def test_the_kiosk_demonstrates_forgets_and_stays_within_bounds(figure, monkeypatch):
    monkeypatch.setattr("tempfile.mkdtemp", None)  # it may not even make a temporary folder
    monkeypatch.setattr(limits, "KIOSK_SLIDES", 2)
    console, wall_s = Console(None), [0.0]
    attendant = Attendant(console, plan_from("shapes", {}), 60, lambda: wall_s[0])
    assert (console.demonstrating, console.pace.goal) == (True, "end")

    def teach():
        attendant.greet()
        CONTROLS["draw"](console, png=base64.b64encode(figure("ring")))
        CONTROLS["force"](console, word=0)
        CONTROLS["reinforce"](console)

    teach()
    wall_s[0] = 50
    teach()
    with pytest.raises(MarkiError, match="tray is full"):
        teach()
    wall_s[0] = 109
    attendant.look_in()
    assert (console.demonstrating, len(console.session.tray)) == (False, 2)
    wall_s[0] = 111
    attendant.look_in()
    assert (console.demonstrating, len(console.session.tray)) == (True, 180)
    attendant.greet()
    assert len(console.session.tray) == 0
    assert not weights(console).any()
