"""What the rest of marki receives: labelled slides, and how they were made."""

from dataclasses import dataclass
from typing import Literal

from marki.arrays import Array, Bytes, Floats, Ints

Framing = Literal["fit", "whole", "switches"]
"""How a stimulus reaches the retina. Rows of a table are set on the stimulus switches."""


@dataclass(frozen=True)
class Slides:
    """A tray of slides."""

    light: Bytes  # (slide, row, column): 0 is dark, 255 is full light
    labels: Ints  # index into the classes
    names: Array  # str: where each came from, without the user's folders above DATA
    columns: Floats | None = None  # (slide, feature): a table's own numbers

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Recipe:
    """All that is needed to treat a new stimulus like the training set. Plain JSON values."""

    classes: list[str]
    framing: Framing
    side: int


@dataclass(frozen=True)
class Stimuli:
    """Everything one scenario shows to the machine."""

    recipe: Recipe
    train: Slides
    test: Slides | None
    notes: list[str]  # what was found and chosen, for the user to read
    sha256: dict[str, str]  # of each input, by a name without the user's folders
