import csv
import json
import re
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import marki
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.experiments.sweep import batch

QUICK = "--seeds 2 --jobs 1 --set training.epochs=2"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line, *more, status=0):
    result = CliRunner().invoke(main, [*shlex.split(line), *more], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_json_and_files_and_the_command_that_reruns_a_row(monkeypatch):
    title = "<b>x $x_$ [red]"
    vary = "--vary training.pulse_ms=100,300 --vary training.reinforcement=alpha,gamma"
    rows = json.loads(command(f"sweep bars {QUICK} {vary} --json --set", f"title={title}").stdout)
    assert len(rows) == 8
    assert rows[-1]["settings"] == {"training.pulse_ms": 300, "training.reinforcement": "gamma"}

    monkeypatch.chdir("runs/bars-sweep-1")
    with Image.open("plot.png") as plot:
        assert plot.width > 600
    with Path("results.csv").open(encoding="utf-8") as file:
        assert [run["weights_sha256"] for run in csv.DictReader(file)] == [
            row["weights_sha256"] for row in rows
        ]
    page = Path("report.html").read_text(encoding="utf-8")
    assert "<b>x" not in page
    assert title in unescape(page)
    rerun = unescape(re.search(r"<code>marki (run .*?)</code>", page)[1])
    alone = json.loads(command(f"{rerun} --json --no-report").stdout)
    assert alone.keys() - {"conclusion", "diagnosis"} <= rows[-1].keys()
    assert alone["weights_sha256"] == rows[-1]["weights_sha256"]


def test_data_stands_for_a_scenario_and_a_failed_point_sets_the_status():
    vary = "--vary patchboard.association_units=64,600"
    result = command(f"sweep {QUICK} {vary} --json", str(ASSETS / "iris.csv"), status=2)
    rows = json.loads(result.stdout)
    assert rows[0]["classes"] == ["setosa", "versicolor", "virginica"]
    assert [row["error"] is None for row in rows] == [True, True, False, False]
    assert "2 of 4 runs failed" in result.stderr
    assert "patchboard.association_units=600 (2 of 2 seeds)" in result.stderr


@pytest.mark.parametrize("again", [None, "resume runs/bars-sweep-1"])
def test_it_goes_on_after_ctrl_c(again, monkeypatch):
    line, score, calls = f"sweep bars {QUICK} --vary training.pulse_ms=100,300", batch.score, []

    def last_is_interrupted(trainer):
        calls.append(trainer)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return score(trainer)

    monkeypatch.setattr(batch, "score", last_is_interrupted)
    assert "Go on with: marki sweep" in command(line, status=130).stderr
    assert "3 of 4 runs are already done" in command(again or line).stderr
    assert len(calls) == 5
    assert [path.name for path in Path("runs").iterdir()] == ["bars-sweep-1"]


def test_a_sweep_whose_runs_all_fail_says_why():
    result = command(f"sweep bars {QUICK} --vary patchboard.excitatory=900,1000", status=2)
    assert re.search("Every run failed.*sockets", result.stderr)


def test_an_ablation_prints_its_ranking():
    printed = command(f"sweep bars {QUICK} --seeds 8 --ablate --set response.noise_v=100").stdout
    assert "1 clearly matters: R-unit noise costs" in printed
    assert re.search(r"With all the others on\n +response.noise_v \* +\+\d", printed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary training.epochs", "has no values"),
        ("--vary training.epochs=1 --vary training.epochs=2", "twice"),
        ("--vary training.procedure=forced,fourced", "fourced"),
        ("--set sweep.measures=speed", "test_accuracy"),
    ],
)
def test_mistakes(options, message):
    assert message in command(f"sweep bars {options}", status=2).stderr
    assert not Path("runs").exists()


def test_the_plot_draws_the_means_and_bands_in_order():
    vary = {"training.procedure": ["forced", "error-correction"], "training.epochs": [3, 1, 2]}
    result = marki.sweep("bars", vary=vary, seeds=5, jobs=1)
    (axes,) = result.plot().axes
    forced = np.array(list(result.means().values()))[[1, 2, 0]]
    curve = next(line for line in axes.lines if line.get_label().strip() == "forced")
    assert axes.get_xlabel() == "Epochs"
    assert curve.get_xydata() == pytest.approx(np.column_stack([[1, 2, 3], forced[:, 0]]))
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == set(forced[:, 1:3].clip(0, 1).ravel())
