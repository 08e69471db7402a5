import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marki import MarkiError
from marki.experiments.predictions import check_theory
from marki.theory.rosenblatt import AUnit, overlapping


@pytest.mark.parametrize(
    ("unit", "read_off_figure_4", "computed"),
    [
        (AUnit(7, 3, 1), 0.82, 0.8281),
        (AUnit(5, 5, 1), 0.37, 0.3770),
        (AUnit(3, 7, 1), 0.05, 0.0547),
        (AUnit(10, 0, 3), 0.95, 0.9453),
        (AUnit(10, 0, 5), 0.63, 0.6230),
        (AUnit(10, 0, 7), 0.17, 0.1719),
    ],
)
def test_pa_matches_the_paper(unit, read_off_figure_4, computed):
    assert unit.pa(0.5) == pytest.approx(computed, abs=5e-5)
    assert unit.pa(0.5) == pytest.approx(read_off_figure_4, abs=0.01)


@pytest.mark.parametrize(
    ("unit", "overlap", "read_off_figure", "computed"),
    [
        (AUnit(7, 3, 1), 0, 0.80, 0.7925),
        (AUnit(7, 3, 2), 0, 0.40, 0.3950),
        (AUnit(10, 0, 5), 0.5, 0.63, 0.6230),
    ],
)
def test_pc_matches_the_paper(unit, overlap, read_off_figure, computed):
    pc = unit.pc(0.5, **overlapping(0.5, overlap))
    assert pc == pytest.approx(computed, abs=5e-5)
    assert pc == pytest.approx(read_off_figure, abs=0.01)


def test_bars():
    unit = AUnit(3, 1, 2)
    both = [unit.both(0.2, **overlapping(0.2, overlap)) for overlap in (0.75, 0.5, 0.25, 0, 0.2)]
    assert unit.pa(0.2) == pytest.approx(0.0848)
    assert both == pytest.approx([0.04843, 0.02470, 0.00948, 0, 0.00719], abs=5e-6)


def as_the_paper_writes_it(x, y, theta, lit, lost, gained):
    def binomial(n, p):
        return [(k, math.comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1)]

    total = 0
    for (e, pe), (i, pi) in itertools.product(binomial(x, lit), binomial(y, lit)):
        changes = (
            binomial(e, lost),
            binomial(i, lost),
            binomial(x - e, gained),
            binomial(y - i, gained),
        )
        for (le, a), (li, b), (ge, c), (gi, d) in itertools.product(*changes):
            if e - i >= theta and e - i - le + li + ge - gi >= theta:
                total += pe * pi * a * b * c * d
    return total


origins, share = st.integers(0, 5), st.floats(0, 1)


@given(origins, origins, st.integers(-6, 6), share, share, share)
def test_it_is_the_sixfold_sum(x, y, theta, lit, lost, gained):
    assert AUnit(x, y, theta).both(lit, lost=lost, gained=gained) == pytest.approx(
        as_the_paper_writes_it(x, y, theta, lit, lost, gained), abs=1e-12
    )


def test_impossible_questions_are_refused():
    with pytest.raises(MarkiError, match="never fires"):
        AUnit(2, 0, 3).pc(0.5, lost=0, gained=0)
    with pytest.raises(MarkiError, match="Shares lie from 0 to 1"):
        AUnit(3, 1, 1).pc(0.8, **overlapping(0.8, 0))


def test_the_simulated_a_units_agree_within_sampling_error():
    checks = check_theory(machines=40)
    assert len(checks) == 15
    for check in checks:
        assert check.standard_error < 0.005
        assert abs(check.simulated - check.predicted) <= 3.5 * check.standard_error, check
