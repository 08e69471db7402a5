"""The figures of a page, boxed and labelled on its photograph."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps, PngImagePlugin

from marki.common.arrays import Bytes
from marki.common.files import replacing
from marki.stimuli.own_output import PNG_MARK
from marki.stimuli.page import Page
from marki.stimuli.pictures import decode_picture
from marki.views.fonts import font_runs, note_missing_letters

_PHOTO_PIXELS, _SHEET_PIXELS, _LEAST_PHOTO_PIXELS = 1100, 2200, 120
_TILE, _MARGIN, _LETTERS = 64, 12, 16
_BLUE, _VERMILION, _PAPER = "#0072b2", "#d55e00", "#eceef0"


def labelled_photo(page: Page, labels: Sequence[str], pixels: int = _PHOTO_PIXELS) -> Image.Image:
    """A box round each figure, with its label above it. One without a label is crossed out."""
    photo = _photo(page.grey, pixels)
    pen, zoom = ImageDraw.Draw(photo), pixels / max(page.grey.shape) / page.scale
    boxes = [[zoom * edge for edge in figure.box] for figure in page.figures]
    height = sorted(max(box[2] - box[0], box[3] - box[1]) for box in boxes)[len(boxes) // 2]
    for (left, top, right, bottom), label in zip(boxes, labels, strict=True):
        box = left - 3, top - 3, right + 3, bottom + 3
        pen.rectangle(box, outline=_BLUE if label else _VERMILION, width=2)
        if label:
            _tag(pen, label, box[0], box[1], min(28, max(11, round(height / 4))))
        else:
            pen.line(box, _VERMILION, 2)
    return photo


def photo_sheet(pictures: Sequence[Page | str], labels: Sequence[Sequence[str]]) -> Image.Image:
    """Pages with a label for each figure, and picture files with one for the whole."""
    columns = math.ceil(math.sqrt(len(pictures)))
    pixels = min(_PHOTO_PIXELS, max(_LEAST_PHOTO_PIXELS, _SHEET_PIXELS // columns))
    photos = []
    for picture, names in zip(pictures, labels, strict=True):
        if isinstance(picture, Page):
            photos.append(labelled_photo(picture, names, pixels))
        else:
            photos.append(_photo(decode_picture(Path(picture).read_bytes(), picture), pixels))
            _tag(ImageDraw.Draw(photos[-1]), names[0], 0, 0, 8 + pixels // 30)
    width, height = (max(photo.size[axis] for photo in photos) + _MARGIN for axis in (0, 1))
    rows = math.ceil(len(photos) / columns)
    sheet = Image.new("RGB", (columns * width - _MARGIN, rows * height - _MARGIN), _PAPER)
    for number, photo in enumerate(photos):
        sheet.paste(photo, (number % columns * width, number // columns * height))
    return sheet


def contact_sheet(page: Page, labels: Sequence[str]) -> Image.Image:
    """The labelled photograph, and under it the figures of each class as they were cut."""
    photo, pitch = labelled_photo(page, labels), _TILE + _MARGIN // 2
    width = max(photo.width, _PHOTO_PIXELS * 3 // 4)
    across, top = (width - 2 * _MARGIN) // pitch, photo.height + _MARGIN
    headings, tiles = [], []
    for label in dict.fromkeys(filter(None, labels)):
        figures = [one for one, name in zip(page.figures, labels, strict=True) if name == label]
        headings.append((top, f"{label} ({len(figures)})"))
        top += 2 * _MARGIN
        for number, figure in enumerate(figures):
            corner = _MARGIN + number % across * pitch, top + number // across * pitch
            tiles.append((corner, figure.picture))
        top += math.ceil(len(figures) / across) * pitch + _MARGIN
    sheet = Image.new("RGB", (width, top), _PAPER)
    sheet.paste(photo)
    for y, heading in headings:
        _write(ImageDraw.Draw(sheet), heading, _MARGIN, y, 16, "black")
    for corner, picture in tiles:
        sheet.paste(ImageOps.pad(Image.fromarray(picture), (_TILE, _TILE), color=255), corner)
    return sheet


def save_sheet(sheet: Image.Image, path: Path) -> None:
    """As a PNG that is marked as marki's own, and so is never trained on."""
    info = PngImagePlugin.PngInfo()
    for key, text in PNG_MARK.items():
        info.add_text(key, text)
    with replacing(path) as draft:
        sheet.save(draft, "PNG", pnginfo=info, compress_level=1)


def _photo(grey: Bytes, pixels: int) -> Image.Image:
    size = [max(1, round(pixels * n / max(grey.shape))) for n in grey.shape[::-1]]
    return Image.fromarray(grey).resize(size, Image.Resampling.BILINEAR).convert("RGB")


def _tag(pen: ImageDraw.ImageDraw, label: str, left: float, bottom: float, pixels: int) -> None:
    text = label if len(label) <= _LETTERS else f"{label[: _LETTERS - 1]}…"
    top = max(0, bottom - pixels - 4)
    width = sum(_font(file, pixels).getlength(run) for run, file in font_runs(text))
    pen.rectangle((left, top, left + width + 6, top + pixels + 4), _BLUE)
    _write(pen, text, left + 3, top, pixels, "white")


def _write(
    pen: ImageDraw.ImageDraw, text: str, left: float, top: float, pixels: int, colour: str
) -> None:
    note_missing_letters([text])
    for run, file in font_runs(text):
        pen.text((left, top + pixels), run, colour, _font(file, pixels), anchor="ls")
        left += _font(file, pixels).getlength(run)


@functools.cache
def _font(file: str, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, pixels)
