"""What all learners share: epochs, the weight trace, the clock and the verdict."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.common.random_streams import stream
from marki.learners.examples import Examples
from marki.learners.trace import Snapshots


class Verdict(StrEnum):
    """Why a learner stopped."""

    CLEAN_EPOCH = "clean epoch"
    ERROR_SETTLED = "error settled"
    GRADIENT_VANISHED = "gradient vanished"
    EPOCH_LIMIT = "epoch limit"
    DIVERGED = "diverged"


class Learner(ABC):
    """A rule and its weights. A subclass supplies `_learn`, `_meters` and `_judge`."""

    def __init__(self, weights: Floats, adjustable: Bools, epochs: int | None, size: int) -> None:
        self.weights = weights
        self.weight_count = int(adjustable.sum())
        self.epoch_limit = epochs or int(np.clip(600_000 // size, 20, 1000))
        self.presentations = 0
        self.corrections = 0
        self.errors: list[float] = []  # the mean over each epoch, as met while learning
        self.verdict: Verdict | None = None
        self.wall_s = 0.0
        self.trace = Snapshots(np.flatnonzero(adjustable))
        self._record()

    @abstractmethod
    def _learn(self, inputs: Floats, labels: Ints, most: int) -> tuple[int, int, float]:
        """Learn from the leading rows, making no more than `most` corrections.

        Returns the rows used, the corrections made and the summed error.
        """

    @abstractmethod
    def _meters(self, inputs: Floats) -> Floats: ...

    @abstractmethod
    def _judge(self, examples: Examples) -> Verdict | None:
        """The rule's own reason to stop after this epoch, if it has one."""

    def _begin_epoch(self, examples: Examples) -> None:  # noqa: B027
        """Choose the epoch's rate, for rules that do."""

    def _blocks(
        self, examples: Examples, order: Ints | None = None
    ) -> Iterator[tuple[Floats, Ints]]:
        return examples.blocks(self.weights.dtype.type, order)

    def meters(self, examples: Examples) -> Floats:
        """(example, output): above zero where the output's lamp would be lit."""
        return np.concatenate([self._meters(inputs) for inputs, _ in self._blocks(examples)])

    def meters_with(self, weights: Floats, examples: Examples) -> Floats:
        """What `meters` gave when the weights were these, such as a row of the trace."""
        present = self.weights.copy()
        try:
            self.weights.put(self.trace.followed, weights)
            return self.meters(examples)
        finally:
            self.weights[:] = present

    def fit(self, examples: Examples, *, shuffle: bool = True, seed: int = 0) -> None:
        """Learn until the stopping rule is met."""
        chance = stream(seed, "example order")
        while not self.verdict:
            self.learn_epoch(examples, chance.permutation(len(examples)) if shuffle else None)

    def learn_epoch(self, examples: Examples, order: Ints | None = None) -> None:
        """Present every example once, then see whether to stop."""
        if not self.errors:
            self._compile(examples)
        started = time.perf_counter()
        before = self.weights.copy()
        with np.errstate(over="ignore", invalid="ignore"):  # divergence is judged, not warned of
            self._begin_epoch(examples)
            error = sum(self._present(*block) for block in self._blocks(examples, order))
            self.errors.append(error / len(examples))
            if np.isfinite(error) and np.isfinite(self.weights).all():
                self.verdict = self._judge(examples)
            else:
                self.weights[:] = before
                self.verdict = Verdict.DIVERGED
        if not self.verdict and len(self.errors) >= self.epoch_limit:
            self.verdict = Verdict.EPOCH_LIMIT
        if self.verdict:
            self._record()
        self.wall_s += time.perf_counter() - started

    def _present(self, inputs: Floats, labels: Ints) -> float:
        error = 0.0
        while len(inputs):
            used, corrections, more = self._learn(inputs, labels, self.trace.due - self.corrections)
            inputs, labels = inputs[used:], labels[used:]
            error += more
            self.presentations += used
            self.corrections += corrections
            if self.corrections == self.trace.due:
                self._record()
        return error

    def _compile(self, examples: Examples) -> None:
        """Learn from no rows, so that the clock does not count compilation."""
        inputs, labels = next(self._blocks(examples))
        self._learn(inputs[:0], labels[:0], 1)

    def _record(self) -> None:
        self.trace.record(self.corrections, self.presentations, self.weights)


def one_per_class(classes: int) -> Bools:
    """The (class, output) code with an output per class, or a single one for two classes."""
    return np.eye(classes, dtype=bool)[:, 1 if classes == 2 else 0 :].copy()


def wiring(wired: Array | None, code: Bools, examples: Examples) -> Bools:
    """The (neuron, input) mask given, or else the one that connects everything."""
    if wired is None:
        return np.ones((code.shape[1], examples.width), bool)
    return np.ascontiguousarray(wired, bool)
