"""What the default, imperfect machine achieves."""

import numpy as np
import pytest

import marki
from marki.settings.loading import load_scenario, scenario_for_data
from marki.training.building import build_parts, stimuli_for
from marki.training.scoring import score
from marki.training.trainer import Trainer


def summaries(scenario, seeds):
    stimuli = stimuli_for(scenario)
    for seed in seeds:
        seeded = load_scenario(scenario, {"seed": seed})
        trainer = Trainer(seeded, stimuli, build_parts(seeded, stimuli))
        trainer.train()
        yield score(trainer)[0]


def test_the_alphabet_ends_with_every_lamp_right():
    runs = list(summaries(load_scenario("alphabet"), range(1, 11)))
    assert [run["train_lamp_accuracy"] for run in runs] == [1.0] * 10
    assert {(len(run["classes"]), run["r_units"]) for run in runs} == {(26, 5)}
    assert len({run["weights_sha256"] for run in runs}) == 10


def test_a_large_crossbar_with_a_large_retina_learns():
    large = {"machine.preset": "crossbar", "camera.side_cells": 64}
    large |= {"patchboard.association_units": 20_000, "patchboard.window_cells": 16}
    summary = marki.run("shapes", large).summary
    assert summary["potentiometers"] == 60_000
    assert summary["test_accuracy"] > 0.9


def test_the_bundled_shapes_are_recognised():
    assert marki.run("shapes").summary["test_accuracy"] > 0.85


@pytest.mark.parametrize(
    ("train", "test", "preset", "seeds", "floor"),
    [
        ("hand-drawn-shapes/train", "hand-drawn-shapes/test", "mark1", 5, 0.85),
        ("mnist/train-images-idx3-ubyte.gz", "mnist/t10k-images-idx3-ubyte.gz", "crossbar", 1, 0.9),
    ],
)
def test_real_handwriting(reference_data, train, test, preset, seeds, floor):
    scenario = scenario_for_data(reference_data / train, test=reference_data / test)
    runs = summaries(load_scenario(scenario, {"machine.preset": preset}), range(1, seeds + 1))
    assert np.mean([run["test_accuracy"] for run in runs]) >= floor
