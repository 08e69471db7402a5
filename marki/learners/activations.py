"""Activation functions, with their derivatives written in terms of the output."""

import math
from typing import NamedTuple, Self

from marki.common.arrays import Floats
from marki.common.compiled import compiled

NAMES = ("threshold", "piecewise-linear", "logistic", "tanh", "linear", "softmax")
THRESHOLD, PIECEWISE_LINEAR, LOGISTIC, TANH, LINEAR, SOFTMAX = range(len(NAMES))


class Activation(NamedTuple):
    kind: int
    slope: float  # of the logistic function only

    @classmethod
    def named(cls, name: str, slope: float = 1.0) -> Self:
        return cls(NAMES.index(name), float(slope))

    @property
    def span(self) -> tuple[float, float]:
        """The outputs that stand for no and for yes."""
        return (-1.0, 1.0) if self.kind in (TANH, LINEAR) else (0.0, 1.0)


@compiled(allocates=False)
def activate(phi: Activation, fields: Floats) -> None:
    """Turn one layer's induced local fields into its outputs, in place."""
    if phi.kind == SOFTMAX:
        _softmax(fields)
        return
    for j, v in enumerate(fields):
        if phi.kind == THRESHOLD:
            fields[j] = v >= 0
        elif phi.kind == PIECEWISE_LINEAR:
            fields[j] = min(max(v + 0.5, 0.0), 1.0)
        elif phi.kind == LOGISTIC:
            fields[j] = 1 / (1 + math.exp(-phi.slope * v))
        elif phi.kind == TANH:
            fields[j] = 1 - 2 / (1 + math.exp(v + v))  # exp is several times quicker than tanh


@compiled(allocates=False)
def activate_rows(phi: Activation, fields: Floats) -> None:
    for n in range(len(fields)):
        activate(phi, fields[n])


@compiled(allocates=False)
def derivative(phi: Activation, y: float) -> float:
    """phi'(v), given y = phi(v). The threshold's is zero, so its neurons never learn."""
    if phi.kind == PIECEWISE_LINEAR:
        return 1.0 if 0 < y < 1 else 0.0
    if phi.kind == LOGISTIC:
        return phi.slope * y * (1 - y)
    if phi.kind == TANH:
        return 1.0 - y * y
    return 1.0 if phi.kind == LINEAR else 0.0


@compiled(allocates=False)
def _softmax(fields: Floats) -> None:
    greatest, total = fields[0], 0.0
    for v in fields:
        greatest = max(greatest, v)
    for j, v in enumerate(fields):
        fields[j] = math.exp(v - greatest)
        total += fields[j]
    for j in range(len(fields)):
        fields[j] /= total
