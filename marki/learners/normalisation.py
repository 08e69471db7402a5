"""Preparing a network's inputs: mean removal, decorrelation, covariance equalisation."""

import numpy as np

from marki import limits
from marki.arrays import Floats
from marki.errors import MarkiError
from marki.learners.examples import Examples
from marki.settings.learners import Normalisation


class Normaliser:
    """Learned once, from training examples; each step includes those before it."""

    def __init__(self, steps: Normalisation, examples: Examples) -> None:
        self._mean: Floats | None = None
        self._axes: Floats | None = None
        if steps == "none":
            return
        if steps != "centre" and examples.width > limits.DECORRELATED_INPUTS:
            raise MarkiError(
                f'learners.backprop.normalise = "{steps}" takes at most '
                f"{limits.DECORRELATED_INPUTS:,} inputs, not {examples.width:,}. "
                'Use "centre", or fewer inputs.'
            )
        mean = np.sum([x.sum(axis=0) for x, _ in examples.blocks(np.float64)], 0) / len(examples)
        self._mean = mean.astype(examples.precision)
        if steps != "centre":
            axes = _principal_axes(examples, mean, equalise=steps == "equalise")
            self._axes = axes.astype(examples.precision)

    def __call__(self, inputs: Floats) -> Floats:
        centred = inputs if self._mean is None else inputs - self._mean
        return centred if self._axes is None else centred @ self._axes


def _principal_axes(examples: Examples, mean: Floats, *, equalise: bool) -> Floats:
    scatter = np.zeros((examples.width, examples.width))
    for x, _ in examples.blocks(np.float64):
        x -= mean
        scatter += x.T @ x
    if not equalise:
        return np.linalg.eigh(scatter).eigenvectors
    # Columns in very different units would hide the small ones in rounding, so scale them first.
    spread = np.sqrt(scatter.diagonal() / len(examples))
    unit = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12 * abs(mean))
    variances, axes = np.linalg.eigh(scatter * np.outer(unit, unit) / len(examples))
    # A direction in which nothing varied is dropped, not magnified.
    stretch = np.where(variances > 1e-9, variances, np.inf) ** -0.5
    equalised: Floats = unit[:, None] * axes * stretch
    return equalised
