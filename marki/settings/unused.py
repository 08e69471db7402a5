"""Settings that were changed, but could not change the run. Each declares what it needs."""

import re
from collections.abc import Iterator, Mapping

from marki.errors import MarkiError
from marki.settings.catalogue import Setting, catalogue
from marki.settings.fields import Section, Setup
from marki.settings.scenario import Scenario
from marki.settings.sweep import spelt

FOR_OTHER_COMMANDS = ("learners.", "designer.")
"""A scenario may hold these for marki compare and marki wire, though a run has no use for them."""


def unused_on(scenario: Scenario, *, on_switches: bool, classes: int) -> dict[str, str]:
    """Those that only the data show to be unused."""
    known = unused_settings(scenario)
    found = unused_settings(scenario, on_switches=on_switches, classes=classes)
    return {key: one for key, one in found.items() if key not in known}


def unused_settings(
    scenario: Scenario, *, on_switches: bool = False, classes: int | None = None
) -> dict[str, str]:
    """A complaint about each, by its dotted key."""
    complaints = {}
    for key, setting, value, users in _changed(scenario):
        setups = [Setup(scenario, table, on_switches, classes) for table in users]
        unmet = [[need for need in setting.needs if not need.met(one)] for one in setups]
        if all(unmet):
            words = unmet[0][0].words if unmet else "for a learner that is in learners.rows"
            complaints[key] = _complaint(key, value, words)
    return complaints


def changed_settings(scenario: Scenario) -> set[str]:
    return {key for key, *_ in _changed(scenario)}


def _complaint(key: str, value: object, only: str) -> str:
    return f"{key} is {spelt(value)}, but it counts only {only}. Leave it out, or change that."


def refuse(complaints: Mapping[str, str]) -> None:
    if complaints:
        raise MarkiError("\n".join(list(complaints.values())[:10]))


def refuse_if_changed(scenario: Scenario, key: str, only: str) -> None:
    """For a setting that a file turns out to leave unused."""
    if key in changed_settings(scenario):
        raise MarkiError(_complaint(key, catalogue()[key].value_in(scenario), only))


def of_a_run(complaints: Mapping[str, str]) -> dict[str, str]:
    return {key: one for key, one in complaints.items() if not key.startswith(FOR_OTHER_COMMANDS)}


def _changed(scenario: Scenario) -> Iterator[tuple[str, Setting, object, list[Section]]]:
    """Each changed setting, with the tables in which it is in force."""
    for prefix, table, users in _tables(scenario):
        for name in sorted(table.model_fields_set):
            value, key = getattr(table, name), f"{prefix}.{name}"
            declared = re.sub(r"^(faults)\.\d+|variants\.(\w+)\.[^.]+", r"\1\2", key)
            if not (setting := catalogue().get(declared)) or value == setting.default:
                continue
            # An ablation switches everything off, whether or not the machine has it.
            if not (scenario.sweep.ablate and value == setting.ideal):
                yield key, setting, value, [one for one in users if getattr(one, name) == value]


def _tables(scenario: Scenario) -> Iterator[tuple[str, Section, list[Section]]]:
    for name, table in scenario:
        if isinstance(table, Section):
            yield name, table, [table]
    for number, fault in enumerate(scenario.faults):
        yield f"faults.{number}", fault, [fault]
    learners, variants = scenario.learners, dict(scenario.learners.named_variants())
    rules = {row.removesuffix("-full").replace("-", "_") for row in learners.rows}
    rules |= {"lms"} if "dialled_in" in rules else set()
    for rule, named in learners.variants:
        own = [getattr(learners, rule)] if rule in rules else []
        yield f"learners.{rule}", getattr(learners, rule), own + [variants[name] for name in named]
        for name, changes in named.items():
            yield f"learners.variants.{rule}.{name}", changes, [variants[name]]
