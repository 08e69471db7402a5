"""Every [data] setting counts, or is refused."""

import pytest

import marki
from marki.common.bundled import ASSETS
from marki.settings.data import Data
from marki.settings.loading import load_scenario
from marki.training.building import stimuli_for

SOURCES = {
    "letters": {"generate": "letters", "classes": ["A", "B", "C"]},
    "shapes": {"generate": "shapes"},
    "bars": {"generate": "bars"},
    "random": {"generate": "random"},
    "folder": {"train": ASSETS / "sides"},
    "table": {"train": ASSETS / "iris.csv"},
    "tested table": {"train": ASSETS / "iris.csv", "test": ASSETS / "iris.csv"},
}
CHANGES = {
    "subset": "letters",
    "holdout": 0.5,
    "train_per_class": 1,
    "test_per_class": 1,
    "label": "sepal_width",
    "features": [1],
    "image_shape": [2, 2],
    "fonts": ["mono"],
    "test_fonts": ["mono"],
    "filled": True,
    "random_slides": 7,
    "first_class_times": 2,
    "copies": 2,
    "test_copies": 2,
    "size": 0.5,
    "shift_cells": 2,
    "rotation_deg": 30,
    "scale": 0.3,
    "move_test": False,
    "noise": 0.1,
    "test_noise": 0.1,
    "seed": 1,
}


def test_no_setting_is_left_untried():
    assert set(Data.model_fields) - set(CHANGES) == {"train", "test", "generate", "classes"}


@pytest.mark.parametrize("source", SOURCES)
def test_a_change_alters_the_slides_or_is_refused_by_name(source):
    def slides(**change):
        stimuli = stimuli_for(load_scenario({"data": SOURCES[source] | change}))
        return [tray and tray.light.tobytes() for tray in (stimuli.train, stimuli.test)]

    before = slides()
    for name, value in CHANGES.items():
        try:
            assert slides(**{name: value}) != before, name
        except ValueError as refusal:
            assert f"data.{name}" in str(refusal)


def test_a_sweep_needs_the_seed_only_at_some_points():
    result = marki.sweep("bars", {"data.seed": 3}, vary={"data.noise": [0, 0.1]}, seeds=1, jobs=1)
    assert not result.failures
