"""The console's blank machine."""

from marki.api.plans import MachinePlan, blank_plan
from marki.settings.loading import Overrides, load_scenario

# Brisk motors, so that one lesson shows on the knobs, and a margin to match.
_BLANK = {
    "title": "Your own drawings",
    "camera": {"framing": "fit"},
    "response": {"code": "one-per-class"},
    "potentiometers": {"speed_deg_per_s": 36.0},
    "training": {"pulse_ms": 700.0, "margin_v": 2.0, "final_pulse_share": 0.2},
}


def blank(overrides: Overrides) -> MachinePlan:
    return blank_plan(load_scenario(_BLANK, overrides))
