"""A learner's weights over time, in bounded memory."""

import sys

import numpy as np

from marki.common.arrays import Array, Floats, Ints

MOST_FOLLOWED = 2**16


def next_round_number(count: int, digits: int) -> int:
    """The next of 1, 2, ... 20, 30, ... 200, 300, ...; each further digit is ten times finer."""
    step: int = 10 ** max(0, len(str(count // 2)) - digits)
    return (count // step + 1) * step


class Snapshots:
    """Snapshots at round numbers of corrections, so memory grows with their logarithm.

    A handful of weights is kept at each of the first 2,000 corrections, then at every tenth,
    and so on; more weights get rounder numbers, and a huge network an even sample of them.
    """

    def __init__(self, adjustable: Ints) -> None:
        self.followed = adjustable[:: -(-len(adjustable) // MOST_FOLLOWED)].copy()
        self.due = 0  # the number of corrections at which the next snapshot falls
        self._digits = 3 if len(adjustable) <= 16 else 2 if len(adjustable) <= 1024 else 1
        self._snapshots: list[tuple[int, int, Floats]] = []

    def keep_ends_only(self) -> None:
        self.due = sys.maxsize

    def record(self, corrections: int, presentations: int, weights: Floats) -> None:
        self.due = next_round_number(corrections, self._digits)
        followed = weights.take(self.followed)
        repeated = self._snapshots and self._snapshots[-1][1] == presentations
        if not repeated and np.isfinite(followed).all():
            self._snapshots.append((corrections, presentations, followed))

    def arrays(self) -> dict[str, Array]:
        """A row of `weights` per snapshot; `followed` has each column's flat index."""
        corrections, presentations, weights = map(np.array, zip(*self._snapshots, strict=True))
        return {
            "corrections": corrections,
            "presentations": presentations,
            "weights": weights,
            "followed": self.followed,
        }
