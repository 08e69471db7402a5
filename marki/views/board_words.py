"""What a patchboard is for and what it gains, in sentences."""

from collections.abc import Sequence

import numpy as np

from marki.common.wording import counted, listed
from marki.experiments.boards import BoardScore
from marki.hardware.board import Board
from marki.stimuli import Stimuli


def conclusion(
    kind: str, board: Board, stimuli: Stimuli, own: BoardScore, random: Sequence[BoardScore]
) -> list[str]:
    """The chief finding first. `kind` is such as "designed board"."""
    classes, slides = stimuli.recipe.classes, "test" if stimuli.test else "training"
    chief = f"With this {kind}, the machine reads {100 * own.accuracy:.1f} % of the {slides} slides"
    sentences = [f"{chief}."]
    if random:
        accuracies = 100 * np.array([one.accuracy for one in random])
        gain = 100 * own.accuracy - accuracies.mean()
        if accuracies.min() <= 100 * own.accuracy <= accuracies.max():
            sentences = [f"{chief}, about as it does with a random one."]
        else:
            more = "more" if gain > 0 else "fewer"
            sentences = [f"{chief}, {abs(gain):.1f} points {more} than with a random one."]
        ends = dict.fromkeys(f"{end:.1f}" for end in (accuracies.min(), accuracies.max()))
        sentences.append(
            f"{len(random)} random boards of as many A-units, with {random[0].leads:,} leads each,"
            f" read {' to '.join(ends)} %."
        )
    busiest = np.bincount(board.lead_cell, minlength=1).max()
    sentences.append(
        f"The board joins {counted(len(board.threshold), 'A-unit')} to the retina by"
        f" {counted(own.leads, 'lead')}, at most {busiest:,} from one S-unit, to tell apart"
        f" {listed(classes, most=10)}. It holds no weights: the motors learn those."
    )
    return sentences
