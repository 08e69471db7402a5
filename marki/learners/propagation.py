"""The back-propagation algorithm. A layer's weights are (input, neuron), the biases last."""

import math
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.common.compiled import compiled
from marki.learners.activations import Activation, activate, derivative
from marki.learners.neuron import field

_NEGLIGIBLE = np.float32(1e-30)


class Network(NamedTuple):
    weights: tuple[Floats, ...]
    outputs: tuple[Floats, ...]  # y of each layer, for the present example
    deltas: tuple[Floats, ...]  # its local gradients
    targets: Floats  # (class, output neuron)
    active: Ints  # room to list the inputs that are not zero
    hidden: Activation
    output: Activation
    cross_entropy: bool


@compiled(allocates=False)
def propagate(
    net: Network,
    inputs: Floats,
    labels: Ints,
    kept: Bools,
    sums: tuple[Floats, ...],
    rates: Floats,
) -> float:
    """For each example add rate x local gradient x input signal to `sums`; return the summed loss.

    With the weights themselves as `sums`, this is online learning.
    `kept` is (example, hidden layer, neuron): dropout's masks, or empty.
    """
    loss, last = 0.0, len(net.weights) - 1
    for n in range(len(inputs)):
        for layer in range(last + 1):
            x, y = net.outputs[layer - 1] if layer else inputs[n], net.outputs[layer]
            _fields(net.weights[layer], x, y, net.active)
            activate(net.output if layer == last else net.hidden, y)
            if layer < last and len(kept):
                for j in range(len(y)):
                    y[j] *= kept[n, layer, j]

        d, y, delta = net.targets[labels[n]], net.outputs[last], net.deltas[last]
        loss += (
            _cross_entropy(d, y, delta) if net.cross_entropy else _squared(net.output, d, y, delta)
        )

        for layer in range(last - 1, -1, -1):
            y, delta = net.outputs[layer], net.deltas[layer]
            for j in range(len(y)):
                blame = field(net.weights[layer + 1][j], net.deltas[layer + 1])
                dropped = len(kept) and not kept[n, layer, j]
                delta[j] = 0.0 if dropped else derivative(net.hidden, y[j]) * blame

        for layer in range(last + 1):
            x = net.outputs[layer - 1] if layer else inputs[n]
            _delta_rule(sums[layer], rates[layer], net.deltas[layer], x, net.active)
    return loss


@compiled(reorder_sums=True, allocates=False)
def step(
    weights: Floats,
    change: Floats,
    downhill: Floats,
    rate: float,
    momentum: float,
    l2: float,
    l1: float,
) -> None:
    """change = momentum change + rate (downhill - l2 w - l1 sign w), and w += change.

    Biases bear no penalty. `downhill` is left cleared for the next batch.
    """
    real = weights.dtype.type
    gamma, alpha, decay, pull, zero = real(rate), real(momentum), real(l2), real(l1), real(0)
    w, dw, g = weights.reshape(-1), change.reshape(-1), downhill.reshape(-1)
    if l2 or l1:
        for i in range(len(w) - weights.shape[1]):
            g[i] -= decay * w[i] + (pull if w[i] > 0 else -pull if w[i] < 0 else zero)
    for i in range(len(w)):
        dw[i] = _flushed(alpha * dw[i] + gamma * g[i])
        w[i] = _flushed(w[i] + dw[i])
        g[i] = 0


@compiled(allocates=False)
def _flushed(value: float) -> float:
    """What only decays ends among the subnormal numbers, where processors crawl."""
    return value - value if abs(value) < _NEGLIGIBLE else value


@compiled(allocates=False)
def _squared(phi: Activation, d: Floats, y: Floats, delta: Floats) -> float:
    loss = 0.0
    for k in range(len(y)):
        e = d[k] - y[k]
        delta[k] = e * derivative(phi, y[k])
        loss += e * e / 2
    return loss


@compiled(allocates=False)
def _cross_entropy(d: Floats, y: Floats, delta: Floats) -> float:
    loss = 0.0
    for k in range(len(y)):
        delta[k] = d[k] - y[k]
        if d[k]:
            loss -= d[k] * math.log(y[k] + _NEGLIGIBLE)
    if len(y) == 1:
        loss -= (1 - d[0]) * math.log(1 - y[0] + _NEGLIGIBLE)
    return loss


@compiled(reorder_sums=True, allocates=False)
def _fields(weights: Floats, x: Floats, v: Floats, active: Ints) -> None:
    for j in range(len(v)):
        v[j] = weights[len(x), j]
    for i in active[: _list_active(x, active)]:
        signal = x[i]
        for j in range(len(v)):
            v[j] += signal * weights[i, j]


@compiled(reorder_sums=True, allocates=False)
def _delta_rule(weights: Floats, rate: float, delta: Floats, x: Floats, active: Ints) -> None:
    for j in range(len(delta)):
        weights[len(x), j] += rate * delta[j]
    for i in active[: _list_active(x, active)]:
        signal = rate * x[i]
        for j in range(len(delta)):
            weights[i, j] += signal * delta[j]


@compiled(allocates=False)
def _list_active(x: Floats, room: Ints) -> int:
    """Most A-units are off; listing the rest without a branch is quicker than testing each."""
    count = 0
    for i in range(len(x)):
        room[count] = i
        count += x[i] != 0
    return count
