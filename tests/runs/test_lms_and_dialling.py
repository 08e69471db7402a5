"""LMS on the motors, and weights set by write-and-verify."""

import numpy as np
import pytest

import marki
from marki.training.scoring import unpacked
from tests.hardware.workbench import PERFECT, speckles, trainer_for

SHORT = {"training.epochs": 3}


@pytest.mark.parametrize("preset", ["mark1", "crossbar"])
@pytest.mark.parametrize("rate", [None, 0.004])
def test_ideal_motors_follow_widrow_and_hoff_at_each_presentation(preset, rate):
    lms = {"procedure": "lms", "lms_rate": rate, "lms_target_v": 40, "epochs": 3}
    settings = PERFECT | {"machine.preset": preset, "training": lms}
    trainer = trainer_for(speckles(20, 12, classes=3), settings, keep_activity=True)
    trainer.simulation.attach_probe(2**20)
    tapes, parts = list(trainer.tapes()), trainer.parts
    assert max(tape.pulse_us.max() for tape in tapes) > 500_000 or rate

    weights, expected = np.zeros(parts.wired.shape), []
    for epoch, tape in enumerate(tapes):
        inputs = unpacked(tape.activity, 512)[:, None] * parts.wired
        step = rate or 1 / inputs.sum(axis=2).max() / (1 + 1e-4 * 20 * epoch)
        for x, word in zip(inputs, parts.code[tape.taught], strict=True):
            weights += step * (np.where(word, 40, -40) - (weights * x).sum(axis=1))[:, None] * x
            expected.append(weights.T[parts.wired.T])
    assert trainer.simulation.trace()["wiper_uv"][1:] / 1e6 == pytest.approx(
        np.array(expected), abs=2e-5
    )


def test_in_an_ideal_comparison_the_motors_and_the_software_agree():
    settings = {"machine.ideal": True, "learners.lms.epochs": 3, "learners.novikoff": False}
    result = marki.compare("digits", SHORT | settings)
    motors, software = (result.traces[name] for name in ("hardware-lms", "lms"))
    in_order = motors["weights"][-1][np.argsort(motors["followed"])]
    assert in_order / 5.5 == pytest.approx(software["weights"][-1], abs=1e-4)


def test_an_lms_run_is_replayed_and_resumed_exactly(tmp_path):
    run = marki.run("digits", SHORT | {"training.procedure": "lms"}, out=tmp_path / "run")
    assert np.array_equal(run.weights_at(run.summary["presentations"]), run.trace.weights_v[-1])
    story = run.explain(900)
    error_v = np.where(story.r_units.wanted, 5.5, -5.5) - story.r_units.meter_v
    assert np.ptp(story.r_units.drive / error_v) < 1e-6


DEVICES = [
    {},
    {"potentiometers": {"speed_spread": 0.6, "backlash_deg": 2, "down_speed_ratio": 0.5}},
    {"potentiometers": {"soft_bounds": 1, "step_noise": 0.5}},
]


@pytest.mark.parametrize("device", DEVICES)
def test_the_motors_reach_the_weights_but_a_seized_one_stays(device):
    machine = marki.build("e-and-x", device | {"faults": [{"kind": "seized-motor", "units": [7]}]})
    wanted_v = np.random.default_rng(0).uniform(-9, 9, len(machine.weights_v))
    machine.env.run(machine.dial_in(wanted_v))
    assert machine.weights_v[7] == 0
    assert np.delete(abs(machine.weights_v - wanted_v), 7).max() < 0.12
    assert machine.time_s > 512 * 0.5 + 9 / 0.44  # a reading of each, and the longest way


def test_dialling_comes_before_training_and_is_part_of_the_record(tmp_path):
    dialled = marki.run("digits", {"training": {"dial_in": "lms", "epochs": 0}}, out=tmp_path / "a")
    software = marki.compare("digits", {"learners.rows": ["lms"]}).rows["lms"]
    assert dialled.summary["test_accuracy"] == pytest.approx(software["test_accuracy"], abs=0.02)
    assert abs(dialled.trace.weights_v[-1]).max() == pytest.approx(9.9, abs=0.1)
    assert not dialled.trace.weights_v[0].any() and len(dialled.trace.time_s) > 20
    dialled.write_report()

    for pace in (True, False):
        more = {"training": {"dial_in": "lms", "epochs": 1}, "simulation.fast_forward": pace}
        run = marki.run("digits", more)
        story = run.explain(1)
        assert story.start_s == dialled.summary["machine_time_s"]
        assert np.array_equal(story.motors.before_v, dialled.trace.weights_v[-1])
        assert np.array_equal(run.weights_at(run.summary["presentations"]), run.trace.weights_v[-1])


def test_weights_dialled_in_between_lessons_are_replayed(tmp_path):
    machine = marki.build("e-and-x")
    machine.env.run(machine.lessons(3))
    machine.env.run(machine.dial_in("perceptron"))
    dialled_v = machine.weights_v
    machine.env.run(machine.show(0))
    assert np.array_equal(machine.save(tmp_path / "run").explain(4).motors.before_v, dialled_v)


@pytest.fixture(scope="module")
def trained():
    return marki.run("shapes")


def listed(run, path, heading="potentiometer,a_unit,r_unit,weight_v", times=1):
    trace = run.trace
    columns = range(512), trace.a_unit, trace.r_unit, times * trace.weights_v[-1]
    table = np.column_stack(columns[-len(heading.split(",")) :])[::-1]
    np.savetxt(path, table, "%.6f", ",", header=heading, comments="")
    return path


@pytest.mark.parametrize("kind", ["console", "ends", "trace", "unscaled", "too large"])
def test_weights_from_a_file(trained, tmp_path, kind):
    path, wanted_v = tmp_path / "weights.csv", trained.trace.weights_v[-1]
    if kind == "trace":
        trained.trace.write_csv(path)
    elif kind == "console":
        listed(trained, path)
    elif kind == "ends":
        listed(trained, path, "a_unit,r_unit,weight_v")
    else:
        listed(
            trained,
            path,
            *(["a_unit,r_unit,weight"] if kind == "unscaled" else []),
            times=3 if kind == "unscaled" else 99,
        )
        wanted_v = wanted_v * 9.9 / abs(wanted_v).max()
    run = marki.run("shapes", {"training": {"dial_in": path, "epochs": 0}}, out=tmp_path / "run")
    assert run.trace.weights_v[-1] == pytest.approx(wanted_v, abs=0.1)
    path.unlink()
    again = marki.run(tmp_path / "run/scenario.toml")
    assert again.summary["weights_sha256"] == run.summary["weights_sha256"]


def test_weights_that_do_not_fit_the_machine_are_refused(trained, tmp_path):
    path = listed(trained, tmp_path / "weights.csv")
    for scenario, source, complaint in [
        ("digits", path, "line \\d+, column r_unit.*another machine's"),
        ("shapes", "backprop", "backprop cannot be dialled in"),
        ("shapes", "lsm", "Did you mean lms"),
        ("shapes", tmp_path / "absent.csv", "Cannot read"),
    ]:
        with pytest.raises(marki.MarkiError, match=complaint):
            marki.run(scenario, {"training.dial_in": source})


def test_each_row_differs_from_the_one_before_in_one_thing():
    result = marki.compare("digits", SHORT | {"learners.backprop.epochs": 1})
    rows = list(result.rows.values())
    assert [row["against"] for row in rows[1:]] == [row["name"] for row in rows[:-1]]
    assert len(rows) == 9 and not any("," in row["differs"] for row in rows[1:])
    gains = np.diff([row["test_accuracy"] for row in rows])
    assert [row["gain"] for row in rows[1:]] == pytest.approx(gains)
    assert (
        result.rows["dialled-in"]["pulses"] > 45 and result.rows["hardware-lms"]["pulses"] == 4041
    )


def test_seeds_are_paired():
    settings = SHORT | {"learners.rows": ["ideal"]}
    each = [marki.compare("digits", settings | {"seed": seed}).rows for seed in (1, 2, 3)]
    gains = [rows["hardware"]["test_accuracy"] - rows["ideal"]["test_accuracy"] for rows in each]
    row = marki.compare("digits", settings, seeds=3).rows["hardware"]
    half = 4.303 * np.std(gains, ddof=1) / 3**0.5
    expected = np.mean(gains) + np.array([-half, 0, half])
    assert [row["gain_low"], row["gain"], row["gain_high"]] == pytest.approx(expected, abs=1e-4)
