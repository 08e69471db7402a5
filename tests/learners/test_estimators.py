import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import marki
from marki.api.estimators import (
    BackpropClassifier,
    LmsClassifier,
    MarkIClassifier,
    PerceptronClassifier,
)
from marki.common.bundled import ASSETS

IRIS = load_iris(return_X_y=True)


@parametrize_with_checks(
    [
        PerceptronClassifier(epochs=20),
        LmsClassifier(epochs=20),
        BackpropClassifier(epochs=20, hidden=(8,)),
        MarkIClassifier(epochs=5),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "key", "poor", "good"),
    [
        (PerceptronClassifier(epochs=50), "margin", 1e6, 1.0),
        (LmsClassifier(epochs=50), "shuffle", False, True),
        (BackpropClassifier(epochs=50), "l2", 5.0, 0.0),
        (MarkIClassifier(), "epochs", 0, 10),
    ],
)
def test_a_grid_search_over_a_pipeline_finds_the_better_setting(estimator, key, poor, good):
    pipeline = make_pipeline(StandardScaler(), estimator)
    key = f"{pipeline.steps[-1][0]}__{key}"
    search = GridSearchCV(pipeline, {key: [poor, good]}, cv=3, error_score="raise").fit(*IRIS)
    assert search.best_params_ == {key: good}
    assert search.best_score_ > 0.75


def test_the_machine_is_the_one_that_marki_train_builds():
    run = marki.train(ASSETS / "iris.csv", {"training.epochs": 3})
    names = np.array(run.classes)[IRIS[1]]
    machine = MarkIClassifier(epochs=3).fit(IRIS[0], names)
    labels = [reading.label for reading in run.classify_all(IRIS[0])]
    assert machine.predict(IRIS[0]).tolist() == labels


def test_the_machine_takes_pictures_flat_or_folded():
    digits = load_digits(n_class=3)
    train, test = slice(200), slice(200, 300)
    folded = MarkIClassifier(epochs=5).fit(digits.images[train], digits.target[train])
    flat = MarkIClassifier(epochs=5, image_shape=(8, 8)).fit(
        digits.data[train], digits.target[train]
    )
    assert np.array_equal(folded.predict(digits.images[test]), flat.predict(digits.data[test]))
    assert flat.score(digits.data[test], digits.target[test]) > 0.9


def test_any_setting_reaches_the_machine():
    seized = {"faults.0": {"kind": "seized-motor", "fraction": 1.0}}
    assert MarkIClassifier(epochs=2, settings=seized).fit(*IRIS).score(*IRIS) < 0.5


def test_divergence_and_bad_parameters_are_named():
    with pytest.raises(marki.MarkiError, match="LmsClassifier diverged in epoch 1"):
        LmsClassifier(learning_rate=1).fit(*IRIS)
    with pytest.raises(
        marki.MarkiError, match=r"momentum is 2, but must be at least 0 and below 1"
    ):
        BackpropClassifier(momentum=2).fit(*IRIS)
