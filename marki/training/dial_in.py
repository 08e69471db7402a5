"""The weights that are to be dialled in: a software learner's, or a file's, within the range."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from marki.common.arrays import Floats
from marki.errors import MarkiError, suggestion
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.records.weights_file import read_weights
from marki.settings.learners import BackpropSettings
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Stimuli
from marki.training.lms import target_v
from marki.training.software import SoftwareRow, check_activity, seen_by, software_rows

_FILL = 0.9  # of the range: room to learn on, and clear of where steps may shrink to nothing


def with_weights_to_dial(parts: Parts, scenario: Scenario, stimuli: Stimuli) -> Parts:
    if not (source := scenario.training.dial_in) or parts.dial_v.size:
        return parts
    return replace(parts, dial_v=weights_for(source, scenario, stimuli, parts))


def weights_for(source: Any, scenario: Scenario, stimuli: Stimuli, parts: Parts) -> Floats:
    """In volts, for each potentiometer. Volts that lie within the range are taken as they are."""
    if isinstance(source, Path) or (isinstance(source, str) and "." in source):
        weights, in_volts = read_weights(Path(source), parts)
        return fitted(weights, scenario, 1.0 if in_volts else None)
    if not isinstance(source, str):
        weights, count = np.asarray(source), len(parts.motor_gain)
        if (
            weights.shape != (count,)
            or weights.dtype.kind not in "iuf"
            or not np.isfinite(weights).all()
        ):
            raise MarkiError(f"Give {count:,} finite weights, in the order of machine.weights_v.")
        return fitted(weights.astype(np.float64), scenario, 1.0)
    table = scenario.learners
    linear = ["lms", "perceptron", "gradient-descent"]
    linear += [
        name for name, one in table.named_variants() if not isinstance(one, BackpropSettings)
    ]
    if source not in linear:
        raise MarkiError(
            f"{source} cannot be dialled in. Give a file such as weights.csv, or a learner"
            f" with a weight for each potentiometer. {suggestion(source, linear)}"
        )
    check_activity(stimuli, parts)
    machine = Simulation(scenario, parts, on_switches=stimuli.recipe.on_switches)
    examples = seen_by(machine, stimuli.train, raw=False).examples
    (row,) = software_rows(scenario, parts, examples, only=[source])
    while not row.learner.verdict:
        row.learn_epoch(examples, scenario)
    if row.diverged:
        raise MarkiError(f"{source} diverged. Lower its learning_rate, or leave that unset.")
    return scaled(row, parts, scenario)


def scaled(row: SoftwareRow, parts: Parts, scenario: Scenario) -> Floats:
    """If the motors are to go on with LMS, its weights are made to meet their target."""
    a_unit, r_unit = parts.ends
    goes_on = scenario.training.procedure == "lms" and row.rule != "perceptron"
    weights = row.learner.weights[r_unit, a_unit].astype(np.float64)
    return fitted(weights, scenario, target_v(scenario, parts) if goes_on else None)


def fitted(weights: Floats, scenario: Scenario, preferred: float | None) -> Floats:
    """Times the `preferred` scale if they then lie within the range; else they are to fill it."""
    range_v, heaviest = scenario.potentiometers.range_v, np.abs(weights).max()
    if preferred and preferred * heaviest <= range_v:
        return weights * preferred
    return np.asarray(weights * (_FILL * range_v / (heaviest or 1)))
