"""A patchboard as a picture, and as a list that a builder can follow."""

import io
from collections.abc import Sequence
from itertools import compress

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.records.board_file import cell_name
from marki.views.pages import render_page
from marki.views.style import GREY, SIGNED, figure_bytes, new_figure, shortened

_UNITS_SHOWN, _UNITS_ACROSS, _WIDTH_IN = 512, 32, 14
_DEEPEST_LEADS = 2  # this many leads from one cell take the strongest colour


def board_figure(board: Board, code: Bools, classes: Sequence[str]) -> Figure:
    """A small retina for each A-unit that marks its leads, in a block for each R-unit."""
    shown = np.arange(len(board.threshold))[:_UNITS_SHOWN]
    # Past eight R-units the headings would crowd out the pictures.
    r_unit = board.r_unit[shown] if code.shape[1] <= 8 else np.full_like(shown, EVERY_R_UNIT)
    blocks = {r: _tiles(board, shown[r_unit == r]) for r in np.unique(r_unit).tolist()}
    heights_in = [_WIDTH_IN * len(tiles) / tiles.shape[1] for tiles in blocks.values()]
    with new_figure(_WIDTH_IN, sum(heights_in) + 0.35 * len(blocks) + 0.5) as figure:
        figure.suptitle("The leads of each A-unit: orange cells excite it, blue cells inhibit it")
        rows = figure.subplots(len(blocks), squeeze=False, height_ratios=heights_in)[:, 0]
        for axes, (r, tiles) in zip(rows, blocks.items(), strict=True):
            axes.imshow(
                tiles, cmap=SIGNED.with_extremes(bad=GREY), clim=(-_DEEPEST_LEADS, _DEEPEST_LEADS)
            )
            axes.set_axis_off()
            if r == EVERY_R_UNIT:
                heading = f"A0 to A{shown[-1]}, of {len(board.threshold):,} A-units"
            else:
                lit_for = ", ".join(compress(classes, code[:, r]))
                heading = shortened(f"R{r} lights for: {lit_for or 'no class'}", 100)
            axes.set_title(heading)
    return figure


def wiring_list(
    title: str, board: Board, code: Bools, classes: Sequence[str], figure: Figure
) -> str:
    """A page that lists every lead twice: by its A-unit, and by its S-unit."""
    cells = [cell_name(cell, board.side) for cell in range(board.side**2)]
    units = [f"A{unit}" for unit in range(len(board.threshold))]
    return render_page(
        "wiring.html",
        title=title or "Patchboard",
        picture=Image.open(io.BytesIO(figure_bytes(figure, "png"))),
        leads=len(board.lead_cell),
        excitatory=int((board.lead_sign > 0).sum()),
        words=list(zip(classes, code.tolist(), strict=True)),
        units=list(
            zip(
                units,
                ["all" if r == EVERY_R_UNIT else f"R{r}" for r in board.r_unit.tolist()],
                board.threshold.tolist(),
                _far_ends(board.lead_unit, len(units), board.lead_cell, cells, board.lead_sign),
                strict=True,
            )
        ),
        cells=list(
            zip(
                cells,
                _far_ends(board.lead_cell, len(cells), board.lead_unit, units, board.lead_sign),
                strict=True,
            )
        ),
    )


def _tiles(board: Board, units: Ints) -> Floats:
    """The units' retinas in reading order, ruled apart by NaN."""
    side, rows = board.side, -(-len(units) // _UNITS_ACROSS)
    theirs = np.isin(board.lead_unit, units)
    place = np.searchsorted(units, board.lead_unit[theirs])
    leads = np.zeros((rows * _UNITS_ACROSS, side * side))
    np.add.at(leads, (place, board.lead_cell[theirs]), board.lead_sign[theirs])
    leads[len(units) :] = np.nan
    tiles = leads.reshape(rows, _UNITS_ACROSS, side, side).swapaxes(1, 2)
    ruled = np.pad(tiles, [(0, 0), (1, 0), (0, 0), (1, 0)], constant_values=np.nan)
    return np.pad(ruled.reshape(rows * (side + 1), -1), (0, 1), constant_values=np.nan)


def _far_ends(
    near: Ints, count: int, far: Ints, names: list[str], sign: Ints
) -> list[tuple[list[str], list[str]]]:
    """For each near end, the names at the far ends of its excitatory and inhibitory leads."""
    ends: list[tuple[list[str], list[str]]] = [([], []) for _ in range(count)]
    for here, there, inhibits in np.c_[near, far, sign < 0][np.argsort(far)].tolist():
        ends[here][inhibits].append(names[there])
    return ends
