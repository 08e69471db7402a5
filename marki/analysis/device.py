"""One average motor and its potentiometer alone on the bench, under a train of equal pulses."""

import math
from dataclasses import replace

import numpy as np

from marki.common.arrays import Floats
from marki.hardware.board import Board
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.hardware.tape import new_tape
from marki.settings.scenario import Scenario
from marki.training.schedule import travel_deg

_FEWEST_PULSES, _MOST_PULSES = 10, 2000


def pulse_train(scenario: Scenario, parts: Parts, pulse_us: int, count: int = 0) -> Floats:
    """The shaft's angle at the lower stop, and after each of `count` pulses up and as many down.

    By default they are enough to cross the whole travel one and a half times.
    """
    pots = scenario.potentiometers
    enough = 1.5 * pots.travel_deg / max(travel_deg(parts, pulse_us), 1e-9)
    count = count or min(max(math.ceil(enough), _FEWEST_PULSES), _MOST_PULSES)
    alone = replace(
        parts,
        board=Board.bias_only(parts.board.side),
        code=np.ones((1, 1), np.bool_),
        track_curve=np.array([[0.0, pots.travel_deg], [0.0, 1.0]]),
        motor_gain=np.ones(1),
        start_v=np.array([-pots.range_v]),
        offset_v=np.zeros(1),
    )
    smooth = pots.model_copy(update={"wire_wound": False, "wiper_loading": False})
    bench = Simulation(scenario.model_copy(update={"potentiometers": smooth}), alone)
    bench.load(np.zeros((1, len(parts.cell_gain)), np.uint8))
    bench.attach_probe(4 * _MOST_PULSES + 2 * count)
    drive = np.repeat([[1], [-1]], count, axis=0)
    bench.play(new_tape(np.zeros(2 * count, int), 1, pulse_us=pulse_us, drive=drive))
    volts = bench.trace()["wiper_uv"][:, 0] / 1e6
    return np.asarray((volts / pots.range_v + 1) / 2 * pots.travel_deg)
