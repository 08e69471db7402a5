"""The schema as a flat list, for `marki settings`, the manual, the report and ablations."""

import functools
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic.fields import FieldInfo

from marki.settings.bench_data import PARTLY_MEASURED
from marki.settings.fields import Need, Section, Setup, Status, where
from marki.settings.scenario import Scenario

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Setting:
    key: str  # dotted, as `--set` takes it
    default: Any
    meaning: str
    unit: str
    allowed: str
    bounds: dict[str, float]  # by pydantic's names: ge, gt, le and lt
    status: Status | None
    ideal: float | None  # the value that switches this imperfection off
    measured_by: str | None  # the key under [measured] that takes its place
    needs: tuple[Need, ...]

    @property
    def description(self) -> str:
        """Its meaning, and when it applies."""
        only = " and ".join(need.words for need in self.needs)
        return f"{self.meaning.rstrip('.')}." + (f" Only {only}." if only else "")

    def value_in(self, scenario: Scenario) -> Any:
        return functools.reduce(getattr, self.key.split("."), scenario)

    def applies(self, scenario: Scenario, on_switches: bool, classes: int) -> bool:
        """Whether a setting of the hardware can change this scenario's runs."""
        setup = Setup(scenario, getattr(scenario, self.key.split(".")[0]), on_switches, classes)
        return all(need.met(setup) for need in self.needs)

    def status_in(self, scenario: Scenario) -> Status | None:
        """History vouches for defaults only, and bench data outranks both."""
        if self.measured_by and getattr(scenario.measured, self.measured_by):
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


@functools.cache
def imperfections() -> dict[str, float]:
    """Each imperfection and operator's trick, with the value that switches it off."""
    return {key: one.ideal for key, one in catalogue().items() if one.ideal is not None}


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
    bounds = {n: getattr(rule, n) for rule in field.metadata for n in _BOUNDS if hasattr(rule, n)}
    needs, part = tuple(notes.get("needs", ())), notes.get("measured_by")
    if part and part not in PARTLY_MEASURED:
        needs += (where(f"measured.{part}", None),)
    return Setting(
        key=key,
        default=None if field.is_required() else field.get_default(call_default_factory=True),
        meaning=field.description or "",
        unit=notes.get("unit", ""),
        allowed=", ".join(choices + [f"{_BOUNDS[n]} {_plain(x)}" for n, x in bounds.items()]),
        bounds=bounds,
        status=notes.get("status"),
        ideal=notes.get("ideal"),
        measured_by=part,
        needs=needs,
    )
