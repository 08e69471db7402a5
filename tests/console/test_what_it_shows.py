"""What the panel shows is true."""

import re
from pathlib import Path

import numpy as np
import pytest

import marki
from marki.console.panel import layout
from marki.errors import MarkiError
from tests.console.workbench import FAULTY, LETTERS, logbook, saved, seat


def test_faults_show_at_once_while_it_is_paused(console, hands):
    seat(console, LETTERS)
    hands.step(by="event")
    for quarters in (1, 2, 3):
        hands.damage(kind="dead-photocell", share=0.25)
        assert (hands.frame["mode"], hands.frame["faults"]["photocell"]) == (
            "paused",
            100 * quarters,
        )
    hands.undo()
    assert (hands.frame["mode"], hands.frame["faults"]["photocell"]) == ("paused", 200)
    hands.pick_up(lead=hands.frame["unit"]["leads"][0][0])
    hands.plug_in(cell=7)
    assert hands.frame["unit"]["leads"][0][1] == 7
    hands.damage(kind="stuck-off-relay", share=1)
    assert hands.frame["unit"]["jammed"]
    assert hands.frame["broken_knobs"].all()


def test_a_run_saved_part_way_goes_on_to_its_damage(console, hands):
    hands.scenario(name="damage")
    hands.step(by="epoch")
    hands.wait()
    hands.step(by="presentation")
    hands.save()
    hands.open_run(name=console.session.saved_as)
    assert hands.guide.startswith("Ready: Run the automatic operator to go on")
    hands.run_out()
    assert hands.frame["weights_sha256"] == marki.run("damage").summary["weights_sha256"]
    assert hands.frame["faults"]["relay"] == 128


def test_a_step_to_the_epochs_end_from_its_last_slide_goes_no_further(console, hands):
    seat(console, LETTERS)
    for by in (*["presentation"] * 11, "event", "epoch"):
        hands.step(by=by)
    hands.wait()
    assert hands.frame["presentations"] == 12


def test_the_logbook_tells_of_seized_motors_hands_and_the_lack_of_a_teacher(console, hands):
    seat(console, LETTERS | {"machine": {"ideal": True}})
    for _ in range(2):
        hands.step(by="event")
    knob, other = np.flatnonzero(hands.frame["turning"])[:2].tolist()
    hands.seize(knob=other, on=True)
    hands.turn(knob=knob, volts=5)
    hands.select(knob=knob)
    hands.step(by="presentation")
    story = logbook(console)["story"]
    assert re.search(
        r"Seized: 1 of them.* and made .3\.0°.* A hand on the knob made \+5\.00", story
    )

    hands.scenario(name="spontaneous", discard=True)
    hands.step(by="presentation")
    assert "Nobody said what was right" in logbook(console)["story"]
    assert [row[3] for row in logbook(console)["rows"]] == [""]


def test_a_lesson_of_a_removed_class_is_told_alike_before_and_after_saving(console, hands, figure):
    hands.teach(figure("ring"), 0)
    hands.teach(figure("cross"), 1)
    hands.remove()
    before = logbook(console)
    console.open(saved(hands).folder.path)
    assert (logbook(console), before["story"][:12]) == (before, "No. 2 closed")


def test_a_machine_for_a_table_takes_no_pictures(console, hands, figure):
    hands.scenario(name="iris")
    own, notes = layout(console)["about"]
    assert own.startswith("Here the Mark I learns 100 rows of a table")
    assert notes.startswith("At the command line")
    with pytest.raises(MarkiError, match="rows of a table, not pictures"):
        hands.draw(strokes=figure("ring"))
    hands.flip(cell=3, on=True)
    hands.force(word=0)
    with pytest.raises(MarkiError, match="only the rows of its table"):
        hands.reinforce()


def test_a_full_disk_stops_the_machine_and_loses_nothing(console, hands, disk, monkeypatch):
    monkeypatch.setattr("marki.records.recorder._LOGS_IN_MEMORY", 5)
    seat(console, FAULTY)
    disk.full = True
    hands.run_out()
    assert (
        hands.guide == "Stopped: The disk is full. Nothing is lost: make room on it, and try again."
    )
    with pytest.raises(MarkiError, match="not saved in .* The disk is full"):
        hands.save()
    assert not console.run_store.path.exists()
    disk.full = False
    hands.run_out()
    run = saved(hands)
    assert run.summary["weights_sha256"] == marki.run(FAULTY).summary["weights_sha256"]
    assert len(run.log()) == 60


def test_a_run_of_the_released_console_is_looked_through_edited_and_saved(console, hands):
    console.open(stored := Path(__file__).parents[1] / "runs/format-1/console")
    released = marki.load_run(stored)
    hands.show(slide=0)
    hands.remove()
    run = saved(hands)
    for presentation in range(released.summary["presentations"] + 1):
        assert np.array_equal(run.weights_at(presentation), released.weights_at(presentation))
