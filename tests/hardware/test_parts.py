"""The drawn parts against the distributions that their settings state."""

import numpy as np
import pytest
from scipy import stats

from tests.hardware.workbench import speckles, trainer_for

SETTINGS = {
    "machine.preset": "crossbar",
    "patchboard.association_units": 8,
    "camera.spread": 0.3,
    "potentiometers.speed_spread": 0.15,
    "response.offset_v": 0.04,
    "training": {"start": "random", "start_spread": 0.5},
}


@pytest.fixture(scope="module")
def parts():
    return trainer_for(speckles(600, 30, classes=600), SETTINGS).parts


@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("cell_gain", stats.lognorm(0.3)),
        ("motor_gain", stats.lognorm(0.15)),
        ("offset_v", stats.norm(0, 0.04)),
        ("start_v", stats.uniform(-5.5, 11)),
    ],
)
def test_the_distribution(parts, name, stated):
    drawn = getattr(parts, name)
    assert stats.kstest(drawn, stated.cdf).pvalue > 0.001
    assert drawn.std() == pytest.approx(stated.std(), rel=0.1)


def test_each_kind_is_drawn_on_its_own(parts):
    kinds = [parts.cell_gain, parts.motor_gain, parts.offset_v, parts.start_v]
    alike = np.corrcoef([kind[:600] for kind in kinds]) - np.eye(4)
    assert np.abs(alike).max() < 0.15
    assert len(set(parts.noise_keys)) == 2


def test_an_offset_is_what_a_meter_reads_when_its_weights_are_zero():
    trainer = trainer_for(speckles(3, 12, classes=3), {"response": {"offset_v": 0.5, "noise_v": 0}})
    trainer.simulation.play(tape := trainer.new_tape(np.arange(3)))
    assert np.array_equal(tape.meter_v, [trainer.parts.offset_v] * 3)
