"""Linear neurons under the squared error: batch gradient descent, and LMS."""

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.common.compiled import compiled
from marki.learners.descent import Descent, slowing
from marki.learners.examples import Examples, zeros
from marki.learners.learner import Verdict, wiring
from marki.learners.neuron import correct, fields, mask
from marki.settings.learners import (
    GradientDescentSettings,
    LmsSettings,
)

AUTOMATIC_DECAY = 1e-4


@compiled(allocates=False)
def _widrow_hoff(
    weights: Floats,
    wired: Bools,
    targets: Floats,
    inputs: Floats,
    labels: Ints,
    rate: float,
    v: Floats,
) -> float:
    """For each example: e = d - w . x, then w += rate e x. Returns the sum of e^2 / 2."""
    error = 0.0
    for n in range(len(inputs)):
        fields(weights, inputs[n], v)
        for k in range(len(weights)):
            e = targets[labels[n], k] - v[k]
            correct(weights[k], rate * e, inputs[n], wired[k])
            error += e * e / 2
    return error


class _LinearNeurons(Descent):
    """A neuron per column of `code`, taught +1 for a lit lamp and -1 for a dark one."""

    def __init__(
        self,
        chosen: GradientDescentSettings,
        examples: Examples,
        code: Bools,
        wired: Bools | None = None,
    ) -> None:
        self.wired = wiring(wired, code, examples)
        self.targets = np.ascontiguousarray(np.where(code, 1, -1), examples.precision)
        self.learning_rate = chosen.learning_rate or 0.0
        self._automatic = chosen.learning_rate is None
        weights = zeros(self.wired.shape, examples.precision)
        super().__init__(chosen, examples, weights, self.wired)

    @property
    def untrained_error(self) -> float:
        return len(self.weights) / 2

    def gradient(self, examples: Examples) -> Floats:
        total = np.zeros_like(self.weights)
        for inputs, labels in self._blocks(examples):
            total -= self._residuals(inputs, labels).T @ inputs
        return total * self.wired / len(examples)

    def _meters(self, inputs: Floats) -> Floats:
        return inputs @ self.weights.T

    def _residuals(self, inputs: Floats, labels: Ints) -> Floats:
        return self.targets[labels] - self._meters(inputs)


class Lms(_LinearNeurons):
    """The least-mean-square rule.

    The automatic rate starts at 1 / max |x|^2, at which no correction can overshoot. It is
    worked out for every epoch, since a fault can make the inputs longer.
    """

    def __init__(
        self, chosen: LmsSettings, examples: Examples, code: Bools, wired: Bools | None = None
    ) -> None:
        super().__init__(chosen, examples, code, wired)
        self._chosen, self._mask = chosen, mask(self.wired)
        self._v = np.empty(len(self.weights), self.weights.dtype)

    def _begin_epoch(self, examples: Examples) -> None:
        rate = self._chosen.learning_rate or 1 / (examples.energy(self.wired).greatest or 1)
        slower = slowing(
            self._chosen, self.presentations, AUTOMATIC_DECAY if self._automatic else 0
        )
        self.learning_rate = rate / slower

    def _learn(self, inputs: Floats, labels: Ints, most: int) -> tuple[int, int, float]:
        inputs = inputs[:most]
        rate = self.learning_rate
        error = _widrow_hoff(self.weights, self._mask, self.targets, inputs, labels, rate, self._v)
        return len(inputs), len(inputs), error


class GradientDescent(_LinearNeurons):
    """One correction per epoch: w += rate mean(e x).

    The automatic rate is 1 / mean |x|^2. Descent is stable below 2 / the greatest eigenvalue
    of mean(x x'), and mean |x|^2 is the sum of those eigenvalues.
    """

    _awaited = 0  # presentations until the next correction

    def _begin_epoch(self, examples: Examples) -> None:
        if self._automatic:
            self.learning_rate = 1 / (examples.energy(self.wired).mean or 1)
        self._size = self._awaited = len(examples)
        self._downhill = np.zeros_like(self.weights)

    def _compile(self, examples: Examples) -> None:
        next(self._blocks(examples))

    def _learn(self, inputs: Floats, labels: Ints, most: int) -> tuple[int, int, float]:
        e = self._residuals(inputs, labels)
        self._downhill += e.T @ inputs
        self._awaited -= len(inputs)
        if not self._awaited:
            self.weights += self.learning_rate / self._size * self._downhill * self.wired
        return len(inputs), int(not self._awaited), float(np.vdot(e, e)) / 2

    def _judge(self, examples: Examples) -> Verdict | None:
        verdict = super()._judge(examples)
        ending = verdict or len(self.errors) >= self.epoch_limit
        # A stable descent never ends above where it began, however slowly an unstable one grows.
        climbed = not self._automatic and self.errors[-1] > 1.001 * self.untrained_error
        return Verdict.DIVERGED if ending and climbed else verdict
