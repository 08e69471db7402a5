"""Only marki's own files are ever replaced, and only by a result that is whole."""

import json
import os
import shutil
import stat
import sys
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

import marki
from marki.cli import main
from marki.common import files
from marki.experiments.compare import together
from marki.records.destination import numbered_folder

SMALL = {
    "data": {"generate": "letters", "classes": list("EOX")},
    "patchboard": {"association_units": 36},
    "training": {"epochs": 4, "stop_when_clean": False},
    "simulation": {"checkpoint_s": 0},
    "learners": {"rows": ["perceptron"]},
    "sweep": {"seeds": 1},
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, pipes and modes")


def sweep(*arguments, **options):
    return marki.sweep(*arguments, jobs=1, **options)


def contents(folder):
    visible = (path for path in folder.rglob("*") if ".unfinished" not in path.parts)
    return {path: path.read_bytes() for path in visible if path.is_file()}


def stop_at(job_name, count):
    def progress(job, done, total):
        if job == job_name and done >= count:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture
def run(tmp_path):
    return marki.run(SMALL, out=tmp_path / "r")


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("make", "names"),
    [
        (sweep, "sweep.json results.csv scenario.toml plot.png report.html summary.json"),
        (marki.run, "summary.json epochs.csv"),
        (marki.run, "report.html"),
        (marki.run, "run.json trace.npz"),
        (marki.compare, "weights.png"),
        (marki.compare, "comparison.json"),
    ],
)
def test_a_strangers_files_stay_whatever_they_are_called(tmp_path, make, names, force):
    for name in names.split():
        (tmp_path / name).write_text('{"format": 1, "files": ["weights.png"]}')
    before = contents(tmp_path)
    with pytest.raises(marki.MarkiError, match="is your own"):
        make(SMALL, out=tmp_path, force=force)
    assert contents(tmp_path) == before


def test_force_spares_what_the_new_result_does_not_need(tmp_path):
    marki.run(SMALL, out=tmp_path)
    mine = ["weights.png", "results.csv", "measured/track.csv", "test-slides.npz", ".unfinished/a"]
    for name in mine:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    (tmp_path / "summary.json").chmod(0o600)
    mode = (tmp_path / "summary.json").stat().st_mode
    marki.run(SMALL, {"seed": 2}, out=tmp_path, force=True)
    assert {(tmp_path / name).read_text() for name in mine} == {"mine"}
    assert (tmp_path / "summary.json").stat().st_mode == mode


def test_a_page_of_the_users_in_a_run_folder_is_not_its_report(command, run):
    (page := run.folder.path / "report.html").write_text("mine")
    for line in ("resume r", "run bars --out r --force"):
        assert "report.html is your own" in command(line).stderr
    assert page.read_text() == "mine"


def test_editing_a_runs_scenario_does_not_change_the_run(run):
    toml, weights = run.folder.path / "scenario.toml", run.weights_at(9).tolist()
    toml.write_text(toml.read_text().replace("backlash_deg = 0.1", "backlash_deg = 2.0"))
    assert marki.load_run(run.folder.path).weights_at(9).tolist() == weights


@pytest.mark.parametrize(
    "line",
    [
        "wire my.csv --out my.csv",
        "trace r --csv r/trace.npz",
        "trace r --spice r/../r/scenario.toml",
        "run r/scenario.toml --out r",
        "compare alphabet --set patchboard.file=r/board.csv --set response.code=auto --out r",
        "sweep r/scenario.toml --out r",
    ],
)
def test_force_never_replaces_an_input(command, run, tmp_path, line):
    (tmp_path / "my.csv").write_text("size,kind\n1,a\n9,b\n")
    before = contents(tmp_path)
    result = command(f"{line} --force")
    assert (result.exit_code, "is an input" in result.stderr) == (2, True), result.output
    assert contents(tmp_path) == before


def test_the_old_sweep_stays_if_every_new_run_fails(tmp_path):
    sweep(SMALL, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(marki.MarkiError, match="Every run failed"):
        sweep(SMALL, {"patchboard.association_units": 2}, out=tmp_path, force=True)
    assert contents(tmp_path) == before
    assert len(sweep(tmp_path, seeds=2).rows) == 2


@pytest.mark.parametrize(
    ("make", "job"),
    [(marki.run, "Training"), (marki.compare, "Finding the margins"), (sweep, "Sweeping")],
)
def test_the_old_result_stays_until_the_new_one_is_whole(command, run, make, job):
    out = run.folder.path
    before = contents(out)
    with pytest.raises(KeyboardInterrupt):
        make(SMALL, {"title": "new"}, out=out, force=True, progress=stop_at(job, 0))
    assert contents(out) == before
    assert command("resume r --no-report").exit_code == 0
    assert 'title = "new"' in (out / "scenario.toml").read_text()
    assert not list(out.glob(".*"))


def test_an_interrupted_comparison_does_not_pass_for_finished(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(together.TrainedTogether, "summary", lambda *_: stop_at("", 0)("", 0, 0))
        marki.compare(SMALL, out=tmp_path)
    with pytest.raises(marki.MarkiError, match="is unfinished"):
        marki.load_run(tmp_path)
    marki.resume(tmp_path)
    stored = json.loads((tmp_path / "comparison.json").read_text())
    assert [row["name"] for row in stored["learners"]] == ["perceptron", "hardware"]


def test_a_folder_has_one_writer(tmp_path):
    refusals = []

    def intrude(job, done, total):
        for write in (marki.resume, lambda out: marki.run(SMALL, out=out, force=True)):
            if job == "Training":
                with pytest.raises(marki.MarkiError, match="Another marki is writing") as refusal:
                    write(tmp_path)
                refusals.append(refusal)

    run = marki.run(SMALL, out=tmp_path, progress=intrude)
    assert (len(refusals), len(run.log())) == (8, 12)


def test_runs_that_start_together_get_a_folder_each(tmp_path):
    runs = tmp_path / "runs"
    with numbered_folder(runs, "bars") as first, numbered_folder(runs, "bars") as second:
        assert (first.name, second.name) == ("bars-1", "bars-2")
    assert not runs.exists()


def test_a_new_title_does_not_stop_a_sweep_from_growing(tmp_path):
    first = sweep(SMALL, out=tmp_path)
    grown = sweep(SMALL, {"title": "better"}, seeds=2, out=tmp_path)
    assert grown.rows[0] == first.rows[0] | {"title": "better"}


@posix
def test_links_pipes_and_modes_are_kept(run, tmp_path):
    real, link, pipe = tmp_path / "real.csv", tmp_path / "link.csv", tmp_path / "pipe"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    run.trace.write_csv(link, force=True)
    assert link.is_symlink()
    assert (real.read_text()[:6], stat.S_IMODE(real.stat().st_mode)) == ("time_s", 0o640)

    os.mkfifo(pipe)
    writer = threading.Thread(target=run.trace.write_csv, args=[pipe])
    writer.start()
    assert pipe.read_text() == real.read_text()
    writer.join()
    assert pipe.is_fifo()


@posix
@pytest.mark.parametrize(
    "line",
    [
        "run loop",
        "train loop",
        "sweep loop",
        "run bars --out loop",
        "run bars --set patchboard.file=loop",
        "trace r --csv loop",
        "trace r --csv loop/a.csv",
        "classify loop loop",
    ],
)
def test_a_loop_of_links_gives_a_message(command, run, line):
    Path("loop").symlink_to("loop")
    assert command(line).exit_code == 2


def test_a_file_that_a_scanner_holds_is_replaced_a_moment_later(tmp_path, monkeypatch):
    held, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def scanned(draft, target):
        if held:
            raise held.pop()
        return replace(draft, target)

    monkeypatch.setattr(files, "_WAITS_S", (0, 0, 0))
    monkeypatch.setattr(Path, "replace", scanned)
    with files.replacing(tmp_path / "a.txt") as draft:
        draft.write_text("whole")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


class TestDamage:
    @pytest.mark.parametrize("name", ["checkpoints/000000000009.npz", "log/000000000006.npz"])
    def test_resume_falls_back_to_the_last_sound_checkpoint(self, run, name):
        out, done = run.folder.path, []
        whole = run.summary["weights_sha256"], run.log().correction.tolist()
        for lost in ("summary.json", "checkpoints/000000000012.npz"):
            (out / lost).unlink()
        (out / name).write_bytes((out / name).read_bytes()[:200])
        again = marki.resume(out, progress=lambda job, count, total: done.append(count))
        assert done[0] == 9
        assert (again.summary["weights_sha256"], again.log().correction.tolist()) == whole

    def test_replay_passes_a_damaged_checkpoint_over(self, run):
        weights = run.weights_at(10).tolist()
        (run.folder.path / "checkpoints/000000000009.npz").write_bytes(b"")
        assert marki.load_run(run.folder.path).weights_at(10).tolist() == weights

    @pytest.mark.parametrize("done", [0, 3, 9])
    def test_a_missing_piece_of_the_log_is_refused(self, run, done):
        (run.folder.path / f"log/{done:012d}.npz").unlink()
        for read in (run.log, lambda: marki.load_run(run.folder.path)):
            with pytest.raises(marki.MarkiError, match=f"lacks a piece.* presentation {done}\\."):
                read()

    @pytest.mark.parametrize("other", [{"seed": 2}, {"training.margin_v": 1}])
    def test_another_runs_machine_is_refused(self, run, other):
        stranger = marki.run(SMALL, other)
        shutil.copy(stranger.folder.path / "machine.npz", run.folder.path)
        with pytest.raises(marki.MarkiError, match="machine.npz is damaged"):
            marki.load_run(run.folder.path)
