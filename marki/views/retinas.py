"""Retinas as a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from marki.common.arrays import Bools, Floats

_PANEL_PIXELS = 240
_CABINET, _LAMP_OFF, _LAMP_ON = (52, 56, 58), (24, 22, 20), (255, 190, 80)


def grey_panel(light: Floats) -> Image.Image:
    """The light on the cells, from 0 to 1, a pixel each."""
    return Image.fromarray(np.rint(255 * light).astype(np.uint8)).convert("RGB")


def lamp_panel(lit: Bools) -> Image.Image:
    """The S-units' monitor lamps, a pixel each."""
    return Image.fromarray(np.where(lit[..., None], _LAMP_ON, _LAMP_OFF).astype(np.uint8))


def retina_sheet(light: Sequence[Floats], lit: Sequence[Bools]) -> Image.Image:
    """Pairs of panels in reading order: the light on the cells, then the S-units' monitor lamps."""
    side = len(light[0])
    cell = max(_PANEL_PIXELS // side, 3)
    panel, gap = side * cell, 12
    columns = int(np.ceil(np.sqrt(len(light) / 2)))
    rows, pair_width = -(-len(light) // columns), 2 * panel + 3 * gap
    sheet = Image.new("RGB", (columns * pair_width, rows * (panel + 2 * gap)), _CABINET)
    inside = np.arange(panel) % cell > 0
    for number, (grey, on) in enumerate(zip(light, lit, strict=True)):
        row, column = divmod(number, columns)
        panels = np.asarray(grey_panel(grey)), np.asarray(lamp_panel(on))
        for place, colours in enumerate(panels):
            pixels = colours.repeat(cell, 0).repeat(cell, 1)
            pixels[~np.outer(inside, inside)] = _CABINET
            corner = (
                column * pair_width + gap + place * (panel + gap),
                row * (panel + 2 * gap) + gap,
            )
            sheet.paste(Image.fromarray(pixels), corner)
    return sheet
