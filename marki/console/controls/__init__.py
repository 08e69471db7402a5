"""Every control of the panel. The page posts a control's name and its arguments."""

from marki.console.controls import keeping, meddling, operating, stand, teaching
from marki.console.controls.registry import CONTROLS

__all__ = ["CONTROLS", "KIOSK_CONTROLS", "keeping", "meddling", "operating", "stand", "teaching"]

KIOSK_CONTROLS = frozenset(
    ("draw", "wipe", "flip", "show", "force", "reinforce", "run", "pause", "select", "blank")
)
