"""What the retina makes of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marki.arrays import Bools, Floats
from marki.errors import MarkiError
from marki.experiments.building import parts_around
from marki.experiments.scoring import settled_readings
from marki.hardware.board import Board
from marki.hardware.machine import assemble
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
    scenario = load_scenario({}, overrides)
    side, framed, complaints = scenario.camera.side_cells, [], []
    for image in several(images):
        try:
            framed.append(photograph([image], framing=scenario.camera.framing, side=side))
        except MarkiError as complaint:
            complaints.append(str(complaint))
    if complaints:
        raise MarkiError("\n".join(complaints))
    light = np.array([slides[0] for slides, _ in framed], np.uint8).reshape(-1, side, side)

    # An A-unit for each cell makes the A-pattern a copy of the S-units.
    cells, ones = np.arange(side**2), np.ones(side**2, int)
    board = Board(side, cells, cells, ones, threshold=ones, r_unit=0 * ones)
    parts = parts_around(scenario, board, np.ones((1, 1), np.bool_))
    machine = assemble(scenario, parts)
    tape = settled_readings(scenario, parts, machine, light, on_switches=False, keep_activity=True)
    lit = np.unpackbits(tape.activity, axis=1, count=side**2, bitorder="little").view(np.bool_)
    return [
        Sight(slide / 255, closed.reshape(side, side), framing, blank)
        for slide, closed, (_, framing), blank in zip(
            light, lit, framed, is_blank(light).tolist(), strict=True
        )
    ]
