"""What a release stored opens in every later one. Never make these folders again."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import marki
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.console.console import Console
from marki.console.saving import RunStore

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format-{version}") for version in (1, 2))
WEIGHTS_SHA256 = "77f5244889f856b861f388912bfcff7ede6ad1b9662195ac7138a7657f7d9440"
UNBROKEN_SHA256 = "8032bda018f3cfdfeeeabd2516295573a7204e30dfcc64e3b7c86ee15bda0433"


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(FORMAT_1 / "run", tmp_path / "run"))


@pytest.fixture
def stored(tmp_path):
    return lambda name, of=FORMAT_1: Path(shutil.copytree(of / name, tmp_path / name))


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


@pytest.mark.parametrize(
    "name",
    [f"1/{name}" for name in ("run", "comparison", "console", "ideal", "unfinished")]
    + [f"2/{name}" for name in ("run", "comparison", "console", "own-operator", "unfinished")],
)
def test_every_command_works(stored, name):
    out = stored(name[2:], FORMAT_1.with_name(f"format-{name[0]}"))
    for words in (
        ["resume"],
        ["classify", ASSETS / "samples/chalk.png"],
        ["trace", "--at", "1-4", "--csv", out.parent / "a.csv"],
        ["explain", "--at", "3"],
    ):
        result = CliRunner().invoke(main, list(map(str, [words[0], out, *words[1:]])))
        assert result.exit_code == 0, result.output
    with contextlib.closing(Console(RunStore(out.parent))) as console:
        console.open(out)
        replayed = console.shown.weights_sha256
    assert replayed == marki.load_run(out).summary["weights_sha256"]


def test_an_unfinished_run_of_format_1_goes_on_where_it_was(stored):
    done = []
    run = marki.resume(stored("unfinished"), progress=lambda job, count, of: done.append(count))
    assert (done, run.summary["weights_sha256"]) == ([27], UNBROKEN_SHA256)


def test_ideal_still_overrules_all_that_format_1_spells_out_beside_it(stored):
    run = marki.load_run(stored("ideal"))
    again = marki.run(run.folder.path / "scenario.toml")
    assert again.summary["weights_sha256"] == run.summary["weights_sha256"]


@pytest.mark.parametrize("of", [FORMAT_1, FORMAT_2], ids=lambda path: path.name)
def test_a_sweep_grows_and_keeps_its_runs(stored, of):
    out = stored("sweep", of)
    kept = [json.loads(line)[2] for line in (out / "runs.jsonl").read_text().splitlines()]
    rows = marki.sweep(out, seeds=2, jobs=1).rows
    assert [row["train_wall_s"] for row in rows[::2]] == [one["train_wall_s"] for one in kept]
    for row in rows:
        alone = marki.run(out / "scenario.toml", row["settings"] | {"seed": row["seed"]})
        assert alone.summary["weights_sha256"] == row["weights_sha256"]
        assert marki.load_run(row["out"]).explain(2).presentation == 2


def test_a_run_that_a_new_model_touched_opens_and_says_why_its_replay_differs(stored):
    run = marki.load_run(out := stored("three-turns"))
    assert run.trace.weights_v.max() == pytest.approx(14.67, abs=0.01)
    assert run.classify(run.folder.stimuli.test.light[0]).label == "E"
    with pytest.raises(marki.MarkiError, match="model 1, and this is 2: a wiper with an odd"):
        run.weights_at(20)
    (out / "summary.json").unlink()
    assert marki.resume(out).weights_at(20).max() == 11


def test_bench_data_that_windows_stored_are_found(copy):
    toml = copy / "scenario.toml"
    toml.write_text(toml.read_text().replace("measured/track", "measured\\\\track"))
    again = marki.run(toml)
    assert again.summary["weights_sha256"] == WEIGHTS_SHA256
    assert '"measured/track.csv"' in (again.folder.path / "scenario.toml").read_text()


def test_points_that_format_1_ran_without_their_imperfection_are_run_again(stored):
    toml, manifest = (out := stored("sweep")) / "scenario.toml", out / "sweep.json"
    for file, changes in (
        (toml, {"ideal = false": "ideal = true", '"machine.ideal"': '"camera.dark_leakage"'}),
        (manifest, {"machine.ideal=": "camera.dark_leakage="}),
    ):
        for old, new in changes.items():
            file.write_text(file.read_text().replace(old, new))
    kept = [json.loads(line)[2] for line in (out / "runs.jsonl").read_text().splitlines()]
    rows = marki.sweep(out, jobs=1).rows
    assert not {row["train_wall_s"] for row in rows} & {one["train_wall_s"] for one in kept}


@pytest.mark.parametrize(
    ("name", "sha256"),
    [("run", "5e10a49f65"), ("own-operator", "a9dc007e4c"), ("unfinished", "4d3624e291")],
)
def test_format_2_replays_to_its_weights(stored, name, sha256):
    run = marki.resume(stored(name, FORMAT_2))
    assert run.summary["weights_sha256"].startswith(sha256)
    for row in (2, 4):
        recorded_v = run.trace.weights_v[run.trace.presentation <= row][-1]
        assert run.weights_at(row).tolist() == recorded_v.tolist()
