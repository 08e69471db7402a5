"""(X, y) from Python, stored as an NPZ file that is then read like any other."""

from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from marki.common.arrays import Array
from marki.errors import MarkiError
from marki.stimuli.labels import class_of_each
from marki.stimuli.pictures import is_picture
from marki.stimuli.pixels import checked_stimuli


def write_pair(path: Path, pair: Any) -> None:
    """Check stimuli and their labels, and write them to an NPZ file. Equal pairs give equal bytes.

    X holds pictures, rows of pixels or a table's rows; y holds numbers, text or one-hot rows. Each
    may be a list, an array, or a pandas frame or series, whose column names are kept.
    """
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise MarkiError("Data from Python is a pair (X, y): the stimuli, and a class for each.")
    X, y = pair
    stimuli = checked_stimuli(_array(X, "X"), "X")
    labels = class_of_each(_array(y, "y"), "y", _headings(y) if _headings(y)[1:] else ())
    if len(stimuli) != len(labels):
        raise MarkiError(f"X holds {len(stimuli):,} stimuli, but y holds {len(labels):,} labels.")
    if stimuli.shape[1:] == (1,) and is_picture(str(stimuli[0, 0])):
        raise MarkiError(
            "X holds names of picture files. Give the pictures, or a folder per class."
        )
    headings = _headings(X)
    if stimuli.dtype.kind == "f" and not np.isfinite(stimuli).all():
        row, at = np.argwhere(~np.isfinite(stimuli))[0]
        raise MarkiError(
            f"X, row {row + 1}, column {headings[at] if headings else at + 1}: "
            f"{stimuli[row, at]} is not a finite number. Fill it in, or drop the row."
        )
    arrays = {"X": stimuli, "y": labels}
    if headings:
        arrays["feature_names"] = np.array(headings)
    save = np.savez_compressed if stimuli.dtype.kind == "U" else np.savez  # text is mostly padding
    with path.open("wb") as file:
        save(file, allow_pickle=False, **arrays)


def _headings(given: Any) -> list[str]:
    """A frame's or a series's names, unless they are only the numbers that pandas gives."""
    names = list(getattr(given, "columns", [getattr(given, "name", None)]))
    return [] if names in ([None], list(range(len(names)))) else [str(name) for name in names]


def _array(given: Any, called: str) -> Array:
    """Numbers where all are numbers, and else text, with "" for a missing value."""
    if hasattr(given, "toarray"):  # a sparse matrix
        given = given.toarray()
    try:
        values = np.asarray(given)
    except ValueError:
        raise MarkiError(f"The items of {called} differ in shape. Make them all alike.") from None
    if values.ndim == 0:
        raise MarkiError(f"{called} is a {type(given).__name__}. Give a list, an array or a frame.")
    if values.dtype.kind not in "OU":
        return values
    values = np.asarray(given, object)  # or a NaN among words would be the word "nan"
    if values.ndim == 1 and values.size and np.ndim(values[0]):  # a series of pictures or rows
        return _array(values.tolist(), called)
    missing = np.asarray(given.isna()) if hasattr(given, "isna") else _is_missing(values)
    if all(isinstance(value, Real | np.bool_) for value in values[~missing]):
        return np.where(missing, np.nan, values).astype(np.float64)
    cells = [int(cell) if isinstance(cell, bool | np.bool_) else cell for cell in values.flat]
    return np.where(missing, "", np.reshape(list(map(str, cells)), values.shape))


def _is_missing(values: Array) -> Array:
    cells = [cell is None or (isinstance(cell, float) and np.isnan(cell)) for cell in values.flat]
    return np.array(cells, np.bool_).reshape(values.shape)
