"""Time the learners beside scikit-learn's: `MARKI_DATA=... python benchmarks/learners.py`.

Both sides learn MNIST from the crossbar's 512 A-units on one thread, with the same rule, rate,
epochs and shuffling. marki reads the bits as the machine packs them, and scikit-learn float32.
The time is CPU time of building and training; compilation is left out.
"""

import argparse
import time
import warnings

import numpy as np
from presentation import CROSSBAR, SETS, as_floats, examples_of
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from marki.learners.backprop import Backprop
from marki.learners.learner import one_per_class
from marki.learners.least_squares import Lms
from marki.learners.perceptron import Perceptron
from marki.settings.learners import (
    BackpropSettings,
    LmsSettings,
    PerceptronSettings,
)
from marki.settings.loading import load_scenario

CODE = one_per_class(10)
EPOCHS = 5


def contests(train):
    """Each is a title, the target ratio, and makers of our learner and theirs from a seed."""
    linear = {"max_iter": EPOCHS, "tol": None, "fit_intercept": False}
    yield (
        "perceptron",
        15,
        lambda _: Perceptron(PerceptronSettings(epochs=EPOCHS), train, CODE),
        lambda seed: linear_model.Perceptron(random_state=seed, **linear),
    )
    sgd = {"loss": "squared_error", "penalty": None, "learning_rate": "constant", "eta0": 5e-4}
    yield (
        "LMS",
        15,
        lambda _: Lms(LmsSettings(learning_rate=sgd["eta0"], epochs=EPOCHS), train, CODE),
        lambda seed: linear_model.SGDClassifier(random_state=seed, **sgd, **linear),
    )
    yield "back-propagation, online", 25, *networks(train, batch=1, rate=0.01, epochs=1)
    yield "back-propagation, by 32", 2, *networks(train, batch=32, rate=0.1, epochs=EPOCHS)


def networks(train, batch, rate, epochs):
    chosen = BackpropSettings(batch_size=batch, learning_rate=rate, epochs=epochs, target_offset=0)
    plain = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": rate}
    return (
        lambda seed: Backprop(chosen, train, 10, seed),
        lambda seed: MLPClassifier(
            (64,), "tanh", batch_size=batch, max_iter=epochs, random_state=seed, **plain
        ),
    )


def run_ours(make, seed, train, test):
    start = time.process_time()
    (learner := make(seed)).fit(train, seed=seed)
    seconds = time.process_time() - start
    return seconds / learner.presentations, np.mean(learner.meters(test).argmax(1) == test.labels)


def run_theirs(make, seed, train, test):
    inputs = as_floats(train)
    start = time.process_time()
    model = make(seed).fit(inputs, train.labels)
    seconds = time.process_time() - start
    return seconds / (model.n_iter_ * len(train)), model.score(as_floats(test), test.labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="best time, mean accuracy")
    repeats = parser.parse_args().repeats
    scenario = load_scenario({"data": SETS["mnist"]}, CROSSBAR)
    train, test = examples_of(scenario), examples_of(scenario, "test")
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(
        f"{'us per presentation, accuracy':30} {'marki':>15} {'scikit-learn':>17}   ratio  target"
    )
    for title, target, ours, theirs in contests(train):
        ours(0).learn_epoch(train)  # compile
        sides = (run_ours, ours), (run_theirs, theirs)
        runs = np.array(
            [[run(make, n, train, test) for run, make in sides] for n in range(repeats)]
        )
        us, accuracy = 1e6 * runs[..., 0].min(axis=0), runs[..., 1].mean(axis=0)
        print(
            f"{title:30} {us[0]:7.2f}  {accuracy[0]:.4f} {us[1]:9.2f}  {accuracy[1]:.4f}"
            f" {us[1] / us[0]:6.1f}x {target:6}x"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
