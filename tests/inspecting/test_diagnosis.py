"""Each finding is provoked by a scenario built for it, and each of its remedies is tried."""

import json
import shlex

import pytest
from PIL import Image, ImageDraw

import marki
from marki.common.bundled import ASSETS

DIGITS = {
    "data": {"train": ASSETS / "digits/digits-images-idx3-ubyte.gz", "train_per_class": 60},
    "training": {"epochs": 10},
}
LETTERS = {"data": {"generate": "letters"}, "response": {"code": "binary"}}
DRAWN = {"data": {"train": ASSETS / "shapes/train", "test": ASSETS / "shapes/test"}}
OPEN_WIPERS = [{"kind": "open-wiper", "fraction": 0.8, "after_training": True}]
SICK = [
    ("blank-retinas", LETTERS, {"s_units.threshold": 0.99, "s_units.hysteresis_v": 2}),
    ("flooded-retinas", "shapes", {"camera.framing": "whole", "s_units.threshold": 0.05}),
    ("garbled-retinas", LETTERS, {"camera.lamp_lux": 0.01}),
    ("short-exposure", LETTERS, {"training.exposure_ms": 40}),
    ("silent-a-units", LETTERS, {"patchboard.threshold": 3}),
    ("always-on-a-units", LETTERS, {"patchboard.threshold": -2}),
    ("same-a-pattern", LETTERS, {"patchboard.association_units": 10}),
    ("end-stops", LETTERS, {"training.pulse_ms": 60_000, "training.final_pulse_share": 1}),
    ("end-stops", LETTERS, {"training.procedure": "forced", "training.final_pulse_share": 1}),
    ("backlash", LETTERS, {"potentiometers.backlash_deg": 120}),
    ("short-steps", LETTERS, {"training.pulse_ms": 6}),
    ("short-steps", DIGITS, {"potentiometers.speed_deg_per_s": 0.02}),
    ("dead-pulses", LETTERS, {"training.pulse_ms": 4}),
    ("wrong-framing", DRAWN, {"camera.framing": "whole", "s_units.threshold": 0.8}),
    ("broken-parts", LETTERS, {"faults": OPEN_WIPERS}),
    ("harsh-settings", LETTERS, {"response.noise_v": 30}),
    ("forced-training", LETTERS, {"training.procedure": "forced", "training.epochs": 8}),
    ("too-few-epochs", LETTERS, {"training.epochs": 1}),
    ("one-to-one", "xor", {}),
    ("too-few-a-units", DIGITS, {"patchboard.association_units": 128}),
    ("too-few-slides", "shapes", {"data.train_per_class": 1}),
]


def accuracy(run):
    return run.summary["test_accuracy"] or run.summary["train_accuracy"]


@pytest.mark.parametrize(("name", "scenario", "fault"), SICK, ids=[case[0] for case in SICK])
def test_a_fault_is_named_and_every_remedy_helps(name, scenario, fault):
    sick = marki.run(scenario, fault)
    (finding,) = (one for one in sick.diagnosis if one.name == name)
    assert finding.remedies
    assert finding.gains == sorted(finding.gains, reverse=True)
    for remedy in finding.remedies:
        assert accuracy(marki.run(scenario, fault | remedy)) > accuracy(sick) + 0.05, remedy


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scenario", ["alphabet", "shapes"])
def test_a_healthy_run_says_nothing(scenario, seed):
    assert marki.run(scenario, {"seed": seed}).diagnosis == []


def test_a_sound_machine_shows_no_symptom_even_when_it_has_learned_little():
    assert [one.name for one in marki.run("alphabet", {"training.epochs": 1}).diagnosis] == [
        "too-few-epochs"
    ]


def test_too_few_a_units_points_to_the_designer_and_to_the_crossbar():
    (finding,) = marki.run(DIGITS).diagnosis
    assert sorted(finding.options) == [
        "--set machine.preset=crossbar",
        "--set patchboard.wiring=designed",
    ]
    assert "marki wire" in finding.advice


def test_classes_that_cropping_makes_alike(tmp_path):
    for name, left in (("left", 4), ("right", 36)):
        (tmp_path / name).mkdir()
        for height in range(8, 20):
            picture = Image.new("L", (60, 60))
            ImageDraw.Draw(picture).rectangle((left, 20, left + 19, 20 + height), fill=255)
            picture.save(tmp_path / name / f"{height}.png")
    (finding,) = marki.train(tmp_path, {"camera.framing": "fit"}).diagnosis
    assert (finding.name, finding.evidence[:3]) == ("same-a-pattern", "50%")
    assert marki.train(tmp_path, finding.remedies[0]).summary["train_accuracy"] == 1


def test_the_printed_advice_can_be_typed_as_it_stands(command):
    sick = "run", "alphabet", "--no-report", "--set", "training.exposure_ms=40"
    printed = command(*sick, "--out", "sick").stdout
    assert "What held it back" in printed
    advice = shlex.split(printed.split("Try ")[1].splitlines()[0])
    assert json.loads(command(*sick, *advice, "--json").stdout)["diagnosis"] == []

    stored = json.loads(command("resume", "sick", "--no-report", "--json").stdout)
    assert stored == marki.load_run("sick").summary
    assert stored["diagnosis"][0]["name"] == "short-exposure"


def test_a_remedy_that_does_not_help_is_not_offered():
    untrained = marki.run(LETTERS, {"faults": OPEN_WIPERS, "training.epochs": 0})
    assert [(one.name, one.remedies) for one in untrained.diagnosis] == [("broken-parts", [])]


def test_a_motor_that_turns_only_one_way_is_blamed_and_the_fall_is_noticed(tmp_path):
    (motor := tmp_path / "motor.csv").write_text(
        "pulse_ms,up_deg,down_deg\n100,0.3,0.2\n300,1.6,1.3\n500,3.1,2.6\n"
    )
    run = marki.run("digits", {"measured.motor_travel": motor, "training.final_pulse_share": 0.03})
    assert [one.name for one in run.diagnosis] == ["dead-pulses", "accuracy-fell"]
    cured = marki.run(run.scenario, run.diagnosis[0].remedies[0])
    assert cured.summary["test_accuracy"] > run.summary["test_accuracy"] + 0.3
