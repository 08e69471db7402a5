"""Time `marki sweep` from the shell prompt to the report: `python benchmarks/sweeps.py`.

It needs two idle cores. The status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time

MACHINES_S = 30
SPEED_UP = 1.7


def sweep(*arguments):
    """The wall time, and the weights of each run."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "marki", "sweep", *arguments, "--json", "--out", out]
        started_s = time.perf_counter()
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        wall_s = time.perf_counter() - started_s
    return wall_s, [row["weights_sha256"] for row in json.loads(printed)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=600, help="of each long run")
    epochs = parser.parse_args().epochs
    sweep("alphabet", "--seeds", "1")  # compiles

    wall_s, weights = sweep("alphabet", "--seeds", "1000", "--jobs", "2")
    assert len(set(weights)) == 1000
    print(f"1,000 alphabet machines on 2 jobs: {wall_s:.1f} s (target: under {MACHINES_S} s)")

    long_runs = [
        *("digits", "--vary", "potentiometers.backlash_deg=0,0.5,1,2", "--seeds", "6"),
        *("--set", f"training.epochs={epochs}", "--set", "training.stop_when_clean=false"),
    ]
    one_s, on_one = sweep(*long_runs, "--jobs", "1")
    two_s, on_two = sweep(*long_runs, "--jobs", "2")
    assert on_one == on_two
    print(
        f"{len(on_one)} runs of {epochs} epochs of the digits: {one_s:.1f} s on 1 job,"
        f" {two_s:.1f} s on 2, {one_s / two_s:.2f}x (target: {SPEED_UP}x)"
    )
    return wall_s >= MACHINES_S or one_s / two_s < SPEED_UP


if __name__ == "__main__":
    sys.exit(main())
