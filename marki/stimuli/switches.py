"""A table's row is set on the stimulus switches as a bar for each feature."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from marki.arrays import Bytes, Floats
from marki.errors import MarkiError
from marki.stimuli.slides import Recipe, Slides
from marki.stimuli.sources import Source, some


def set_switches(recipe: Recipe, sources: list[Source]) -> tuple[Recipe, list[Slides]]:
    recipe = replace(recipe, features=sources[0].features)
    tables = [as_rows(recipe, source.stimuli) for source in sources]
    recipe = replace(recipe, low=tables[0].min(0).tolist(), high=tables[0].max(0).tolist())
    return recipe, [
        Slides(set_bars(recipe, rows), source.indices(recipe.classes), source.names, rows)
        for source, rows in zip(sources, tables, strict=True)
    ]


def as_rows(recipe: Recipe, rows: Sequence[Any]) -> Floats:
    """Check that each row has a finite number for every feature."""
    try:
        numbers = np.array(rows, dtype=np.float64).reshape(len(rows), len(recipe.features))
        if np.isfinite(numbers).all():
            return numbers
    except (TypeError, ValueError):
        pass
    raise MarkiError(
        "This machine reads rows of a table. Give it a finite number for each of: "
        f"{some(recipe.features, 12)}."
    )


def set_bars(recipe: Recipe, rows: Floats) -> Bytes:
    """Bars grow from the left, a cell at a time, from the training set's least to its most."""
    count, side = len(recipe.features), recipe.side
    if count > side**2:
        raise MarkiError(
            f"{count} features do not fit on {side} x {side} stimulus switches. "
            "Choose fewer with data.features, or use a larger retina."
        )
    panels = math.ceil(count / side)  # side by side, where there are more bars than rows
    stacked = math.ceil(count / panels)
    height, length = side // stacked, side // panels
    steps = (np.arange(height * length).reshape(length, height).T + 0.5) / (height * length)
    light = np.zeros((len(rows), side, side), np.uint8)
    for feature, (low, high) in enumerate(zip(recipe.low, recipe.high, strict=True)):
        top, left = feature % stacked * height, feature // stacked * length
        lit = (
            rows[:, feature, None, None] > low * (1 - steps) + high * steps if high > low else False
        )
        light[:, top : top + height, left : left + length] = np.uint8(255) * lit
    return light
