"""The capacity of one threshold unit: Cover (1965)."""

import numpy as np
from scipy.optimize import linprog
from scipy.special import bdtr

from marki.common.arrays import Bools
from marki.errors import MarkiError


def separable_share(patterns: int, weights: int) -> float:
    """The share of the ways to label patterns in general position that so many weights separate.

    It is 2 sum[k < weights] binom(patterns - 1, k) / 2^patterns: a half at two for each weight.
    """
    return 1.0 if patterns <= weights else float(bdtr(weights - 1, patterns - 1, 0.5))


def is_separable(patterns: Bools, wanted: Bools) -> bool:
    """Whether any weights make just the `wanted` rows' sums positive, by linear programming."""
    signed = np.where(wanted, -1.0, 1.0)[:, None] * patterns
    # An unwanted sum may be zero, as it is where nothing fires; the others are scaled up to one.
    solved = linprog(np.zeros(patterns.shape[1]), signed, -1.0 * wanted, bounds=(None, None))
    if solved.status not in (0, 2):
        raise MarkiError(
            f"Whether these slides are separable is too close to tell: {solved.message}"
        )
    return bool(solved.status == 0)
