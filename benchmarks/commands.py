"""Whole commands on MNIST, beside those of another version of marki.

    git worktree add ../marki-0.1.0 adaae3e
    NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES= python benchmarks/commands.py ../marki-0.1.0 [WORD]

Each is a new process, from the prompt to the last file, after a small run that compiles. WORD picks
the rows that contain it.
"""

import json
import sys
import tempfile
from pathlib import Path

from recording import MNIST, marki

DESIGNED = "--set", "patchboard.wiring=designed"
# Each command, and how many times faster than 0.1.0 it is meant to be.
COMMANDS = {
    "train": (("train",), 3.5),
    "compare": (("compare",), 3),
    "train, designed board": (("train", *DESIGNED), 2),
}
SMALL = "--set", "data.train_per_class=100", "--set", "training.epochs=2"


def measured(version, words):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        marki(*words, MNIST, *SMALL, "--out", Path(scratch, "small"), version=version)
        wall_s, _, peak_mb = marki(*words, MNIST, "--out", out, version=version)
        folder_mb = sum(file.stat().st_size for file in out.rglob("*")) / 1e6
        accuracy = json.loads((out / "summary.json").read_text("utf-8"))["test_accuracy"]
    return wall_s, f"{wall_s:7.1f}{peak_mb:9.0f}{folder_mb:11.1f}{accuracy:10.4f}"


def main(other, word=""):
    print(f"{'':30}{'s':>7}{'peak MB':>9}{'folder MB':>11}{'accuracy':>10}")
    for name, (words, target) in COMMANDS.items():
        if word in name:
            old_s, old = measured(Path(other), words)
            new_s, new = measured(Path(__file__).parent.parent, words)
            print(f"{name:24}other {old}\n{'':24}this  {new}  {old_s / new_s:.2f}x of {target}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
