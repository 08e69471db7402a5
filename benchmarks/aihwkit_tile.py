"""Seconds per presentation of aihwkit's C++ tile. presentation.py runs this in aihwkit's Python.

Each presentation is one forward pass and one update, whose cost grows with the pulses it sends.
With `always`, the right class's output is corrected every time. With `errors`, only wrong lamps
are, as by the Rosenblatt rule; those errors come from an untimed first pass.
"""

import sys
import time

import numpy as np
import torch
from aihwkit.simulator.configs import ConstantStepDevice, SingleRPUConfig
from aihwkit.simulator.tiles import AnalogTile

torch.set_num_threads(1)
activity, labels = (array[:20_000] for array in np.load(sys.argv[1]).values())
rows, wanted = torch.from_numpy(activity).split(1), torch.eye(10)[labels.astype(int)].split(1)


def new_tile():
    analog = AnalogTile(10, activity.shape[1], SingleRPUConfig(device=ConstantStepDevice()))
    analog.set_learning_rate(0.01)  # about 1 % of the weights' range, like marki's first pulses
    return analog, analog.tile  # the Python half owns the C++ half's weights


(owner, tile), errors = new_tile(), []
for row, lamps in zip(rows, wanted, strict=True):
    lit = (tile.forward(row, False) > 0).float()
    errors.append(-lamps if sys.argv[2] == "always" else lit - lamps)
    tile.update(row, errors[-1], False)

(owner, tile), started = new_tile(), time.perf_counter()
for row, error in zip(rows, errors, strict=True):
    tile.forward(row, False)
    tile.update(row, error, False)
print((time.perf_counter() - started) / len(rows))
