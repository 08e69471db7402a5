"""Every control of the panel. The page posts a control's name and its arguments."""

from marki.console.controls import camera, classroom, devices, files, operating, teaching
from marki.console.controls.registry import CONTROLS, operate

__all__ = [
    "CONTROLS",
    "camera",
    "classroom",
    "devices",
    "files",
    "operate",
    "operating",
    "teaching",
]
