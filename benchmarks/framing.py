"""Set `auto` beside both framings, on each set at hand: `python benchmarks/framing.py`.

MARKI_DATA names the reference data. A score is the mean over three machines, on the test set if
there is one.
"""

import os
from pathlib import Path

import numpy as np

import marki
from marki.common.bundled import ASSETS

DATA = Path(os.environ["MARKI_DATA"])
FRAMINGS = ("fit", "whole", "auto")
SETS = {
    ASSETS / "shapes": {},
    ASSETS / "sides": {},
    ASSETS / "digits": {"data.holdout": 0.25},
    DATA / "mnist": {"training.epochs": 2},
    DATA / "omniglot-latin": {"data.holdout": 0.25},
    DATA / "hand-drawn-shapes": {},
}


def score(data, settings):
    runs = [marki.train(data, settings | {"seed": seed}).summary for seed in range(3)]
    return np.mean([run["test_accuracy"] or run["train_accuracy"] for run in runs])


def main():
    for data, settings in SETS.items():
        for preset in ("mark1", "crossbar"):
            machine = settings | {"machine.preset": preset}
            scores = [score(data, machine | {"camera.framing": framing}) for framing in FRAMINGS]
            each = (f"{name} {x:6.1%}" for name, x in zip(FRAMINGS, scores, strict=True))
            print(f"{data.name:18} {preset:9}", *each, sep="   ")


if __name__ == "__main__":
    main()
