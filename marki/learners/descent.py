"""What the rules that descend a gradient share: when to stop, and when they have diverged."""

from abc import abstractmethod

import numpy as np

from marki.common.arrays import Bools, Floats
from marki.learners.examples import Examples
from marki.learners.learner import Learner, Verdict
from marki.settings.learners import (
    GradientDescentSettings,
    LmsSettings,
)

# One quiet epoch may be luck, and a few of a tiny set are only a plateau.
_QUIET_EPOCHS, _QUIET_PRESENTATIONS = 3, 600
_RUNAWAY = 100  # times the error before learning


class Descent(Learner):
    """A learner with a differentiable risk."""

    def __init__(
        self,
        chosen: GradientDescentSettings,
        examples: Examples,
        weights: Floats,
        adjustable: Bools,
    ) -> None:
        super().__init__(weights, adjustable, chosen.epochs, len(examples))
        self._stopping = chosen
        self._quiet_epochs = 0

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
        before, now = self.errors[-2:] if len(self.errors) > 1 else (0, 0)
        quiet = abs(now - before) < self._stopping.error_change * before
        self._quiet_epochs = self._quiet_epochs + 1 if quiet else 0
        enough = max(_QUIET_EPOCHS, _QUIET_PRESENTATIONS / len(examples))
        return Verdict.ERROR_SETTLED if self._quiet_epochs >= enough else None


def slowing(chosen: LmsSettings, presentations: int, automatic_decay: float) -> float:
    """What to divide the rate by: search first, then converge."""
    decay = automatic_decay if chosen.rate_decay is None else chosen.rate_decay
    return 1 + decay * presentations
