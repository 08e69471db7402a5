"""The schema as a flat list, for `marki settings`, the manual, the report and ablations."""

import functools
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic.fields import FieldInfo

from marki.settings.fields import Section, Status
from marki.settings.hardware import REPLACED_BY_MEASURED, Measured
from marki.settings.scenario import Scenario

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Setting:
    key: str  # dotted, as `--set` takes it
    default: Any
    meaning: str
    unit: str
    allowed: str
    status: Status | None
    ideal: float | None  # the value that switches this imperfection off

    def value_in(self, scenario: Scenario) -> Any:
        return functools.reduce(getattr, self.key.split("."), scenario)

    def status_in(self, scenario: Scenario) -> Status | None:
        """History vouches for defaults only, and bench data outranks both."""
        for part, keys in REPLACED_BY_MEASURED.items():
            if self.key in keys and getattr(scenario.measured, part):
                return "measured"
        if self.status in ("documented", "reported") and self.value_in(scenario) != self.default:
            return "assumed"
        return self.status


def sections(kind: type[Section] = Scenario, name: str = "") -> Iterator[tuple[str, type[Section]]]:
    """Every table of a scenario with its dotted name, the nameless top one first."""
    yield name, kind
    for key, field in kind.model_fields.items():
        if inner := _section_of(field):
            yield from sections(inner, f"{name}.{key}".lstrip("."))


@functools.cache
def catalogue() -> dict[str, Setting]:
    """Every setting by its dotted key, in the schema's order."""
    settings = (
        _describe(f"{name}.{key}".lstrip("."), field)
        for name, kind in sections()
        for key, field in kind.model_fields.items()
        if not _section_of(field)
    )
    return {setting.key: setting for setting in settings}


def imperfections() -> dict[str, float]:
    """Each imperfection and operator's trick, with the value that switches it off."""
    return {key: one.ideal for key, one in catalogue().items() if one.ideal is not None}


def in_effect(scenario: Scenario) -> Scenario:
    """The scenario as the hardware obeys it: with `machine.ideal` spelled out."""
    if not scenario.machine.ideal:
        return scenario
    tables: dict[str, Section] = {"measured": Measured()}
    for dotted, off in imperfections().items():
        name, key = dotted.split(".")
        tables[name] = tables.get(name, getattr(scenario, name)).model_copy(update={key: off})
    return scenario.model_copy(update=tables)


def _section_of(field: FieldInfo) -> type[Section] | None:
    for kind in (field.annotation, *typing.get_args(field.annotation)):
        if isinstance(kind, type) and not typing.get_origin(kind) and issubclass(kind, Section):
            return kind
    return None


def _plain(bound: float) -> str:
    return f"{int(bound):,}" if bound == int(bound) else f"{bound:g}"


def _describe(key: str, field: FieldInfo) -> Setting:
    notes: Any = field.json_schema_extra or {}
    kinds = (field.annotation, *typing.get_args(field.annotation))
    choices = [
        str(choice)
        for kind in kinds
        if typing.get_origin(kind) is Literal
        for choice in typing.get_args(kind)
    ]
    bounds = [
        f"{words} {_plain(getattr(rule, name))}"
        for rule in field.metadata
        for name, words in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    return Setting(
        key=key,
        default=None if field.is_required() else field.get_default(call_default_factory=True),
        meaning=field.description or "",
        unit=notes.get("unit", ""),
        allowed=", ".join(choices + bounds),
        status=notes.get("status"),
        ideal=notes.get("ideal"),
    )
