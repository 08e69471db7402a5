"""The version of the physics, and which runs each change to it can have touched."""

from marki.hardware.potentiometers import SLOW_DECAY
from marki.settings.scenario import Scenario

MODEL_VERSION = 2
"""Goes up whenever the same scenario would give other weights."""


def changes_since(model: int, scenario: Scenario) -> list[str]:
    """Why this scenario may no longer give the weights that it gave under that model."""
    if model != 1:
        return [] if model == MODEL_VERSION else ["this marki does not know that model"]
    pots, training = scenario.potentiometers, scenario.training
    touched = {
        "a wiper with an odd number of turns now reads its supply at an end stop": (
            pots.wire_wound and pots.end_stops and pots.wire_turns % 2
        ),
        "slow decay is no longer lost to rounding": (
            0 < pots.decay_per_s * training.exposure_ms / 1000 < SLOW_DECAY
        ),
        "gamma reinforcement no longer drives a motor past its speed": (
            training.reinforcement == "gamma"
        ),
    }
    return [change for change, applies in touched.items() if applies]
