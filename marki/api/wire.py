"""Designing a patchboard, and writing it down."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from marki.common.arrays import Bools
from marki.common.files import refuse_to_replace, replacing
from marki.common.progress import Progress, unwatched
from marki.designer import design_board
from marki.errors import MarkiError
from marki.hardware.board import Board
from marki.hardware.wiring import check_board
from marki.records.board_file import write_board
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    by_dotted_key,
    files_named,
    load_scenario,
    scenario_or_data,
)
from marki.training.building import stimuli_for

_DESIGNED = {"patchboard.wiring": "designed", "patchboard.file": None}


@dataclass(frozen=True, repr=False)
class Design:
    """A designed patchboard, and the lamps that name each class."""

    title: str
    classes: list[str]
    board: Board
    code: Bools  # (class, R-unit)
    inputs: Sequence[Path] = ()  # what it was made from, which saving must not replace

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "classes": self.classes,
            "lamps": self.code.astype(int).tolist(),
            "a_units": len(self.board.threshold),
            "r_units": self.code.shape[1],
            "leads": len(self.board.lead_cell),
            "most_leads_per_s_unit": int(np.bincount(self.board.lead_cell, minlength=1).max()),
        }

    def save(self, out: str | Path, *, force: bool = False) -> None:
        """Write the board as CSV, and beside it a picture and a wiring list of the same name."""
        from marki.views.pages import write_page
        from marki.views.patchboard import board_figure, wiring_list
        from marki.views.style import save_figure

        files = _free_files(out, force, self.inputs)
        with replacing(files["board"]) as draft:
            write_board(draft, self.board, self.code, self.classes)
        figure = board_figure(self.board, self.code, self.classes)
        save_figure(figure, files["picture"])
        page = wiring_list(self.title, self.board, self.code, self.classes, figure)
        write_page(files["wiring_list"], page)


def wire(
    scenario: ScenarioSource,
    overrides: Overrides | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Design:
    """Design a board from the training slides of a scenario or of DATA, and save it as `out`."""
    given, source = by_dotted_key(overrides or {}), scenario_or_data(scenario)
    for key in (key for key, value in _DESIGNED.items() if given.get(key, value) != value):
        raise MarkiError(f"marki wire designs a new board, so {key} cannot be set. Leave it out.")
    scenario = load_scenario(source, given | _DESIGNED)
    inputs = files_named(source, scenario)
    if out is not None:
        _free_files(out, force, inputs)
    stimuli = stimuli_for(scenario, progress)
    board, code = design_board(scenario, stimuli, progress)
    check_board(scenario, board, code.shape[1])
    design = Design(scenario.title, stimuli.recipe.classes, board, code, inputs)
    if out is not None:
        design.save(out, force=force)
    return design


def board_files(out: str | Path) -> dict[str, Path]:
    board = Path(out)
    if board.suffix.lower() != ".csv":
        raise MarkiError(f"{out}: a board's name must end in .csv, such as board.csv.")
    return {
        "board": board,
        "picture": board.with_suffix(".png"),
        "wiring_list": board.with_suffix(".html"),
    }


def _free_files(out: str | Path, force: bool, inputs: Sequence[Path]) -> dict[str, Path]:
    files = board_files(out)
    for path in files.values():
        refuse_to_replace(path, force=force, inputs=inputs)
    return files
