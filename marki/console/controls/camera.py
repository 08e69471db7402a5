"""What is put before the camera."""

from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw
from pydantic import Field

from marki import limits
from marki.common.arrays import Bytes
from marki.console.console import Console, Stand, Strokes
from marki.console.controls.registry import among, control
from marki.console.roles import Role
from marki.errors import MarkiError
from marki.stimuli import prepare

Thousandths = Annotated[int, Field(ge=-100, le=1100)]

_SLATE_PIXELS = 320
_CHALK_PIXELS = 24  # enough to cover a photocell


@control(Role.VISITOR)
def draw(console: Console, /, strokes: list[list[tuple[Thousandths, Thousandths]]]) -> None:
    require_camera(console)
    if sum(map(len, strokes)) > limits.DRAWING_POINTS or not all(strokes):
        raise MarkiError(f"A drawing is up to {limits.DRAWING_POINTS:,} points. Wipe the slate.")
    (light,) = prepare(console.session.tray.stimuli.recipe, [_chalked(strokes)])
    console.put_on_stand(Stand(light, "drawing", strokes))


def _chalked(strokes: Strokes) -> Image.Image:
    slate = Image.new("L", (_SLATE_PIXELS, _SLATE_PIXELS))
    chalk = ImageDraw.Draw(slate)
    for stroke in strokes:
        points = [(x * _SLATE_PIXELS / 1000, y * _SLATE_PIXELS / 1000) for x, y in stroke]
        chalk.line(points, 255, _CHALK_PIXELS)
        for point in points:
            chalk.circle(point, _CHALK_PIXELS / 2 - 0.5, 255)
    return slate


def require_camera(console: Console) -> None:
    if console.session.tray.is_table:
        raise MarkiError(
            "This machine reads the rows of a table, not pictures. Press a slide in its tray, or"
            " choose another machine."
        )


@control(Role.VISITOR)
def wipe(console: Console, /) -> None:
    wiped, unfiled = console.stand, console.slide is None and not console.blank
    console.clear_stand()
    if wiped and unfiled:
        console.remember("wipe", lambda: console.put_on_stand(wiped))


@control(Role.VISITOR)
def flip(console: Console, /, cell: int, on: bool) -> None:
    """Throw one stimulus switch. As on the slate, the figure after a taught one starts clean."""
    stand, switches = console.stand, console.light > 127
    if not stand or stand.lessons:
        switches[:], on = False, True
    switches.flat[among(cell, switches.size, "cell")] = on
    light: Bytes = switches * np.uint8(255)
    console.put_on_stand(Stand(light, "switches"))


@control(Role.VISITOR)
def show(console: Console, /, slide: int) -> None:
    tray = console.session.tray
    console.put_on_stand(Stand(tray.light[among(slide, len(tray), "slide")], slide=slide))


@control(Role.VISITOR)
def touch(console: Console, /) -> None:
    """Somebody is there."""
