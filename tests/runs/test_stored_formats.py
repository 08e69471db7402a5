"""What a release stored opens in every later one. Never make these folders again."""

import shutil
from pathlib import Path

import pytest

import marki

FORMAT_1 = Path(__file__).with_name("format-1") / "run"
WEIGHTS_SHA256 = "77f5244889f856b861f388912bfcff7ede6ad1b9662195ac7138a7657f7d9440"


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(FORMAT_1, tmp_path / "run"))


def test_format_1_opens_whole(copy):
    run = marki.load_run(copy)
    assert (run.summary["weights_sha256"], run.classes) == (WEIGHTS_SHA256, ["E", "O", "X"])
    assert run.trace.weights_v[-1, :3].tolist() == [-0.218028, 0.17968, -0.109561]
    assert run.log().correction.any(axis=1).sum() == 10
    assert [entry.time_us for entry in run.folder.journal] == [2_700_000, 8_700_000]
    assert run.classify(run.folder.stimuli.test.light[0]).label == "E"
    assert "9 motors seized" in run.write_report().read_text(encoding="utf-8")


def test_format_1_replays_and_resumes(copy):
    run = marki.load_run(copy)
    for presentation, weights_v in zip(run.trace.presentation, run.trace.weights_v, strict=True):
        assert run.weights_at(presentation).tolist() == weights_v.tolist()
    (copy / "summary.json").unlink()
    assert marki.resume(copy).summary["weights_sha256"] == WEIGHTS_SHA256


def test_format_1s_scenario_board_and_bench_data_still_run(copy):
    again = marki.run(copy / "scenario.toml", {"patchboard.file": copy / "board.csv"})
    assert again.summary["train_accuracy"] == 1
