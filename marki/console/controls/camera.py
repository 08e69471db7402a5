"""What is put before the camera."""

import io
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image
from pydantic import Base64Bytes, Field

from marki import limits
from marki.common.arrays import Bytes
from marki.console.console import Console, Stand
from marki.console.controls.registry import among, control
from marki.console.uploads import Upload, are_loose_pictures, plan_for_upload
from marki.errors import MarkiError
from marki.stimuli import decode_picture, is_blank, photograph

Uploads = Annotated[list[Upload], Field(min_length=1, max_length=limits.UPLOAD_FILES)]


@control
def draw(console: Console, /, png: Base64Bytes) -> dict[str, Any]:
    try:
        side = max(Image.open(io.BytesIO(png), formats=["PNG"]).size)
    except (OSError, Image.DecompressionBombError):
        side = 0
    if not 0 < side <= limits.DRAWING_SIDE:
        raise MarkiError(f"A drawing is a PNG of at most {limits.DRAWING_SIDE} pixels a side.")
    stand = _photographed(console, decode_picture(png, "the drawing"), "drawing")
    console.put_on_stand(stand)
    return {"stand": stand.serial}


@control
def wipe(console: Console, /) -> None:
    console.put_on_stand(Stand(np.zeros_like(console.light)))
    console.forced = None


@control
def flip(console: Console, /, cell: int, on: bool) -> None:
    """Throw one stimulus switch. The others stay as the last slide left them."""
    switches = console.light > 127
    switches.flat[among(cell, switches.size, "cell")] = on
    console.put_on_stand(Stand(switches * np.uint8(255), name="switches"))


@control
def show(console: Console, /, slide: int) -> None:
    tray = console.session.tray
    light = tray.stimuli.train.light[among(slide, len(tray), "slide")]
    console.put_on_stand(Stand(light, slide=slide, ours=False))
    console.forced = tray.word_of(slide)


@control
def upload(console: Console, /, files: Uploads, discard: bool = False) -> dict[str, Any] | None:
    """One picture goes on the stand, several into the tray, and a data set to a new machine."""
    if not are_loose_pictures(files):
        plan = plan_for_upload(files, console.overrides)
        if console.unsaved and not discard:
            return {"unsaved": True}
        console.start(plan)
        return {"message": "\n".join(plan.stimuli.notes)}
    word, files = console.forced, [file for file in files if not file.path.startswith(".")] or files
    if len(files) > 1 and word is None:
        raise MarkiError("Throw the forcing switch of the pictures' class, and drop them again.")
    lights = []
    for file in files:
        stand = _photographed(console, decode_picture(file.data, file.path), file.path)
        if is_blank(stand.light):
            raise MarkiError(f"{file.path} is blank: there is nothing on it to see.")
        lights.append(stand.light)
    console.put_on_stand(stand)
    if len(files) == 1 or word is None:
        return None
    tray = console.session.tray
    tray.add(np.stack(lights), [file.path for file in files], word)
    stand.slide = len(tray) - 1
    console.tray_changed()
    return {"message": f"{len(files)} slides of {tray.names[word]} are in the tray."}


def _photographed(console: Console, picture: Bytes, name: str) -> Stand:
    recipe = console.session.tray.stimuli.recipe
    framing: Literal["fit", "whole"] = "fit" if recipe.framing == "fit" else "whole"
    (light,), _ = photograph([picture], framing=framing, side=recipe.side, size=recipe.size)
    return Stand(light, picture, name)
