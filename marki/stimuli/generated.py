"""Letters, bars, shapes and speckle, drawn from the scenario."""

import math
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from marki.common.arrays import Bytes
from marki.common.random_streams import stream
from marki.errors import MarkiError, suggestion
from marki.settings.data import Data
from marki.stimuli.camera import check_tray
from marki.stimuli.idx import file_sha256
from marki.stimuli.sources import Source, spelling
from marki.stimuli.typefaces import TYPEFACES, typeface_file

_EM = 96  # pixels


def _polygon(corners: int, turn_deg: float, waist: float = 1.0) -> list[complex]:
    angles = (math.radians(turn_deg + 360 * k / corners) for k in range(corners))
    return [complex(math.sin(a), -math.cos(a)) * waist ** (k % 2) for k, a in enumerate(angles)]


_SHAPES = {
    "square": _polygon(4, 45),
    "circle": _polygon(72, 0),
    "triangle": _polygon(3, 0),
    "diamond": _polygon(4, 0),
    "hexagon": _polygon(6, 30),
    "star": _polygon(10, 0, waist=0.45),
}


def generate(data: Data, side: int) -> tuple[Source, Source | None]:
    """The pictures to train on, and any that are only to test."""
    train, test = _figures(data, side)
    if not (times := data.first_class_times):
        return train, test
    first = train.labels == (spelling(data.classes[0]) if data.classes else train.labels[0])
    return train.take(np.repeat(np.arange(len(first)), np.where(first, times, 1))), test or train


def _figures(data: Data, side: int) -> tuple[Source, Source | None]:
    """One clean picture of each figure, and those of the test typefaces."""
    if data.generate == "random":
        return _speckle(data.random_slides, side, data.seed), None
    if data.generate == "bars":
        return _bars(side), None
    if data.generate == "shapes":
        return _shapes(data.classes or list(_SHAPES)[:3], data.filled), None
    letters = data.classes or list(string.ascii_uppercase)
    test = _letters(letters, data.test_fonts) if data.test_fonts else None
    return _letters(letters, data.fonts), test


def _bars(side: int) -> Source:
    """Every position of a bar a fifth of the retina wide. What leaves one edge enters the other."""
    bar = np.zeros((side, side), np.uint8)
    bar[: max(1, round(side / 5))] = 255
    level = [np.roll(bar, row, axis=0) for row in range(side)]
    labels = ["horizontal"] * side + ["vertical"] * side
    names = [f"{label} bar {index % side}" for index, label in enumerate(labels)]
    return Source("bars", level + [b.T for b in level], np.array(labels), np.array(names))


def _speckle(count: int, side: int, seed: int) -> Source:
    """Each cell is lit, and each class dealt, by the toss of a coin. Neither class stays empty."""
    check_tray(count, side)
    chance, second = stream(seed, "speckle"), np.zeros(count, np.int64)
    while second.sum() in (0, count):
        second = chance.integers(2, size=count)
    pictures = chance.integers(2, size=(count, side, side), dtype=np.uint8) * np.uint8(255)
    names = np.array([f"speckle {number + 1}" for number in range(count)])
    return Source("speckle", list(pictures), np.array(["heads", "tails"])[np.sort(second)], names)


def _shapes(names: list[str], filled: bool) -> Source:
    pictures = []
    for name in names:
        if name not in _SHAPES:
            raise MarkiError(
                f"data.classes: there is no shape {name!r}. {suggestion(name, _SHAPES)}"
            )
        corners = [(100 + 90 * point.real, 100 + 90 * point.imag) for point in _SHAPES[name]]
        picture = Image.new("L", (200, 200))
        pen = ImageDraw.Draw(picture)
        pen.polygon(corners, fill=255 * filled)
        pen.line(corners + corners[:2], fill=255, width=15, joint="curve")
        pictures.append(np.array(picture))
    return Source("shapes", pictures, np.array(names), np.array(names))


def _letters(letters: list[str], fonts: Sequence[str | Path]) -> Source:
    pictures, names, sha256 = [], [], {}
    for font in fonts:
        title = spelling(font.name) if isinstance(font, Path) else font
        typeface = _typeface(font)
        missing = _drawn("\U0010ffff", typeface)
        for letter in letters:
            pictures.append(picture := _drawn(letter, typeface))
            if not picture.any() or np.array_equal(picture, missing):
                raise MarkiError(f"The typeface {title} has no {letter!r}. Choose another font.")
            names.append(f"{spelling(letter)} in {title}")
        if isinstance(font, Path):
            sha256[title] = file_sha256(font)
    labels = np.array([spelling(letter) for letter in letters] * len(fonts))
    return Source("letters", pictures, labels, np.array(names), sha256=sha256)


def _typeface(font: str | Path) -> ImageFont.FreeTypeFont:
    if isinstance(font, str):
        font = typeface_file(font)
    if not font.is_file():
        raise MarkiError(
            f"{font} is neither a font file nor a typeface. {suggestion(font.name, TYPEFACES)}"
        )
    try:
        return ImageFont.FreeTypeFont(font, _EM, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise MarkiError(f"Cannot read {font}: {error}. Use a TrueType or OpenType font.") from None


def _drawn(text: str, typeface: ImageFont.FreeTypeFont) -> Bytes:
    """Centred on a square that a capital nearly fills, or as much larger as the text needs."""
    left, top, right, bottom = typeface.getbbox(text[:20])
    width = int(max(_EM, right - left + 8, bottom - top + 8))
    picture = Image.new("L", (width, width))
    corner = ((width - left - right) // 2, (width - top - bottom) // 2)
    ImageDraw.Draw(picture).text(corner, text[:20], fill=255, font=typeface)
    return np.array(picture)
