"""A user's process watches, breaks or operates the machine, at either pace."""

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import marki
from marki.cli import main

SMALL = {
    "data": {"generate": "letters", "classes": list("EOX"), "copies": 3, "noise": 0.1},
    "patchboard": {"association_units": 36},
    "training": {"epochs": 4, "stop_when_clean": False},
}
PACES = [{"simulation.fast_forward": on} for on in (True, False)]


def operate(machine, process):
    machine.env.run(machine.env.process(process))


@pytest.mark.parametrize("pace", PACES)
def test_the_plain_rule_as_a_users_operator_ends_as_marki_run_does(tmp_path, pace):
    plain = pace | {"training": {"epochs": 1, "shuffle": False, "margin_v": 0}}
    machine = marki.build("digits", plain)

    def my_operator():
        for slide, label in zip(machine.slides, machine.labels, strict=True):
            reading = yield machine.show(slide)
            turn = machine.code[label].astype(int) - (reading.meters > 0)
            if turn.any():
                yield machine.reinforce(turn, pulse_ms=500)

    operate(machine, my_operator())
    mine, theirs = machine.save(tmp_path / "mine"), marki.run("digits", plain)
    for key in (
        "weights_sha256",
        "presentations",
        "corrections",
        "machine_time_s",
        "test_accuracy",
    ):
        assert mine.summary[key] == theirs.summary[key]
    assert np.array_equal(mine.trace.weights_v, theirs.trace.weights_v)
    assert np.array_equal(machine.weights_v, theirs.trace.weights_v[-1])


def test_the_scenarios_operator_ends_as_marki_run_does(tmp_path):
    late = {"faults": [{"kind": "open-wiper", "fraction": 0.3, "after_training": True}]}
    (machine := marki.build(SMALL, late)).train()
    varying = {"out": None, "train_wall_s": None}
    assert (
        machine.save(tmp_path / "a").summary | varying == marki.run(SMALL, late).summary | varying
    )


@given(st.sampled_from([250_000, 500_000, 2_200_000, 333_333.3]), st.sampled_from([0, 0.05]))
def test_a_watcher_sees_the_same_at_both_paces_and_changes_nothing(period_us, decay):
    def watched(settings):
        machine, seen = marki.build(SMALL, settings), []

        def watcher():
            while True:
                yield machine.env.timeout(period_us)
                now = machine.env.now, machine.presentations, machine.snapshot().firing.tolist()
                seen.append((*now, machine.weights_v.tolist()))

        machine.env.process(watcher())
        machine.train()
        return seen, machine.weights_v.tolist()

    decaying = {"potentiometers.decay_per_s": decay}
    fast, slow = (watched(pace | decaying) for pace in PACES)
    assert fast == slow
    assert fast[0][0][0] == period_us
    assert fast[1] == marki.run(SMALL, decaying).trace.weights_v[-1].tolist()


def test_a_watcher_sees_a_knob_half_turned():
    machine = marki.build(SMALL, {"machine.ideal": True})
    machine.lessons()
    machine.env.run(750_000)
    assert np.abs(machine.weights_v).max() == pytest.approx(0.11)


waits = st.sampled_from([0, 1, 12_345, 400_000])
acts = st.tuples(
    waits,
    st.integers(-2, 8),
    waits,
    st.floats(-1, 1),
    st.sampled_from(["", "fault", "knob", "lesson"]),
)


@given(st.lists(acts, min_size=1, max_size=8), st.sampled_from(["alpha", "gamma"]), st.booleans())
def test_whatever_a_user_does_is_replayed(tmp_path_factory, script, reinforcement, fast):
    settings = {"training.reinforcement": reinforcement, "potentiometers.decay_per_s": 0.1}
    machine = marki.build(SMALL, settings | {"simulation.fast_forward": fast})
    env, meters = machine.env, []

    def operator():
        for before_us, slide, pause_us, drive, other in script:
            yield env.timeout(before_us)
            reading = yield machine.show(slide if slide >= 0 else np.roll(machine.slides[0], slide))
            meters.append(reading.meters)
            if other == "fault":
                machine.fail("dead-photocell", range(0, 400, 7))
                machine.fail("seized-motor", 3)
            elif other == "knob":
                machine.turn_knob(5, drive)
            yield env.timeout(pause_us)
            if abs(drive) > 0.3:
                yield machine.reinforce([drive, 0, -1], pulse_ms=200)
            if other == "lesson":
                yield machine.lessons(1)
                meters.append(None)

    operate(machine, operator())
    run = marki.load_run(machine.save(tmp_path_factory.mktemp("run")).folder.path)
    assert np.array_equal(run.trace.weights_v[-1], machine.weights_v)
    for presentation, read in enumerate(meters, 1):
        told = run.explain(presentation)
        assert read is None or np.array_equal(told.r_units.meter_v, read)


def test_every_command_reads_a_run_with_slides_and_drives_of_the_users(tmp_path):
    machine = marki.build(SMALL)

    def operator():
        yield machine.show(np.eye(20, dtype=bool))
        yield machine.reinforce([0.25, 0, -1])
        yield machine.show(machine.slides[1])

    operate(machine, operator())
    out = str(machine.save(tmp_path / "run").folder.path)
    assert marki.load_run(out).log().drive.tolist() == [[0.25, 0, -1], [0, 0, 0]]
    assert "turn up at 25.0%" in CliRunner().invoke(main, ["explain", out]).stdout
    for words in (["resume"], ["explain", "--json"], ["trace", "--vcd", str(tmp_path / "a.vcd")]):
        assert CliRunner().invoke(main, [words[0], out, *words[1:]]).exit_code == 0


def test_weights_decay_while_nobody_operates(tmp_path):
    settings = {"machine.ideal": True, "potentiometers.decay_per_s": 0.001}
    (machine := marki.build(SMALL, settings)).train()
    expected = pytest.approx(machine.weights_v / np.e, abs=1e-6)
    machine.env.run(machine.env.now + 1000 * 10**6)
    assert machine.weights_v == expected
    assert machine.save(tmp_path / "a").trace.weights_v[-1] == expected


def test_a_fault_is_mended_once_and_counts_in_the_saved_run(tmp_path):
    (machine := marki.build(SMALL)).train()
    machine.fail("open-wiper", np.ones(36, bool))
    for _ in range(2):
        machine.repair("open-wiper", [0, 1])
    assert np.count_nonzero(machine.save(tmp_path / "a").trace.weights_v[-1][2:]) == 0
    assert machine.snapshot().broken["open-wiper"].sum() == 34


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda m: m.show(np.zeros((28, 28), np.uint8)), "A slide is 20 x 20"),
        (lambda m: m.show(np.full((20, 20), 0.5)), "whole numbers from 0 to 255"),
        (lambda m: m.show(9), "no slide 9"),
        (lambda m: m.show(0, label=3), "classes are 0 to 2"),
        (lambda m: m.reinforce([1, 0]), "3 numbers from -1 to 1"),
        (lambda m: m.reinforce([2, 0, 0]), "3 numbers from -1 to 1"),
        (lambda m: m.reinforce([np.nan, 0, 0]), "3 numbers from -1 to 1"),
        (lambda m: m.reinforce([1, 0, 0], pulse_ms=-1), "pulse_ms is -1"),
        (lambda m: (m.env.run(m.reinforce([1, 0, 0])), m.reinforce([1, 0, 0])), "reinforced once"),
        (lambda m: (m.show(0), m.show(1)), "under way"),
        (lambda m: m.fail("seized-motors", 0), "Did you mean seized-motor"),
        (lambda m: m.fail("seized-motor", 36), "units 0 to 35"),
        (lambda m: m.move_lead(0, 400), "cannot be 400"),
        (lambda m: m.dim(2), "cannot be 2"),
    ],
)
def test_a_mistake_is_named(mistake, complaint):
    machine = marki.build(SMALL)
    machine.env.run(machine.show(0))
    with pytest.raises(marki.MarkiError, match=complaint):
        mistake(machine)
