"""All that a machine is made from: blank, from a scenario or DATA, or as a stored run began."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from marki import limits
from marki.api.stored_run import Run
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.hardware.parts import Parts
from marki.hardware.wiring import random_board
from marki.records.folder import RunFolder
from marki.settings.loading import Overrides, ScenarioSource, load_scenario, scenario_or_data
from marki.settings.scenario import Scenario
from marki.stimuli import Recipe, Slides, Stimuli
from marki.training.building import build_parts, parts_around, stimuli_for


class MachinePlan(NamedTuple):
    scenario: Scenario
    stimuli: Stimuli
    parts: Parts


def plan_from(
    source: ScenarioSource, overrides: Overrides | None = None, progress: Progress = unwatched
) -> MachinePlan:
    if isinstance(source, str | Path) and is_run(source) and not overrides:
        folder = RunFolder(Path(source))
        return MachinePlan(folder.scenario, folder.stimuli, folder.parts)
    scenario = load_scenario(scenario_or_data(source), overrides)
    stimuli = stimuli_for(scenario, progress)
    return MachinePlan(scenario, stimuli, build_parts(scenario, stimuli, progress))


def blank_plan(scenario: Scenario) -> MachinePlan:
    """All eight R-units wired up, and no slide or class yet."""
    lamps, side = limits.MARK1_R_UNITS, scenario.camera.side_cells
    parts = parts_around(scenario, random_board(scenario, lamps), np.zeros((0, lamps), np.bool_))
    slides = Slides(np.zeros((0, side, side), np.uint8), np.arange(0), np.array([], np.str_))
    return MachinePlan(scenario, Stimuli(Recipe([], "fit", side), slides, None, [], {}), parts)


def run_of_files(files: Mapping[str, bytes], name: str) -> Run:
    """A run folder's files, by their paths within it. Messages call the folder by `name`."""
    folder = RunFolder._temporary(files)
    try:
        run = Run(folder)
        folder.check_whole()
    except MarkiError as error:
        folder.discard()
        raise MarkiError(str(error).replace(str(folder.path), name)) from None
    return run


def is_run(source: str | Path) -> bool:
    return Path(source, "run.json").exists()
