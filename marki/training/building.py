"""From a scenario to the stimuli and the parts of its machine."""

import dataclasses
import logging
from pathlib import Path

import numpy as np

from marki.common.arrays import Bools
from marki.common.progress import Progress, unwatched
from marki.designer import design_board
from marki.errors import MarkiError
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.hardware.codes import choose_code
from marki.hardware.parts import Parts, draw_parts
from marki.hardware.wiring import check_board, one_to_one_board, random_board
from marki.records.bench import with_measured
from marki.records.board_file import read_board
from marki.settings.scenario import Scenario
from marki.settings.unused import refuse, refuse_if_changed, unused_on
from marki.stimuli import load_stimuli
from marki.stimuli.slides import Stimuli


def stimuli_for(scenario: Scenario, progress: Progress = unwatched) -> Stimuli:
    camera = scenario.camera
    stimuli = load_stimuli(
        scenario.data, framing=camera.framing, side=camera.side_cells, progress=progress
    )
    recipe = stimuli.recipe
    refuse(unused_on(scenario, on_switches=recipe.on_switches, classes=len(recipe.classes)))
    logging.getLogger("marki").info("\n".join(stimuli.notes))
    return stimuli


def build_parts(scenario: Scenario, stimuli: Stimuli, progress: Progress = unwatched) -> Parts:
    return parts_around(scenario, *wire_board(scenario, stimuli, progress))


def parts_around(scenario: Scenario, board: Board, code: Bools) -> Parts:
    """The scenario's devices for a board that is already wired."""
    check_board(scenario, board, code.shape[1])
    return with_measured(draw_parts(scenario, board, code), scenario)


def wire_board(
    scenario: Scenario, stimuli: Stimuli, progress: Progress = unwatched
) -> tuple[Board, Bools]:
    """The patchboard, and the lamps that name each class."""
    classes, settings = stimuli.recipe.classes, scenario.patchboard
    if settings.file:
        return _board_from_file(scenario, settings.file, classes)
    if settings.wiring == "designed":
        return design_board(scenario, stimuli, progress)
    code = choose_code(scenario, len(classes))
    wire = one_to_one_board if settings.wiring == "one-to-one" else random_board
    return wire(scenario, code.shape[1]), code


def _board_from_file(scenario: Scenario, path: Path, classes: list[str]) -> tuple[Board, Bools]:
    board, words = read_board(path, scenario.camera.side_cells)
    highest = int(board.r_unit.max())
    if not words:
        code = choose_code(scenario, len(classes))
    elif unnamed := [name for name in classes if name not in words]:
        raise MarkiError(
            f"{path} gives no lamps for the class {unnamed[0]!r}. Add them, or delete the class"
            " and lamps columns to let marki choose."
        )
    else:
        lamps = range(max(0, highest, *set().union(*words.values())) + 1)
        code = np.array([[lamp in words[name] for lamp in lamps] for name in classes])
        if len(np.unique(code, axis=0)) < len(code):
            raise MarkiError(f"{path} gives two classes the same lamps. Make them differ.")
        _check_code(scenario, path, code)

    r_units = code.shape[1]
    if scenario.crossbar:
        board = dataclasses.replace(board, r_unit=np.full_like(board.r_unit, EVERY_R_UNIT))
    elif EVERY_R_UNIT not in board.r_unit and set(board.r_unit) != set(range(r_units)):
        fed = ", ".join(map(str, np.unique(board.r_unit)))
        raise MarkiError(
            f"{path} feeds R-units {fed}, but these {len(classes)} classes use 0 to {r_units - 1}."
            " Correct the r_unit column, or response.code."
        )
    elif highest >= r_units:
        raise MarkiError(f"{path} feeds R-unit {highest}, but the last one is {r_units - 1}.")
    return board, code


def _check_code(scenario: Scenario, path: Path, code: Bools) -> None:
    """The file's lamps win, so a setting must not say otherwise."""
    style, only = scenario.response.code, f"if {path} does not name the lamps"
    if code.shape[1] != scenario.response.separated_lamps:
        refuse_if_changed(scenario, "response.separated_lamps", only)
    asked = code if style == "auto" else choose_code(scenario, len(code))
    # The designer chooses its own separated words.
    if asked.shape != code.shape or (style != "separated" and (asked != code).any()):
        refuse_if_changed(scenario, "response.code", only)
