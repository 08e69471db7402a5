"""aihwkit's side of presentation.py and soft_bounds.py, which run this in aihwkit's Python.

Its C++ tile learns by the Rosenblatt rule: a forward pass, then an update of the wrong lamps. The
errors come from an untimed first pass, so the time is that of the tile alone. It prints JSON.
"""

import json
import sys
import time

import numpy as np
import torch
from aihwkit.simulator import configs
from aihwkit.simulator.tiles import AnalogTile

given = dict(np.load(sys.argv[1]))


def new_tile(outputs, inputs):
    """The default device with steps of 1 % of the range, or soft bounds with the given step."""
    config, rate = configs.SingleRPUConfig(device=configs.ConstantStepDevice()), 0.01
    if "step" in given:
        config.device, rate = configs.SoftBoundsDevice(w_min=-1, w_max=1), float(given["step"])
    if given.get("bare"):
        spreads = ("dw_min_dtod", "dw_min_std", "up_down_dtod", "w_min_dtod", "w_max_dtod")
        config.device = configs.SoftBoundsDevice(
            dw_min=rate, w_min=-1, w_max=1, **dict.fromkeys(spreads, 0)
        )
        config.update.desired_bl = 1  # one pulse for each correction, which is its quickest
        config.forward.is_perfect = True
    analog = AnalogTile(outputs, inputs, config)
    analog.set_learning_rate(rate)
    analog.set_weights(torch.zeros(outputs, inputs))
    return analog, analog.tile  # the Python half owns the C++ half's weights


def response(drives):
    """One device's weight after each pulse, from its lower bound."""
    owner, tile = new_tile(1, 1)
    owner.set_weights(-torch.ones(1, 1))
    for drive in drives:
        tile.update(torch.ones(1, 1), torch.full((1, 1), -float(drive)), False)
        yield owner.get_weights()[0].item()


def training(activity, labels, order):
    shape = int(labels.max()) + 1, activity.shape[1]
    rows, wanted = torch.from_numpy(activity).split(1), torch.eye(shape[0])[labels].split(1)
    (_owner, tile), lessons = new_tile(*shape), []
    for slide in order:
        error = (tile.forward(rows[slide], False) > 0).float() - wanted[slide]
        tile.update(rows[slide], error, False)
        lessons.append((rows[slide], error))

    (_owner, tile), started = new_tile(*shape), time.perf_counter()
    for row, error in lessons:
        tile.forward(row, False)
        tile.update(row, error, False)
    seconds = (time.perf_counter() - started) / len(order)
    answers = tile.forward(torch.from_numpy(activity), False).argmax(1).numpy()
    return {"seconds": seconds, "accuracy": np.mean(answers == labels)}


torch.set_num_threads(1)
found = training(given["activity"], given["labels"].astype(int), given["order"])
print(json.dumps(found | {"response": list(response(given.get("drives", [])))}))
