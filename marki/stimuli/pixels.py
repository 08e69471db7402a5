"""Pictures that come as arrays of numbers, or as a table's rows of pixels."""

import math
import re
from collections.abc import Sequence

import numpy as np

from marki.common.arrays import Array, Bytes
from marki.errors import MarkiError
from marki.limits import MARK1_RETINA_SIDE
from marki.stimuli.pictures import as_bytes
from marki.stimuli.sources import Source

LEAST_UNNAMED_SIDE = 8
"""Fewer columns than this squared are pixels only if their headings say so."""

_LEAST_NAMED_SIDE = 3
_CHANNELS = 4
_NEIGHBOURLY = 0.75  # of the difference between far pixels; handwriting gives 0.25 to 0.5


def checked_stimuli(values: Array, called: str) -> Array:
    """An array as a table, (row, feature), or as pictures, (picture, row, column[, channel])."""
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim == 4 and values.shape[1] <= _CHANNELS < values.shape[3]:  # as PyTorch has them
        values = np.moveaxis(values, 1, 3)
    kinds = "buifU" if values.ndim == 2 else "buif"
    shaped = values.ndim in (2, 3) or (values.ndim == 4 and values.shape[3] <= _CHANNELS)
    if not shaped or not values.size or values.dtype.kind not in kinds:
        raise MarkiError(
            f"{called} is {values.dtype} {values.shape}. Give a table of numbers or words, "
            "(n, features), or pictures of numbers, (n, rows, columns[, channels])."
        )
    if values.ndim > 2 and values.dtype.kind == "f" and not np.isfinite(values).all():
        picture = np.isfinite(values).reshape(len(values), -1).all(axis=1).argmin()
        raise MarkiError(f"{called}: picture {picture + 1} holds NaN or infinity. Drop it.")
    return values


def as_pictures(values: Array) -> list[Bytes]:
    """Pictures of any depth as bytes, all on one scale."""
    if values.dtype != np.uint8 or values.max() <= 16:  # some sets count from 0 to 1, or to 16
        values = as_bytes(values)
    return list(values)


def stem(heading: str) -> str:
    """What the headings of a numbered series share: pixel, of pixel7."""
    return re.sub(r"\d+", "", heading)


def picture_shape(source: Source, asked: Sequence[int] | None) -> tuple[int, ...] | None:
    """The shape of the picture in each of a table's rows, or None if they hold features."""
    if not source.features or asked == []:
        return None
    count = len(source.features)
    if asked is None:
        side = math.isqrt(count)
        return (side, side) if side**2 == count and _are_pixels(source, side) else None
    if len(asked) == 1 or max(asked[2:], default=1) > _CHANNELS:
        raise MarkiError(
            f"data.image_shape is {list(asked)}. Give [rows, columns], or [rows, columns, "
            f"channels] with up to {_CHANNELS} channels."
        )
    if math.prod(asked) != count or source.words:
        raise MarkiError(
            f"data.image_shape is {list(asked)}, but a row of {source.title} has {count:,} "
            f"features{', some of them words' if source.words else ''}."
        )
    return tuple(asked)


def folded(source: Source, shape: tuple[int, ...]) -> Source:
    """A table whose rows are pictures of this shape."""
    rows = np.asarray(source.stimuli)
    if all(numbered := [re.fullmatch(r"(?i)pix\D*(\d{1,9})", name) for name in source.features]):
        # Some programs sort the columns as text: pixel1, pixel10, pixel2.
        rows = rows.take(np.argsort([int(name[1]) for name in numbered if name]), axis=1)
    pictures = as_pictures(rows.reshape(-1, *shape))
    note = f"Each row of {source.title} is a picture of {shape[0]} x {shape[1]} pixels"
    if source.class_heading:
        note += f", with its class in {source.class_heading}"
    return Source(
        source.title, pictures, source.labels, source.names, [f"{note}."], source.sha256, shape
    )


def _are_pixels(source: Source, side: int) -> bool:
    series, *others = set(map(stem, source.features))
    if others or source.words:
        return False
    if series.casefold().startswith("pix"):
        return side >= _LEAST_NAMED_SIDE
    if side < LEAST_UNNAMED_SIDE:
        return False
    rows = np.asarray(source.stimuli[:: 1 + len(source.stimuli) // 500], np.float64)
    if side > MARK1_RETINA_SIDE and (rows.min(), rows.max()) == (0, 255):
        return True

    def difference(apart: int) -> float:
        with np.errstate(over="ignore"):
            return float(np.abs(rows - np.roll(rows, apart, axis=1)).mean())

    # A pixel is like its neighbours. So is a point of a curve, but not like the one a row later.
    beside, below, far = map(difference, (1, side, side // 2 * (side + 1)))
    return max(beside, below) < _NEIGHBOURLY * far and below < difference(side // 2)
