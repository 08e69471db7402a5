"""What a patchboard is worth: how well a machine reads with it, and with random ones."""

from typing import NamedTuple

from marki.common.arrays import Bools
from marki.errors import MarkiError
from marki.hardware.board import Board
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli
from marki.training.building import parts_around, wire_board
from marki.training.scoring import examine
from marki.training.trainer import Trainer

RANDOM_BOARDS = 3


class BoardScore(NamedTuple):
    accuracy: float  # by meters, on the test slides if there are any
    leads: int


def board_score(scenario: Scenario, stimuli: Stimuli, board: Board, code: Bools) -> BoardScore:
    (trainer := Trainer(scenario, stimuli, parts_around(scenario, board, code))).train()
    slides = stimuli.test or stimuli.train
    accuracy = examine(trainer.simulation, slides).accuracies(slides.labels)[0]
    return BoardScore(accuracy, len(board.lead_cell))


def random_scores(scenario: Scenario, stimuli: Stimuli, a_units: int) -> list[BoardScore]:
    """Of a few random boards with so many A-units; of none, if that is too few for one."""
    board = {"wiring": "random", "file": None, "association_units": a_units}
    seeds = [(scenario.seed + n) % 2**63 for n in range(RANDOM_BOARDS)]
    try:
        machines = [overridden(scenario, {"patchboard": board, "seed": seed}) for seed in seeds]
        return [board_score(one, stimuli, *wire_board(one, stimuli)) for one in machines]
    except MarkiError:
        return []
