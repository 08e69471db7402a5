"""Time `marki tolerance digits`, and try its limits on fresh seeds: python benchmarks/tolerance.py

It needs two idle cores. The status is 1 if a target is missed.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time

import numpy as np
import scipy.stats

import marki

SEARCH_S = 120
SHARE_OF_A_GRID = 1 / 3


def grid_runs(found):
    """For a grid over the values that each search went through, spaced as it was at the limit."""
    points = 1
    for one in found.found:
        tried = np.log([one.scale.severity(value) for value in one.curve])
        if one.limit is None:
            points += len(tried) + 1
        else:
            above = np.searchsorted(tried, math.log(one.scale.severity(one.limit)))
            step = np.diff(tried)[np.clip(above - 1, 0, len(tried) - 2)]
            points += math.ceil(np.ptp(tried) / step) + 2
    return points * found.scenario.sweep.seeds


def accuracies(settings, seeds):
    # Varying nothing that counts takes the place of the scenario's own grid.
    fresh = settings | {"seed": 1001}
    return marki.sweep("digits", fresh, vary={"title": ["fresh"]}, seeds=seeds).values()[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=48, help="fresh ones, for each rerun")
    seeds = parser.parse_args().seeds
    accuracies({}, 1)  # compiles

    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "marki", "tolerance", "digits", "--jobs", "2"]
        started_s = time.perf_counter()
        subprocess.run([*command, "--out", out], capture_output=True, check=True)
        wall_s = time.perf_counter() - started_s
        found = marki.tolerance(out)
    runs, grid = len(found.rows), grid_runs(found)
    print(f"The search: {wall_s:.0f} s on 2 jobs (target: under {SEARCH_S} s)")
    print(f"{runs:,} runs, {runs / grid:.2f} of a grid's {grid:,} (target: {SHARE_OF_A_GRID:.2f})")

    print(f"Points lost on {seeds} fresh seeds at the interval's mild end, the limit, its far end:")
    held, at_limits = [], []
    for one in (one for one in found.found if one.limit is not None):
        without = accuracies(one.imperfection.off, seeds)
        values = sorted((one.low, one.limit, one.high), key=one.scale.severity)
        losses = [without - accuracies(one.imperfection.at(value), seeds) for value in values]
        mild, _, far = (scipy.stats.ttest_1samp(x, 0).confidence_interval() for x in losses)
        held.append(
            mild.low <= found.loss and (found.loss <= far.high or values[2] == one.scale.worst)
        )
        at_limits.append(100 * losses[1].mean())
        figures = "".join(
            f"{100 * x.mean():6.2f} at {v:<9g}" for x, v in zip(losses, values, strict=True)
        )
        print(f"  {one.setting:33}{figures}{'' if held[-1] else 'missed'}", flush=True)
    print(
        f"{sum(held)} of {len(held)} intervals hold the loss. At the limits it is"
        f" {np.mean(at_limits):.2f} points on average, from {min(at_limits):.2f} to"
        f" {max(at_limits):.2f}."
    )
    return wall_s >= SEARCH_S or runs > SHARE_OF_A_GRID * grid or np.mean(held) < 0.85


if __name__ == "__main__":
    sys.exit(main())
