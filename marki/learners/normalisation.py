"""Preparing inputs: standardising raw columns; for a network, decorrelating and equalising."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from marki import limits
from marki.common.arrays import Floats
from marki.errors import MarkiError
from marki.learners.examples import Examples
from marki.settings.learners import GradientDescentSettings, Normalisation, PerceptronSettings

# Automatic rates suit columns within these sizes. Pixels from 0 to 1 are.
_LARGEST, _NARROWEST, _NARROWEST_USUALLY = 10.0, 0.003, 0.2


@dataclass(frozen=True)
class Standardiser:
    """Gives each raw column mean 0 and deviation 1, as these were in the training set."""

    mean: Floats
    deviation: Floats

    @classmethod
    def called_for(
        cls, chosen: PerceptronSettings | GradientDescentSettings, examples: Examples
    ) -> Self | None:
        """A rate that was given is meant for the columns as they are."""
        rate = chosen.learning_rate or getattr(chosen, "layer_rates", None)
        automatic = chosen.normalise == "auto" and not rate
        if examples.packed or not (automatic or chosen.normalise == "standardise"):
            return None
        low, high = examples.rows.min(axis=0), examples.rows.max(axis=0)
        if automatic and _near_unit_size(low, high):
            return None
        size = np.maximum(-low, high).clip(np.finfo(low.dtype).tiny)  # so that no square overflows
        shrunk = examples.rows / size
        deviation = np.where(high > low, shrunk.std(axis=0) * size, np.inf)
        return cls(shrunk.mean(axis=0) * size, deviation.astype(examples.precision))

    def __call__(self, examples: Examples) -> Examples:
        return replace(examples, rows=(examples.rows - self.mean) / self.deviation)

    def on_raw_columns(self, weights: Floats) -> Floats:
        """The (neuron, bias and columns) weights that give the same sums without it."""
        raw = weights[:, 1:] / self.deviation
        return np.column_stack([weights[:, 0] - raw @ self.mean, raw])


def _near_unit_size(low: Floats, high: Floats) -> bool:
    if max(-low.min(), high.max()) > _LARGEST:
        return False
    widths = (high - low)[high > low]
    if (np.maximum(low, -high)[high > low] > widths).any():  # further from zero than it is wide
        return False
    return not len(widths) or bool(
        widths.min() >= _NARROWEST and np.median(widths) >= _NARROWEST_USUALLY
    )


class Normaliser:
    """Learned once, from training examples; each step includes those before it."""

    def __init__(self, steps: Normalisation, examples: Examples) -> None:
        self._mean: Floats | None = None
        self._axes: Floats | None = None
        if steps not in ("centre", "decorrelate", "equalise"):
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
