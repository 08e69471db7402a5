"""What the retina makes of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marki.arrays import Bools, Floats
from marki.errors import MarkiError
from marki.experiments.building import parts_around
from marki.experiments.scoring import settled_look
from marki.hardware.board import Board
from marki.hardware.machine import assemble
from marki.settings.catalogue import in_effect
from marki.settings.loading import Overrides, load_scenario
from marki.stimuli import Picture, is_blank, photograph
from marki.stimuli.pictures import several


@dataclass(frozen=True)
class Sight:
    light: Floats  # (row, column): brightness from 0 to 1 after framing
    lit: Bools  # (row, column): the S-units, once settled
    framing: str
    blank: bool


def see(images: Sequence[Picture], overrides: Overrides | None = None) -> list[Sight]:
    """Show each picture to a new machine. With `auto`, each is framed as suits it alone."""
    scenario = in_effect(load_scenario({}, overrides))
    side, no_leads, one_unit = scenario.camera.side_cells, np.zeros(0, int), np.zeros(1, int)
    bare_board = Board(side, no_leads, no_leads, no_leads, one_unit, one_unit)
    parts = parts_around(scenario, bare_board, np.ones((1, 1), np.bool_))
    machine, sights, complaints = assemble(scenario, parts), [], []
    for image in several(images):
        try:
            (light,), framing = photograph([image], framing=scenario.camera.framing, side=side)
        except MarkiError as complaint:
            complaints.append(str(complaint))
            continue
        seen = settled_look(scenario, parts, machine, light, on_switches=False)
        lit = seen.s_relays.closed.reshape(side, side).astype(np.bool_)
        sights.append(Sight(light / 255, lit, framing, bool(is_blank(light))))
    if complaints:
        raise MarkiError("\n".join(complaints))
    return sights
