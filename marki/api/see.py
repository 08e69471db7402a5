"""What the retina makes of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats
from marki.errors import MarkiError
from marki.hardware.board import Board
from marki.hardware.simulation import Simulation
from marki.settings.loading import Overrides, load_scenario
from marki.settings.scenario import Scenario
from marki.stimuli import Picture, is_blank
from marki.stimuli.camera import PictureSet, figure_slides
from marki.stimuli.framing import Request, exposed, exposure
from marki.stimuli.page import Box, Page
from marki.stimuli.pictures import several
from marki.training.building import parts_around
from marki.training.scoring import look, unpacked
from marki.views.notebook import LitCells, ShownList, fragment


@dataclass(frozen=True)
class Sight:
    light: Floats = field(repr=False)  # (row, column): brightness from 0 to 1 after framing
    lit: Bools = field(repr=False)  # (row, column): the S-units, once settled
    framing: str
    blank: bool
    figures: list["Sight"] = field(default_factory=list)  # of a page, in reading order
    box: Box | None = None  # where one of those stands
    page: Page | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        return fragment("sights", [self])


def see(
    images: Sequence[Picture], overrides: Overrides | None = None, *, gap: float = 0.0
) -> list[Sight]:
    """Show each picture to a new machine, framed and exposed as suits it alone.

    A picture of several figures is shown as training would take it, and also figure by figure.
    """
    scenario = load_scenario({}, overrides)
    side, framed, complaints = scenario.camera.side_cells, [], []
    for image in several(images):
        try:
            framed.append(_frame(image, scenario.camera.framing, side, gap))
        except MarkiError as complaint:
            complaints.append(str(complaint))
    if complaints:
        raise MarkiError("\n".join(complaints))
    light = np.concatenate([np.zeros((0, side, side), np.uint8), *(one[0] for one in framed)])
    seen = zip(light / 255, _lit(scenario, light), is_blank(light).tolist(), strict=True)
    sights = []
    for slides, framing, page in framed:
        whole, *each = (
            Sight(x, lit.view(LitCells), framing, blank)
            for x, lit, blank in islice(seen, len(slides))
        )
        if page:
            figures = [replace(one, box=at.box) for one, at in zip(each, page.figures, strict=True)]
            whole = replace(whole, figures=figures, page=page)
        sights.append(whole)
    return ShownList("sights", sights)


def _frame(
    image: Picture, framing: Request, side: int, gap: float
) -> tuple[Bytes, str, Page | None]:
    """The picture's slide, followed by those of its figures if it is a page."""
    pictures = PictureSet([image], side, 1.0)
    choice = pictures.apparent_framing(1) if framing == "auto" else framing
    light = pictures.slides(choice)
    if choice == "whole":
        return exposed(light, exposure(light)), choice, None
    page = pictures.pages(gap).get(0)
    return np.concatenate([light, figure_slides(page, side)]) if page else light, choice, page


def _lit(scenario: Scenario, light: Bytes) -> Bools:
    side = scenario.camera.side_cells
    parts = parts_around(scenario, Board.bias_only(side), np.ones((1, 1), np.bool_))
    packed = look(Simulation(scenario, parts), light, settled=True, lit=True).lit
    return unpacked(packed, side**2).reshape(light.shape)
