"""Columns far from unit size, and the reasons for stopping."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

import marki
from marki.api.estimators import BackpropClassifier, LmsClassifier

WINE = load_wine(return_X_y=True)


def table(path, rows, labels):
    header = ",".join([*(f"x{n}" for n in range(rows.shape[1])), "label"])
    np.savetxt(path, np.c_[rows, labels], "%.9g", ",", header=header, comments="")
    return path


def test_the_default_learners_cope_with_wine(tmp_path):
    rows = ["perceptron", "gradient-descent", "lms", "backprop"]
    settings = {"learners": {"inputs": "columns", "rows": rows}, "data.holdout": 0.3}
    result = marki.compare(table(tmp_path / "wine.csv", *WINE), settings)
    assert all(result.rows[name]["test_accuracy"] > 0.92 for name in rows)
    assert result.summary["novikoff"][0]["corrections"] <= result.summary["novikoff"][0]["bound"]


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1, 1e4), (0.3, 7), (1e200, 0)])
@pytest.mark.parametrize("kind", [LmsClassifier, BackpropClassifier])
def test_units_do_not_matter(kind, scale, offset):
    rows, labels = load_iris(return_X_y=True)
    rows, labels = rows[:100] * scale + offset, labels[:100]
    assert kind(epochs=30).fit(rows, labels).score(rows, labels) == 1


def test_the_coefficients_are_of_the_raw_columns():
    fitted = LmsClassifier().fit(*WINE)
    sums = WINE[0] @ fitted.coef_.T + fitted.intercept_
    assert sums == pytest.approx(fitted.decision_function(WINE[0]))


def test_raw_columns_are_kept_when_asked_for_and_for_iris():
    assert LmsClassifier(normalise="none").fit(*WINE).score(*WINE) < 0.8
    assert not any(row.get("standardised") for row in marki.compare("iris").rows.values())


@pytest.mark.parametrize(("epochs", "stopped"), [(200, "clean epoch"), (12, "epoch limit")])
def test_clean_epochs_hold_for_the_machines_and_the_perceptron(epochs, stopped):
    settings = {"data.classes": ["E", "X"], "training.epochs": epochs, "training.margin_v": 0.1}
    rows = marki.compare("alphabet", settings | {"learners.rows": ["ideal", "perceptron"]}).rows
    for row in rows.values():
        assert row["stopped"] == stopped
        assert min(20, epochs - 1) < row["epochs"] < 40
