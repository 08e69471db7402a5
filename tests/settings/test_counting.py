"""A setting counts, or is refused."""

import hashlib
import typing

import numpy as np
import pytest

import marki
from marki.common.bundled import ASSETS
from marki.settings.catalogue import catalogue, sections
from marki.settings.loading import load_scenario
from marki.settings.stored import to_toml
from marki.training.building import build_parts, stimuli_for
from marki.training.trainer import Trainer

BACKLASH = "potentiometers.backlash_deg"
# Hurried, with long steps, so that every part of the machine has its say.
BASE = {
    "data": {"generate": "letters", "classes": list("ABCDEFGHIJ"), "noise": 0.05},
    "patchboard": {"association_units": 48},
    "training": {
        "epochs": 3,
        "exposure_ms": 70,
        "pulse_ms": 12_000,
        "start": "random",
        "start_spread": 1,
    },
}
BENCH = {
    "motor_travel": "pulse_ms,up_deg,down_deg\n100,0.3,0.2\n500,3.1,2.6\n",
    "track": "angle_deg,kohm\n0,0\n150,4\n300,10\n",
    "photocell": "lux,kohm\n0,900\n1,50\n100,4\n",
    "cell_gains": "cell,gain\n" + "".join(f"{cell},1.1\n" for cell in range(400)),
    "motor_gains": "potentiometer,gain\n" + "".join(f"{pot},1.1\n" for pot in range(48)),
    "r_offsets": "r_unit,offset_v\n0,0.3\n",
}
CHANGED = {
    "camera.side_cells": 12,
    "patchboard.association_units": 64,
    "patchboard.window_cells": 3,
    "potentiometers.decay_per_s": 0.01,
    "potentiometers.soft_bounds": 0.5,
    "potentiometers.step_noise": 0.5,
    "potentiometers.ageing_s": 100,
    "training.dial_in": "perceptron",
    "training.lms_target_v": 9,
    "training.lms_rate": 0.001,
    "response.separated_lamps": 6,
    "s_units.threshold": 0.7,
    "training.exposure_ms": 45,
    "training.final_pulse_share": 0.5,
    "training.margin_v": 30,
    "training.pulse_ms": 100,
    "training.trainer_error_share": 0.3,
    "training.start_spread": 0.5,
    "designer.effort": 0.004,
    "designer.max_leads": 20,
}
# They need a run that comes clean, which is tested with the operator.
STOPPING = ("training.stop_when_clean", "training.clean_epochs")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    for part, text in BENCH.items():
        (folder / f"{part}.csv").write_text(text)
    marki.run(BASE, {"seed": 7}, out=folder / "run")
    return {f"measured.{part}": folder / f"{part}.csv" for part in BENCH} | {
        "patchboard.file": folder / "run/board.csv"
    }


def everything_about(scenario, overrides):
    scenario = load_scenario(scenario, overrides)
    stimuli = stimuli_for(scenario)
    trainer, digest = Trainer(scenario, stimuli, build_parts(scenario, stimuli)), hashlib.sha256()
    for tape in trainer.tapes():
        digest.update(tape.meter_v.tobytes() + tape.start_us.tobytes())
    trainer.train()
    if not stimuli.recipe.on_switches:
        digest.update(trainer.simulation.snapshot().cell_v.tobytes())
    digest.update(trainer.simulation.state()["pots.shaft_uv"].tobytes())
    return digest.hexdigest()


def changes(scenario, files):
    """Another value for each setting of the machine and the operator."""
    for key, setting in catalogue().items():
        table, _, name = key.rpartition(".")
        if table.split(".")[0] in ("", "data", "simulation", "learners", "sweep", "faults"):
            continue
        now, kind = (
            setting.value_in(scenario),
            dict(sections())[table].model_fields[name].annotation,
        )
        if key in files:
            values = [files[key]]
        elif typing.get_origin(kind) is typing.Literal:
            values = typing.get_args(kind)
        else:
            values = [not now if kind is bool else CHANGED.get(key) or setting.default * 2]
        if key not in STOPPING:
            yield from ((key, value) for value in values if value not in (now, setting.default))


@pytest.mark.parametrize(
    "beside",
    [
        {},
        {"machine.ideal": True},
        {"training.procedure": "spontaneous"},
        {"training": {"procedure": "lms", "lms_target_v": 40}, "potentiometers.ageing_s": 5},
        {"patchboard.wiring": "one-to-one", "machine.preset": "crossbar"},
        {"patchboard.wiring": "designed", "designer.effort": 0.002},
        {"potentiometers": {"wire_wound": False, "wiper_loading": False}},
        {"data": {"generate": None, "classes": None, "train": ASSETS / "iris.csv"}},
        "patchboard.file",
        "measured",
    ],
    ids=lambda beside: beside if isinstance(beside, str) else next(iter(beside), "nothing"),
)
def test_every_changed_setting_changes_the_run_or_is_refused(beside, files):
    if isinstance(beside, str):
        beside = {key: file for key, file in files.items() if key.startswith(beside)}
    scenario = load_scenario(BASE, beside)
    plain, ignored, counted = everything_about(scenario, {}), [], 0
    for key, value in changes(scenario, files):
        if value == "designed":
            continue  # slow, and tested with the designer
        try:
            changed = everything_about(scenario, {key: value})
        except marki.MarkiError:
            continue
        counted += changed != plain
        ignored += [(key, value)] if changed == plain else []
    # To name what auto chooses is no change, and switches follow their relays within the exposure.
    same = [("camera.framing", "fit"), ("response.code", "separated")]
    if scenario.data.train:
        same = [
            ("response.code", "one-per-class"),
            ("s_units.delay_ms", 30),
            ("a_units.delay_ms", 30),
        ]
    if scenario.crossbar:
        same += [("response.code", "one-per-class")]
    if scenario.machine.ideal:
        same += [("s_units.delay_ms", 30), ("a_units.delay_ms", 30)]
    assert [one for one in ignored if one not in same] == []
    assert counted > 20


@pytest.mark.parametrize(
    ("scenario", "overrides", "complaint"),
    [
        ("shapes", {"training.start_spread": 0.5}, 'start_spread is 0.5.* with start = "random"'),
        ("shapes", {"designer.effort": 2}, 'only with patchboard.wiring = "designed"'),
        ("bars", {"camera.framing": "fit"}, "always shown whole"),
        ("xor", {"faults": [{"kind": "dead-photocell", "fraction": 0.5}]}, "not for a table"),
        ("xor", {"faults": [{"kind": "dimming-lamp"}]}, "faults.0.kind is dimming-lamp"),
        ("damage", {"faults.0.brightness": 0.1}, 'with kind = "dimming-lamp"'),
        ({"data": {"generate": "bars"}, "training": {"start_spread": 1}}, {}, "start_spread"),
    ],
)
def test_the_refusal_says_what_is_needed(scenario, overrides, complaint):
    with pytest.raises(marki.MarkiError, match=complaint):
        marki.run(scenario, overrides)


@pytest.mark.parametrize(
    "overrides",
    [
        {"backprop.slope": 4},
        {"backprop.average_masks": 5},
        {"backprop": {"layer_rates": [0.1, 0.1], "learning_rate": 0.1}},
        {"gradient_descent.epochs": 5},
        {"variants.backprop.steep.slope": 4},
    ],
)
def test_a_learners_setting_counts_or_is_refused(overrides):
    with pytest.raises(marki.MarkiError, match="learners.* counts only"):
        marki.compare("xor", {"learners": overrides})


def test_a_scenarios_own_settings_give_way_to_later_ones(caplog, files):
    caplog.set_level("INFO", "marki")
    assert load_scenario("bars", {"patchboard.wiring": "designed"}).patchboard.threshold == 1
    assert "patchboard.threshold gives way" in caplog.text
    assert load_scenario("backlash", {"machine.ideal": True}).potentiometers.backlash_deg == 0


class TestIdeal:
    @pytest.mark.parametrize(
        "kept",
        [{BACKLASH: 50}, {BACKLASH: 0.1}, {"training.margin_v": 0.44}, {"camera.noise_v": 2}],
    )
    def test_what_is_set_beside_it_wins_and_is_stored(self, kept):
        ideal, run = (marki.run(BASE, {"machine.ideal": True} | one) for one in ({}, kept))
        assert run.summary["weights_sha256"] != ideal.summary["weights_sha256"]
        again = marki.run(run.folder.path / "scenario.toml")
        assert again.summary["weights_sha256"] == run.summary["weights_sha256"]

    def test_a_stored_scenario_can_be_made_ideal_and_real_again(self, tmp_path):
        real, ideal = (load_scenario(BASE, {"machine.ideal": on}) for on in (False, True))
        (file := tmp_path / "stored.toml").write_text(to_toml(real))
        assert load_scenario(file, {"machine.ideal": True}).model_dump() == ideal.model_dump()
        file.write_text(to_toml(real).replace("ideal = false", "ideal = true"))
        assert load_scenario(file).model_dump() == ideal.model_dump()
        file.write_text(to_toml(ideal))
        assert load_scenario(file, {"machine.ideal": False}).model_dump() == real.model_dump()

    def test_ideal_plus_one_imperfection_in_a_sweep(self):
        result = marki.sweep(BASE, {"machine.ideal": True}, vary={BACKLASH: [0, 50, 200]}, **ONCE)
        assert len({row["weights_sha256"] for row in result.rows}) == 3
        beside = marki.sweep(BASE, {BACKLASH: 50}, vary={"machine.ideal": [True]}, **ONCE)
        assert beside.rows[0]["weights_sha256"] == result.rows[1]["weights_sha256"]


ONCE = {"seeds": 1, "jobs": 1}


def test_a_sweep_refuses_what_counts_at_no_point():
    with pytest.raises(marki.MarkiError, match="is set, but the sweep varies it"):
        marki.sweep("hurried", {"training": {"exposure_ms": 9}}, **ONCE)
    with pytest.raises(marki.MarkiError, match="wire_turns is 9, but it counts only"):
        marki.sweep(BASE, {"machine.ideal": True}, vary={"potentiometers.wire_turns": [9]}, **ONCE)
    with pytest.raises(marki.MarkiError, match="not for a table"):
        marki.sweep("xor", vary={"camera.noise_v": [0, 1]}, **ONCE)


def test_a_grid_needs_a_setting_only_at_some_points_and_its_rows_run_alone():
    vary = {"training.start": ["zero", "random"], "training.start_spread": [0.3, 0.6]}
    result = marki.sweep(BASE, vary=vary, **ONCE)
    assert len({row["weights_sha256"] for row in result.rows}) == 3
    for row in result.rows:
        alone = marki.run(result.scenario, row["settings"] | {"seed": row["seed"]})
        assert alone.summary["weights_sha256"] == row["weights_sha256"]


def test_numpys_numbers_are_taken_wherever_they_stand():
    fault = {"kind": "seized-motor", "units": list(np.arange(3)), "at_s": np.float32(2)}
    for scenario in (load_scenario({"faults": [fault]}), load_scenario({}, {"faults": (fault,)})):
        assert (scenario.faults[0].units, scenario.faults[0].at_s) == ([0, 1, 2], 2)
