"""marki's soft bounds beside aihwkit's SoftBoundsDevice: the response to pulses, and training.

    NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES= python benchmarks/soft_bounds.py AIHWKIT_PYTHON

Both learn MNIST by the plain Rosenblatt rule, with the same steps, for five epochs on one thread.
marki starts from the slides and keeps its other imperfections. The tile is handed the A-units'
activity ready made, and runs twice: with its own defaults, and bare, with no noise, no spread and
one pulse for each step. The response is that of the bare tile.
"""

import sys

import numpy as np
from presentation import SETS, aihwkit, examples_of
from threadpoolctl import threadpool_limits

import marki
from marki.settings.loading import load_scenario

EPOCHS, PULSE_MS = 5, 500
DEVICE = {"machine.preset": "crossbar", "potentiometers.soft_bounds": 1}
PLAIN_RULE = {"epochs": EPOCHS, "pulse_ms": PULSE_MS, "margin_v": 0, "final_pulse_share": 1}
DRIVES = np.repeat([1, -1, 1, -1], [300, 300, 40, 25])


def response():
    """A perfect device's weight after each pulse from its lower stop, from -1 to 1; its step."""
    machine = marki.build(
        "shapes", DEVICE | {"machine.ideal": True, "potentiometers.end_stops": True}
    )
    range_v, weights = machine.scenario.potentiometers.range_v, []

    def pulses(drives):
        for drive in drives:
            yield machine.show(machine.slides[0])
            yield machine.reinforce(np.full(len(machine.code[0]), drive), pulse_ms=PULSE_MS)
            yield machine.env.timeout(1_000_000)
            weights.append(machine.weights_v / range_v)

    machine.env.run(machine.env.process(pulses([*[-1] * 1000, *DRIVES])))
    followed = np.array(weights)[:, weights[0].argmin()]
    return followed[-len(DRIVES) :], -followed[0]


def main(python):
    ours, step = response()
    scenario = load_scenario({"data": SETS["mnist"], "training": PLAIN_RULE}, DEVICE)
    runs = [marki.run(scenario).summary for _ in range(3)]
    seconds = min(run["train_wall_s"] / run["presentations"] for run in runs)

    examples, chance = examples_of(scenario), np.random.default_rng(0)
    order = np.concatenate([chance.permutation(len(examples)) for _ in range(EPOCHS)])
    usual, bare = (
        aihwkit(python, examples, order=order, step=step, drives=DRIVES, bare=bare)
        for bare in (False, True)
    )

    apart = abs(ours - bare["response"]).max() / 2
    print(f"Over {len(DRIVES)} pulses, the responses differ by at most {apart:.5%} of the range.")
    print(f"{'':14}{'us':>7}{'ratio':>7}{'target':>8}{'training set':>14}")
    print(f"{'marki':14}{seconds * 1e6:7.2f}{runs[0]['train_accuracy']:29.3f}")
    for name, tile in (("aihwkit", usual), ("aihwkit, bare", bare)):
        ratio = tile["seconds"] / seconds
        print(f"{name:14}{tile['seconds'] * 1e6:7.2f}{ratio:7.2f}{5:8}{tile['accuracy']:14.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
