"""Where the console's machines come from: blank, from a scenario, or from a run."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from marki import limits
from marki.console.tray import dark_slides
from marki.hardware.parts import Parts
from marki.hardware.wiring import random_board
from marki.records.folder import RunFolder
from marki.settings.loading import Overrides, load_scenario, scenario_or_data
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.training.building import build_parts, parts_around, stimuli_for

# Brisk motors, so that one lesson shows on the knobs, and a margin to match.
_BLANK = {
    "title": "Your own drawings",
    "camera": {"framing": "fit"},
    "response": {"code": "one-per-class"},
    "potentiometers": {"speed_deg_per_s": 36.0},
    "training": {"pulse_ms": 700.0, "margin_v": 2.0, "final_pulse_share": 0.2},
}


class MachinePlan(NamedTuple):
    """All that a session is made from."""

    scenario: Scenario
    stimuli: Stimuli
    parts: Parts


def blank_plan(overrides: Overrides) -> MachinePlan:
    """All eight R-units wired up, and no slide or class yet."""
    scenario, lamps = load_scenario(_BLANK, overrides), limits.MARK1_R_UNITS
    no_classes = np.zeros((0, lamps), np.bool_)
    parts = parts_around(scenario, random_board(scenario, lamps), no_classes)
    return MachinePlan(scenario, dark_slides(0, parts.board.side), parts)


def plan_of(scenario: Scenario) -> MachinePlan:
    stimuli = stimuli_for(scenario)
    return MachinePlan(scenario, stimuli, build_parts(scenario, stimuli))


def is_run(source: str | Path) -> bool:
    return Path(source, "run.json").exists()


def plan_from(source: str | Path, overrides: Overrides) -> MachinePlan:
    """Of a scenario, of DATA, or of a run as it began."""
    if not is_run(source):
        return plan_of(load_scenario(scenario_or_data(source), overrides))
    folder = RunFolder(Path(source))
    return MachinePlan(folder.scenario, folder.stimuli, folder.parts)
