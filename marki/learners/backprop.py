"""A feed-forward network, and the choices that back-propagation leaves open."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from marki import limits
from marki.common.arrays import Bools, Floats, Ints
from marki.common.random_streams import stream
from marki.errors import MarkiError
from marki.learners.activations import LINEAR, Activation, activate_rows
from marki.learners.descent import Descent, slowing
from marki.learners.examples import Examples, zeros
from marki.learners.learner import one_per_class
from marki.learners.normalisation import Normaliser
from marki.learners.propagation import Network, propagate, step
from marki.settings.learners import (
    BackpropSettings,
)

_ALL_KEPT = np.empty((0, 0, 0), bool)
_AUTOMATIC_DECAY = 1e-5


class Backprop(Descent):
    """An output neuron per class, or one for two classes. Every neuron has its own bias."""

    def __init__(
        self, chosen: BackpropSettings, examples: Examples, classes: int, seed: int = 0
    ) -> None:
        self._chosen, self._seed = chosen, seed
        self.code = one_per_class(classes)
        self._shapes = _layer_shapes([examples.width, *chosen.hidden, self.code.shape[1]])
        self._normalise = Normaliser(chosen.normalise, examples)
        start = _fan_in_start(self._shapes, seed)
        weights, change, downhill = (zeros(start.shape, examples.precision) for _ in range(3))
        weights += start
        super().__init__(chosen, examples, weights, np.ones(len(weights), bool))
        self._untrained_error = 0.0
        self._masks = stream(seed, "dropout")
        self._awaited = self._left = self._batch = 0  # presentations: in the batch, in the epoch
        self.layers = self._split(weights)
        self._changes, self._downhills = self._split(change), self._split(downhill)
        output, real = _output_activation(chosen, self.code.shape[1]), examples.precision
        self._net = Network(
            weights=self.layers,
            outputs=tuple(zeros((neurons,), real) for _, neurons in self._shapes),
            deltas=tuple(zeros((neurons,), real) for _, neurons in self._shapes),
            targets=_targets(chosen, self.code, output).astype(real),
            active=np.zeros(max(inputs for inputs, _ in self._shapes), np.uint32),
            hidden=Activation.named(chosen.activation, chosen.slope),
            output=output,
            cross_entropy=chosen.loss == "cross-entropy",
        )
        self.learning_rates = self._first_rates = self._starting_rates(examples)

    def _split(self, flat: Floats) -> tuple[Floats, ...]:
        ends = np.cumsum([inputs * neurons for inputs, neurons in self._shapes])
        parts = zip(np.split(flat, ends[:-1]), self._shapes, strict=True)
        return tuple(part.reshape(shape) for part, shape in parts)

    def _starting_rates(self, examples: Examples) -> Floats:
        """Unless given, each layer's rate is inverse to the squared length of its input."""
        chosen = self._chosen
        if given := chosen.layer_rates or chosen.learning_rate:
            return np.full(len(self.layers), given, self.weights.dtype)
        energy = sum(float(np.vdot(x, x)) for x, _ in self._blocks(examples)) / len(examples)
        lengths = 1 + np.array([energy, *chosen.hidden])
        batch = min(chosen.batch_size, len(examples))
        # A batch's mean gradient bears a longer step, if the outputs squash an overshoot.
        longer = 1 if self._net.output.kind == LINEAR else min(batch**0.5, 4)
        scale = longer * (1 - chosen.momentum)
        return np.asarray(scale / lengths, self.weights.dtype)

    @property
    def untrained_error(self) -> float:
        return self._untrained_error

    def gradient(self, examples: Examples) -> Floats:
        """Of the mean loss and the penalties, with no neuron dropped."""
        downhill = np.zeros_like(self.weights)
        for inputs, labels in self._blocks(examples):
            self._sum_downhill(inputs, labels, _ALL_KEPT, self._split(downhill), len(examples))
        # One step of rate 1 from a copy changes it by exactly minus the gradient.
        change = np.zeros_like(downhill)
        copy = self._split(self.weights.copy())
        for layer in zip(copy, self._split(change), self._split(downhill), strict=True):
            step(*layer, 1.0, 0.0, self._chosen.l2, self._chosen.l1)
        return -change

    def _blocks(
        self, examples: Examples, order: Ints | None = None
    ) -> Iterator[tuple[Floats, Ints]]:
        for inputs, labels in super()._blocks(examples, order):
            yield self._normalise(inputs), labels

    def _sum_downhill(
        self, inputs: Floats, labels: Ints, kept: Bools, sums: tuple[Floats, ...], batch: int
    ) -> float:
        shares = np.full(len(sums), 1 / batch, self.weights.dtype)
        return propagate(self._net, inputs, labels, kept, sums, shares)

    def _compile(self, examples: Examples) -> None:
        inputs, labels = next(self._blocks(examples))
        scratch = self._split(np.zeros_like(self.weights))
        loss = self._sum_downhill(inputs, labels, _ALL_KEPT, scratch, 1)
        self._untrained_error = max(loss / len(inputs), 1.0)
        if not self._plain:
            step(scratch[0], scratch[0], scratch[0], 0.0, 0.0, 0.0, 0.0)

    @property
    def _plain(self) -> bool:
        """Whether a correction touches only the weights of active inputs."""
        chosen = self._chosen
        return chosen.batch_size == 1 and not (chosen.momentum or chosen.l2 or chosen.l1)

    def _begin_epoch(self, examples: Examples) -> None:
        automatic = not (self._chosen.layer_rates or self._chosen.learning_rate)
        slower = slowing(self._chosen, self.presentations, _AUTOMATIC_DECAY * automatic)
        self.learning_rates = self._first_rates / slower
        self._left = len(examples)

    def _learn(self, inputs: Floats, labels: Ints, most: int) -> tuple[int, int, float]:
        if self._plain:
            inputs, kept = self._drop(inputs[:most])
            loss = propagate(self._net, inputs, labels, kept, self.layers, self.learning_rates)
            return len(inputs), len(inputs), loss
        chosen = self._chosen
        if not self._awaited:
            self._batch = self._awaited = min(chosen.batch_size, self._left)
            self._left -= self._batch
        inputs, kept = self._drop(inputs[: self._awaited])
        loss = self._sum_downhill(inputs, labels, kept, self._downhills, self._batch)
        self._awaited -= len(inputs)
        if not self._awaited:
            rates = self.learning_rates.tolist()
            for layer in zip(self.layers, self._changes, self._downhills, rates, strict=True):
                step(*layer, chosen.momentum, chosen.l2, chosen.l1)
        return len(inputs), int(not self._awaited), loss

    def _drop(self, inputs: Floats) -> tuple[Floats, Bools]:
        """Fresh dropout masks for each example: the inputs masked, and the hidden neurons kept."""
        chosen = self._chosen
        if chosen.keep_input < 1:
            inputs = inputs * (self._masks.random(inputs.shape, np.float32) < chosen.keep_input)
        if chosen.keep_hidden == 1 or not chosen.hidden:
            return inputs, _ALL_KEPT
        shape = (len(inputs), len(chosen.hidden), max(chosen.hidden))
        return inputs, self._masks.random(shape, np.float32) < chosen.keep_hidden

    def _meters(self, inputs: Floats) -> Floats:
        chosen = self._chosen
        shares = [chosen.keep_input] + [chosen.keep_hidden] * len(chosen.hidden)
        middle = sum(self._net.output.span) / 2
        if not chosen.average_masks:
            return self._outputs(inputs, shares) - middle
        # Every example meets the same sub-networks, so an answer does not depend on its company.
        chance, total = stream(self._seed, "ensemble"), np.zeros((len(inputs), self.code.shape[1]))
        for _ in range(chosen.average_masks):
            pairs = zip(self.layers, shares, strict=True)
            masks = [chance.random(len(layer) - 1) < share for layer, share in pairs]
            total += self._outputs(inputs, masks)
        return total / chosen.average_masks - middle

    def _outputs(self, y: Floats, gates: Sequence[float | Bools]) -> Floats:
        for layer, gate in zip(self.layers, gates, strict=True):
            y = (y * gate) @ layer[:-1] + layer[-1]
            activate_rows(self._net.output if layer is self.layers[-1] else self._net.hidden, y)
        return y


def _layer_shapes(sizes: list[int]) -> list[tuple[int, int]]:
    shapes = [(inputs + 1, neurons) for inputs, neurons in pairwise(sizes)]
    if (count := sum(inputs * neurons for inputs, neurons in shapes)) > limits.NETWORK_WEIGHTS:
        raise MarkiError(
            f"learners.backprop.hidden makes a network of {count:,} weights; "
            f"the limit is {limits.NETWORK_WEIGHTS:,}. Use smaller layers."
        )
    return shapes


def _fan_in_start(shapes: list[tuple[int, int]], seed: int) -> Floats:
    """Uniform, with mean 0 and variance 1 / the neuron's number of connections."""
    chance = stream(seed, "network start")
    return np.concatenate([chance.uniform(-1, 1, m * n) * (3 / m) ** 0.5 for m, n in shapes])


def _output_activation(chosen: BackpropSettings, neurons: int) -> Activation:
    if chosen.loss == "squared":
        return Activation.named(chosen.output_activation, chosen.slope)
    return Activation.named("logistic" if neurons == 1 else "softmax")


def _targets(chosen: BackpropSettings, code: Bools, output: Activation) -> Floats:
    offset = chosen.target_offset
    # Softmax targets must sum to one, so the wrong classes share the offset.
    sharers = 1 if chosen.loss == "squared" else len(code) - 1
    low, high = output.span
    targets: Floats = low + (high - low) * np.where(code, 1 - offset, offset / sharers)
    return targets
