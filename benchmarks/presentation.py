"""The whole simulated machine beside bare classifiers, per training presentation.

    NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES= python benchmarks/presentation.py [SET]

marki starts from the slides and simulates every device with its default imperfections. Its time is
that of its training loop from the first slide on, with the log and the weight probe. The peers are
handed the crossbar's A-unit activity ready made. All use one thread, for five epochs or at least
300,000 presentations, and each figure is the best of three.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

from marki.learners.learner import one_per_class
from marki.learners.least_squares import Lms
from marki.learners.perceptron import Perceptron as OurPerceptron
from marki.settings.learners import LmsSettings, PerceptronSettings
from marki.settings.loading import load_scenario
from marki.training.building import build_parts, stimuli_for
from marki.training.software import seen_by
from marki.training.trainer import Trainer

DATA = Path(os.environ["MARKI_DATA"])
SETS = {
    "mnist": {"train": DATA / "mnist"},
    "shapes": {"train": DATA / "hand-drawn-shapes", "copies": 10, "rotation_deg": 20},
    "omniglot": {"train": DATA / "omniglot-latin/images", "copies": 40, "rotation_deg": 15},
}
CROSSBAR, SLOW = {"machine.preset": "crossbar"}, {"simulation.fast_forward": False}
LARGE = {"association_units": 131_072, "window_cells": 9, "threshold": 3}
# Each machine, and how many times faster than scikit-learn it is meant to be.
MACHINES = {
    "mark1": ({}, 5),
    "crossbar": (CROSSBAR, 5),
    "mark1, decay": ({"potentiometers.decay_per_s": 1e-4}, 2),
    "mark1, designed": ({"patchboard.wiring": "designed", "designer.effort": 0.1}, 4),
    "mark1, event by event": (SLOW, 1),
    "crossbar, event by event": (CROSSBAR | SLOW, 1),
    "mark1, hurried": ({"training.exposure_ms": 70}, None),
    "crossbar of 131,072": (CROSSBAR | {"patchboard": LARGE, "training.epochs": 1}, 1 / 20),
}


def machine(scenario, stimuli, parts):
    trainer = Trainer(scenario, stimuli, parts)
    trainer.simulation.attach_probe(scenario.simulation.trace_values)
    trainer.train()
    return trainer.wall_s / trainer.simulation.presentations


def fitting(learner, epochs, *data):
    started = time.perf_counter()
    learner().fit(*data)
    return (time.perf_counter() - started) / epochs / len(data[0])


def examples_of(scenario, tray="train"):
    """The A-units' activity for each slide, as the software learners take it."""
    stimuli = stimuli_for(scenario)
    untrained = Trainer(scenario, stimuli, build_parts(scenario, stimuli)).simulation
    return seen_by(untrained, getattr(stimuli, tray), raw=False).examples


def as_floats(examples):
    return np.unpackbits(examples.rows, axis=1, bitorder="little").astype(np.float32)


def aihwkit(python, examples, **more):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "given.npz")
        np.savez(file, activity=as_floats(examples), labels=examples.labels, **more)
        script = Path(__file__).with_name("aihwkit_tile.py")
        return json.loads(subprocess.check_output([python, script, file]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="mnist", choices=SETS)
    parser.add_argument("--aihwkit", metavar="PYTHON", help="one that has aihwkit")
    parser.add_argument("--only", default="", help="rows with this in their name")
    options = parser.parse_args()
    stimuli = stimuli_for(base := load_scenario({"data": SETS[options.set]}))
    epochs = max(5, 300_000 // len(stimuli.train))
    base = load_scenario(base, {"training": {"epochs": epochs, "stop_when_clean": False}})

    features = as_floats(examples := examples_of(load_scenario(base, CROSSBAR)))
    peer = partial(Perceptron, max_iter=epochs, tol=None)
    rows = {
        "scikit-learn Perceptron": (partial(fitting, peer, epochs, features, examples.labels), None)
    }
    if options.aihwkit:
        order = np.random.default_rng(0).integers(len(examples), size=60_000)
        rows["aihwkit"] = lambda: aihwkit(options.aihwkit, examples, order=order)["seconds"], None
    for name, (settings, target) in MACHINES.items():
        if options.only in name:
            scenario = load_scenario(base, settings)
            rows[name] = partial(machine, scenario, stimuli, build_parts(scenario, stimuli)), target
    code = one_per_class(len(stimuli.recipe.classes))
    for name, kind, chosen in (
        ("software perceptron", OurPerceptron, PerceptronSettings(epochs=epochs)),
        ("software LMS", Lms, LmsSettings(epochs=epochs, error_change=0.0)),
    ):
        if options.only in name:
            rows[name] = (
                partial(fitting, partial(kind, chosen, examples, code), epochs, examples),
                15,
            )

    print(f"{options.set:28}{'us':>8}{'ratio':>8}{'target':>8}")
    for name, (run, target) in rows.items():
        seconds = min(run() for _ in range(3))
        if name.startswith("scikit"):
            peer_s = seconds
        print(f"{name:28}{seconds * 1e6:8.2f}{peer_s / seconds:8.2f}{target or '':>8}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
