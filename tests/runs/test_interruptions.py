"""Ctrl-C, a kill and a full disk."""

import errno
import itertools
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import marki

LONG = {
    "training.epochs": 2000,
    "training.stop_when_clean": False,
    "simulation.checkpoint_s": 0.05,
    "simulation.trace_values": 5000,
}


@pytest.fixture(scope="module")
def unbroken():
    return marki.run("alphabet", LONG).summary["weights_sha256"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_is_unfinished_and_resumes_from_its_checkpoint(tmp_path, unbroken, name):
    out = tmp_path / "run"
    settings = [f"--set={key}={str(value).lower()}" for key, value in LONG.items()]
    with subprocess.Popen(
        [sys.executable, "-m", "marki", "run", "alphabet", "--out", out, *settings],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(out.glob("checkpoints/0*.npz")):
            time.sleep(0.002)
        process.send_signal(getattr(signal, name))
        said = process.communicate()[1]

    if name == "SIGINT":
        assert process.returncode == 130
        assert said.endswith(f"Stopped.\nGo on from the last checkpoint with: marki resume {out}\n")
    with pytest.raises(marki.MarkiError, match="is unfinished. Go on with: marki resume"):
        marki.load_run(out)
    done = []
    resumed = marki.resume(out, progress=lambda job, count, total: done.append(count))
    assert done[0] > 26  # it did not start over
    assert resumed.summary["weights_sha256"] == unbroken


def test_ctrl_c_loses_nothing(tmp_path):
    def press_in_the_third_epoch(job, done, total):
        if (job, done) == ("Training", 78):
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            marki.run("alphabet", out=tmp_path, progress=press_in_the_third_epoch)
    finally:
        signal.signal(signal.SIGINT, usual)
    done = []
    marki.resume(tmp_path, progress=lambda job, count, total: done.append(count))
    assert done[0] == 78 + 26


def test_a_disk_that_fills_at_any_write_leaves_no_finished_run(tmp_path, monkeypatch):
    settings = {"training.epochs": 2, "simulation.checkpoint_s": 0}
    whole, real_replace, resumed = marki.run("alphabet", settings), Path.replace, 0
    for room in itertools.count():
        writes = itertools.count()

        def replace(draft, path, room=room, writes=writes):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real_replace(draft, path)

        out = tmp_path / str(room)
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(Path, "replace", replace)
            marki.run("alphabet", settings, out=out)
        assert not list(out.rglob(".*"))
        with pytest.raises(marki.MarkiError, match="unfinished|not a run folder"):
            marki.load_run(out)
        if (out / "scenario.toml").exists():
            last = (out / "epochs.csv").exists()
            run, resumed = marki.resume(out), resumed + 1
            assert run.summary["weights_sha256"] == whole.summary["weights_sha256"]
            assert run.log().presentation.tolist() == list(range(1, 53))
            assert run.trace.presentation.tolist() == whole.trace.presentation.tolist()
            if last:
                break
    assert resumed > 8
