"""What can be searched on a machine, and over which values. It all comes from the catalogue."""

import math
from dataclasses import dataclass, field
from typing import Any

from marki.errors import MarkiError, suggestion
from marki.experiments.sweep.ablation import bench_switches, hardware_imperfections
from marki.experiments.tolerance.search import Scale
from marki.settings.catalogue import Setting, catalogue
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.stimuli import Recipe

ABSENT_OR_PRESENT = Scale(0, 1, whole=True)
_UNBOUNDED = 1e9


@dataclass(frozen=True)
class Imperfection:
    key: str
    off: dict[str, Any]  # the settings of the machine that is without it
    scales: list[Scale]  # the ways in which it can get worse
    own: float | None  # the scenario's value, unless the scenario has it switched off
    switch: dict[str, Any] = field(default_factory=dict)  # what must be on for it to count

    @property
    def has_size(self) -> bool:
        """End stops and bench data have none: they are there or not."""
        return self.scales != [ABSENT_OR_PRESENT]

    def at(self, value: float) -> dict[str, Any]:
        return self.switch | ({self.key: value} if self.has_size else {})

    def start(self, scale: Scale) -> float:
        """The scenario's value or else the usual one, if it is on this scale."""
        usual = catalogue()[self.key].default if self.has_size else 1
        known = (value for value in (self.own, usual) if value is not None and scale.holds(value))
        return next(known, scale.value(scale.severity(scale.worst) / 1000))


def imperfections_of(scenario: Scenario, recipe: Recipe) -> list[Imperfection]:
    """Those that can change this machine's runs, and that `sweep.only` asks for."""
    found = []
    for key, off in hardware_imperfections().items():
        if not _counts(setting := catalogue()[key], scenario, recipe):
            continue
        if isinstance(off, bool):
            found += _sizes(setting, scenario, recipe)
        else:
            own, (low, high) = setting.value_in(scenario), _ends(setting)
            scales = [Scale(off, end, _is_whole(setting)) for end in (low, high) if end != off]
            scales.sort(key=lambda scale: own is None or not scale.holds(own))
            found.append(Imperfection(key, {key: off}, scales, None if own == off else own))
    for key, without in bench_switches(scenario).items():
        found.append(Imperfection(key, without, [ABSENT_OR_PRESENT], own=1))
    return _chosen(found, scenario.sweep.only) if scenario.sweep.only else found


def _sizes(switch: Setting, scenario: Scenario, recipe: Recipe) -> list[Imperfection]:
    """A switch such as wire_wound is as bad as the numbers that count only while it is on.

    Nothing says whether more of them is better or worse, so they get a scale each way.
    """
    on, off = {switch.key: not switch.ideal}, {switch.key: switch.ideal}
    with_it, without = overridden(scenario, on), overridden(scenario, off)
    is_on, sizes = switch.value_in(scenario) != switch.ideal, []
    for key, one in catalogue().items():
        if key.split(".")[0] != switch.key.split(".")[0] or one.ideal is not None or not one.bounds:
            continue
        if _counts(one, with_it, recipe) and not _counts(one, without, recipe):
            (low, high), whole = _ends(one), _is_whole(one)
            scales = [Scale(low, high, whole), Scale(high, low, whole, reciprocal=low > 0)]
            sizes.append(
                Imperfection(key, off, scales, one.value_in(scenario) if is_on else None, on)
            )
    return sizes or [Imperfection(switch.key, off, [ABSENT_OR_PRESENT], int(is_on) or None, on)]


def _counts(setting: Setting, scenario: Scenario, recipe: Recipe) -> bool:
    applies = setting.applies(scenario, recipe.on_switches, len(recipe.classes))
    return applies and setting.status_in(scenario) != "measured"


def _is_whole(setting: Setting) -> bool:
    return type(setting.default) is int


def _ends(setting: Setting) -> tuple[float, float]:
    """The least and the most that it may be."""
    bounds, inside = setting.bounds, 1 if _is_whole(setting) else 1e-6
    low = bounds.get("ge", bounds.get("gt", -math.inf) + inside)
    high = bounds.get("le", bounds.get("lt", math.inf) - inside)
    return max(low, -_UNBOUNDED), min(high, _UNBOUNDED)


def _chosen(found: list[Imperfection], only: list[str]) -> list[Imperfection]:
    def names(one: Imperfection) -> list[str]:
        return [one.key, one.key.split(".")[0], *one.switch]

    for name in only:
        if not any(name in names(one) for one in found):
            keys = [one.key for one in found]
            if name in catalogue():
                raise MarkiError(
                    f"{name} is no imperfection of this machine, or its bench data replace it."
                    f" marki sweep can vary any setting. Here, choose from: {', '.join(keys)}."
                )
            raise MarkiError(f"{name} is not a setting. {suggestion(name, keys)}")
    return [one for one in found if set(only) & set(names(one))]
