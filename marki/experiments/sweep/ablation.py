"""The points of an ablation: each imperfection on alone, and off alone."""

from typing import Any

from marki.errors import MarkiError
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.scenario import Scenario


def switches(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """Each imperfection that this machine has, with the settings that switch it off.

    The operator's tricks are no fault of the hardware, so they stay as the scenario has them.
    A file of bench data is one imperfection, together with the settings that it replaces.
    """
    off = {
        key: value
        for key, value in imperfections().items()
        if not key.startswith("training.") and catalogue()[key].value_in(scenario) != value
    }
    measured = {
        f"measured.{part}": {f"measured.{part}": ""}
        | {key: off.pop(key) for key in list(off) if catalogue()[key].measured_by == part}
        for part, file in scenario.measured
        if file
    }
    if not (off or measured):
        raise MarkiError("This machine has no imperfection to ablate. Switch some on.")
    return {key: {key: value} for key, value in off.items()} | measured


def ablation(scenario: Scenario) -> list[tuple[str, dict[str, Any]]]:
    """Named points: all on, all off, and then for each switch, on alone and off alone."""
    found = switches(scenario)
    all_off = {key: value for off in found.values() for key, value in off.items()}
    points = [("all on", {}), ("all off", all_off)]
    for name, off in found.items():
        points.append((f"only {name}", {k: all_off[k] for k in all_off if k not in off}))
        points.append((f"without {name}", off))
    return points
