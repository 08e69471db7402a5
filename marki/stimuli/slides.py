"""What the rest of marki receives: labelled slides, and how they were made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from marki.common.arrays import Array, Bytes, Floats, Ints
from marki.stimuli.bars import Bars

Framing = Literal["fit", "whole", "switches"]
"""How a stimulus reaches the retina. Rows of a table are set on the stimulus switches."""


class Originals(NamedTuple):
    """A few source pictures of each class, kept so that a report can do without the files."""

    indices: Ints  # the slide that each became
    pictures: Bytes  # (picture, row, column): square grey thumbnails


@dataclass(frozen=True)
class Slides:
    """A tray of slides."""

    light: Bytes  # (slide, row, column): 0 is dark, 255 is full light
    labels: Ints  # index into the classes
    names: Array  # str: where each came from, without the user's folders above DATA
    columns: Floats | None = None  # (slide, feature): a table's own numbers
    originals: Originals | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def arrays(self) -> dict[str, Array]:
        """Everything as plain arrays, for an NPZ file."""
        arrays: dict[str, Array] = {"light": self.light, "labels": self.labels, "names": self.names}
        if self.columns is not None:
            arrays["columns"] = self.columns
        if self.originals is not None:
            arrays["original_indices"], arrays["original_pictures"] = self.originals
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """The inverse of `arrays`."""
        originals = None
        if "original_indices" in arrays:
            originals = Originals(arrays["original_indices"], arrays["original_pictures"])
        columns = arrays.get("columns")
        return cls(arrays["light"], arrays["labels"], arrays["names"], columns, originals)


@dataclass(frozen=True)
class Recipe(Bars):
    """All that is needed to treat a new stimulus like the training set. Plain JSON values."""

    classes: list[str]
    framing: Framing
    side: int
    size: float = 1.0  # the share of the retina's width that a picture spans
    white: float | None = None  # full light, where the pictures were arrays of other than bytes
    exposure: list[int] = field(default_factory=list)  # under `whole`: dark and full light
    row_shape: list[int] = field(default_factory=list)  # of a picture that comes as a row of pixels
    gap: float | None = None  # what `find_page` is to bridge; with None, a picture is one figure

    @property
    def on_switches(self) -> bool:
        """Whether the stimuli are set on the stimulus switches, and not shown to the camera."""
        return self.framing == "switches"


@dataclass(frozen=True)
class Stimuli:
    """Everything one scenario shows to the machine."""

    recipe: Recipe
    train: Slides
    test: Slides | None
    notes: list[str]  # what was found and chosen, for the user to read
    sha256: dict[str, str]  # of each input, by a name without the user's folders
