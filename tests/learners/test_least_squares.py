import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDRegressor

from marki.learners.examples import Examples
from marki.learners.learner import Verdict, one_per_class
from marki.learners.least_squares import GradientDescent, Lms
from marki.learners.trace import MOST_FOLLOWED, Snapshots
from marki.settings.learners import (
    GradientDescentSettings,
    LmsSettings,
)

TWO, THREE = one_per_class(2), one_per_class(3)


def test_lms_weights_match_scikit_learns(blobs):
    examples = blobs(2)
    ours = Lms(LmsSettings(learning_rate=0.02, epochs=3), examples.with_bias(), TWO)
    ours.fit(examples.with_bias(), shuffle=False)
    theirs = SGDRegressor(
        penalty=None, learning_rate="constant", eta0=0.02, max_iter=3, tol=None, shuffle=False
    ).fit(examples.rows, 2 * examples.labels - 1)
    assert ours.weights[0] == pytest.approx([*theirs.intercept_, *theirs.coef_], abs=1e-12)


def test_gradient_descent_reaches_the_least_squares_solution(blobs):
    examples = blobs().with_bias()
    chosen = GradientDescentSettings(gradient_norm=1e-10, error_change=0, epochs=10_000)
    learner = GradientDescent(chosen, examples, THREE)
    learner.fit(examples)
    exact = np.linalg.lstsq(examples.rows, np.where(THREE[examples.labels], 1, -1))[0]
    assert learner.verdict == Verdict.GRADIENT_VANISHED
    assert learner.weights == pytest.approx(exact.T, abs=1e-8)
    assert learner.corrections == len(learner.errors)


@pytest.mark.parametrize("rule", [Lms, GradientDescent])
def test_each_neuron_nears_the_least_squares_of_its_own_wires(rule, bits):
    examples, inputs = bits
    wired = np.arange(77) % 3 == np.arange(3)[:, None]
    learner = rule(LmsSettings(error_change=0), examples, THREE, wired)
    learner.fit(examples)
    assert not learner.weights[~wired].any()
    for neuron, mask in enumerate(wired):
        targets = np.where(examples.labels == neuron, 1, -1)
        least = np.linalg.lstsq(inputs[:, mask], targets)[1][0]
        assert np.sum((learner.meters(examples)[:, neuron] - targets) ** 2) < 1.02 * least


@given(
    seed=st.integers(0, 2**32),
    scale=st.sampled_from([0, 1e-6, 1, 1e3, 1e9]),
    rule=st.sampled_from([Lms, GradientDescent]),
)
def test_the_default_step_is_stable_whatever_the_scale_and_tails(seed, scale, rule):
    chance = np.random.default_rng(seed)
    columns = scale * (3 + chance.standard_cauchy((40, 3)))
    examples = Examples.of_columns(columns, chance.integers(2, size=40)).with_bias()
    learner = rule(LmsSettings(epochs=30), examples, TWO)
    learner.fit(examples)
    assert learner.verdict != Verdict.DIVERGED
    assert learner.errors[-1] < 1.5


def test_the_default_step_follows_inputs_that_grow(blobs):
    examples = blobs(2)
    learner = Lms(LmsSettings(), examples, TWO)
    learner.learn_epoch(examples)
    learner.learn_epoch(Examples.of_columns(5 * examples.rows, examples.labels))
    assert learner.learning_rate == pytest.approx(
        1 / (25 * examples.rows**2).sum(1).max(), rel=0.01
    )


@pytest.mark.parametrize("rule", [Lms, GradientDescent])
@pytest.mark.parametrize("rate", [3, 1e6])
def test_divergence_is_reported_and_leaves_no_nan(rule, rate, blobs):
    examples = blobs()
    learner = rule(LmsSettings(learning_rate=rate), examples, THREE)
    learner.fit(examples)
    assert learner.verdict == Verdict.DIVERGED
    assert np.isfinite(learner.weights).all()
    assert np.isfinite(learner.trace.arrays()["weights"]).all()


@pytest.mark.parametrize(("share", "diverges"), [(0.999, False), (1.001, True)])
def test_descent_diverges_just_above_the_critical_rate(share, diverges):
    examples = Examples.of_columns(np.array([[-1.0], [1.0]]), np.array([0, 1]))
    chosen = GradientDescentSettings(learning_rate=2 * share, epochs=50)
    learner = GradientDescent(chosen, examples, TWO)
    learner.fit(examples)
    assert (learner.verdict == Verdict.DIVERGED) == diverges


def test_it_stops_once_the_error_has_settled(blobs):
    examples = blobs(size=300)
    learner = GradientDescent(GradientDescentSettings(error_change=0.01), examples, THREE)
    learner.fit(examples)
    quiet = abs(np.diff(learner.errors)) < 0.01 * np.array(learner.errors[:-1])
    assert learner.verdict == Verdict.ERROR_SETTLED
    assert quiet[-4:].tolist() == [False, True, True, True]


def test_a_wide_set_is_never_unpacked_whole():
    rows = np.random.default_rng(0).integers(256, size=(2000, 2048), dtype=np.uint8)
    examples = Examples(rows, np.arange(2000) % 2, 16_384)
    learner = Lms(LmsSettings(), examples, TWO)
    learner.learn_epoch(examples)
    tracemalloc.start()
    learner.learn_epoch(examples)
    learner.meters(examples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * rows.nbytes


@pytest.mark.parametrize("count", [3, 1024, MOST_FOLLOWED, 10**6])
def test_a_billion_corrections_leave_a_small_trace(count):
    weights, trace = np.zeros(count, np.float32), Snapshots(np.arange(count))
    while trace.due <= 10**9:
        trace.record(trace.due, trace.due, weights)
    assert trace.arrays()["weights"].nbytes < 50e6


@pytest.mark.parametrize("classes", [5, 12])
def test_any_number_of_neurons_follow_the_rule_and_its_slowing(classes, blobs):
    examples = blobs(classes)
    chosen = LmsSettings(learning_rate=0.01, rate_decay=0.01, epochs=2)
    learner = Lms(chosen, examples, one_per_class(classes))
    learner.fit(examples, shuffle=False)
    weights, targets = np.zeros((classes, 4)), 2 * np.eye(classes) - 1
    for rate in (0.01, 0.01 / (1 + 0.01 * 60)):
        for x, label in zip(examples.rows, examples.labels, strict=True):
            weights += rate * np.outer(targets[label] - weights @ x, x)
    assert learner.weights == pytest.approx(weights, abs=1e-12)
