"""What the rules that descend a gradient share: when to stop, and when they have diverged."""

from abc import abstractmethod
from itertools import pairwise

import numpy as np

from marki.arrays import Bools, Floats
from marki.learners.examples import Examples
from marki.learners.learner import Learner, Verdict
from marki.settings import learners as settings

_QUIET_EPOCHS = 3  # one quiet epoch may be luck
_RUNAWAY = 100  # times the error before learning


class Descent(Learner):
    """A learner with a differentiable risk."""

    def __init__(
        self,
        chosen: settings.GradientDescent,
        examples: Examples,
        weights: Floats,
        adjustable: Bools,
    ) -> None:
        super().__init__(weights, adjustable, chosen.epochs, len(examples))
        self._stopping = chosen

    @abstractmethod
    def gradient(self, examples: Examples) -> Floats:
        """The gradient of the risk over all of `examples`, shaped like `weights`."""

    @property
    @abstractmethod
    def untrained_error(self) -> float:
        """About the mean error before any learning."""

    def _judge(self, examples: Examples) -> Verdict | None:
        if self.errors[-1] > _RUNAWAY * self.untrained_error:
            return Verdict.DIVERGED
        shortest = self._stopping.gradient_norm
        if shortest and np.linalg.norm(self.gradient(examples)) < shortest:
            return Verdict.GRADIENT_VANISHED
        recent = self.errors[-_QUIET_EPOCHS - 1 :]
        share = self._stopping.error_change
        quiet = sum(abs(now - before) < share * before for before, now in pairwise(recent))
        return Verdict.ERROR_SETTLED if quiet == _QUIET_EPOCHS else None


def slowing(chosen: settings.Lms, presentations: int, automatic_decay: float) -> float:
    """What to divide the rate by: search first, then converge."""
    decay = automatic_decay if chosen.rate_decay is None else chosen.rate_decay
    return 1 + decay * presentations
