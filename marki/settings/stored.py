"""A scenario as marki stores it: spelled out, so that new defaults cannot change a run."""

from collections.abc import Mapping
from typing import Any

import tomli_w

from marki.settings.catalogue import catalogue, imperfections
from marki.settings.ideal import switched_off
from marki.settings.scenario import Scenario

FORMAT_VERSION = 2


def spelled_out(scenario: Scenario) -> dict[str, Any]:
    """Every setting, apart from those that `machine.ideal` switches off."""
    tables = scenario.model_dump(mode="json", exclude_none=True)
    off = switched_off(scenario)
    for name, key in (dotted.split(".") for dotted in off):
        del tables[name][key]
    tables["machine"]["ideal"] = bool(off)
    return {"format": FORMAT_VERSION} | tables


def to_toml(scenario: Scenario) -> str:
    return tomli_w.dumps(spelled_out(scenario))


def is_spelled_out(tables: Mapping[str, Any]) -> bool:
    """Whether checked tables name every imperfection that a machine has by default."""
    usual = (k for k, off in imperfections().items() if catalogue()[k].default not in (off, None))
    return all(key in tables.get(name, ()) for name, key in (one.split(".") for one in usual))
