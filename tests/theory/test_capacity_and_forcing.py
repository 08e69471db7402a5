import itertools

import numpy as np
import pytest

from marki.theory.cover import is_separable, separable_share
from marki.theory.forced_training import chance_of_lighting
from marki.theory.rosenblatt import AUnit


def test_covers_counts_for_three_weights():
    counts = [separable_share(patterns, 3) * 2**patterns for patterns in range(1, 7)]
    assert counts == pytest.approx([2, 4, 8, 14, 22, 32])
    assert separable_share(1000, 500) == pytest.approx(0.5)


@pytest.mark.parametrize(("inputs", "threshold_functions"), [(2, 14), (3, 104)])
def test_the_linear_program_finds_the_known_number_of_threshold_functions(
    inputs, threshold_functions
):
    corners = np.array([(*x, True) for x in itertools.product([False, True], repeat=inputs)])
    functions = itertools.product([False, True], repeat=len(corners))
    assert sum(is_separable(corners, np.array(f)) for f in functions) == threshold_functions


def firing(lit, origins):
    """(slide, ...) for units whose last origin inhibits, with a threshold of 1."""
    return lit[:, origins[..., :-1]].sum(axis=-1) - lit[:, origins[..., -1]] >= 1


def test_the_chances_for_three_slides_are_those_of_every_possible_unit():
    lit = np.random.default_rng(0).random((4, 6)) < 0.5
    fires = firing(lit, np.array(list(itertools.product(range(6), repeat=3)))) / 1
    counted = np.einsum("au,bu,cu->abc", fires, fires, fires) / 6**3
    assert AUnit(2, 1, 1).triples(lit) == pytest.approx(counted)


@pytest.mark.parametrize("gamma", [False, True])
@pytest.mark.parametrize("bias", [False, True])
def test_forced_training_is_predicted_for_boards_drawn_by_the_thousand(gamma, bias):
    chance, units = np.random.default_rng(1), 200
    lit = chance.permuted(np.tile(np.arange(30) < 9, (6, 1)), axis=1)
    lessons = np.array([1.0, 1, 0, -2, -1, 0])
    active = firing(lit, chance.integers(30, size=(2000, units, 3))) / 1
    if bias:
        active = np.dstack([active, np.ones((6, 2000))])
    share = active.mean(axis=2, keepdims=True)
    gains = active - (1 - active) * share / (1 - share) if gamma else active
    meters = np.einsum("sbu,s,tbu->tb", gains, lessons, active, optimize=True)
    predicted = chance_of_lighting(
        AUnit(2, 1, 1).triples(lit), units, lessons, gamma=gamma, bias=bias
    )
    assert ((predicted > 0.05) & (predicted < 0.95)).any()
    assert predicted == pytest.approx((meters > 0).mean(axis=1), abs=0.04)
