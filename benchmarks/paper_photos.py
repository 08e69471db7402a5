"""Simulated photographs of pages of figures, with the place of each figure known."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

PAPERS = ("plain", "ruled", "squared", "drawn grid")
DESKS = ("none", "plain", "wood", "light")


class Conditions(NamedTuple):
    paper: str = "plain"
    desk: str = "none"
    pencil: bool = False
    shadow: bool = False
    tilt_deg: float = 0.0
    pixels: int = 1600  # along the photograph's longer side


def any_conditions(chance):
    paper, desk = str(chance.choice(PAPERS)), str(chance.choice(DESKS))
    pencil, shadow = (chance.random(2) < [0.35, 0.6]).tolist()
    pixels = int(chance.choice([1200, 1600, 2000]))
    return Conditions(paper, desk, pencil, shadow, chance.uniform(-12, 12), pixels)


def photograph_page(rows, conditions, chance):
    """A JPEG of rows of figures, each light on dark, and their boxes in reading order."""
    size = (conditions.pixels * 3 // 4, conditions.pixels)
    if len(rows[0]) > len(rows):
        size = size[::-1]
    cells = np.array([max(map(len, rows)), len(rows)])
    pitch = min(0.72 * np.array(size) / cells)
    corner = (size - pitch * cells) / 2
    cover, outlines = _write(rows, size, corner, pitch, chance)
    darkness = chance.uniform(0.65, 0.9)
    if conditions.pencil:
        darkness = chance.uniform(0.33, 0.5) * (1 + 0.15 * _texture(size, (2, 2), chance))
    sheet = (1 - darkness * cover) * (1 + 0.01 * _texture(size, (3, 3), chance))
    sheet *= 1 - _lines(conditions.paper, size, corner, pitch, cells, chance)
    sheet *= 1 - _specks(size, chance)

    to_photo = _viewpoint(size, conditions, chance)
    back = np.linalg.inv(to_photo)
    warp = (size, Image.Transform.PERSPECTIVE, (back / back[2, 2]).ravel()[:8].tolist())
    seen, on_sheet = (
        np.asarray(Image.fromarray(np.float32(x)).transform(*warp, Image.Resampling.BILINEAR))
        for x in (sheet, np.ones_like(sheet))
    )
    light = seen + (1 - on_sheet) * _desk(conditions.desk, size, chance)
    light = light * _lighting(size, conditions.shadow, chance) * chance.uniform(150, 225)
    photo = Image.fromarray(light.clip(0, 255).astype(np.uint8))
    photo = photo.filter(ImageFilter.GaussianBlur(chance.uniform(0.4, 1) * max(size) / 1600))
    noisy = np.asarray(photo) + chance.uniform(1, 4) * _texture(size, (1, 1), chance)
    file = io.BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=85)
    places = [np.c_[points, np.ones(len(points))] @ to_photo.T for points in outlines]
    places = [place[:, :2] / place[:, 2:] for place in places]
    return file.getvalue(), np.array([[*place.min(0), *place.max(0)] for place in places])


def matches(drawn, found, slack=3):
    """For each pair of boxes, whether they share over half of their area, with a little slack."""
    one, other = (np.reshape(x, (-1, 2, 2)) + np.array([[-slack], [slack]]) for x in (drawn, found))
    one = one[:, None]
    sides = np.minimum(one[..., 1, :], other[:, 1]) - np.maximum(one[..., 0, :], other[:, 0])
    shared = sides.clip(0).prod(axis=-1)
    areas = [np.diff(boxes, axis=-2).prod(axis=(-2, -1)) for boxes in (one, other)]
    return shared > (sum(areas) - shared) / 2


def _write(rows, size, corner, pitch, chance):
    """How much of each pixel the pen covers, and the points (x, y) of each figure."""
    cover, outlines = np.zeros(size[::-1], np.float32), []
    usual, thinning = chance.uniform(0.6, 0.95) * pitch, chance.uniform(70, 150)
    for row, figures in enumerate(rows):
        for column, figure in enumerate(figures):
            side = round(usual * chance.uniform(0.85, 1.1))
            large = Image.fromarray(figure).resize((side, side), Image.Resampling.BICUBIC)
            ink = ((np.asarray(large) - thinning) / 50 + 0.5).clip(0, 1)
            middle = corner + pitch * (np.array([column, row]) + 0.5 + chance.normal(0, 0.05, 2))
            x, y = (middle - side / 2).astype(int)
            place = cover[y : y + side, x : x + side]
            np.maximum(place, ink, out=place)
            outlines.append(np.argwhere(ink > 0.3)[:, ::-1] + (x, y))
    return cover, outlines


def _lines(paper, size, corner, pitch, cells, chance):
    """The share of the light that printed or drawn lines take."""
    lines = Image.new("L", (2 * size[0], 2 * size[1]))
    pen, unit = ImageDraw.Draw(lines), max(size) / 800
    if paper == "drawn grid":
        width = round(unit * chance.uniform(2, 4))
        for axis in (0, 1):
            along = np.linspace(-0.1, cells[1 - axis] + 0.1, 60)
            for line in range(cells[axis] + 1):
                waves = np.sin(along * chance.uniform(0.5, 2) + chance.uniform(0, 6))
                across = line + 0.02 * waves + chance.normal(0, 0.006) * (along - along.mean())
                points = corner + pitch * np.c_[across, along][:, :: 1 - 2 * axis]
                pen.line((2 * points).ravel().tolist(), fill=255, width=width)
        return np.asarray(lines.reduce(2)) / 255 * chance.uniform(0.4, 0.85)
    step = 2 * max(size) / (chance.uniform(25, 38) if paper == "ruled" else chance.uniform(35, 60))
    width = round(unit * chance.uniform(1.3, 2.5))
    for at in np.arange(chance.uniform(0, step), 2 * max(size), step):
        if paper != "plain":
            pen.line([0, at, lines.width, at], fill=255, width=width)
        if paper == "squared":
            pen.line([at, 0, at, lines.height], fill=255, width=width)
    if paper == "ruled":
        pen.line([corner[0], 0, corner[0], lines.height], fill=255, width=2 * width)
    return np.asarray(lines.reduce(2)) / 255 * chance.uniform(0.1, 0.28)


def _specks(size, chance):
    specks = Image.new("L", size)
    for _ in range(chance.integers(8)):
        radius = chance.uniform(0.5, 2.5) * max(size) / 1600
        ImageDraw.Draw(specks).circle((chance.random(2) * size).tolist(), radius, fill=255)
    return np.asarray(specks) / 255 * 0.6


def _viewpoint(size, conditions, chance):
    """The projection from sheet to photograph. With no desk, the sheet nearly fills the view."""
    zoom = 1.1 if conditions.desk == "none" else chance.uniform(0.7, 0.9)
    turn = zoom * np.exp(1j * np.radians(conditions.tilt_deg))
    keystone = chance.uniform(-0.12, 0.12, 2) / max(size)
    centred = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, 1]])
    view = np.array([[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [*keystone, 1]])
    return np.linalg.inv(centred) @ view @ centred


def _desk(desk, size, chance):
    if desk == "wood":
        grain = 0.15 * _texture(size, (200, 5), chance) + 0.1 * _texture(size, (25, 12), chance)
        return chance.uniform(0.25, 0.65) * (1 + grain)
    return {"none": 1.0, "plain": chance.uniform(0.1, 0.6), "light": chance.uniform(0.85, 1.1)}[
        desk
    ]


def _lighting(size, shadow, chance):
    """Light that falls off to one side and, with `shadow`, the soft edge of a hand's shadow."""
    y, x = np.ogrid[: size[1], : size[0]]
    place = (x - size[0] / 2 + 1j * (y - size[1] / 2)).astype(np.complex64) / max(size)
    towards = np.exp(2j * np.pi * chance.random(2))
    light = 0.85 + chance.uniform(0, 0.3) * (place * towards[0]).real
    if shadow:
        outside = abs(place - 0.5 * towards[1]) - chance.uniform(0.3, 0.55)
        softness = chance.uniform(0.004, 0.05)
        light *= 1 - chance.uniform(0.2, 0.5) * (0.5 - 0.5 * np.tanh(outside / softness))
    return light


def _texture(size, grain_pixels, chance):
    coarse = [whole // grain + 1 for whole, grain in zip(size, grain_pixels, strict=True)]
    noise = Image.fromarray(chance.standard_normal(coarse[::-1], np.float32))
    return np.asarray(noise.resize(size, Image.Resampling.BICUBIC))
