import numpy as np
import pytest

import marki
from marki.views.style import figure_bytes


def titles(figure):
    return [title for axes in figure.axes if (title := axes.get_title("left"))]


def test_iris():
    result = marki.compare("iris")
    rows, (novikoff,) = result.rows, result.summary["novikoff"]
    assert rows["perceptron"]["corrections"] == pytest.approx(1400, rel=0.1)
    assert rows["perceptron"]["corrections"] == novikoff["corrections"] < novikoff["bound"]
    assert {name: row["train_accuracy"] for name, row in rows.items()} == {
        "hardware": 1,
        "perceptron": 1,
        "gradient-descent": 0.99,
        "lms": 0.99,
        "logistic-neuron": 1,
    }
    figures = result.figures()
    assert {f"boundary-{name}" for name in rows.keys() - {"hardware"}} < figures.keys()
    moving = figures["boundary-perceptron"]
    shown = (0, 1, 10, 100, 500, novikoff["corrections"])
    assert titles(moving) == [f"After correction {count:,}" for count in shown]
    error = moving.axes[-2].lines[0].get_ydata()
    assert (len(error), error[0], error[-1]) == (novikoff["corrections"] + 2, 0.5, 0)
    assert figure_bytes(moving, "png")


def test_descent_is_overdamped_underdamped_and_divergent():
    result = marki.compare("descent")
    steps = {name: np.diff(trace["weights"], axis=0) for name, trace in result.traces.items()}
    turns = {name: np.sum(step[1:] * step[:-1], axis=1) < 0 for name, step in steps.items()}
    assert not turns["overdamped"].any()
    assert turns["underdamped"].mean() > 0.8
    assert np.linalg.norm(steps["underdamped"][-1]) < 0.1 * np.linalg.norm(steps["underdamped"][0])
    stopped = [row["stopped"] for row in result.summary["learners"][1:]]
    assert stopped == ["epoch limit", "epoch limit", "diverged"]
    figure = result.figures()["descent"]
    assert titles(figure) == [
        "overdamped, rate 0.35",
        "underdamped, rate 1.65",
        "divergent, rate 2.5",
    ]
    assert figure_bytes(figure, "png")


def test_xor_fails_one_to_one_and_works_through_a_hidden_layer():
    result = marki.compare("xor")
    assert [name for name, row in result.rows.items() if row["train_accuracy"] == 1] == ["backprop"]
    assert result.summary["novikoff"][0]["separable"] is False
    on_the_retina = marki.compare("xor", {"learners.inputs": "a-units"})
    assert on_the_retina.summary["novikoff"][0]["separable"] is False


def test_xor_works_through_a_units():
    result = marki.compare("xor-associated")
    assert {row["train_lamp_accuracy"] for row in result.rows.values()} == {1}
    assert result.summary["novikoff"][0]["separable"]
    assert titles(result.figures()["boundaries"]) == list(result.rows)


def test_regularisation():
    result = marki.compare("regularisation")
    free = result.rows["backprop"]
    weights = {name: abs(trace["weights"][-1]) for name, trace in result.traces.items()}
    for name in ("l1", "l2", "dropout"):
        assert result.rows[name]["train_accuracy"] < free["train_accuracy"] == 1
        assert result.rows[name]["test_accuracy"] > free["test_accuracy"] + 0.02
    assert np.mean(weights["l1"] < 0.01) > 0.8 > 0.1 > np.mean(weights["backprop"] < 0.01)
    assert np.linalg.norm(weights["l2"]) < np.linalg.norm(weights["backprop"]) / 3
    assert figure_bytes(result.figures()["sizes"], "png")
