"""The commands of the machine itself, as a user types them."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from marki.cli import main
from marki.common.bundled import ASSETS

SHAPES = ASSETS / "shapes"
TRIANGLE = min((SHAPES / "test/triangle").iterdir())


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def marki(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def as_json(*arguments):
    return json.loads(marki(*arguments, "--json").stdout)


def test_run_sums_up_and_keeps_each_run_apart():
    said = marki("run", "alphabet").stdout
    assert "100.0% by meters, 100.0% by lamps" in said
    assert "on the machine," in said and "on the wall clock" in said
    assert "█" in said
    other = as_json("run", "alphabet", "--seed", 2, "--no-report")
    first = as_json("resume", "runs/alphabet-1")
    assert Path(other["out"]) == Path("runs/alphabet-2").absolute()
    assert other["weights_sha256"] != first["weights_sha256"]
    assert (first["test_accuracy"], first["test_lamp_accuracy"]) == (None, None)
    assert (first["potentiometers"], first["classes"][-1]) == (512, "Z")
    assert 0 < first["corrections"] < first["presentations"] <= 2 * first["machine_time_s"]
    assert first["train_wall_s"] > 0


def test_train_then_classify_and_trace():
    summary = as_json(
        "train", SHAPES / "train", "--test", SHAPES / "test", "--out=r", "--no-report"
    )
    assert summary["test_accuracy"] >= summary["test_lamp_accuracy"] > 0.7

    Image.new("L", (50, 50), "white").save("blank.png")
    triangle, blank = as_json("classify", "r", TRIANGLE, "blank.png")
    assert (triangle["file"], triangle["label"], blank["label"]) == (
        str(TRIANGLE),
        "triangle",
        None,
    )
    assert triangle["lamps"] == [volts > 0 for volts in triangle["meters"]]
    assert as_json("classify", "r", "blank.png", TRIANGLE)[1] == triangle
    assert "(blank)" in marki("classify", "r", "blank.png").stdout

    marki("trace", "r", "--csv", "w.csv")
    header, *rows = csv.reader(Path("w.csv").read_text().splitlines())
    assert (header[:3], len(header)) == (["time_s", "presentation", "A0_R0"], 514)
    assert rows[-1][:2] == [str(summary["machine_time_s"]), str(summary["presentations"])]


def test_a_table_is_trained_on_and_classified_row_by_row():
    as_json("train", ASSETS / "iris.csv", "--holdout", 0.2, "--out=r", "--no-report")
    labels = [row["label"] for row in as_json("classify", "r", ASSETS / "iris.csv")]
    assert np.mean(np.repeat(["setosa", "versicolor", "virginica"], 50) == labels) > 0.9


def test_see():
    picture = np.zeros((40, 40), np.uint8)
    picture[:20, 10:] = 255
    Image.fromarray(picture).save("corner.png")
    (seen,) = as_json("see", "corner.png", "--set", "camera.framing=whole", "--png", "seen.png")
    assert seen["light"] == seen["lit"] == (picture[::2, ::2] / 255).tolist()
    with Image.open("seen.png") as sheet:
        assert (255, 190, 80) in {colour for _, colour in sheet.getcolors()}
    assert "already exists" in marki("see", "corner.png", "--png=seen.png", exit_code=2).stderr
    Image.new("L", (9, 9)).save("black.png")
    assert "black.png: blank" in marki("see", "black.png").stdout


def test_a_printed_scenario_runs_from_anywhere():
    assert {"alphabet", "shapes"} <= {row["name"] for row in as_json("scenarios")}
    Path("mine.toml").write_text(marki("scenarios", "shapes").stdout, encoding="utf-8")
    mine, bundled = (as_json("run", name, "--no-report") for name in ("mine.toml", "shapes"))
    assert mine["weights_sha256"] == bundled["weights_sha256"]


def test_settings_show_unit_and_status():
    assert "[deg; at least 0, at most 360; off at 0.0; assumed]" in " ".join(
        marki("settings", "backlash").stdout.split()
    )
    assert as_json("settings", "range_v")[0]["status"] == "reported"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run alfabet", "alfabet is neither a file nor a bundled scenario. Did you mean alphabet?"),
        ("run alphabet --set seed", "--set seed has no value. Write --set section.key=value."),
        (
            "run alphabet --set training.epoch=3",
            "training.epoch is not a setting. Did you mean epochs?",
        ),
        ("run .", ". is a folder, not a scenario. For pictures, use marki train."),
        ("resume .", "is not a run folder"),
        ("classify nowhere x.png", "is not a run folder"),
        ("see x.png", "x.png"),
        ("train nowhere", "nowhere"),
    ],
)
def test_a_mistake_exits_2_with_a_message_and_leaves_nothing(arguments, message):
    result = marki(*arguments.split(), exit_code=2)
    assert result.stderr.startswith("Error: ") and message in result.stderr
    assert (result.stdout, list(Path().iterdir())) == ("", [])


def test_all_bad_files_are_named_at_once():
    for name in "ab":
        Path(f"{name}.png").write_text("not a picture")
    said = marki("see", "a.png", TRIANGLE, "b.png", exit_code=2).stderr
    assert "a.png" in said and "b.png" in said


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_class_names_stay_text_in_the_terminal():
    shutil.copytree(SHAPES / "test/circle", "data/[red]")
    shutil.copytree(SHAPES / "test/triangle", "data/\x1b[2Jx")
    said = marki("train", "data", "--out=r", "--no-report").output
    said += marki("classify", "r", TRIANGLE).output
    assert "[red]" in said and "[2Jx" in said and "\x1b" not in said


def test_help_loads_nothing_heavy():
    code = "import sys, marki.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "pydantic", "rich", "matplotlib", "PIL"} & set(loaded)
