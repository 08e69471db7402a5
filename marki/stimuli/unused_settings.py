"""A [data] setting is refused where the files turn out to leave it unused."""

import numpy as np

from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.sources import Source


def require(data: Data, names: str, applies: object, need: str) -> None:
    """Refuse these settings unless they apply or are at their defaults, which stored runs list."""
    for name in names.split():
        if not applies and getattr(data, name) != Data.model_fields[name].default:
            raise MarkiError(f"data.{name} has no effect here: {need}. Remove it.")


def check_counts(data: Data, train: Source, test: Source | None) -> None:
    """`train` and `test` are as the machine will get them, before any is left out by count."""
    require(data, "test_per_class", test, "it draws from a test set, and there is none")
    for name, copies, source in (("train", "copies", train), ("test", "test_copies", test)):
        several = source and len(np.unique(source.labels)) < len(source.labels)
        need = f"there is one stimulus of each class, and data.{copies} makes more"
        require(data, f"{name}_per_class", several, need)
