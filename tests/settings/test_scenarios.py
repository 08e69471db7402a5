import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marki.errors import MarkiError
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.loading import bundled_scenarios, load_scenario, parse_value
from marki.settings.stored import to_toml

TOML = """\
title = "Café"
seed = 4
[data]
train = "pictures/train"
[training]
epochs = 20
pulse_ms = 200
[[faults]]
kind = "seized-motor"
at_s = 120
fraction = 0.25
"""


def load(folder, text, overrides=None, encoding="utf-8"):
    (folder / "s.toml").write_bytes(text.encode(encoding))
    return load_scenario(folder / "s.toml", overrides)


def test_paths_follow_the_file_and_overridden_paths_the_working_folder(tmp_path):
    scenario = load(tmp_path, TOML, {"data.test": "mine"})
    assert scenario.data.train == tmp_path.resolve() / "pictures/train"
    assert scenario.data.test == Path("mine").resolve()


def test_a_file_from_a_windows_editor(tmp_path):
    assert load(tmp_path, TOML.replace("\n", "\r\n"), encoding="utf-8-sig") == load(tmp_path, TOML)
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(MarkiError, match="s.toml: this is not UTF-8 text. Save it as UTF-8"):
            load(tmp_path, TOML, encoding=encoding)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs", "epoch", "training.epoch is not a setting. Did you mean epochs?"),
        ("[training]", "[trainig]", "trainig is not a setting. Did you mean training?"),
        ("seed", "margin_v", "margin_v is not a setting. Did you mean training.margin_v?"),
        ("= 20\n", '= "20"\n', "training.epochs is '20', but must be a valid integer."),
        ("= 200", "= nan", "training.pulse_ms is nan, but must be a finite number."),
        (
            "= 120",
            "= -1",
            "faults.0.at_s is -1, but must be at least 0 and at most 100,000,000,000.",
        ),
        (
            "= 20\n",
            "= 9999999\n",
            "training.epochs is 9999999, but must be at least 0 and at most 1,000,000.",
        ),
        ("fraction = 0.25", "", "faults.0: a seized-motor fault needs either units or fraction."),
        ('kind = "seized-motor"', "", "faults.0.kind is missing."),
        (
            "[[faults]]",
            "[faults]",
            "each fault is a table headed [[faults]], with two pairs of brackets.",
        ),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, old, new, message):
    with pytest.raises(MarkiError) as refusal:
        load(tmp_path, TOML.replace(old, new))
    assert str(refusal.value) == f"{tmp_path / 's.toml'}: {message}"


def test_bad_toml_is_named_by_line(tmp_path):
    with pytest.raises(MarkiError, match=r"not valid TOML: .*line 7"):
        load(tmp_path, TOML.replace("200", "0,5"))


def test_a_windows_path_is_not_mistaken_for_escapes(tmp_path):
    with pytest.raises(MarkiError, match="data.train.*forward slashes"):
        load(tmp_path, TOML.replace("pictures/train", "pictures\\train"))


def test_overrides_reach_faults_and_take_python_values(tmp_path):
    changes = {
        "faults.0.fraction": np.float32(0.5),
        "faults.1": {"kind": "pulled-lead", "units": (1, 2)},
        "training": {"epochs": np.int64(3)},
    }
    scenario = load(tmp_path, TOML, changes)
    assert [(f.fraction, f.units) for f in scenario.faults] == [(0.5, None), (None, [1, 2])]
    assert (scenario.training.epochs, scenario.training.pulse_ms) == (3, 200)


@pytest.mark.parametrize("key", ["seed.x", "faults.at_s", "faults.5.at_s", ""])
def test_an_override_that_leads_nowhere_is_refused(tmp_path, key):
    with pytest.raises(MarkiError, match="is not a setting"):
        load(tmp_path, TOML, {key: 1})


def test_an_override_can_lift_the_presets_limits(tmp_path):
    large = TOML + "[patchboard]\nassociation_units = 2000\n"
    assert (
        load(tmp_path, large, {"machine.preset": "crossbar"}).patchboard.association_units == 2000
    )


def test_typed_values():
    typed = [
        "3",
        ".5",
        "[.1,-.2]",
        "0.5",
        "true",
        "True",
        "[1, 2]",
        "crossbar",
        "a/b.csv",
        "2024-05-01",
    ]
    meant = [3, 0.5, [0.1, -0.2], 0.5, True, True, [1, 2], "crossbar", "a/b.csv", "2024-05-01"]
    assert [parse_value(text) for text in typed] == meant


@pytest.mark.parametrize("name", bundled_scenarios())
def test_a_bundled_scenario_explains_itself_and_survives_being_written_out(name):
    scenario = load_scenario(name)
    assert scenario.title and scenario.notes
    assert load_scenario(tomllib.loads(to_toml(scenario))).model_dump() == scenario.model_dump()


def test_few_are_off_by_default_and_ideal_switches_all_off():
    default, ideal = load_scenario({}), load_scenario({"machine": {"ideal": True}})
    for key, off in imperfections().items():
        setting = catalogue()[key]
        assert setting.status
        assert setting.value_in(ideal) == off
        assert (setting.value_in(default) == off) == key.endswith(
            ("decay_per_s", "soft_bounds", "step_noise", "ageing_s")
        )


def test_a_changed_value_is_no_longer_history():
    setting = catalogue()["patchboard.association_units"]
    assert setting.status_in(load_scenario({})) == "reported"
    assert setting.status_in(load_scenario({}, {setting.key: 100})) == "assumed"


@settings(max_examples=300)
@given(st.integers(0, len(TOML)), st.integers(0, 12), st.text('019.-e=[]{}"\\u\n~,naf', max_size=8))
def test_a_damaged_scenario_is_read_or_cleanly_refused(tmp_path_factory, place, cut, insert):
    try:
        scenario = load(tmp_path_factory.getbasetemp(), TOML[:place] + insert + TOML[place + cut :])
    except MarkiError as refusal:
        assert "s.toml" in str(refusal)
    else:
        assert load_scenario(tomllib.loads(to_toml(scenario))).model_dump() == scenario.model_dump()
