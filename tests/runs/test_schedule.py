"""The operator's pulses suit the motor, and the figures are of the motor that is fitted."""

import numpy as np
import pytest

import marki

MANUALS = "pulse_ms,up_deg,down_deg\n100,0.3,0.2\n300,1.6,1.3\n500,3.1,2.6\n"
BRISK = "pulse_ms,up_deg,down_deg\n100,6,3\n500,30,15\n"


def motor(tmp_path, text):
    (tmp_path / "motor.csv").write_text(text)
    return {"measured.motor_travel": tmp_path / "motor.csv"}


@pytest.mark.parametrize("fitted", [MANUALS, 60, 700], ids=["measured", "lagging", "very late"])
def test_the_default_pulses_suit_a_motor_that_is_slow_to_start(tmp_path, fitted):
    lag = motor(tmp_path, fitted) if fitted == MANUALS else {"potentiometers.start_lag_ms": fitted}
    run = marki.run("digits", lag)
    assert run.summary["test_accuracy"] > 0.75
    log, dead_ms = run.log(), 64 if fitted == MANUALS else fitted
    assert log.pulse_us.min() > 1000 * dead_ms


def test_pulses_that_are_set_are_obeyed(tmp_path):
    run = marki.run("digits", motor(tmp_path, MANUALS) | {"training.final_pulse_share": 0.03})
    assert run.log().pulse_us[[0, -1]].tolist() == [500_000, 15_000]


def test_the_figures_are_those_of_the_measured_motor(tmp_path):
    settings = motor(tmp_path, BRISK) | {"machine.ideal": True, "learners.rows": ["perceptron"]}
    result = marki.compare("alphabet", settings | {"training.epochs": 1})
    assert result.run.summary["learning_rate"] == pytest.approx(30 * 22 / 300)
    motors = result.run.explain(2).motors
    assert set(motors.asked_deg) == {-15, 0, 30}
    assert motors.achieved_deg == pytest.approx(motors.asked_deg)
    assert np.abs(result.traces["perceptron"]["weights"][1]).max() == pytest.approx(2.2)


def test_the_learning_rate_allows_for_a_long_lag():
    run = marki.run("bars", {"potentiometers.start_lag_ms": 600, "machine.ideal": True})
    moved_v = np.abs(run.trace.weights_v[1]).max()
    assert run.summary["learning_rate"] == pytest.approx(moved_v, rel=0.02)
