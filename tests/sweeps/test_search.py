"""The search for a limit, on made-up curves whose limits are known."""

import numpy as np
import pytest

from marki.experiments.tolerance.search import Scale, Search

SEEDS = 16
# Each costs 1 at 1, on average. A machine's `weakness` is 1 on average too, but skewed.
CURVES = {
    "straight": lambda x, weakness: x,
    "steep": lambda x, weakness: x**6,
    "a gain at first": lambda x, weakness: 2 * x * x - x,
    "a cliff": lambda x, weakness: max(0, 1 + 20 * (x - 1)),
    "a few machines suffer": lambda x, weakness: x * x * weakness,
}


def searched(loss_at, scale, start, seed=0):
    chance = np.random.default_rng(seed)
    luck, weakness = chance.normal(0, 0.5, SEEDS), chance.exponential(size=SEEDS)
    search, known = Search(scale, start, loss=1.0, seeds=SEEDS), {}
    while wanted := search.wanted():
        for value, seeds in wanted.items():
            mean = np.minimum(loss_at(value, weakness), 70)
            known.setdefault(value, mean + luck + chance.normal(0, 0.8, SEEDS))
            search.losses[value] = known[value][:seeds]
    return search


@pytest.mark.parametrize("curve", CURVES.values(), ids=CURVES)
def test_the_interval_holds_the_true_limit_about_19_times_in_20(curve):
    held, runs = [], []
    for seed, true in enumerate(np.geomspace(0.01, 30, 40)):
        search = searched(lambda x, w, true=true: curve(x / true, w), Scale(0, 1000), 0.05, seed)
        limit, low, high = search.crossing()
        assert low <= limit <= high
        assert true / 4 < limit < 4 * true
        held.append(low <= true <= high)
        runs.append(sum(map(len, search.losses.values())))
    assert sum(held) >= 35
    assert np.mean(runs) < 7 * SEEDS


def test_a_jump_is_narrowed_down_and_the_limit_is_on_its_safe_side():
    limit, low, high = searched(lambda x, _: 50 * (x > 470), Scale(0, 1000), 15).crossing()
    assert 465 <= low == limit <= 470 < high <= 475


def test_fewer_can_be_worse_and_whole_numbers_stay_whole():
    turns = Scale(10**6, 2, whole=True, reciprocal=True)
    search = searched(lambda x, _: 50 * (x < 7), turns, 600)
    assert {type(value) for value in search.losses} == {int}
    assert [turns.value(severity) for severity in search.crossing()] == [7, 7, 6]


def test_a_harmless_setting_is_tried_to_its_end_with_every_seed():
    search = searched(lambda x, _: -1, Scale(1.0, 0.0), 0.95)
    assert search.crossing().limit == np.inf
    assert len(search.losses[0.0]) == SEEDS


def test_any_amount_may_be_too_much():
    assert searched(lambda x, _: 50, Scale(0, 1000), 1).crossing()[:2] == (0, 0)
