"""The part of a recipe that is about tables."""

from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Columns:
    """How a table was read, so that the next one is read alike."""

    features: list[str] = field(default_factory=list)  # a bar each
    words: dict[str, list[str]] = field(default_factory=dict)  # by column; a feature for each word
    headings: list[str] = field(default_factory=list)  # every column but leading row numbers
    class_heading: str = ""

    @property
    def layout(self) -> dict[str, Any]:
        """These fields alone, to hand on."""
        return {one.name: getattr(self, one.name) for one in fields(Columns)}

    @property
    def feature_headings(self) -> list[str]:
        """The columns that the features come from."""
        of = {word_feature(name, word): name for name in self.words for word in self.words[name]}
        return list(dict.fromkeys(of.get(feature, feature) for feature in self.features))


@dataclass(frozen=True, kw_only=True)
class Bars(Columns):
    low: list[float] = field(default_factory=list)  # the value of an empty bar
    high: list[float] = field(default_factory=list)  # and of a full one


def word_feature(heading: str, word: str) -> str:
    """The name of the feature that is 1 where a column holds this word, and 0 elsewhere."""
    return f"{heading} = {word}"
