import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from sklearn import datasets, linear_model

from marki.learners.examples import Examples
from marki.learners.learner import Verdict, one_per_class
from marki.learners.perceptron import Perceptron
from marki.settings.learners import (
    PerceptronSettings,
)
from marki.theory.novikoff import separation

TWO = one_per_class(2)


def margin_of(examples):
    return separation(examples.rows.__getitem__, examples.labels == 1)


def test_the_trace_follows_the_lectures_rule_correction_for_correction(bits):
    examples, inputs = bits
    wired = np.random.default_rng(1).random((3, 77)) < 0.5
    learner = Perceptron(PerceptronSettings(epochs=2), examples, one_per_class(3), wired)
    learner.fit(examples, shuffle=False)

    w = np.zeros((3, 77))
    history = [w]
    for x, label in 2 * list(zip(inputs, examples.labels, strict=True)):
        if (delta := np.eye(3)[label] - (w @ x > 0)).any():
            history.append(w := w + np.outer(delta, x) * wired)

    trace = learner.trace.arrays()
    assert learner.corrections == len(history) - 1 == trace["corrections"][-1]
    assert {0, 1, 10, 100, 500} <= set(trace["corrections"])
    assert np.array_equal(trace["weights"], np.array(history)[trace["corrections"]][:, wired])


def test_weights_match_scikit_learns(blobs):
    examples = blobs(2)
    # The rules differ only at v = 0, and a positive first example meets that alike.
    examples = Examples.of_columns(examples.rows[1:], examples.labels[1:])
    ours = Perceptron(PerceptronSettings(learning_rate=0.3, epochs=5), examples.with_bias(), TWO)
    ours.fit(examples.with_bias(), shuffle=False)
    theirs = linear_model.Perceptron(eta0=0.3, max_iter=5, tol=None, shuffle=False)
    theirs.fit(examples.rows, examples.labels)
    assert ours.corrections > 10
    assert ours.weights[0] == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-12)


def test_a_random_start_leaves_unwired_weights_at_zero(bits):
    wired = np.arange(77) % 3 == np.arange(3)[:, None]
    learner = Perceptron(PerceptronSettings(start="random"), bits[0], one_per_class(3), wired)
    assert np.array_equal(learner.weights != 0, wired)


@given(
    seed=st.integers(0, 2**32),
    width=st.integers(1, 8),
    size=st.integers(2, 200),
    rate=st.floats(0.01, 1),
    dead_zone=st.sampled_from([0.0, 0.0, 0.5]),
    shrink=st.sampled_from([1.0, 1.0, 0.3]),
)
def test_corrections_never_exceed_novikoffs_bound(seed, width, size, rate, dead_zone, shrink):
    chance = np.random.default_rng(seed)
    columns, normal = chance.normal(size=(size, width)), chance.normal(size=width)
    normal /= np.linalg.norm(normal)
    labels = columns @ normal > chance.normal() / 2
    columns += 0.1 * np.outer(np.where(labels, 1, -1), normal)
    examples = Examples.of_columns(columns, labels.astype(int)).with_bias()
    chosen = PerceptronSettings(learning_rate=rate, margin=dead_zone, epochs=10**6)
    learner = Perceptron(chosen, examples, TWO)
    learner.learn_epoch(examples)
    learner.learning_rate *= shrink
    learner.fit(examples, seed=seed)
    assert learner.verdict == Verdict.CLEAN_EPOCH
    assert learner.corrections <= margin_of(examples).bound(rate * shrink, rate, dead_zone)


def test_the_bound_is_met_exactly_on_orthogonal_inputs():
    examples = Examples.of_columns(np.eye(100), np.ones(100, int))
    learner = Perceptron(PerceptronSettings(), examples, TWO)
    learner.fit(examples)
    assert learner.corrections == margin_of(examples).bound() == 100


def test_the_margin_on_iris_is_that_of_a_general_optimiser():
    iris = datasets.load_iris()
    examples = Examples.of_columns(iris.data[:100, :2], iris.target[:100]).with_bias()
    signed = examples.rows * (2 * examples.labels[:, None] - 1)
    apart = {"type": "ineq", "fun": lambda w: signed @ w - 1}
    shortest = minimize(lambda w: w @ w, np.zeros(3), constraints=apart, method="SLSQP").x
    found = margin_of(examples)
    assert found.margin == pytest.approx(1 / np.linalg.norm(shortest), rel=1e-5)
    assert found.radius == pytest.approx(np.linalg.norm([1, 7.0, 3.2]))


@pytest.mark.parametrize("size", [20, 100, 150, 160, 170, 180, 400])
def test_separability_agrees_with_linear_programming(size):
    # Random labels stop being separable near twice the width.
    chance = np.random.default_rng(size)
    examples = Examples.of_columns(chance.normal(size=(size, 80)), chance.integers(2, size=size))
    signed = examples.rows * (2 * examples.labels[:, None] - 1)
    feasible = linprog(np.zeros(80), -signed, -np.ones(size), bounds=(None, None)).success
    assert margin_of(examples).separable == feasible


def test_a_margin_that_takes_too_much_work_is_not_guessed(blobs):
    examples = blobs(2)
    assert separation(examples.rows.__getitem__, examples.labels == 1, work=10) is None


def test_a_gap_too_thin_to_measure_is_not_called_no_gap():
    seconds = 1.7e9 + np.arange(20.0)[:, None]
    assert margin_of(Examples.of_columns(seconds, np.arange(20) // 10).with_bias()) is None


def test_one_input_in_two_classes_is_not_separable():
    for row in ([0.0, 0.0], [1.0, 3.0]):
        rows = np.array([row, row, [5.0, 1.0]])
        assert not margin_of(Examples.of_columns(rows, np.array([0, 1, 1]))).separable
