"""The whole simulated machine beside two bare classifiers, per training presentation.

    python benchmarks/presentation.py [PYTHON_WITH_AIHWKIT]

marki starts from the slides and simulates every device with its default imperfections. The peers
are handed the A-units' activity ready made. All use one thread; each figure is the best of three.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

from marki.settings.loading import load_scenario, scenario_for_data
from marki.training.building import build_parts, stimuli_for
from marki.training.scoring import examine, score
from marki.training.trainer import Trainer

EPOCHS = 5
MNIST = Path(os.environ["MARKI_DATA"], "mnist")


def machine(scenario, stimuli, parts, fast_forward):
    scenario = load_scenario(scenario, {"simulation.fast_forward": fast_forward})
    trainer = Trainer(scenario, stimuli, parts, traced=True)
    trainer.train()
    summary, _ = score(trainer)
    return summary["train_wall_s"] / summary["presentations"], summary["test_accuracy"]


def features(scenario, stimuli, parts, slides):
    blank = Trainer(scenario, stimuli, parts).machine
    tape = examine(scenario, parts, blank, slides.light, on_switches=False, keep_activity=True)
    return np.unpackbits(tape.activity, axis=1, bitorder="little").astype(np.float32), slides.labels


def scikit_learn(train, test):
    peer = Perceptron(max_iter=EPOCHS, tol=None)
    started = time.perf_counter()
    peer.fit(*train)
    return (time.perf_counter() - started) / EPOCHS / len(train[1]), peer.score(*test)


def aihwkit(python, train, rule):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "features.npz"), *train)
        script = Path(__file__).with_name("aihwkit_tile.py")
        return float(subprocess.check_output([python, script, file, rule])), None


def main():
    data = scenario_for_data(
        MNIST / "train-images-idx3-ubyte.gz", test=MNIST / "t10k-images-idx3-ubyte.gz"
    )
    scenario = load_scenario(data, {"machine.preset": "crossbar", "training.epochs": EPOCHS})
    stimuli = stimuli_for(scenario)
    setup = scenario, stimuli, build_parts(scenario, stimuli)
    train, test = features(*setup, stimuli.train), features(*setup, stimuli.test)
    contenders = {
        "marki, fast-forward": lambda: machine(*setup, True),
        "marki, event by event": lambda: machine(*setup, False),
        "scikit-learn Perceptron": lambda: scikit_learn(train, test),
    }
    if sys.argv[1:]:
        contenders["aihwkit, always updating"] = lambda: aihwkit(sys.argv[1], train, "always")
        contenders["aihwkit, errors only"] = lambda: aihwkit(sys.argv[1], train, "errors")
    results = {name: min(run() for _ in range(3)) for name, run in contenders.items()}
    (fast_s, _), (slow_s, _) = list(results.values())[:2]
    print(f"{'':26}{'us':>7}{'/ fast':>9}{'/ event':>9}{'accuracy':>10}")
    for name, (seconds, accuracy) in results.items():
        ratios = f"{seconds / fast_s:9.1f}{seconds / slow_s:9.1f}"
        print(f"{name:26}{seconds * 1e6:7.2f}{ratios}{f'{accuracy:10.3f}' if accuracy else ''}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
