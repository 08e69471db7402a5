import itertools

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.neural_network import MLPClassifier

from marki.errors import MarkiError
from marki.learners.activations import Activation, activate
from marki.learners.backprop import Backprop
from marki.learners.examples import Examples
from marki.learners.learner import Verdict
from marki.learners.normalisation import Normaliser
from marki.settings.learners import (
    BackpropSettings,
)

SLOPE = 1.7
PHI = {
    "threshold": lambda v: 1.0 * (v >= 0),
    "piecewise-linear": lambda v: np.clip(v + 0.5, 0, 1),
    "logistic": lambda v: expit(SLOPE * v),
    "tanh": np.tanh,
    "linear": lambda v: v,
}
SMOOTH = list(PHI)[1:]


def network(examples, **chosen):
    return Backprop(BackpropSettings(**chosen), examples, examples.labels.max() + 1)


def risk(layers, examples, chosen):
    """The lecture's total risk, written without the code under test."""
    y, hot = examples.rows, np.eye(examples.labels.max() + 1)[examples.labels]
    for layer in layers[:-1]:
        y = PHI[chosen.activation](y @ layer[:-1] + layer[-1])
    v, offset = y @ layers[-1][:-1] + layers[-1][-1], chosen.target_offset
    if chosen.loss == "squared":
        d = (offset + (1 - 2 * offset) * hot)[:, -v.shape[1] :]
        d = 2 * d - 1 if chosen.output_activation in ("tanh", "linear") else d
        loss = (d - PHI[chosen.output_activation](v)) ** 2 / 2
    else:
        v = np.hstack([0 * v, v]) if v.shape[1] == 1 else v
        d = np.where(hot, 1 - offset, offset / (v.shape[1] - 1))
        loss = -d * np.log(softmax(v, axis=1))
    w = np.concatenate([layer[:-1].ravel() for layer in layers])
    return loss.sum() / len(examples) + chosen.l2 * w @ w / 2 + chosen.l1 * abs(w).sum()


@pytest.mark.parametrize("name", PHI)
def test_activations_are_the_lectures(name):
    fields = np.array([-1e4, -3, -0.5, -0.2, 0, 1e-9, 0.2, 0.5, 3, 1e4])
    expected = PHI[name](fields.copy())
    activate(Activation.named(name, SLOPE), fields)
    assert fields == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize("activation", SMOOTH)
@pytest.mark.parametrize("output", ["cross-entropy", *SMOOTH])
def test_gradients_match_finite_differences(activation, output, blobs):
    loss = {"loss": "squared", "output_activation": output} if output in PHI else {}
    penalties = ({}, {"l2": 0.1}, {"l1": 0.05})
    for hidden, classes, penalty in itertools.product(([], [3], [3, 2]), (2, 3), penalties):
        examples = blobs(classes, size=12, width=3)
        chosen = BackpropSettings(
            hidden=hidden, activation=activation, slope=SLOPE, **loss, **penalty
        )
        learner = Backprop(chosen, examples, classes)
        numerical = np.zeros(learner.weight_count)
        for i, sign in itertools.product(range(learner.weight_count), (1, -1)):
            learner.weights[i] += sign * 1e-6
            numerical[i] += sign * risk(learner.layers, examples, chosen) / 2e-6
            learner.weights[i] -= sign * 1e-6
        assert learner.gradient(examples) == pytest.approx(numerical, abs=1e-7)


def test_the_two_neuron_example_of_the_second_lecture():
    x, w1, w2, d = 0.8, 0.5, -1.5, 1
    examples = Examples.of_columns(np.array([[x]]), np.array([d]))
    sigmoids = {"activation": "logistic", "output_activation": "logistic"}
    learner = network(examples, hidden=[1], loss="squared", target_offset=0, **sigmoids)
    learner.weights[:] = w1, 0, w2, 0
    y = expit(x * w1)
    z = expit(y * w2)
    # With the loss +(d - z)^2 / 2, so its derivative is z - d.
    by_w1, _, by_w2, _ = learner.gradient(examples)
    assert by_w2 == pytest.approx((z - d) * z * (1 - z) * y, rel=1e-12)
    assert by_w1 == pytest.approx((z - d) * z * (1 - z) * w2 * y * (1 - y) * x, rel=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("hidden", "activation", "batch", "momentum", "l2"),
    [
        ([5], "tanh", 1, 0, 0),
        ([], "tanh", 1, 0.5, 0),
        ([5, 4], "logistic", 10, 0.9, 0.01),
        ([5], "tanh", 7, 0.5, 0),  # the last batch is short
        ([5], "tanh", 60, 0, 0.1),
    ],
)
def test_weights_match_scikit_learns(classes, hidden, activation, batch, momentum, l2, blobs):
    examples = blobs(classes)
    same = {"activation": activation, "batch_size": batch, "momentum": momentum}
    ours = network(examples, hidden=hidden, learning_rate=0.05, l2=l2, target_offset=0, **same)
    theirs = MLPClassifier(
        hidden, solver="sgd", learning_rate_init=0.05, alpha=l2 * batch, shuffle=False,
        nesterovs_momentum=False, **same,
    )  # fmt: skip
    theirs.partial_fit(examples.rows, examples.labels, classes=range(classes))
    del theirs._optimizer  # forget the momentum of that first pass, which only made the arrays
    for layer, weights, biases in zip(ours.layers, theirs.coefs_, theirs.intercepts_, strict=True):
        weights[:], biases[:] = layer[:-1], layer[-1]
    for _ in range(3):
        ours.learn_epoch(examples)
        theirs.partial_fit(examples.rows, examples.labels)
    for layer, weights, biases in zip(ours.layers, theirs.coefs_, theirs.intercepts_, strict=True):
        assert layer == pytest.approx(np.vstack([weights, biases]), abs=1e-10)
    outputs = ours.meters(examples) + 0.5
    assert outputs[:, -1] == pytest.approx(theirs.predict_proba(examples.rows)[:, -1])


def test_packed_bits_teach_what_the_same_columns_do_though_batches_span_blocks(bits):
    packed, inputs = bits
    learners = []
    for examples in (packed, Examples.of_columns(inputs, packed.labels)):
        learners.append(network(examples, hidden=[6], batch_size=3000, learning_rate=0.5))
    expected = learners[1].weights - 0.5 * learners[1].gradient(examples)
    learners[0].learn_epoch(packed)
    assert learners[0].corrections == 1
    assert learners[0].weights == pytest.approx(expected, abs=1e-5)


def test_each_layer_moves_at_its_own_rate(blobs):
    learner = network(blobs(), hidden=[3], layer_rates=[0.5, 0.01], batch_size=60)
    rates = np.repeat([0.5, 0.01], [layer.size for layer in learner.layers])
    expected = learner.weights - rates * learner.gradient(blobs())
    learner.learn_epoch(blobs())
    assert learner.weights == pytest.approx(expected)


def test_threshold_neurons_stay_as_wired(blobs):
    learner = network(blobs(), activation="threshold", epochs=20)
    wired = learner.layers[0].copy()
    learner.fit(blobs())
    assert np.array_equal(learner.layers[0], wired)
    assert learner.errors[-1] < learner.errors[0]


def test_the_start_is_uniform_with_variance_one_over_the_fan_in(blobs):
    for layer in network(blobs(width=99), hidden=[400, 50]).layers[:2]:
        assert layer.var() * len(layer) == pytest.approx(1, rel=0.03)
        assert abs(layer).max() == pytest.approx((3 / len(layer)) ** 0.5, rel=0.01)


def test_a_step_under_dropout_is_the_gradient_of_one_sub_network(blobs):
    examples = Examples.of_columns(blobs(width=200).rows[1:2], np.array([1]))
    chosen = {"hidden": [300], "activation": "logistic", "learning_rate": 0.1}
    learner = network(examples, keep_input=0.8, keep_hidden=0.5, **chosen)
    sub = network(examples, **chosen)
    learner.learn_epoch(examples)
    moved = learner.layers[0][:-1] != sub.layers[0][:-1]
    inputs, hidden = moved.any(axis=1), moved.any(axis=0)
    assert (inputs.mean(), hidden.mean()) == pytest.approx((0.8, 0.5), abs=0.08)

    sub.layers[1][:-1][~hidden] = 0
    sub.learn_epoch(Examples.of_columns(examples.rows * inputs, examples.labels))
    assert learner.layers[0] == pytest.approx(sub.layers[0])
    assert learner.layers[1][:-1][hidden] == pytest.approx(sub.layers[1][:-1][hidden])


def test_averaging_masks_agrees_with_scaling_in_a_linear_network(blobs):
    linear = {"activation": "linear", "loss": "squared", "output_activation": "linear"}
    dropout = {"keep_input": 0.8, "keep_hidden": 0.5, **linear}
    scaled = network(blobs(), **dropout).meters(blobs())
    few, many = (network(blobs(), average_masks=n, **dropout).meters(blobs()) for n in (3, 1000))
    assert abs(many - scaled).mean() < 0.1 * abs(scaled).mean() < abs(few - scaled).mean()


@pytest.mark.parametrize("steps", ["centre", "decorrelate", "equalise"])
def test_normalisation(steps, blobs):
    columns = 5 + blobs().rows @ np.triu(np.ones((4, 4))) * [1, 1, 1e2, 1e-3]
    prepared = Normaliser(steps, Examples.of_columns(columns, blobs().labels))(columns)
    assert prepared.mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert np.allclose(np.corrcoef(prepared.T), np.eye(4), atol=1e-4) == (steps != "centre")
    assert np.allclose(prepared.var(axis=0), 1) == (steps == "equalise")


def test_equalising_drops_constant_and_repeated_columns(blobs):
    columns = np.column_stack([blobs().rows, blobs().rows[:, 0], np.full(60, 0.1)])
    prepared = Normaliser("equalise", Examples.of_columns(columns, blobs().labels))(columns)
    assert prepared.var(axis=0) == pytest.approx([0, 0, 1, 1, 1, 1])


def test_the_gradient_criterion_stops_it(blobs):
    learner = network(blobs(), hidden=[], batch_size=60, gradient_norm=0.01, error_change=0)
    learner.fit(blobs())
    assert learner.verdict == Verdict.GRADIENT_VANISHED
    assert 0.009 < np.linalg.norm(learner.gradient(blobs())) < 0.01


@pytest.mark.parametrize("rate", [0.3, 1e6])
def test_divergence_is_reported_and_leaves_no_nan(rate, bits):
    learner = network(bits[0], learning_rate=rate, loss="squared", output_activation="linear")
    learner.fit(bits[0])
    assert learner.verdict == Verdict.DIVERGED
    assert np.isfinite(learner.weights).all()


def test_absurd_sizes_are_refused(blobs):
    with pytest.raises(MarkiError, match="the limit is 67,108,864"):
        network(blobs(), hidden=[60_000, 60_000])
    with pytest.raises(MarkiError, match="at most 4,096 inputs, not 5,000"):
        network(blobs(width=5000), normalise="decorrelate")
