"""LMS on the motors: the meters' target and the rate, where the scenario leaves them open."""

import math

import numpy as np

from marki.hardware.parts import Parts
from marki.hardware.rules import LmsRule
from marki.hardware.simulation import Simulation
from marki.learners.least_squares import AUTOMATIC_DECAY
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Stimuli
from marki.training.schedule import learning_rate_v
from marki.training.scoring import pieces

_TARGET_SHARE = 1 / 16  # of the range, for each root of an R-unit's potentiometers


def target_v(scenario: Scenario, parts: Parts) -> float:
    """Large enough to outweigh the wire and the gears, and small enough to keep off the stops."""
    root = math.sqrt(len(parts.motor_gain) / len(parts.offset_v))
    automatic_v = scenario.potentiometers.range_v * max(_TARGET_SHARE * root, 0.25)
    return scenario.training.lms_target_v or float(f"{automatic_v:.2g}")


def most_firing(scenario: Scenario, stimuli: Stimuli, parts: Parts) -> int:
    """Of one R-unit's A-units, on any training slide, while nothing is broken."""
    new = Simulation(scenario, parts, on_switches=stimuli.recipe.on_switches)
    masks = np.unique(np.packbits(parts.wired, axis=1, bitorder="little"), axis=0)
    looks = pieces(new, stimuli.train.light, a_units=parts.wired.shape[1])
    counts = (np.bitwise_count(one.activity & mask) for _, one in looks for mask in masks)
    return max((int(count.sum(axis=1).max()) for count in counts), default=0) or 1


def lms_rule(scenario: Scenario, parts: Parts, epoch: int, rate: float, shown: int) -> LmsRule:
    """`rate` is the automatic one at the start, and falls with the slides `shown` before."""
    rate = scenario.training.lms_rate or rate / (1 + AUTOMATIC_DECAY * shown)
    step_v = learning_rate_v(scenario, parts, epoch)
    return LmsRule(target_v(scenario, parts), rate / step_v if step_v else 0.0)
