"""A [data] setting that can have no effect on the stimuli at hand is refused."""

import numpy as np

from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.sources import Source


def require(data: Data, names: str, applies: object, need: str) -> None:
    """Refuse these settings unless they apply or are at their defaults, which stored runs list."""
    for name in names.split():
        if not applies and getattr(data, name) != Data.model_fields[name].default:
            raise MarkiError(f"data.{name} has no effect here: {need}. Remove it.")


def check_settings(data: Data, train: Source, test: Source | None) -> None:
    """`train` and `test` are as the machine will get them, before any is left out by count."""
    require(data, "fonts", data.generate == "letters", 'it needs data.generate = "letters"')
    require(data, "filled", data.generate == "shapes", 'it needs data.generate = "shapes"')
    require(data, "size", not train.features, f"{train.title} is a table, and is set as bars")
    require(data, "test_per_class", test, "it draws from a test set, and there is none")
    for name, copies, source in (("train", "copies", train), ("test", "test_copies", test)):
        several = source and len(np.unique(source.labels)) < len(source.labels)
        need = f"there is one stimulus of each class, and data.{copies} makes more"
        require(data, f"{name}_per_class", several, need)
    draws = data.holdout or data.train_per_class or data.test_per_class
    varies = data.shift_cells or data.rotation_deg or data.scale or data.noise or data.test_noise
    need = "nothing is held out, drawn or varied at random. The machine's own seed is --seed"
    require(data, "seed", draws or varies, need)
