"""Accuracy of random and designed boards, on the data sets in MARKI_DATA.

python benchmarks/capacity.py table     the real machine on three data sets, over three seeds
python benchmarks/capacity.py chart     MNIST against the number of potentiometers
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from marki.settings.loading import load_scenario, scenario_for_data
from marki.training.building import build_parts, stimuli_for
from marki.training.scoring import score
from marki.training.trainer import Trainer
from marki.views.style import BLUE, GREY, VERMILION, new_figure, plain_numbers, save_figure

SEEDS = (1, 2, 3)
A_UNITS = {
    ("mark1", "designed"): (32, 64, 128, 256, 512),
    ("crossbar", "designed"): (16, 64, 256, 1024),
    ("mark1", "random"): (32, 64, 128, 256, 512),
    ("crossbar", "random"): (16, 64, 256, 1024, 4096, 16384),
}


def data_sets(root):
    return {
        "MNIST": scenario_for_data(
            root / "mnist/train-images-idx3-ubyte.gz", test=root / "mnist/t10k-images-idx3-ubyte.gz"
        ),
        "Hand-drawn shapes": scenario_for_data(root / "hand-drawn-shapes"),
        "Omniglot Latin": scenario_for_data(root / "omniglot-latin", holdout=0.25),
    }


def measure(scenario, stimuli, overrides):
    scenario = load_scenario(scenario, overrides)
    start = time.process_time()
    parts = build_parts(scenario, stimuli)
    wiring_s = time.process_time() - start
    trainer = Trainer(scenario, stimuli, parts)
    trainer.train()
    return score(trainer)[0] | {"wiring_s": wiring_s}


def table(scenarios):
    print("| Data | Board | Meters | Each seed | Lamps | CPU s to wire |\n" + "|---" * 6 + "|")
    for name, scenario in scenarios.items():
        stimuli = stimuli_for(scenario)
        for wiring in ("random", "designed"):
            changes = [{"patchboard.wiring": wiring, "seed": seed} for seed in SEEDS]
            runs = [measure(scenario, stimuli, change) for change in changes]
            meters, lamps, wiring_s = (
                np.mean([run[key] for run in runs])
                for key in ("test_accuracy", "test_lamp_accuracy", "wiring_s")
            )
            each = ", ".join(f"{run['test_accuracy']:.3f}" for run in runs)
            row = f"{name} | {wiring} | {meters:.3f} | {each} | {lamps:.3f} | {wiring_s:.0f}"
            print(f"| {row} |", flush=True)


def curves(scenario):
    stimuli, points = stimuli_for(scenario), {}
    for (preset, wiring), sizes in A_UNITS.items():
        for size in sizes:
            board = {"wiring": wiring, "association_units": size}
            run = measure(scenario, stimuli, {"machine.preset": preset, "patchboard": board})
            point = run["potentiometers"], run["test_accuracy"]
            points.setdefault((preset, wiring), []).append(point)
            print(preset, wiring, *point, flush=True)
    return points


def chart(points):
    with new_figure(9, 5.2) as figure:
        axes = figure.subplots()
        axes.axvline(512, color=GREY, linewidth=1)
        axes.annotate("the real machine's 512", (512, 3), (5, 0), textcoords="offset points")
        for (preset, wiring), curve in points.items():
            potentiometers, accuracy = np.transpose(curve)
            colour = VERMILION if wiring == "designed" else BLUE
            line = "o-" if preset == "mark1" else "s--"
            axes.plot(potentiometers, 100 * accuracy, line, c=colour, label=f"{wiring}, {preset}")
        axes.set(xscale="log", ylim=(0, 101), xlabel="Potentiometers")
        axes.set(ylabel="Test accuracy by meters (%)", title="MNIST on random and designed boards")
        plain_numbers(axes.xaxis)
        axes.legend(loc="lower right")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["table", "chart"])
    parser.add_argument("--out", type=Path, default="capacity.svg", help="the chart's file")
    arguments = parser.parse_args()
    if not os.environ.get("MARKI_DATA"):
        parser.error("set MARKI_DATA to the folder of reference data")
    scenarios = data_sets(Path(os.environ["MARKI_DATA"]))
    if arguments.what == "table":
        table(scenarios)
    else:
        save_figure(chart(curves(scenarios["MNIST"])), arguments.out)
