"""The rows are the same wherever they are made."""

import json
import os
import subprocess
import sys
import time

import pytest

import marki
from marki.experiments.sweep import workers

BACKLASH = {"potentiometers.backlash_deg": [0, 2, 8]}


def results(sweep):
    return [
        {k: v for k, v in row.items() if k not in ("train_wall_s", "out")} for row in sweep.rows
    ]


@pytest.fixture
def experiment(tmp_path):
    """A sweep whose slides, board and bench data are files that vanish once it has begun."""
    donor = marki.run("bars", {"data.generate": "letters", "data.classes": ["a", "b"]})
    contents = {
        "t.csv": "x,y,kind\n" + "".join(f"{n % 7},{n % 11},{'ab'[n % 3 > 0]}\n" for n in range(99)),
        "motor.csv": "pulse_ms,up_deg,down_deg\n10,0,0\n100,1,0.5\n500,4,3\n",
        "board.csv": (donor.folder.path / "board.csv").read_text(),
    }
    scenario = {
        "data": {"train": tmp_path / "t.csv"},
        "patchboard": {"file": tmp_path / "board.csv"},
        "measured": {"motor_travel": tmp_path / "motor.csv"},
        "training": {"epochs": 30},
    }

    def run(when_done=lambda done: None, **options):
        def progress(job, done, total):
            if job == "Sweeping":
                for name in contents:
                    (tmp_path / name).unlink(missing_ok=True)
                when_done(done)

        for name, content in contents.items():
            (tmp_path / name).write_text(content)
        result = marki.sweep(scenario, vary=BACKLASH, seeds=8, progress=progress, **options)
        assert not result.failures
        return result

    return run


def test_two_jobs_give_the_rows_of_one(experiment):
    assert results(experiment(jobs=2)) == results(experiment(jobs=1))


def test_a_process_that_dies_ends_the_sweep_with_a_message():
    with (
        workers.start_workers(2, None) as two,
        pytest.raises(marki.MarkiError, match="worker process was killed"),
    ):
        list(two.each(lambda task, load: os._exit(1), [(1, None), (2, None)]))


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    processes = []

    def start(*arguments):
        (home := tmp_path / f"dask-{len(processes)}").mkdir()
        quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", "dask", *arguments, *quiet]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))

    try:
        note = tmp_path / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", str(note))
        for _ in range(2):
            start("worker", "--scheduler-file", str(note), "--nthreads", "1", "--no-nanny")
        deadline = time.monotonic() + 60
        while not (note.exists() and note.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(note.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, {process.pid: process for process in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_same_rows_though_a_worker_is_killed(experiment, cluster, tmp_path):
    address, client, processes = cluster
    expected = results(experiment(jobs=1))
    assert results(experiment(scheduler=address)) == expected

    def kill_a_worker_that_holds_the_inputs(done):
        if done and len(processes) == 2:
            holder = next(at for key, at in client.who_has().items() if "marki-inputs" in key)[0]
            processes.pop(client.run(os.getpid)[holder]).kill()

    out = tmp_path / "out"
    result = experiment(
        kill_a_worker_that_holds_the_inputs, scheduler=address, out=out, keep_runs=True
    )
    assert len(client.nthreads()) == 1
    assert results(result) == expected
    run = marki.load_run(result.rows[-1]["out"])
    assert run.scenario.measured.motor_travel.read_text().startswith("pulse_ms")
    assert run.summary["weights_sha256"] == expected[-1]["weights_sha256"]
    assert run.weights_at(50).any()  # replay checks itself against the record
