"""Novikoff's theorem (1962): a perceptron makes at most (D / margin)^2 corrections.

D is the length of the longest input, and the margin is the widest that a hyperplane through
the origin achieves. A bias therefore has to be among the inputs, as a constant 1.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth
from scipy.optimize import nnls

from marki.common.arrays import Bools, Floats, Ints

_TOUCHING = 1e-8  # of D: a margin that rounding cannot tell from none
_BLOCK_VALUES = 2**18


@dataclass(frozen=True)
class Separation:
    """How well a hyperplane through the origin can part two classes."""

    radius: float  # D
    margin: float  # 0 if none can

    @property
    def separable(self) -> bool:
        return self.margin > 0

    def bound(
        self, least_rate: float = 1.0, greatest_rate: float = 1.0, dead_zone: float = 0.0
    ) -> int:
        """The most corrections from a zero start; the defaults give Novikoff's own figure.

        His proof carries over to a varying rate, and to also correcting sums within `dead_zone`
        of zero: with rates that sum to S, (S margin)^2 <= |w|^2 <= S (rate D^2 + 2 dead_zone).
        """
        growth = greatest_rate * self.radius**2 + 2 * dead_zone
        return math.ceil(growth / (least_rate * self.margin**2) * (1 - 1e-12))


def separation(
    inputs: Callable[[Ints], Floats], wanted: Bools, work: float = math.inf
) -> Separation | None:
    """Find the true maximum margin, or None if that takes more than about `work` operations.

    It is None, too, if the margin is too thin to measure.
    `inputs` gives the rows at some indices, so that a large set is never whole in memory.
    With the unwanted inputs negated, the margin is the distance from the origin to their convex
    hull. It is solved exactly on a few rows, to which the worst offenders are added in turn.
    """
    signs = np.where(wanted, 1.0, -1.0)[:, None]
    width = inputs(np.arange(1)).shape[1]
    if work < _cost(0, len(signs), width):
        return None
    blocks = np.array_split(np.arange(len(signs)), 1 + len(signs) * width // _BLOCK_VALUES)
    radius = max(np.linalg.norm(inputs(block), axis=1).max(initial=0) for block in blocks)
    if not radius:
        return Separation(0.0, 0.0)
    rows = np.arange(0, len(signs), -(-len(signs) // 64))
    while (work := work - _cost(len(rows), len(signs), width)) > 0:
        nearest, support = _nearest_to_origin(signs[rows] * inputs(rows) / radius)
        distance = float(np.linalg.norm(nearest))
        if distance < _TOUCHING:
            enclosed = _encloses_origin((signs[rows] * inputs(rows))[support])
            return Separation(float(radius), 0.0) if enclosed else None
        margins = signs[:, 0] * np.concatenate([inputs(block) @ nearest for block in blocks])
        margins /= distance
        worst = np.argsort(margins)[: max(64, 2 * int(support.sum()))]
        offenders = np.setdiff1d(worst[margins[worst] < distance * radius * (1 - 1e-9)], rows)
        if not len(offenders):
            return Separation(float(radius), float(margins.min())) if margins.min() > 0 else None
        rows = np.concatenate([rows[support], offenders])
    return None


def _cost(rows: int, examples: int, width: int) -> float:
    return 10 * examples * width + rows * min(rows, width) * (3 * rows + width) + 10**7


def _encloses_origin(points: Floats) -> bool:
    """Look again with every direction stretched alike, so that a thin gap cannot pass for none."""
    sizes = abs(points).max(axis=0)
    stretched = orth(points / np.where(sizes, sizes, 1))
    return not stretched.size or bool(np.linalg.norm(_nearest_to_origin(stretched)[0]) < _TOUCHING)


def _nearest_to_origin(points: Floats) -> tuple[Floats, Bools]:
    """The nearest point of the convex hull, and which points it is a mixture of."""
    columns = np.linalg.qr(points.T, mode="r") if len(points) < points.shape[1] else points.T
    system = np.vstack([columns, np.ones(len(points))])
    target = np.zeros(len(system))
    target[-1] = 1
    shares, _ = nnls(system, target, maxiter=50 * len(points))
    return shares @ points / shares.sum(), shares > 0
