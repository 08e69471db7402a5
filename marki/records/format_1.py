"""What format 1 stored, under today's names."""

from collections.abc import Mapping

import numpy as np

from marki.common.arrays import Array, expect
from marki.hardware.parts import Parts

_BANKS = {"a_relays": "a_units", "s_relays": "s_units"}
_BY_POTENTIOMETER = {
    "pots.shaft_uv": np.float64,
    "pots.slack_uv": np.float64,
    "pots.seized": np.int16,
    "pots.disconnected": np.int16,
}


def upgraded_state(stored: Mapping[str, Array], parts: Parts) -> dict[str, Array]:
    """It kept constants and state in one record per bank, and potentiometers as a grid."""
    state = {}
    for name, array in stored.items():
        bank, dot, field = name.partition(".")
        state[_BANKS.get(bank, bank) + dot + field] = array
    a_unit, r_unit = parts.ends
    state |= {
        name: stored[name][r_unit, a_unit].astype(kind) for name, kind in _BY_POTENTIOMETER.items()
    }
    state |= {f"clock.{name}": stored["clock"][name] for name in stored["clock"].dtype.names or ()}
    felt, shown = (int(stored["transit.spec"][name][0]) for name in ("felt", "shown"))
    expect("transit", np.array(shown - felt), "i", (), 0, ring := len(stored["transit.at_us"]))
    for name in ("at_us", "presentation", "light"):
        state[f"changes.{name}"] = stored[f"transit.{name}"][np.arange(felt, shown) % ring]
    return state | {
        "changes.waiting": np.array([shown - felt]),
        "cells.since_us": stored["cells.spec"]["since_us"],
        "s_units.switches": state["s_units.switches"] * np.uint8(255),
        "motors.slack_uv": state["pots.slack_uv"],
        "pots.moved": stored["pots.spec"]["moved"] != 0,
    }


def upgraded_log(stored: Mapping[str, Array]) -> dict[str, Array]:
    """It had each presentation's instant, and an operator who never paused."""
    expect("start_us", start_us := stored["start_us"], "i", (None,))
    times = {"first_us": start_us[0], "step_us": np.diff(start_us)}
    return {"pause_us": np.zeros_like(start_us), **stored, **times}
