"""A patchboard as a picture, and as a list that a builder can follow."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from PIL import Image

from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.records.board_file import cell_name, lamp_names
from marki.views.pages import render_page
from marki.views.style import GREY, SIGNED, GivenAxes, Size, new_panels, shortened

_UNITS_SHOWN, _WIDTH_IN = 512, 14
_LEADS_SHOWN_AT_ONCE = 1500  # about three printed pages
_DEEPEST_LEADS = 2  # this many leads from one cell take the strongest colour
_COLOURS = SIGNED.with_extremes(bad=GREY)


def board_figure(
    board: Board,
    code: Bools,
    classes: Sequence[str],
    ax: GivenAxes | None = None,
    figsize: Size | None = None,
) -> Figure:
    """A small retina for each A-unit that marks its leads, in a block for each R-unit."""
    blocks = _blocks(board, code, classes, across=32)
    heights_in = [_WIDTH_IN * len(tiles) / tiles.shape[1] for tiles in blocks.values()]
    layout: dict[str, Any] = {"panel_in": (_WIDTH_IN, (sum(heights_in) + 0.5) / len(blocks) + 0.35)}
    with new_panels(len(blocks), ax, figsize, height_ratios=heights_in, **layout) as (figure, rows):
        if ax is None:
            figure.suptitle("The leads of each A-unit: orange cells excite, blue cells inhibit")
        for axes, (heading, tiles) in zip(rows, blocks.items(), strict=True):
            axes.imshow(tiles, cmap=_COLOURS, clim=(-_DEEPEST_LEADS, _DEEPEST_LEADS))
            axes.set_axis_off()
            axes.set_title(heading)
    return figure


def wiring_list(
    board: Board, code: Bools, classes: Sequence[str], *, counts: Mapping[str, int], **about: Any
) -> str:
    """A page that lists the parts, and every lead twice: by its A-unit, and by its S-unit."""
    cells = [cell_name(cell, board.side) for cell in range(board.side**2)]
    units = [f"A{unit}" for unit in range(len(board.threshold))]
    shades = Normalize(-_DEEPEST_LEADS, _DEEPEST_LEADS)
    return render_page(
        "wiring.html",
        **about,
        few_leads=len(board.lead_cell) + len(units) <= _LEADS_SHOWN_AT_ONCE,
        counts=[["Part", "Count"], *([part, f"{count:,}"] for part, count in counts.items())],
        pictures=[
            (heading, Image.fromarray(_COLOURS(shades(tiles), bytes=True)))
            for heading, tiles in _blocks(
                board, code, classes, across=16 if len(units) > 64 else 8
            ).items()
        ],
        words=[["Class", "Lamps that light"], *zip(classes, map(lamp_names, code), strict=True)],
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


def _blocks(board: Board, code: Bools, classes: Sequence[str], across: int) -> dict[str, Floats]:
    """The tiles of each R-unit, by their heading."""
    shown = np.arange(len(board.threshold))[:_UNITS_SHOWN]
    # Past eight R-units the headings would crowd out the pictures.
    r_unit = board.r_unit[shown] if code.shape[1] <= 8 else np.full_like(shown, EVERY_R_UNIT)
    blocks = {}
    for r in np.unique(r_unit).tolist():
        if r == EVERY_R_UNIT:
            heading = f"A0 to A{shown[-1]}, of {len(board.threshold):,} A-units"
        else:
            lit_for = ", ".join(compress(classes, code[:, r]))
            heading = shortened(f"R{r} lights for: {lit_for or 'no class'}", 100)
        blocks[heading] = _tiles(board, shown[r_unit == r], across)
    return blocks


def _tiles(board: Board, units: Ints, across: int) -> Floats:
    """The units' retinas in reading order, ruled apart by NaN."""
    side, rows = board.side, -(-len(units) // across)
    theirs = np.isin(board.lead_unit, units)
    place = np.searchsorted(units, board.lead_unit[theirs])
    leads = np.zeros((rows * across, side * side))
    np.add.at(leads, (place, board.lead_cell[theirs]), board.lead_sign[theirs])
    leads[len(units) :] = np.nan
    tiles = leads.reshape(rows, across, side, side).swapaxes(1, 2)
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
