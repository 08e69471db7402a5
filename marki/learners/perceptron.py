"""Rosenblatt's rule."""

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.common.compiled import compiled
from marki.common.random_streams import stream
from marki.learners.examples import Examples, zeros
from marki.learners.learner import Learner, Verdict, wiring
from marki.learners.neuron import correct, fields, mask
from marki.settings.learners import (
    PerceptronSettings,
)


@compiled(allocates=False)
def _rosenblatt(
    weights: Floats,
    wired: Bools,
    code: Bools,
    inputs: Floats,
    labels: Ints,
    learning_rate: float,
    margin: float,
    tally: Array,
    most: int,
    v: Floats,
) -> tuple[int, int]:
    """A neuron fires at w . x > 0. Where it is wrong, w += rate x if it should have, else -=."""
    corrections = 0
    for n in range(len(inputs)):
        x, corrected = inputs[n], False
        fields(weights, x, v)
        for k in range(len(weights)):
            wanted = code[labels[n], k]
            if v[k] <= margin if wanted else v[k] > -margin:
                correct(weights[k], learning_rate if wanted else -learning_rate, x, wired[k])
                tally[k] += 1
                corrected = True
        corrections += corrected
        if corrections == most:
            return n + 1, corrections
    return len(inputs), corrections


class Perceptron(Learner):
    """A threshold neuron per column of `code`. A bias is the weight of an input that is always 1.

    `learning_rate` may be changed between epochs. An epoch's error is the share of
    presentations that were corrected.
    """

    clean_epochs: int | None = 1  # in a row, after which it stops

    def __init__(
        self,
        chosen: PerceptronSettings,
        examples: Examples,
        code: Bools,
        wired: Bools | None = None,
        seed: int = 0,
    ) -> None:
        self.code, self.wired = np.ascontiguousarray(code), wiring(wired, code, examples)
        self.learning_rate = chosen.learning_rate or 1.0
        self.margin = chosen.margin or 0.0
        self.corrections_by_neuron = np.zeros(len(self.wired), np.int64)
        # On bits, doubles keep sums of whole steps exact, and so every tie at zero.
        weights = zeros(self.wired.shape, np.float64 if examples.packed else examples.precision)
        self._mask, self._v = mask(self.wired), np.empty(len(weights), weights.dtype)
        if chosen.start == "random":
            chance = stream(seed, "perceptron start")
            weights += self.learning_rate * chance.uniform(-1, 1, weights.shape) * self.wired
        super().__init__(weights, self.wired, chosen.epochs, len(examples))

    def _learn(self, inputs: Floats, labels: Ints, most: int) -> tuple[int, int, float]:
        used, corrections = _rosenblatt(
            self.weights,
            self._mask,
            self.code,
            inputs,
            labels,
            float(self.learning_rate),
            float(self.margin),
            self.corrections_by_neuron,
            most,
            self._v,
        )
        return used, corrections, corrections

    def _meters(self, inputs: Floats) -> Floats:
        return inputs @ self.weights.T

    def _judge(self, examples: Examples) -> Verdict | None:
        needed = self.clean_epochs
        return Verdict.CLEAN_EPOCH if needed and self.errors[-needed:] == [0] * needed else None
