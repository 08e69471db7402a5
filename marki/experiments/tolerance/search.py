"""Where a noisy, rising curve of losses reaches a given one.

The search steps outward by factors of ten until the loss is passed, and then halves the gap. Each
value starts with a few seeds, and gets more only while it could lie on either side of the limit.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from marki.common.arrays import Floats
from marki.experiments.sweep.intervals import Interval, interval

FIRST_SEEDS = 4
_EARLY_CONFIDENCE = 0.99  # stricter than the last look, since a value is looked at several times
_MILDEST = 1e-12  # of the worst value's severity
_FINEST_RATIO, _WIDEST_RATIO = 1.01, 3.3  # between the severities of neighbouring values
_WIDEST_GAP = 4.5  # between their losses, in half intervals


class Scale(NamedTuple):
    """The values that a setting may take, from harmless to worst."""

    best: float
    worst: float
    whole: bool = False
    reciprocal: bool = False  # the harm goes with one over the value, as with turns of wire

    def severity(self, value: float) -> float:
        return abs(1 / value - 1 / self.best if self.reciprocal else value - self.best)

    def holds(self, value: float) -> bool:
        """Whether a value is on this scale, and not harmless."""
        return value != self.best and (value - self.best) * (value - self.worst) <= 0

    def value(self, severity: float, digits: int = 3) -> float:
        """The inverse of `severity`, rounded, and within the scale."""
        if severity >= self.severity(self.worst):
            return self.worst
        if self.reciprocal:
            exact = 1 / (1 / self.best + severity)
        else:
            exact = self.best + math.copysign(severity, self.worst - self.best)
        size = min(abs(exact), abs(exact - self.best)) or 1
        rounded = round(exact, digits - 1 - math.floor(math.log10(size)))
        low, high = sorted((self.best, self.worst))
        return min(max(round(rounded) if self.whole else rounded, low), high)


class Crossing(NamedTuple):
    """In severities. Those that the scale does not reach are infinite."""

    limit: float
    surely_within: float
    surely_beyond: float


@dataclass
class Search:
    scale: Scale
    start: float
    loss: float
    seeds: int  # the most for one value
    step: float = 0.0  # the least by which two losses can differ
    losses: dict[float, Floats] = field(default_factory=dict)  # by value, one for each seed

    @property
    def curve(self) -> dict[float, Interval]:
        """The values tried, the mildest first, each with its loss."""
        values = sorted(self.losses, key=self.scale.severity)
        return {value: interval(self.losses[value], step=self.step) for value in values}

    def wanted(self) -> dict[float, int]:
        """The values to try next, and how many seeds each should then have. Empty at the end."""
        if not self.losses:
            return self._new(self.start)
        values, first_beyond = list(self.curve), int((self._rising() < self.loss).sum())
        milder, worse = values[:first_beyond][::-1], values[first_beyond:]
        if milder and worse and (between := self._between(milder[0], worse[0])):
            return between
        return self._outward(milder, values[0], 0.1) | self._outward(worse, values[-1], 10)

    def crossing(self) -> Crossing:
        """Where the mean loss reaches the one sought, and where the ends of its interval do."""
        severities = np.array([0, *map(self.scale.severity, self.curve)])
        mean, low, high, _ = np.array([(0, 0, 0, 0), *self.curve.values()]).T

        def reached(losses: Floats, at: int) -> float:
            pair = slice(at - 1, at + 1)
            inside = at < len(losses)
            return float(np.interp(self.loss, losses[pair], severities[pair])) if inside else np.inf

        mean[1:] = self._rising()
        at = int((mean < self.loss).sum())
        whole = np.array([True, *(one.samples == self.seeds for one in self.curve.values())])
        within = np.flatnonzero((whole & (high < self.loss))[:at])[-1] + 1
        beyond = at + int(np.argmax([*(low[at:] > self.loss), True]))
        if within == beyond < len(mean):  # no value was in doubt, so the curve jumps
            return Crossing(*severities[[at - 1, at - 1, at]].tolist())
        limit = reached(mean, at)
        return Crossing(limit, min(reached(high, within), limit), max(reached(low, beyond), limit))

    def _rising(self) -> Floats:
        """The mean losses, evened out where chance has put them out of order."""
        mean, _, _, seeds = np.array(list(self.curve.values())).T
        return np.asarray(isotonic_regression(mean, weights=seeds).x)

    def _outward(self, values: list[float], last: float, factor: float) -> dict[float, int]:
        """Go away from the limit until a value is surely on its own side of it."""
        for nearer, value in zip([None, *values], values, strict=False):
            clear = self._is_clear(value)
            if nearer is not None and clear and (between := self._between(nearer, value)):
                return between
            if self._is_sure(value):
                return {}
            if (seeds := len(self.losses[value])) < self.seeds:
                return {value: self.seeds if clear else min(2 * seeds, self.seeds)}
        severity = factor * self.scale.severity(last)
        if severity < _MILDEST * self.scale.severity(self.scale.worst):
            return {}
        return self._new(self.scale.value(severity))

    def _is_clear(self, value: float) -> bool:
        losses = self.losses[value]
        confidence = _EARLY_CONFIDENCE if len(losses) < self.seeds else 0.95
        _, low, high, _ = interval(losses, confidence, step=self.step)
        return not low <= self.loss <= high

    def _is_sure(self, value: float) -> bool:
        """A few machines may lose much and the rest nothing, so a small loss needs every seed."""
        losses = self.losses[value]
        return self._is_clear(value) and (len(losses) == self.seeds or losses.mean() > self.loss)

    def _between(self, one: float, other: float) -> dict[float, int]:
        """A value between two, if a straight line would not do for the curve there."""
        near, far = sorted(map(self.scale.severity, (one, other)))
        both = self.losses[one], self.losses[other]
        shared = min(map(len, both))
        gap = abs(both[0][:shared].mean() - both[1][:shared].mean())
        half = max(2 * min(x.std(ddof=1) for x in both) / self.seeds**0.5, self.loss / 10)
        steep = gap > _WIDEST_GAP * half or (self._is_sure(one) and self._is_sure(other))
        coarse = far > (_FINEST_RATIO if steep else _WIDEST_RATIO) * near
        return self._new(self.scale.value((near * far) ** 0.5)) if coarse else {}

    def _new(self, value: float) -> dict[float, int]:
        known = value in self.losses or value == self.scale.best
        return {} if known else {value: min(FIRST_SEEDS, self.seeds)}
