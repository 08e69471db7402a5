"""A sweep of the software learners: each run is a comparison, of which one row is measured."""

from collections.abc import Collection
from typing import Any, get_args

from marki.errors import MarkiError, suggestion
from marki.experiments.compare.together import TrainedTogether
from marki.settings.learners import Row
from marki.settings.scenario import Scenario

_OF_THE_HARDWARE_ONLY = ("machine_time_s", "learning_rate", "potentiometers", "weights_sha256")
_OF_A_COMPARISON = ("name", "against", "differs", "gain", "gain_low", "gain_high")


def learners_named(keys: Collection[str], scenario: Scenario) -> list[str]:
    """The rows of a comparison that these settings are for."""
    names = []
    if scenario.training.dial_in or "training.dial_in" in keys:
        return []  # they are for the weights that the hardware is given
    for key in keys:
        match key.split("."):
            case ["learners", "variants", _, name, _]:
                names.append(name)
            case ["learners", rule, _]:
                names.append(rule.replace("_", "-"))
            case ["learners", "inputs"]:
                rules = dict(scenario.learners)
                names += [row for row in scenario.learners.rows if row.replace("-", "_") in rules]
            case ["learners", *_]:
                raise MarkiError(
                    f"{key} changes no learner. To compare learners, vary sweep.learner."
                )
    return list(dict.fromkeys(names))


def with_one_learner(scenario: Scenario) -> Scenario:
    """Without the rows that are not measured, which would only take time."""
    if (name := scenario.sweep.learner) in (None, "hardware"):
        return scenario
    variants = scenario.learners.variants.model_dump()
    names = ["hardware", *get_args(Row), *(one for named in variants.values() for one in named)]
    if name not in names:
        raise MarkiError(f"sweep.learner: there is no row {name!r}. {suggestion(name, names)}")
    needed = name, scenario.training.dial_in
    kept = {
        rule: {one: settings for one, settings in named.items() if one in needed}
        for rule, named in scenario.learners.variants
    }
    rows = [row for row in get_args(Row) if row == name]
    alone = {"rows": rows, "variants": scenario.learners.variants.model_copy(update=kept)}
    learners = scenario.learners.model_copy(update=alone | {"novikoff": False})
    return scenario.model_copy(update={"learners": learners})


def learners_own(together: TrainedTogether) -> dict[str, Any]:
    """The figures that the trained learner has in place of the hardware's."""
    scenario = together.scenario
    for row in together.rows():
        if row["name"] == scenario.sweep.learner:
            own = {key: value for key, value in row.items() if key not in _OF_A_COMPARISON}
            return dict.fromkeys(_OF_THE_HARDWARE_ONLY) | own
    raise MarkiError(
        f"marki compare has no row {scenario.sweep.learner} for this machine, since it would repeat"
        " another or has no weights to start from. Choose another sweep.learner."
    )
