"""The part of a recipe that is about tables."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Bars:
    features: list[str] = field(default_factory=list)  # a table's columns, a bar each
    low: list[float] = field(default_factory=list)  # the value of an empty bar
    high: list[float] = field(default_factory=list)  # and of a full one
