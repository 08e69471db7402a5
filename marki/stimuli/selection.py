"""Which of the stimuli that were found are trained on, and which are tested."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from marki import limits
from marki.common.arrays import Ints
from marki.common.random_streams import stream
from marki.errors import MarkiError, suggestion
from marki.settings.data import Data
from marki.stimuli.sources import Source, natural, some, spelling
from marki.stimuli.unused_settings import check_counts


def select(
    data: Data, train: Source, test: Source | None
) -> tuple[list[str], Source, Source | None]:
    """The classes, the training stimuli and the test stimuli that the settings ask for."""
    classes = _classes(data, train)
    train = _only(classes, train)
    if data.holdout:
        train, test = _hold_out(train, data.holdout, data.seed)
    elif test is not None:
        unknown = natural(set(test.labels.tolist()) - set(classes))
        if unknown and not data.classes:
            raise MarkiError(
                f"The test set {test.title} has a class that the training set lacks: "
                f"{some(unknown)}. {suggestion(unknown[0], classes[:30])} "
                "Rename it, or choose the classes with data.classes."
            )
        test = _only(classes, test)
        if not len(test.labels):
            raise MarkiError(f"The test set {test.title} has none of: {some(classes)}.")
    check_counts(data, train, test)
    if data.train_per_class:
        train = _at_most(data.train_per_class, train, data.seed)
    if data.test_per_class and test is not None:
        test = _at_most(data.test_per_class, test, data.seed)
    return classes, train, test


def _classes(data: Data, train: Source) -> list[str]:
    found = dict.fromkeys(train.labels.tolist())
    classes = list(found) if data.generate else natural(found)
    if data.classes:
        classes = list(dict.fromkeys(map(spelling, data.classes)))
        if missing := [name for name in classes if name not in found]:
            raise MarkiError(
                f"data.classes: {train.title} has no class {missing[0]!r}. "
                + suggestion(missing[0], natural(found)[:100])
            )
    if len(classes) < 2:
        raise MarkiError(
            f"{train.title} gives only the class {classes[0]!r}. The machine needs two or more "
            "to tell apart."
        )
    if len(classes) > limits.CLASSES:
        raise MarkiError(
            f"{train.title} has {len(classes):,} classes, over the limit of {limits.CLASSES:,}. "
            "Choose some with data.classes, or check data.label."
        )
    return classes


def _only(classes: list[str], source: Source) -> Source:
    return source.take(np.flatnonzero(np.isin(source.labels, classes)))


def _shuffled_classes(source: Source, seed: int, purpose: str) -> Iterator[Ints]:
    order = stream(seed, purpose).permutation(len(source.labels))
    order = order[np.argsort(source.labels[order], kind="stable")]
    starts = np.unique(source.labels[order], return_index=True)[1]
    yield from np.split(order, starts[1:])


def _hold_out(source: Source, share: float, seed: int) -> tuple[Source, Source]:
    held = np.zeros(len(source.labels), bool)
    for members in _shuffled_classes(source, seed, "holdout"):
        held[members[: min(len(members) - 1, max(1, round(share * len(members))))]] = True
    if not held.any():
        raise MarkiError(
            f"data.holdout: {source.title} has one stimulus of each class, so none can be set "
            "aside. Add more, or test on varied copies with data.test_copies."
        )
    test = replace(source.take(np.flatnonzero(held)), notes=[], sha256={})
    return source.take(np.flatnonzero(~held)), test


def _at_most(count: int, source: Source, seed: int) -> Source:
    drawn = [members[:count] for members in _shuffled_classes(source, seed, "per class")]
    return source.take(np.sort(np.concatenate(drawn)))
