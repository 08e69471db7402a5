"""Every [data] setting counts, or is refused."""

import pytest

from marki.bundled import ASSETS
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.settings.loading import load_scenario
from marki.settings.stored import to_toml

SOURCES = {
    "letters": {"generate": "letters", "classes": ["A", "B", "C"]},
    "shapes": {"generate": "shapes"},
    "bars": {"generate": "bars"},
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
    "copies": 2,
    "test_copies": 2,
    "size": 0.5,
    "shift_cells": 2,
    "rotation_deg": 30,
    "scale": 0.3,
    "noise": 0.1,
    "test_noise": 0.1,
    "seed": 1,
}


def test_no_setting_is_left_untried():
    assert set(Data.model_fields) - set(CHANGES) == {"train", "test", "generate", "classes"}


@pytest.mark.parametrize("source", SOURCES)
def test_a_change_alters_the_slides_or_is_refused_by_name(load, source):
    def slides(**change):
        stimuli = load("whole", **SOURCES[source] | change)
        return [tray and tray.light.tobytes() for tray in (stimuli.train, stimuli.test)]

    before = slides()
    for name, value in CHANGES.items():
        try:
            assert slides(**{name: value}) != before, name
        except ValueError as refusal:
            assert f"data.{name}" in str(refusal)


def test_a_stored_scenario_with_a_needless_setting_opens_and_its_defaults_are_let_be(
    load, tmp_path
):
    scenario = load_scenario("iris", {"data.filled": True})
    (tmp_path / "scenario.toml").write_text(to_toml(scenario), encoding="utf-8")
    stored = dict(load_scenario(tmp_path / "scenario.toml").data)
    with pytest.raises(MarkiError, match='data.filled has no effect here: .* = "shapes"'):
        load(**stored)
    assert len(load(**stored | {"filled": False}).train) == 100
