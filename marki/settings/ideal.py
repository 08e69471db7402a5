"""`machine.ideal`: another set of defaults, in which every imperfection is off."""

from marki.settings.catalogue import imperfections
from marki.settings.fields import Section
from marki.settings.hardware import Measured
from marki.settings.scenario import Scenario


def imperfect_keys() -> list[str]:
    """All that an ideal machine goes without: the imperfections, and bench data."""
    return [*imperfections(), *(f"measured.{part}" for part in Measured.model_fields)]


def switched_off(scenario: Scenario) -> list[str]:
    """The imperfections that are off because the machine is ideal, and nobody set them."""
    if not scenario.machine.ideal:
        return []
    places = (key.split(".") for key in imperfections())
    return [f"{t}.{key}" for t, key in places if key not in getattr(scenario, t).model_fields_set]


def with_ideal_values(scenario: Scenario) -> Scenario:
    """They stay marked as unset, so that they go again if `machine.ideal` does."""
    tables: dict[str, Section] = {}
    for dotted in switched_off(scenario):
        name, key = dotted.split(".")
        table = tables.get(name, getattr(scenario, name))
        values = dict(table) | {key: imperfections()[dotted]}
        tables[name] = table.model_construct(table.model_fields_set, **values)
    return scenario.model_copy(update=tables)
