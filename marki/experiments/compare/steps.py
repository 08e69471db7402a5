"""From row to row of a comparison: the one thing that changes, and what that gains."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from marki.common.arrays import Bools, Floats
from marki.experiments.compare.machines import MachineRow
from marki.experiments.sweep.intervals import interval
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.scenario import Scenario
from marki.settings.sweep import spelt
from marki.training.software import ComparedRow, SoftwareRow

_ORDER = (
    *("ideal", "ideal-tuned", "perceptron", "hardware", "hardware-lms", "dialled-in"),
    *("lms", "lms-full", "gradient-descent", "backprop"),
)
_RULES = {
    "error-correction": "Rosenblatt's rule",
    "perceptron": "Rosenblatt's rule",
    "forced": "forced training",
    "spontaneous": "spontaneous training",
    "lms": "the LMS rule",
    "gradient-descent": "batch descent",
    "backprop": "back-propagation",
}
_OF_THE_WEIGHTS = {
    *("potentiometers", "response", "seized-motor", "open-wiper"),
    *("motor_travel", "track", "motor_gains", "r_offsets"),
}
_RAW = "the table's own numbers"


def in_order(rows: Sequence[ComparedRow], *, raw: bool) -> list[ComparedRow]:
    """So that each differs from the one before in one thing. On raw columns, machines go first."""
    places = {name: place for place, name in enumerate(_ORDER)}
    return sorted(rows, key=lambda row: (raw and row.rule != "machine", places.get(row.name, 99)))


def steps(rows: Sequence[ComparedRow], scenario: Scenario) -> Iterator[dict[str, Any]]:
    """For each row, the one it is set `against`, and how it `differs`. A variant has its rule's."""
    variants, named = dict(scenario.learners.named_variants()), {row.name: row for row in rows}
    yield {"against": None, "differs": None}
    for before, row in pairwise(rows):
        before = named.get(row.rule, before) if row.name in variants else before
        if row.name in variants and before.rule == row.rule:
            theirs = variants.get(before.name) or getattr(
                scenario.learners, row.rule.replace("-", "_")
            )
            changes = [(k, v) for k, v in variants[row.name] if v != getattr(theirs, k)]
            words = [f"{k} unset" if v is None else f"{k} = {spelt(v)}" for k, v in changes]
        else:
            was, now = _traits(before, scenario), _traits(row, scenario)
            words = [trait for of, trait in now.items() if was.get(of, trait) != trait]
        yield {"against": before.name, "differs": ", ".join(words) or "the same in effect"}


def _traits(row: ComparedRow, scenario: Scenario) -> dict[str, str]:
    """A trait that one of two rows lacks is not counted as a difference."""
    own, rule, weights = scenario, row.rule, "exact weights"
    if isinstance(row, MachineRow):
        own = row.trainer.scenario
        rule = own.training.procedure
        if row.name == "dialled-in":
            rule, weights = "lms", "weights learned in software and dialled in"
        elif _flaws(own) & _OF_THE_WEIGHTS:
            weights = "real motors and potentiometers"
    flaws = _flaws(own)
    inputs = (
        "real cells and relays"
        if flaws - _OF_THE_WEIGHTS - {"training"}
        else "perfect cells and relays"
    )
    if isinstance(row, SoftwareRow) and scenario.learners.inputs == "columns":
        inputs = _RAW
    traits = {"rule": _RULES[rule], "inputs": inputs, "weights": weights}
    if _RULES[rule] == _RULES["perceptron"] and inputs != _RAW:
        tuned = "the operator's margin and shortening pulses"
        traits["tricks"] = tuned if "training" in flaws else "no margin, and a steady pulse"
    if rule != "backprop":
        full = row.name == "lms-full"
        traits["wiring"] = "every A-unit for each R-unit" if full else "the machine's wiring"
    return traits


def _flaws(scenario: Scenario) -> set[str]:
    """The tables with an imperfection that is on, the kinds of fault, and the measured parts."""
    on = (key for key, off in imperfections().items() if catalogue()[key].value_in(scenario) != off)
    flaws = {key.split(".")[0] for key in on} | {fault.kind for fault in scenario.faults}
    return flaws | {part for part, given in scenario.measured if given}


def gain_on_slides(right: Bools | None, right_before: Bools | None) -> dict[str, Any]:
    """With its 95 % interval over the slides, each paired with itself."""
    if right is None or right_before is None:
        return _gain(np.zeros(0))
    return _gain(right.astype(float) - right_before)


def over_seeds(seeds: Sequence[list[dict[str, Any]]], measure: str) -> Iterator[dict[str, Any]]:
    """For each row: its mean and its gain, with their intervals over the seeds."""
    by_name = [{row["name"]: row[measure] for row in rows} for rows in seeds]
    for row in seeds[0]:
        own, before = (
            np.array([one.get(name) for one in by_name], float)
            for name in (row["name"], row["against"])
        )
        yield _ends(own, 0, "mean_accuracy", "mean_low", "mean_high") | _gain(own - before)


def _gain(changes: Floats) -> dict[str, Any]:
    return _ends(changes, -1, "gain", "gain_low", "gain_high")


def _ends(samples: Floats, least: float, *names: str) -> dict[str, Any]:
    ends = interval(samples).within(least, 1)[:3]
    return {name: None if np.isnan(end) else end for name, end in zip(names, ends, strict=True)}


def conclusion(rows: Sequence[dict[str, Any]], measure: str, seeds: int) -> list[str]:
    """The best row beside the hardware, and then each step."""
    share = {row["name"]: row.get("mean_accuracy", row[measure]) for row in rows}
    best = max(share, key=lambda name: (share[name] or 0, name == "hardware"))
    slides = "test slides" if measure == "test_accuracy" else "training slides"
    lead = f"The hardware reads {share['hardware']:.1%} of the {slides}"
    lead += f", on average over {seeds} seeds" if seeds > 1 else ""
    lead += (
        ", and no row does better."
        if best == "hardware"
        else f"; {best} does best, with {share[best]:.1%}."
    )
    sampled = seeds > 1 or measure == "test_accuracy"
    return [lead, *(_step(row, share[row["name"]], sampled) for row in rows[1:])]


def _step(row: dict[str, Any], share: float | None, sampled: bool) -> str:
    opening = f"From {row['against']} to {row['name']} ({row['differs']}):"
    if row["gain"] is None:
        return f"{opening} {row['name'] if share is None else row['against']} diverged."
    points, low, high = (100 * (row[key] or 0) for key in ("gain", "gain_low", "gain_high"))
    if round(points, 1) == 0:
        return f"{opening} no change."
    spread = f" (95 %: {low:+.1f} to {high:+.1f})" if "mean_accuracy" in row else ""
    doubt = ", which may be chance" if sampled and low <= 0 <= high else ""
    return f"{opening} {points:+.1f} points{spread}{doubt}."
