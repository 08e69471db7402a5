"""Showing new stimuli to a trained machine."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats
from marki.errors import MarkiError
from marki.hardware.codes import nearest_class
from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.settings.scenario import Scenario
from marki.stimuli import is_blank, read_rows
from marki.stimuli.camera import figure_slides
from marki.stimuli.loading import prepare_with_pages
from marki.stimuli.page import Box, Page
from marki.stimuli.pictures import as_bytes, is_numbers, is_picture
from marki.training.scoring import look, settled_snapshot
from marki.views.notebook import LitCells, ShownList, fragment


@dataclass(frozen=True)
class Reading:
    """What the machine made of one stimulus."""

    label: str | None  # whose lamp code lies nearest the meters; None for a blank or a page
    lamps: Bools
    meters: Floats  # volts
    figures: list["Reading"] = field(default_factory=list)  # of a page, in reading order
    box: Box | None = None  # where one of those stands
    page: Page | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        return fragment("readings", [self])


class Classifier:
    """The trained machine of a run folder."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.classes = folder.recipe.classes

    @property
    def scenario(self) -> Scenario:
        return self.folder.scenario

    def classify(self, image: Any) -> Reading:
        """Show the trained machine a file, a Pillow image, an array, or a table's row."""
        return self.classify_all([image])[0]

    def classify_all(self, images: Sequence[Any]) -> list[Reading]:
        """A reading for each. A page has no label, and a reading for each of its figures."""
        recipe = self.folder.recipe
        light, pages = prepare_with_pages(recipe, images)
        for index in pages:
            light[index] = 0
        readings = self._read(light)
        for index, page in pages.items():
            each = self._read(figure_slides(page, recipe.side, recipe.size))
            figures = [replace(one, box=at.box) for one, at in zip(each, page.figures, strict=True)]
            readings[index] = replace(readings[index], figures=figures, page=page)
        return ShownList("readings", readings)

    def _read(self, light: Bytes) -> list[Reading]:
        parts = self.folder.parts
        meters_v = look(self._machine, light, settled=True).meter_v
        blanks = is_blank(light) & (self.folder.recipe.framing == "fit")
        answers = zip(nearest_class(meters_v, parts.code), meters_v, blanks, strict=True)
        return [
            Reading(None if blank else self.classes[answer], meter_v > 0, meter_v)
            for answer, meter_v, blank in answers
        ]

    def classify_files(self, files: Sequence[str | Path]) -> list[tuple[str, Reading]]:
        """A named reading for each picture or, if the run is of a table, each row of each file."""
        if not self.folder.recipe.on_switches:
            return list(zip(map(str, files), self.classify_all(files), strict=True))
        for file in filter(is_picture, map(str, files)):
            raise MarkiError(
                f"{file} is a picture, but this machine reads the rows of a CSV table."
            )
        tables = (read_rows(self.folder.recipe, Path(file)) for file in files)
        return [
            pair
            for names, rows in tables
            for pair in zip(names, self.classify_all(list(rows)), strict=True)
        ]

    def retina(self, light: Bytes) -> Bools:
        """The S-units that a slide closes on this machine."""
        side = self.folder.recipe.side
        if not is_numbers(light) or light.shape != (side, side):
            raise MarkiError(
                f"A slide of this machine is an array of {side} x {side} numbers. Make one from a"
                " picture with marki.stimuli.prepare(run.folder.recipe, [picture])[0]."
            )
        light = light if light.dtype == np.uint8 else as_bytes(light)
        return settled_snapshot(self._machine, light).lit.reshape(light.shape).view(LitCells)

    @cached_property
    def _machine(self) -> Simulation:
        return self.folder.simulation()
