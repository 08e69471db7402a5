"""The console's machine against `marki run` and the saved run, without a server."""

import base64
import itertools
import time

import numpy as np
import pytest

import marki
from marki import limits
from marki.api.plans import plan_from
from marki.console.charts import charts
from marki.console.kiosk import Kiosk
from marki.console.machines import Machines
from marki.errors import MarkiError
from tests.console.workbench import DIALLED, FAULTY, LETTERS, logbook, saved, seat, weights


@pytest.mark.parametrize("tables", [LETTERS, FAULTY, DIALLED])
def test_no_mixture_of_speeds_steps_and_looks_changes_the_result(console, hands, figure, tables):
    seat(console, tables)
    moves = itertools.cycle(
        [
            lambda: hands.step(by="event"),
            lambda: hands.step(by="event"),
            lambda: hands.draw(strokes=figure("ring")),
            lambda: (hands.speed(times=300), hands.run(), time.sleep(0.003), console.advance()),
            lambda: (hands.pause(), charts(console)),
            lambda: hands.step(by="presentation"),
            lambda: (hands.look_back(presentation=1), hands.step(by="epoch"), hands.present()),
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
        seen.append((hands.frame["mode"], hands.frame["driven"] != [0] * 4, hands.frame["time_s"]))
    assert seen == [
        ("paused", False, 0),
        ("paused", True, 0.5),
        ("still", False, 1),
        ("paused", False, 1),
    ]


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
        lit.append(hands.frame["lit"].sum())
        travel.append(np.abs(hands.frame["travel"]).sum())
    assert 0 == lit[0] < lit[1] < lit[2]
    assert travel[3] == 0
    assert travel[4] == pytest.approx(travel[5] / 2, rel=0.05)


def test_a_motor_seized_in_mid_pulse_stops_there_until_it_is_freed(console, hands):
    seat(console, LETTERS | {"machine": {"ideal": True}})
    hands.step(by="event")
    console.session.play_until(750_000)
    knob, other = np.flatnonzero(hands.frame["turning"])[:2].tolist()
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
    for change in (
        lambda: hands.turn(knob=3, volts=-4.0),
        lambda: (hands.pick_up(lead=7), hands.plug_in(cell=210)),
        lambda: hands.dim(brightness=0.8),
        lambda: hands.damage(kind="seized-motor", share=0.25),
        lambda: (hands.dim(brightness=0.9), hands.repair()),
    ):
        change()
        hands.teach(figure("cross", len(history)), 2)
        history.append(weights(console))
        hands.step(by="event")
        change()  # and again in the middle of an exposure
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
    hands.look_back(presentation=4)
    assert (weights(console) == history[4]).all()
    hands.present()
    hands.teach(figure("ring", 30), 0)  # an opened run can be carried on, with a new class
    again = saved(hands)
    assert again.classes == [*run.classes, "figure 1"]
    assert (again.weights_at(len(history)) == weights(console)).all()


def test_a_saved_machine_names_new_drawings_and_has_its_report(hands, figure, png, tmp_path):
    hands.name(word=6, name="cross")
    for kind, word in (("ring", 3), ("triangle", 0), ("cross", 6)):
        hands.teach(figure(kind), word)
    hands.show(slide=1)
    hands.remove(whole_class=True)
    run = saved(hands)
    assert run.classes == ["figure 4", "cross"]
    for kind, label in (("ring", "figure 4"), ("cross", "cross")):
        (tmp_path / "new.png").write_bytes(png([kind]))
        assert run.classify(tmp_path / "new.png").label == label
    assert "figure 4" in (run.folder.path / "report.html").read_text(encoding="utf-8")
    assert run.log().taught.tolist() == [0, -1, 1]
    assert run.explain(2).retina.light.any()  # the triangle is kept beside the tray


def test_an_opened_picture_is_read_as_classify_reads_it(console, hands, png, tmp_path):
    run = marki.run("shapes")
    console.open(run.folder.path)
    for kind in ("ring", "cross", "triangle"):
        (file := tmp_path / f"{kind}.png").write_bytes(png([kind]))
        hands.upload(files=[{"path": file.name, "data": base64.b64encode(file.read_bytes())}])
        reading = run.classify(file)
        assert hands.frame["meters_v"] == reading.meters.tolist()
        assert run.classes[hands.frame["answer"]] == reading.label


def test_saving_makes_a_new_run_only_if_there_is_news_and_the_session_goes_on(console, hands):
    seat(console, LETTERS)
    hands.step(by="presentation")
    hands.save()
    assert "Nothing has changed" in hands.save()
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
            hands.look_back(presentation=at)
            assert (weights(console) == run.weights_at(at)).all()
        told, expected = logbook(console), run.explain(at or last)
        assert told["story"].startswith(f"No. {at or last},")
        meters_v = [float(row[2].replace("\N{MINUS SIGN}", "-")) for row in told["rows"]]
        assert meters_v == pytest.approx(expected.r_units.meter_v, abs=0.005)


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
    for until_s, knobs, brightness in ((3, round(0.3 * 512), 1), (21, 0, 0.6)):
        while hands.frame["time_s"] < until_s:
            hands.step(by="presentation")
        hands.damage(kind="seized-motor", share=1)
        hands.dim(brightness=0.2)
        hands.repair()
        assert (hands.frame["faults"]["knob"], hands.frame["brightness"]) == (knobs, brightness)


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
        hands.pick_up(lead=lead)
        hands.plug_in(cell=0)
    hands.pick_up(lead=last)
    with pytest.raises(MarkiError, match="All 40 sockets"):
        hands.plug_in(cell=0)


def test_the_software_learners_get_curves_of_their_own(console, hands):
    console.open("shapes")
    hands.software_curves(on=True)
    while job := console.background_job():
        job()
    curves = charts(console)["software_curves"]
    assert set(curves) == {"lms", "backprop"}
    for points in curves.values():
        assert points[0][0] == 180
        assert points[-1][1] > 0.85


def test_the_kiosk_demonstrates_warns_forgets_and_keeps_its_bounds(hands_on, figure, monkeypatch):
    monkeypatch.setattr("tempfile.mkdtemp", None)  # it may not even make a temporary folder
    monkeypatch.setattr(limits, "KIOSK_SLIDES", 2)
    kiosk = Kiosk(Machines(), plan_from("shapes", {}), 60)
    hands = hands_on(console := kiosk.seat.console)
    assert (console.demonstrating, console.mode) == (True, "running")
    for word in range(2):
        hands.teach(figure("ring"), word)
    with pytest.raises(MarkiError, match="The tray holds 2 slides"):
        hands.teach(figure("cross"), 0)
    hands.blank()
    hands.undo()  # Start over was a slip

    kiosk.check_idle(console.touched_s + 50.5)
    assert "In 10 s this machine is wiped" in hands.guide
    hands.touch()
    kiosk.check_idle(console.touched_s + 40)
    assert ("wiped" in hands.guide, len(console.session.tray)) == (False, 2)
    kiosk.check_idle(console.touched_s + 61)
    assert (console.demonstrating, len(console.session.tray)) == (True, 180)
    hands.touch()
    assert (len(console.session.tray), console.undos, weights(console).any()) == (0, [], False)
