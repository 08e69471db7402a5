"""A table's row is set on the stimulus switches as a bar for each feature."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from marki.common.arrays import Array, Bytes, Floats
from marki.errors import MarkiError
from marki.stimuli.slides import Recipe, Slides
from marki.stimuli.sources import Source, some

_OUTLIER_SHARE = 0.02  # of the rows, at each end
_LEAP = 4  # an outlier makes the range this many times longer, which a mere long tail does not
_HEADROOM = 0.1  # of the rest's range, so that a value that is cut off still stands out


def set_switches(recipe: Recipe, sources: list[Source]) -> tuple[Recipe, list[Slides]]:
    recipe = replace(recipe, **sources[0].layout)
    tables = [as_rows(recipe, source.stimuli) for source in sources]
    low, high = zip(*map(_bar_range, tables[0].T), strict=True)
    recipe = replace(recipe, low=list(low), high=list(high))
    return recipe, [
        Slides(set_bars(recipe, rows), source.indices(recipe.classes), source.names, rows)
        for source, rows in zip(sources, tables, strict=True)
    ]


def _bar_range(values: Floats) -> tuple[float, float]:
    """From the least value to the greatest, unless a few lie so far out as to squeeze the rest."""
    ordered = np.sort(values)
    few = max(1, int(_OUTLIER_SHARE * len(values))) if len(values) >= 8 else 0
    lower, upper = ordered[few::-1].tolist(), ordered[-1 - few :].tolist()  # each going outward
    return -_bar_end([-value for value in lower], -upper[0]), _bar_end(upper, lower[0])


def _bar_end(tail: list[float], start: float) -> float:
    """The last of these rising values, or a little past the last before a leap."""
    for value, beyond in pairwise(tail):
        if 0 < _LEAP * (value - start) < beyond - start:
            return value + _HEADROOM * (value - start)
    return tail[-1]


def outlier_notes(source: Source) -> list[str]:
    """Such values are often slips of the keyboard, so they are pointed out."""
    far = []
    for at, feature in enumerate(source.features):
        values = np.asarray(source.stimuli)[:, at]
        low, high = _bar_range(values)
        for row in np.flatnonzero((values < low) | (values > high)):
            far.append(f"{feature} is {values[row]:g} in {source.names[row]}")
    return [f"Far from the rest, and so at the end of its bar: {some(far, 3)}."] if far else []


def as_rows(recipe: Recipe, rows: Sequence[Any] | Array) -> Floats:
    """Rows as a finite number for every feature.

    A row may hold those numbers, or the table's own cells, in order or by heading.
    """
    headings = recipe.feature_headings
    try:
        if not isinstance(rows, np.ndarray):
            rows = [_features(recipe, headings, row) for row in rows]
        numbers = np.array(rows, dtype=np.float64).reshape(len(rows), len(recipe.features))
        if np.isfinite(numbers).all():
            return numbers
    except (TypeError, ValueError):
        pass
    wanted = [f"{h} ({some(recipe.words[h])})" if h in recipe.words else h for h in headings]
    raise MarkiError(
        "This machine reads rows of a table. Give it "
        f"{'a known word or ' if recipe.words else ''}a finite number for each of: "
        f"{some(wanted, 12)}."
    )


def _features(recipe: Recipe, headings: list[str], row: Any) -> Any:
    if hasattr(row, "keys") and all(heading in row for heading in headings):
        row = [row[heading] for heading in headings]
    cells = np.ravel(np.array(row, object)) if recipe.words else ()
    if len(cells) != len(headings):
        return row
    features = []
    for heading, cell in zip(headings, cells, strict=True):
        if words := recipe.words.get(heading):
            features += [word == str(cell) for word in words]
            if str(cell) not in ("", *words):
                raise ValueError(cell)
        else:
            features.append(cell)
    return features


def set_bars(recipe: Recipe, rows: Floats) -> Bytes:
    """Bars grow from the left, a cell at a time, from the recipe's low to its high."""
    count, side = len(recipe.features), recipe.side
    if count > side**2:
        raise MarkiError(
            f"{count} features do not fit on {side} x {side} stimulus switches. "
            "Choose fewer with data.features, or use a larger retina. If each row is a picture, "
            "set data.image_shape=[rows,columns]."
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
