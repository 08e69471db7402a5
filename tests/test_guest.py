"""marki inside somebody else's program, and on somebody else's system."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import joblib
import matplotlib
import numba
import numpy as np
import pytest
from click.testing import CliRunner

import marki
from marki.cli import main
from marki.common import bundled
from marki.hardware import parts
from marki.views.style import new_figure

SHORT = {"training.epochs": 2}


def test_the_hosts_own_numba_still_compiles():
    marki.run("alphabet", SHORT)
    generated = {}
    exec("def double(x): return 2 * x", generated)
    assert numba.njit(generated["double"])(2) == 4


def test_a_run_comes_back_whole_from_another_process():
    (run,) = joblib.Parallel(2)([joblib.delayed(marki.run)("alphabet", SHORT)])
    copy, weights = pickle.loads(pickle.dumps(run)), run.weights_at(30)
    del run
    gc.collect()
    assert (copy.weights_at(30) == weights).all()
    assert copy.summary["out"] is None


def test_a_comparison_comes_back_too(tmp_path):
    copy = pickle.loads(pickle.dumps(marki.compare("alphabet", SHORT | {"learners.rows": ["lms"]})))
    copy.save(tmp_path / "kept")
    assert (tmp_path / "kept/trace-lms.npz").is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_process_leaves_the_parents_run_alone():
    program = (
        "import marki, os; run = marki.run('bars')\n"
        "if not os.fork(): del run; os._exit(0)\n"
        "os.wait(); run.weights_at(3)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(("suffix", "kept"), [(".nbi", 0), (".nbc", 0), (".nbc", 1000)])
def test_a_damaged_compile_cache_is_rebuilt(tmp_path, suffix, kept):
    program = "from marki.learners.neuron import *; import numpy; print(field(*numpy.ones((2, 3))))"
    options = {"env": os.environ | {"MARKI_CACHE": str(tmp_path)}, "text": True}
    assert subprocess.check_output([sys.executable, "-c", program], **options) == "3.0\n"
    (file,) = tmp_path.rglob(f"*{suffix}")
    whole = file.read_bytes()
    file.write_bytes(damaged := whole[:kept] + bytes(kept) + whole[2 * kept :] if kept else b"")
    assert subprocess.check_output([sys.executable, "-c", program], **options) == "3.0\n"
    assert file.read_bytes() != damaged


def test_two_threads_that_plot_leave_matplotlib_as_it_was():
    before, first_left, second_in = dict(matplotlib.rcParams), threading.Event(), threading.Event()

    def second():
        with new_figure():
            second_in.set()
            first_left.wait()

    with new_figure():
        (thread := threading.Thread(target=second)).start()
        second_in.wait(0.2)
    first_left.set()
    thread.join()
    assert dict(matplotlib.rcParams) == before


def test_replay_needs_no_random_generator(tmp_path, monkeypatch):
    weights = marki.run("alphabet", SHORT | {"response.noise_v": 1}, out=tmp_path).trace.weights_v
    monkeypatch.setattr(np.random, "default_rng", None)
    monkeypatch.setattr(parts, "noise_key", None)
    assert (marki.load_run(tmp_path).weights_at(52) == weights[-1]).all()


def test_a_printed_scenario_survives_any_code_page(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "ASSETS", assets := Path("/Users/Zoë 李/assets"))
    for name in ("iris", "alphabet"):
        assert CliRunner().invoke(main, ["scenarios", name]).stdout.isascii()
    CliRunner().invoke(main, ["scenarios", "iris", "--out", str(tmp_path / "mine.toml")])
    mine = tomllib.loads((tmp_path / "mine.toml").read_text())
    assert Path(mine["data"]["train"]) == assets / "iris.csv"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_make_names_a_python_that_is_too_old(tmp_path, program):
    old = tmp_path / "python"
    old.write_text(f'#!/bin/sh\n{sys.executable} -c "import sys; sys.version_info = (3, 9); $2"\n')
    old.chmod(0o755)
    make = [program("make"), "demo", f"PYTHON={old}", f"VENV={tmp_path / 'venv'}"]
    result = subprocess.run(make, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert "needs Python 3.11 or newer, not 3.9" in result.stderr
    assert not (tmp_path / "venv").exists()
