"""A patchboard, designed or not, written down for whoever builds it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from marki.api.tolerance import Tolerance
from marki.common.arrays import Bools
from marki.common.files import refuse_to_replace, replacing
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.boards import board_score, random_scores
from marki.hardware.board import Board
from marki.hardware.wiring import check_board
from marki.records.board_file import write_board
from marki.records.destination import kind_of, latest, own_files
from marki.records.folder import RunFolder
from marki.records.sweep_folder import SweepFolder
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    bundled_scenarios,
    by_dotted_key,
    files_named,
    load_scenario,
    overridden,
    read_scenario,
    scenario_or_data,
)
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.training.building import stimuli_for, wire_board

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from marki.views.style import GivenAxes, Size


@dataclass(frozen=True, repr=False)
class Design:
    """A patchboard, the lamps that name each class, and the machine that it is for."""

    scenario: Scenario
    stimuli: Stimuli
    board: Board
    code: Bools  # (class, R-unit)
    undesigned: Scenario  # says what a random board would be like
    limits: Sequence[dict[str, Any]] = ()  # from a tolerance search of this machine
    inputs: Sequence[Path] = ()  # what it was made from, which saving must not replace

    def __repr__(self) -> str:
        return f"<marki.Design {self.title!r}: {len(self.board.lead_cell):,} leads>"

    def _repr_html_(self) -> str:
        from marki.views.pages import render_page
        from marki.views.table import Table

        counts = {"Part": self.parts, "Count": map("{:,}".format, self.parts.values())}
        about = {"title": self.title or "Patchboard", "conclusion": self._sentences, "figure": None}
        return render_page("sweep_notebook.html", table=Table.of(counts, ""), **about)

    @property
    def title(self) -> str:
        return self.scenario.title

    @property
    def classes(self) -> list[str]:
        return self.stimuli.recipe.classes

    @property
    def parts(self) -> dict[str, int]:
        """How many of each part it takes to build."""
        from marki.views.parts_list import part_counts

        return part_counts(self.board, self.code, self.stimuli.recipe)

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

    @property
    def conclusion(self) -> str:
        """What the board gains. To find that, machines are trained with it and with random ones."""
        return " ".join(self._sentences)

    @cached_property
    def _sentences(self) -> list[str]:
        from marki.views.board_words import conclusion

        settings, a_units = self.scenario.patchboard, len(self.board.threshold)
        kind = "board" if settings.file else f"{settings.wiring} board"
        own = board_score(self.scenario, self.stimuli, self.board, self.code)
        is_random = kind == "random board"
        random = [] if is_random else random_scores(self.undesigned, self.stimuli, a_units)
        return conclusion(kind, self.board, self.stimuli, own, random)

    def plot(self, *, ax: "GivenAxes | None" = None, figsize: "Size | None" = None) -> "Figure":
        """The leads of each A-unit, in a panel for each R-unit of a Mark I."""
        from marki.views.patchboard import board_figure

        return board_figure(self.board, self.code, self.classes, ax, figsize)

    def save(self, out: str | Path, *, force: bool = False) -> None:
        """Write the board as CSV, and beside it a picture and a wiring list of the same name."""
        from marki.views.pages import write_page
        from marki.views.parts_list import value_table
        from marki.views.patchboard import wiring_list
        from marki.views.phrases import points
        from marki.views.style import house_style, save_figure

        files = _free_files(out, force, self.scenario, self.inputs)
        page = wiring_list(
            self.board,
            self.code,
            self.classes,
            title=self.title or "Patchboard",
            conclusion=self._sentences,
            option=shlex.join(["--set", f"patchboard.file={Path(out).name}"]),
            counts=self.parts,
            values=value_table(self.scenario, self.stimuli.recipe, self.limits),
            loss=self.limits and points(self.scenario.sweep.tolerated_loss or 0),
        )
        if "board" in files:
            with replacing(files["board"]) as draft:
                write_board(draft, self.board, self.code, self.classes)
        with house_style():
            save_figure(self.plot(), files["picture"])
        write_page(files["wiring_list"], page)


def wire(
    scenario: ScenarioSource | Tolerance,
    overrides: Overrides | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Design:
    """Design a board from the training slides of a scenario or of DATA, and save it as `out`.

    `overrides` may name another `patchboard.wiring`, or a `patchboard.file`. A run's folder gives
    its own board. So does a tolerance search or its folder, whose limits join the parts list.
    """
    given, source, run = by_dotted_key(overrides or {}), scenario, None
    limits: list[dict[str, Any]] = []
    if isinstance(source, Tolerance):
        scenario, limits = source.scenario, source.limits
        undesigned, inputs = scenario, files_named(scenario, scenario)
    elif folder := stored_folder(source):
        if kind_of(latest(folder)) == "sweep":
            scenario, limits = SweepFolder.at(folder).limits()
        else:
            scenario = (run := RunFolder(folder)).scenario
        undesigned, inputs = scenario, files_named(scenario, scenario) + own_files(folder)
    else:
        source = scenario_or_data(source)
        default = {"patchboard.file": None, "patchboard.wiring": "designed"}
        scenario = load_scenario(source, given if given.get("patchboard.file") else default | given)
        undesigned, inputs = overridden(read_scenario(source), given), files_named(source, scenario)
    for key in given if run or limits else ():
        raise MarkiError(f"That machine has been run as it is, so {key} cannot be set any more.")
    if out is not None:
        _free_files(out, force, scenario, inputs)
    if run:
        stimuli, board, code = run.stimuli, run.parts.board, run.parts.code
    else:
        board, code = wire_board(scenario, stimuli := stimuli_for(scenario, progress), progress)
        check_board(scenario, board, code.shape[1])
    design = Design(scenario, stimuli, board, code, undesigned, limits, inputs)
    if out is not None:
        design.save(out, force=force)
    return design


def stored_folder(source: ScenarioSource) -> Path | None:
    """The folder of a run or a sweep, unless it is only called after a bundled scenario."""
    named = isinstance(source, str | Path) and str(source) not in bundled_scenarios()
    return Path(str(source)) if named and kind_of(latest(Path(str(source)))) else None


def board_files(out: str | Path) -> dict[str, Path]:
    board = Path(out)
    if board.suffix.lower() != ".csv":
        raise MarkiError(f"{out}: a board's name must end in .csv, such as board.csv.")
    return {
        "board": board,
        "picture": board.with_suffix(".png"),
        "wiring_list": board.with_suffix(".html"),
    }


def _free_files(
    out: str | Path, force: bool, scenario: Scenario, inputs: Sequence[Path]
) -> dict[str, Path]:
    """Those that are to be written. A board that was read from `out` is there already."""
    files = board_files(out)
    if files["board"].resolve() == scenario.patchboard.file:
        del files["board"]
    for path in files.values():
        refuse_to_replace(path, force=force, inputs=inputs)
    return files
