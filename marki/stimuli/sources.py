"""Labelled stimuli as they were found, before any is chosen or framed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from marki.common.arrays import Array, Ints
from marki.stimuli.bars import Columns

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]")


@dataclass(frozen=True)
class Source(Columns):
    """One folder, file or generator. Only a table has `features`."""

    title: str  # without the user's folders
    stimuli: Sequence[Any] | Array  # pictures, or a table's rows with a number for each feature
    labels: Array  # str: the class of each
    names: Array  # str
    notes: list[str] = field(default_factory=list)
    sha256: dict[str, str] = field(default_factory=dict)
    row_shape: tuple[int, ...] = ()  # of the pictures, if each came as a row of pixels

    def indices(self, classes: list[str]) -> Ints:
        """Each stimulus's place among the classes."""
        order = np.argsort(classes)
        return order[np.searchsorted(classes, self.labels, sorter=order)]

    def take(self, indices: Ints) -> Self:
        if len(indices) == len(self.labels):
            return self
        stimuli = [self.stimuli[index] for index in indices.tolist()]
        return replace(
            self, stimuli=stimuli, labels=self.labels[indices], names=self.names[indices]
        )


def natural(names: Iterable[str]) -> list[str]:
    """In the order that people count: 1, 2, 10."""

    def key(name: str) -> tuple[list[Any], str]:
        parts: list[Any] = re.split(r"(\d{1,18})", name.casefold())
        parts[1::2] = map(int, parts[1::2])
        return parts, name

    return sorted(names, key=key)


def spelling(name: str) -> str:
    """One spelling of accents on every system, and nothing that cannot be printed or saved."""
    return _UNPRINTABLE.sub("?", unicodedata.normalize("NFC", name))


def some(names: Sequence[str], most: int = 5) -> str:
    """A list for a message, cut short if it is long."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def name_words(name: str) -> list[str]:
    """The words of a heading or a file's name, in lower case: patientID gives patient and id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
