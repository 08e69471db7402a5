"""Means over seeds, and how far they can be trusted."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from marki.common.arrays import Floats


class Interval(NamedTuple):
    """A mean and its confidence interval. What too few samples cannot give is NaN."""

    mean: float
    low: float
    high: float
    samples: int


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
