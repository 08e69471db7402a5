"""The best board that could have been wired for a set of slides.

The designer trains a differentiable stand-in for the machine, and keeps only its wiring.
The real weights are learned afterwards, from zero, by the motors.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from marki import limits
from marki.common.arrays import Bools, Ints
from marki.common.progress import Progress, unwatched
from marki.common.random_streams import stream
from marki.designer.distortion import DistortedSlides
from marki.designer.lamp_code import easy_code
from marki.designer.search import SoftMachine
from marki.errors import MarkiError
from marki.hardware.board import Board
from marki.hardware.codes import choose_code
from marki.hardware.wiring import free_units, with_bias
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Stimuli

_BATCH = 128
_CROSSBAR_LEADS_PER_UNIT = 32  # about what the real machine's sockets allow


def design_board(
    scenario: Scenario, stimuli: Stimuli, progress: Progress = unwatched
) -> tuple[Board, Bools]:
    """A patchboard and a lamp code, from the training slides alone."""
    slides, classes = stimuli.train, len(stimuli.recipe.classes)
    code = choose_code(scenario, classes)
    r_units, cells = code.shape[1], scenario.camera.side_cells**2
    units = free_units(scenario, r_units)
    if units * (cells + r_units) > limits.DESIGNED_PAIRS:
        raise MarkiError(
            f"patchboard.association_units is {scenario.patchboard.association_units:,}, but with"
            f" {cells:,} cells and {r_units:,} R-units the designer can wire"
            f" {limits.DESIGNED_PAIRS // (cells + r_units):,}. Use fewer, or a random board."
        )
    sockets = limits.MARK1_LEADS_PER_S_UNIT
    if scenario.crossbar:
        sockets = max(sockets, _CROSSBAR_LEADS_PER_UNIT * units // cells)

    chance = stream(scenario.seed, "designer")
    distortion = 0 if stimuli.recipe.on_switches else scenario.designer.distortion
    distorted = DistortedSlides(slides, scenario.s_units.threshold, distortion, chance)
    steps = _steps(len(slides), scenario.designer.effort)
    # Sums that are split among threads could make the board depend on the number of cores.
    with threadpool_limits(1):
        if scenario.response.code != "binary" and classes > max(r_units, 2):
            code = easy_code(code, slides, chance)
        soft_machine = SoftMachine(
            distorted.sample,
            len(slides),
            code,
            units,
            sockets,
            scenario.designer.max_leads,
            scenario.crossbar,
            chance,
        )
        for step in range(steps):
            soft_machine.learn(*distorted.show(_BATCH), done=step / steps)
            progress("Designing the board", step + 1, steps)
        leads, threshold = _mostly_quiet(*soft_machine.wiring(), distorted.sample)
    leads *= leads.clip(0).sum(axis=0) >= threshold  # no leads for a unit that cannot fire

    unit, cell = np.nonzero(leads.T)
    unit, cell = np.repeat([unit, cell], np.abs(leads[cell, unit]), axis=1)
    sign = np.sign(leads[cell, unit])
    board = with_bias(
        scenario, r_units, lead_cell=cell, lead_unit=unit, lead_sign=sign, threshold=threshold
    )
    return board, code


def _steps(slides: int, effort: float) -> int:
    return round(effort * min(max(130 * slides**0.5, 1500), 15_000))


def _mostly_quiet(leads: Ints, threshold: Ints, lit: Bools) -> tuple[Ints, Ints]:
    """Turn each unit that usually fires into its opposite, which tells the R-unit just as much.

    A correction turns the motor of every firing unit, so a busy unit learns mostly noise.
    """
    excitation = lit.astype(np.float32) @ leads.astype(np.float32)
    busy = (excitation >= threshold).mean(axis=0) > 0.5
    return np.where(busy, -leads, leads), np.where(busy, 1 - threshold, threshold)
