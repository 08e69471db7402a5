"""The ideal machine is the lecture's perceptron, correction for correction."""

import numpy as np
import pytest

from marki.training.schedule import learning_rate_v
from tests.hardware.workbench import speckles, trainer_for


def lecture_rule(inputs, answers, rate):
    w, w0 = np.zeros(inputs.shape[1], int), 0  # counted in steps of `rate`, so that ties are exact
    for x, y in zip(inputs, answers, strict=True):
        o = 1 if w @ x + w0 > 0 else 0
        delta = y - o
        w, w0 = w + delta * x, w0 + delta
        yield rate * np.append(w, w0)


def history(trainer):
    """The slides as shown, and the weights after each."""
    shown, weights = [], []
    while not trainer.finished:
        (tape,) = trainer.tapes(until=len(shown) + 1)
        shown.append(tape.slide[0])
        weights.append(trainer.simulation.weights_v)
    return np.array(shown), np.array(weights)


@pytest.mark.parametrize("preset", ["mark1", "crossbar"])
@pytest.mark.parametrize("exposure_ms", [1, 500])
def test_plain_perceptron_on_400_pixels(preset, exposure_ms):
    stimuli = speckles(60, 20)
    settings = {"machine.ideal": True, "machine.preset": preset, "patchboard.wiring": "one-to-one"}
    trainer = trainer_for(stimuli, settings | {"training.exposure_ms": exposure_ms})
    shown, weights = history(trainer)

    pixels = (stimuli.train.light.reshape(60, 400) / 255 > 0.45).astype(int)
    expected = list(lecture_rule(pixels[shown], stimuli.train.labels[shown], 0.22))
    assert (
        learning_rate_v(trainer.scenario, trainer.parts) == 0.22
    )  # 6 deg/s for 0.5 s, of 300 deg and 22 V
    assert trainer.simulation.corrections > 50
    np.testing.assert_allclose(weights, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("preset", ["mark1", "crossbar"])
def test_each_r_unit_follows_the_rule_on_its_own_a_units_past_the_end_stops(preset):
    stimuli = speckles(45, 8, classes=3)
    settings = {"machine.ideal": True, "machine.preset": preset, "patchboard.association_units": 30}
    trainer = trainer_for(stimuli, settings | {"training.pulse_ms": 20_000, "training.epochs": 8})
    shown, weights = history(trainer)

    board, (a_unit, r_unit) = trainer.parts.board, trainer.parts.ends
    leads = np.zeros((64, 30), int)
    np.add.at(leads, (board.lead_cell, board.lead_unit), board.lead_sign)
    firing = (stimuli.train.light.reshape(45, 64) / 255 > 0.45) @ leads >= board.threshold
    assert np.abs(weights).max() > 11
    for r in range(3):
        inputs = firing[shown][:, a_unit[r_unit == r][:-1]].astype(int)  # the last is the bias
        expected = list(lecture_rule(inputs, (stimuli.train.labels[shown] == r).astype(int), 8.8))
        np.testing.assert_allclose(weights[:, r_unit == r], expected, rtol=0, atol=1e-9)
