"""A machine whose wiring can be trained by gradient descent, and which hardens into a real one.

Each pair of a cell and an A-unit has a signed *bid* for the cell's sockets, and each cell has a
*price*, which rises until no more leads are wanted than it has sockets. A pair gets as many leads
as its bid exceeds the price. At first leads may be fractions and A-units fire by degrees; both
become steps as the search goes on, while gradients pass straight through the steps.
If the whole board may have only so many leads, a least price for all cells rises in the same way.
"""

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.common.compiled import compiled

_MOST_LEADS = 3  # from one cell to one A-unit
_FIRING_RAMP = 3.0  # leads between silence and firing, at first
_SENSITIVE_WITHIN = 4.0  # leads either side of its threshold at which a unit still learns
_FIRING_IS_SHARP_AT = 0.7  # share of the search
_LEADS_HARDEN_FROM, _LEADS_ARE_WHOLE_AT = 0.5, 0.95
_METERS_SHARE = 0.5  # of the loss by meters, beside the loss by lamps
_LEAST_WEIGHT = 0.3  # with 63 units to an R-unit; a unit that is not heard would stop learning


class _Adam:
    """An array that descends by AdamW."""

    def __init__(self, value: Floats, rate: float, decay: float = 0.0) -> None:
        self.value: Floats = value.astype(np.float32, order="C")
        self._mean, self._square = np.zeros((2, value.size), np.float32)
        self._rate, self._decay, self._steps = rate, decay, 0

    def descend(self, gradient: Floats, pace: float) -> None:
        self._steps += 1
        rate = np.float32(self._rate * pace * (1 - 0.995**self._steps) ** 0.5)
        state = self.value.ravel(), self._mean, self._square
        _adam(*state, gradient.ravel(), rate, np.float32(self._decay))


class SoftMachine:
    def __init__(
        self,
        sample: Bools,
        slides: int,
        code: Bools,
        units: int,
        sockets: int,
        max_leads: int | None,
        crossbar: bool,
        chance: np.random.Generator,
    ) -> None:
        cells, r_units = sample.shape[1], code.shape[1]
        self._words = np.where(code, 1, -1).astype(np.float32)
        self._usual = sample.mean(axis=0, dtype=np.float32)
        self._sockets, self._max_leads, self._least_price = sockets, max_leads, 0.0
        self._feeds = crossbar | (np.arange(units)[:, None] % r_units == np.arange(r_units))
        self._least_weight = _LEAST_WEIGHT * min(63 * r_units / units, 1) ** 0.5

        # A cell that never changes gets no gradient, so it must start without leads.
        varies = (self._usual > 0) & (self._usual < 1)
        bids = chance.normal(0, 0.5, (cells, units)) * varies[:, None]
        self._bids = _Adam(bids, rate=0.08, decay=0.004)
        self._prices = np.zeros(cells, np.float32)
        self._leads = np.empty((cells, units), np.float32)
        self._eagerness = _Adam(np.full(units, -2.0), rate=0.1)  # mean excitation over threshold

        # Few slides leave the motors' weights vague, so the board must not need exact ones.
        weights = chance.normal(0, 1e-3, self._feeds.shape) * self._feeds
        self._weights = _Adam(weights, rate=0.01, decay=min(2500 / slides, 0.5))
        self._biases = _Adam(np.zeros(r_units), rate=0.01)

    def learn(self, lit: Bools, labels: Ints, *, done: float) -> None:
        """One step on one batch; `done` runs from 0 to 1 over the search."""
        lead_ramp = (_LEADS_ARE_WHOLE_AT - done) / (_LEADS_ARE_WHOLE_AT - _LEADS_HARDEN_FROM)
        steepness = np.float32(1 / min(max(lead_ramp, 1e-4), 1))
        _auction(self._bids.value, self._prices, self._sockets, steepness, self._leads)
        if self._max_leads:
            self._ration(self._max_leads)
        firing_ramp = max(_FIRING_RAMP * (1 - done / _FIRING_IS_SHARP_AT), 1e-3)
        weights = self._weights.value
        weights *= np.maximum(self._least_weight / np.linalg.norm(weights, axis=1)[:, None], 1)

        # Signals are centred on zero, which conditions the descent far better than 0 and 1.
        seen = lit - self._usual
        over_threshold = seen @ self._leads + self._eagerness.value
        firing = (over_threshold / firing_ramp).clip(-0.5, 0.5)
        meter_error = self._error(firing @ weights + self._biases.value, self._words[labels])
        unit_error = meter_error @ weights.T
        unit_error *= (_SENSITIVE_WITHIN - np.abs(over_threshold)).clip(0, _SENSITIVE_WITHIN)

        self._bids.descend(seen.T @ unit_error, 1 - done)
        self._eagerness.descend(unit_error.sum(axis=0), 1 - done)
        self._weights.descend(firing.T @ meter_error * self._feeds, 1 - done)
        self._biases.descend(meter_error.sum(axis=0), 1 - done)

    def wiring(self) -> tuple[Ints, Ints]:
        """Signed counts of leads, as (cell, unit), and each unit's threshold."""
        # Prices only approach the limits; here the sockets go to the highest bids exactly.
        bids = self._bids.value
        offers = np.hstack([np.abs(bids) - lead for lead in range(_MOST_LEADS)])
        best = np.argsort(-offers, kind="stable")[:, : self._sockets]
        offers = np.take_along_axis(offers, best, axis=1).ravel()
        winners = np.argsort(-offers, kind="stable")[: self._max_leads]
        winners = winners[offers[winners] > 0.5]
        leads = np.zeros(bids.shape, np.int64)
        np.add.at(leads, (winners // best.shape[1], best.ravel()[winners] % bids.shape[1]), 1)
        leads *= np.sign(bids).astype(np.int64)
        threshold = np.floor(self._usual @ leads - self._eagerness.value).astype(np.int64) + 1
        return leads, threshold

    def _ration(self, leads: float) -> None:
        """Move the least price toward one at which so many leads are wanted in all."""
        bidders = np.count_nonzero(np.abs(self._bids.value) > self._prices[:, None])
        excess = float(np.abs(self._leads).sum()) - leads
        self._least_price = max(self._least_price + excess / (bidders + 20), 0)
        np.maximum(self._prices, self._least_price, out=self._prices)

    def _error(self, meters: Floats, wanted: Floats) -> Floats:
        """The gradient of two cross-entropies: of each lamp, and of the choice among words."""
        by_lamps = (np.tanh(meters / 2) - wanted) / 2
        nearness = meters @ self._words.T
        # The floor keeps clear of subnormal numbers, which are slow.
        odds = np.exp(np.maximum(nearness - nearness.max(axis=1, keepdims=True), -20))
        by_meters = odds / odds.sum(axis=1, keepdims=True) @ self._words - wanted
        error: Floats = by_lamps + _METERS_SHARE * by_meters
        return error


@compiled(reorder_sums=True, allocates=False)
def _auction(
    bids: Floats, prices: Floats, sockets: int, steepness: np.float32, leads: Floats
) -> None:
    """Fill in the leads that the bids buy, and move each price toward a full set of sockets."""
    zero, half, one, most = np.float32(0), np.float32(0.5), np.float32(1), np.float32(_MOST_LEADS)
    for cell in range(len(bids)):
        price, wanted, bidders = prices[cell], zero, zero
        for unit in range(bids.shape[1]):
            bid = bids[cell, unit] = min(max(bids[cell, unit], -price - most), price + most)
            excess = max(abs(bid) - price, zero)
            whole = np.floor(excess)
            count = whole + min(max((excess - whole - half) * steepness + half, zero), one)
            leads[cell, unit] = np.copysign(count, bid)
            wanted += count
            bidders += np.float32(excess > zero)
        prices[cell] = max(price + (wanted - sockets) / (bidders + 20), 0)


@compiled(reorder_sums=True, allocates=False)
def _adam(
    value: Floats,
    mean: Floats,
    square: Floats,
    gradient: Floats,
    rate: np.float32,
    decay: np.float32,
) -> None:
    tiny = np.float32(1e-9)
    for i in range(len(value)):
        # `tiny` also keeps both averages from decaying into subnormal numbers.
        mean[i] += np.float32(0.1) * (gradient[i] + tiny * tiny - mean[i])
        square[i] += np.float32(0.005) * (gradient[i] * gradient[i] + tiny * tiny - square[i])
        value[i] -= rate * (mean[i] / (np.sqrt(square[i]) + tiny) + decay * value[i])
