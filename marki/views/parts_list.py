"""What a builder needs: the parts of a machine, their values, and how far those may be off."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from marki.common.arrays import Bools
from marki.hardware.board import Board
from marki.hardware.parts import wired
from marki.settings.catalogue import catalogue
from marki.settings.labels import setting_label
from marki.settings.scenario import Scenario
from marki.stimuli import Recipe
from marki.views.phrases import bounded, value_words
from marki.views.table import Table

_OF_PARTS = ("camera", "s_units", "a_units", "potentiometers", "response", "measured")
_UNBOUNDED = {"no limit within the range": "none", "within": "must be absent"}
_OF_THE_BOARD = ("camera.side_cells", "response.code", "response.separated_lamps")


def part_counts(board: Board, code: Bools, recipe: Recipe) -> dict[str, int]:
    """Only those that do anything: no cell without a lead, and no A-unit that cannot fire."""
    units, excites = len(board.threshold), board.lead_sign > 0
    can_fire = np.bincount(board.lead_unit[excites], minlength=units) >= board.threshold
    has_leads = np.bincount(board.lead_unit, minlength=units) > 0
    inputs = "Stimulus switches" if recipe.on_switches else "Photocells"
    return {
        f"{inputs}, each with an S-unit relay": len(np.unique(board.lead_cell)),
        "Excitatory leads": int(excites.sum()),
        "Inhibitory leads": int((~excites).sum()),
        "A-unit relays": int((can_fire & has_leads).sum()),
        "Bias units, which are always on": int((can_fire & ~has_leads).sum()),
        "Potentiometers, each with a motor": int(wired(board, code.shape[1])[:, can_fire].sum()),
        "R-units, each with a meter and a lamp": code.shape[1],
    }


def value_table(scenario: Scenario, recipe: Recipe, limits: Sequence[Mapping[str, Any]]) -> Table:
    """The simulated parts' values, with the `limits` of a tolerance search."""
    lines = [["Property", "Value", "Limit alone", "All at once"]]
    for key, one in catalogue().items():
        own = [limit for limit in limits if limit["setting"] == key]
        if key.split(".")[0] not in _OF_PARTS or key in _OF_THE_BOARD or not one.status:
            continue
        value = one.value_in(scenario)
        counts = one.applies(scenario, recipe.on_switches, len(recipe.classes))
        if own or (counts and value not in (None, one.ideal)):
            status = one.status_in(scenario)
            shown = value_words(value) + ("" if status == "assumed" else f" ({status})")
            alone = [
                _bound(limit, "limit") or _UNBOUNDED.get(limit["verdict"], limit["verdict"])
                for limit in own
            ]
            shared = [_bound(limit, "together") for limit in own]
            both_ways = (", ".join(filter(None, cells)) for cells in (alone, shared))
            lines.append([setting_label(key, scenario), shown, *both_ways])
    caption = "These are the simulation's values. Unless marked, they are assumed, and not history."
    if not limits:
        return Table([line[:2] for line in lines], caption)
    return Table(lines, caption)


def _bound(limit: Mapping[str, Any], column: str) -> str:
    return "" if limit[column] is None else bounded(limit["bound"], limit[column])
