"""What recording costs: a report's time and size, and peak memory against the length of a run.

    MARKI_DATA=... python benchmarks/recording.py

Every figure is from a new process, on Linux or macOS. It exits with 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MNIST = Path(os.environ["MARKI_DATA"], "mnist").resolve()
TRAIN_MNIST = (
    *("train", MNIST / "train-images-idx3-ubyte.gz"),
    *("--test", MNIST / "t10k-images-idx3-ubyte.gz"),
)
RUN_SHAPES = ("run", "shapes", "--set", "training.stop_when_clean=false")
# So wide a margin is never met: every presentation moves weights, and the trace soon fills.
RESTLESS = ("--set", "training.margin_v=1000")


def marki(*words, version=None):
    """Run a command, perhaps in another checkout; return wall and CPU seconds and peak MB."""
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    command = [sys.executable, "-m", "marki", *words]
    child = subprocess.Popen(command, cwd=version, stdout=quiet, stderr=quiet)
    _, child.returncode, used = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"failed: marki {' '.join(map(str, words))}")
    peak_mb = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, used.ru_utime + used.ru_stime, peak_mb


def epochs(count):
    return "--set", f"training.epochs={count}"


def figures(folder):
    """Rows of what was measured, its value, and the most that it may be."""
    out = "--out", folder, "--force"
    marki("run", "alphabet", *out)  # compiles

    wall_s, cpu_s, _ = marki("run", "alphabet", *out)
    yield f"alphabet with its report, s ({cpu_s:.2f} CPU)", wall_s, 3

    wall_s, cpu_s, peak_mb = marki(*TRAIN_MNIST, *epochs(5), *out)
    yield f"MNIST, 5 epochs, files to report, s ({cpu_s:.2f} CPU)", wall_s, 8
    yield "  peak memory, MB", peak_mb, 500
    yield "  its report, MB", (folder / "report.html").stat().st_size / 1e6, 3
    (folder / "report.html").unlink()
    wall_s, cpu_s, _ = marki("resume", folder)
    yield f"  its report alone, start-up included, s ({cpu_s:.2f} CPU)", wall_s, 3

    for name, words, few in (("MNIST", TRAIN_MNIST, 5), ("shapes", RUN_SHAPES + RESTLESS, 1000)):
        short_mb, long_mb = (marki(*words, *epochs(count), *out)[2] for count in (few, 10 * few))
        what = f"{name}, peak memory of {10 * few:,} epochs over {few:,}"
        yield f"{what} ({long_mb:.0f} / {short_mb:.0f} MB)", long_mb / short_mb, 1.2


def main():
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for what, value, most in figures(Path(scratch) / "run"):
            missed |= value > most
            print(f"{what:<68}{value:8.2f}  at most {most:<4}{'  MISSED' * (value > most)}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
