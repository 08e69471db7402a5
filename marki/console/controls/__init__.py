"""Every control of the panel. The page posts a control's name and its arguments."""

from marki.console.controls import camera, devices, machines, operating, teaching
from marki.console.controls.registry import CONTROLS

__all__ = ["CONTROLS", "KIOSK_CONTROLS", "camera", "devices", "machines", "operating", "teaching"]

KIOSK_CONTROLS = frozenset(
    ("draw", "wipe", "flip", "show", "force", "reinforce", "run", "pause", "select", "blank")
)
