"""Mistakes at the console can be undone."""

import numpy as np
import pytest

import marki
from marki.console.controls.registry import UnsavedError
from marki.errors import MarkiError
from tests.console.workbench import DIALLED, FAULTY, LETTERS, logbook, saved, seat


def test_a_slide_that_is_refiled_stays_so_when_the_tray_is_run(console, hands, figure):
    hands.teach(figure("ring"), 0)
    hands.teach(figure("triangle"), 0)
    hands.wipe()
    hands.show(slide=1)
    hands.force(word=1)
    hands.reinforce()
    hands.run_out()
    hands.show(slide=1)
    assert (hands.frame["filed_as"], hands.frame["answer"]) == (1, 1)


def test_a_switch_thrown_before_drawing_waits_for_the_drawing(console, hands, figure):
    hands.teach(figure("ring"), 0)
    hands.force(word=1)
    assert hands.guide.startswith("Next: Now draw a figure for “figure 2”")
    hands.wipe()
    hands.draw(strokes=figure("cross"))
    hands.reinforce()
    hands.draw(strokes=figure("triangle"))
    with pytest.raises(MarkiError, match="First press the lamp"):
        hands.reinforce()
    assert console.session.tray.slide_words.tolist() == [0, 1]


@pytest.mark.parametrize("tables", [LETTERS, FAULTY, DIALLED])
def test_what_is_undone_leaves_no_trace_in_the_run(console, hands, figure, tables):
    seat(console, tables)
    for _ in range(5):
        hands.step(by="event")
    hands.damage(kind="dead-photocell", share=0.5)
    hands.teach(figure("ring"), 0)
    hands.remove(whole_class=True)
    hands.run_out()
    hands.look_back(presentation=4)
    hands.present()
    assert [hands.undo() for _ in range(4)] == [
        f"The {what} is undone." for what in ("run", "removal", "lesson", "damage")
    ]
    hands.run_out()
    run, expected = saved(hands), marki.run(tables)
    assert run.summary["weights_sha256"] == expected.summary["weights_sha256"]
    assert run.folder.journal == expected.folder.journal
    assert np.array_equal(run.log().slide, expected.log().slide)
    assert np.array_equal(run.trace.weights_v, expected.trace.weights_v)


def test_the_operators_training_is_not_left_without_asking(console, hands):
    hands.scenario(name="bars")
    hands.step(by="presentation")
    with pytest.raises(UnsavedError):
        hands.blank()
    hands.blank(discard=True)
    hands.undo()
    assert hands.frame["presentations"] == 1


def test_history_reaches_the_last_presentation_and_steps_move_through_it(console, hands, figure):
    seat(console, LETTERS)
    hands.teach(figure("ring"), 0)
    hands.run_out()
    hands.look_back(presentation=0)
    passed = []
    for by in ("presentation", "event", "epoch", "epoch", "presentation", *["epoch"] * 4):
        hands.step(by=by)
        passed.append((hands.frame["presentations"], hands.frame["epochs"]))
    assert passed == [(1, 0), (2, 1), (14, 1), (27, 2), (28, 3), (40, 3), (53, 4), (66, 5), (66, 5)]
    assert logbook(console)["story"].startswith("No. 66,")
    for change in (hands.repair, hands.run, hands.undo, lambda: hands.turn(knob=0, volts=1)):
        with pytest.raises(MarkiError, match="History cannot be changed"):
            change()
