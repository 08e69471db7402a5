import json

import numpy as np
import pytest

import marki


@pytest.mark.parametrize(
    "overrides",
    [{}, {"potentiometers.decay_per_s": 0.05}, {"machine.preset": "crossbar"}],
    ids=["mark1", "decay", "crossbar"],
)
def test_the_numbers_of_each_presentation_add_up(short_run, overrides):
    run = short_run(overrides | {"training.epochs": 4, "training.margin_v": 0}, faults=True)
    log = run.log()
    assert 0 < log.correction.any(axis=1).sum() < len(log)
    for row in range(len(log)):
        story = run.explain(row + 1)
        a_units, r_units, motors = story.a_units, story.r_units, story.motors
        reaches = a_units.excited - a_units.inhibited >= a_units.threshold
        assert np.array_equal(a_units.firing[~a_units.stuck], reaches[~a_units.stuck])
        sum_v = np.bincount(motors.r_unit, motors.before_v * a_units.firing[motors.a_unit])
        assert r_units.sum_v == pytest.approx(sum_v)
        assert r_units.meter_v == pytest.approx(sum_v + r_units.offset_v)
        assert np.array_equal(r_units.lamps, log.lamps[row])
        assert np.array_equal(motors.after_v, run.weights_at(row + 1))


def test_an_ideal_motor_achieves_what_is_asked(short_run):
    story = short_run({"machine.ideal": True}).explain(1)
    motors = story.motors
    driven = story.a_units.firing[motors.a_unit] * story.r_units.correction[motors.r_unit]
    assert motors.asked_deg.tolist() == (3.0 * driven).tolist()  # 6 deg/s for 500 ms
    assert motors.achieved_deg == pytest.approx(motors.asked_deg)


def test_backlash_and_a_seizure_in_mid_pulse_account_for_the_shortfall(short_run):
    plain = {"potentiometers.speed_spread": 0, "potentiometers.start_lag_ms": 0}
    seizure = [{"kind": "seized-motor", "fraction": 0.5, "at_s": 0.75}]
    story = short_run(plain | {"potentiometers.backlash_deg": 1, "faults": seizure}).explain(1)
    motors, up = story.motors, story.motors.asked_deg > 0
    assert motors.backlash_deg[up] == pytest.approx(0.5, abs=1e-4)
    assert motors.achieved_deg[up] == pytest.approx(np.where(motors.seized, 1, 2.5)[up], abs=1e-4)
    assert [entry.kind for entry in story.journal] == ["seized-motor"]


def test_the_words_carry_the_numbers(alphabet, command):
    words = "explain", alphabet.folder.path, "--at", 30
    story, printed = json.loads(command(*words, "--json").stdout), command(*words).stdout
    assert f"{sum(story['a_units']['firing'])} of 512 fire" in printed
    for meter_v in story["r_units"]["meter_v"]:
        assert f"{meter_v:+.3f}" in printed
    assert f"nearest class {story['classes'][story['answer']]}" in printed
    assert "\n  A77 " in command(*words, "--unit", 77).stdout


def test_presentations_made_by_hand(by_hand, command):
    told = [command("explain", by_hand.folder.path, "--at", at).stdout for at in (1, 2, 3, 4)]
    assert "The operator only looks" in told[0]
    assert "At 10.100 s: lead 4 moved to cell 210." in told[1]
    assert "forced procedure" in told[2]
    assert "spontaneous procedure" in told[3]
    assert ["wanted" in one for one in told[2:]] == [True, False]
    assert by_hand.explain(4).r_units.wanted is None


def test_a_hand_on_a_knob_is_not_credited_to_its_motor(command):
    machine = marki.build("bars", {"machine.ideal": True})
    machine.lessons(1)
    machine.env.run(750_000)
    knob = np.abs(machine.weights_v).argmax()
    half_way_v = machine.weights_v[knob]
    machine.turn_knob(knob, 5.0)
    machine.env.run()
    motors = machine.save("turned").explain(1).motors
    assert motors.achieved_deg == pytest.approx(motors.asked_deg, abs=1e-4)
    assert motors.by_hand_v[knob] == pytest.approx(5 - half_way_v)
    assert f"{5 - half_way_v:+.3f} V of it by hand" in command("explain", "turned").stdout


def test_a_presentation_that_never_was(by_hand, command):
    refusal = command("explain", by_hand.folder.path, "--at", 5, exit_code=2).stderr
    assert "has 4 presentations, counted from 1, so there is nothing to show" in refusal
