"""The points of an ablation: each imperfection on alone, and off alone."""

from typing import Any

from marki.errors import MarkiError
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.scenario import Scenario


def hardware_imperfections() -> dict[str, float]:
    """With the values that switch them off. The operator's tricks are no fault of the hardware."""
    return {key: off for key, off in imperfections().items() if not key.startswith("training.")}


def bench_switches(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """Each file of bench data, with the settings that put a flawless part in its place."""
    return {
        f"measured.{part}": {f"measured.{part}": ""}
        | {key: off for key, off in imperfections().items() if catalogue()[key].measured_by == part}
        for part, file in scenario.measured
        if file
    }


def switches(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """Each imperfection that this machine has, with the settings that switch it off."""
    found = {
        key: {key: off}
        for key, off in hardware_imperfections().items()
        if catalogue()[key].value_in(scenario) != off
        and catalogue()[key].status_in(scenario) != "measured"
    } | bench_switches(scenario)
    if not found:
        raise MarkiError("This machine has no imperfection to ablate. Switch some on.")
    return found


def ablation(scenario: Scenario) -> list[tuple[str, dict[str, Any]]]:
    """Named points: all on, all off, and then for each switch, on alone and off alone."""
    found = switches(scenario)
    all_off = {key: value for off in found.values() for key, value in off.items()}
    points = [("all on", {}), ("all off", all_off)]
    for name, off in found.items():
        points.append((f"only {name}", {k: all_off[k] for k in all_off if k not in off}))
        points.append((f"without {name}", off))
    return points
