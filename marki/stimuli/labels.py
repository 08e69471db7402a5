"""An array of labels as the names of classes."""

from collections.abc import Sequence

import numpy as np

from marki.common.arrays import Array
from marki.errors import MarkiError
from marki.stimuli.sources import spelling


def is_one_hot(labels: Array) -> bool:
    if labels.ndim != 2 or labels.shape[1] < 2 or labels.dtype.kind not in "buif":
        return False
    return bool(np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all())


def class_of_each(labels: Array, called: str, class_names: Sequence[str] = ()) -> Array:
    """Labels are text, whole numbers or one-hot rows. Numbers from 0 may index `class_names`."""
    if is_one_hot(labels):
        labels = labels.argmax(axis=1)
    elif labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.dtype.kind not in "buifUS":
        raise MarkiError(
            f"{called} is {labels.dtype} {labels.shape}. Give one class for each stimulus: as "
            "text, a whole number, or a row with a single 1 among 0s."
        )
    values, which = np.unique(labels, return_inverse=True)
    names = [_name(value) for value in values.tolist()]
    for place, name in enumerate(names):
        if name is None:
            raise MarkiError(
                f"{called}, row {np.argmax(which == place) + 1}: {values[place].item()!r} is not "
                "a class. The machine tells classes apart, named by text or by whole numbers."
            )
    numbered = {str(number): spelling(name) for number, name in enumerate(class_names)}
    if numbered.keys() >= set(names):
        names = [numbered[str(name)] for name in names]
    classes: Array = np.array(names)[which]
    return classes


def _name(value: object) -> str | None:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else None
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return spelling(text.strip()) or None
