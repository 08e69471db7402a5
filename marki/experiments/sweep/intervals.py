"""Means over seeds, and how far they can be trusted."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, fdtri, stdtrit

from marki import limits
from marki.common.arrays import Floats

FEWEST_SEEDS = 3
"""Two give an interval 25 times as wide as their standard error, which tells nobody anything."""


class Interval(NamedTuple):
    """A mean and its confidence interval. What too few samples cannot give is NaN."""

    mean: float
    low: float
    high: float
    samples: int

    def within(self, least: float, most: float) -> "Interval":
        """Without the part that no mean could lie in."""
        low, high = np.clip([self.low, self.high], least, most).tolist()
        return self._replace(low=low, high=high)


def interval(samples: Floats, confidence: float = 0.95, *, step: float = 0.0) -> Interval:
    """Student's t interval of the samples that are not NaN.

    Samples that come in whole steps can all agree by luck, so they are taken to spread at least
    as if one of them were a `step` off.
    """
    samples = samples[~np.isnan(samples)]
    count = len(samples)
    if count < 2:
        return Interval(float(samples[0]) if count else np.nan, np.nan, np.nan, count)
    error = max(samples.std(ddof=1) / count**0.5, step / count)
    mean, half = float(samples.mean()), float(stdtrit(count - 1, (1 + confidence) / 2) * error)
    return Interval(mean, mean - half, mean + half, count)


def share_interval(outcomes: Floats) -> Interval:
    """Wilson's 95 % interval of the share of ones, which holds even where all are alike."""
    outcomes, z = outcomes[~np.isnan(outcomes)], 1.959964
    if not (count := len(outcomes)):
        return interval(outcomes)
    share, extra = float(outcomes.mean()), z * z / count
    half = z * (share * (1 - share) / count + extra / (4 * count)) ** 0.5
    low, high = ((share + extra / 2 + side * half) / (1 + extra) for side in (-1, 1))
    return Interval(share, min(low, share), max(high, share), count)


def is_clear(differences: Floats, among: int = 1) -> bool:
    """Whether their mean can be told from zero, as one `among` so many that were looked at."""
    _, low, high, count = interval(differences, 1 - 0.05 / among)
    return count >= FEWEST_SEEDS and (low > 0 or high < 0)


def seeds_needed(differences: Floats, among: int = 1) -> int | None:
    """About how many make a mean like theirs clear four times in five; None if too many to run.

    A few seeds often understate the spread, so its upper 80 % limit stands for it.
    """
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return None
    counts = np.arange(max(len(differences) + 1, FEWEST_SEEDS), limits.SWEEP_RUNS // among)
    counts = counts[(counts < 30) | (counts % 10 ** np.log10(counts / 3).astype(int) == 0)]
    spread = (differences.var() * len(differences) / chdtri(len(differences) - 1, 0.8)) ** 0.5
    errors = stdtrit(counts - 1, 1 - 0.025 / among) + stdtrit(counts - 1, 0.8)
    enough = errors * spread / counts**0.5 < abs(differences.mean())
    return next(iter(counts[enough].tolist()), None)


def any_differ(values: Floats) -> bool:
    """Whether some rows of (point, seed) differ by more than chance: an analysis of variance."""
    values = values[np.isfinite(values).all(axis=1)]
    points, seeds = values.shape
    if points < 2 or seeds < 2:
        return False
    effects = values.mean(axis=1, keepdims=True) - values.mean()
    residue = values - effects - values.mean(axis=0)
    between, within = seeds * (effects**2).sum(), (residue**2).sum() / (seeds - 1)
    return bool(between > fdtri(points - 1, (points - 1) * (seeds - 1), 0.95) * within + 1e-20)
