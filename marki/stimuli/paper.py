"""Telling ink from photographed paper, which is shaded, grainy and may lie on a desk."""

import numpy as np

from marki.arrays import Bytes

_STROKE = 1 / 12  # of the picture: anything narrower is a mark, not a change of light
_SOLID = 0.25  # how much darker than its surroundings a wide patch must be to count as ink
_GRAIN = 4  # ink must stand this many times the paper's usual unevenness above it


def ink_on_paper(grey: Bytes) -> Bytes:
    """How strongly each pixel is marked, from 0, whether in dark on light or light on dark."""
    grey = _softened(grey)
    paper, slate = _ground(grey), _ground(~grey)
    ink, chalk = _marks(grey, paper, shaded=True), _marks(~grey, slate, shaded=False)
    # The right reading leaves a ground with no trace of the figure in it.
    if _roughness(paper) <= _roughness(slate):
        return ink
    # A whole sheet on a dark desk is itself a light figure, but the drawing on it is meant.
    sheet, drawing = (np.count_nonzero(marks > marks.max() // 2) for marks in (chalk, ink))
    return ink if sheet > grey.size / 4 and 0 < drawing < sheet / 8 else chalk


def is_paper(grey: Bytes) -> bool:
    """Whether most of the picture is featureless, as neither a face nor a scene is."""
    step = max(1, max(grey.shape) // 24)
    rows, columns = (n // step for n in grey.shape)
    if min(rows, columns) < 3:
        return False
    blocks = grey[: rows * step, : columns * step].reshape(rows, step, columns, step)
    tones = np.median(blocks, axis=(1, 3))
    down, across = np.abs(np.diff(tones, 2, axis=0)), np.abs(np.diff(tones, 2, axis=1))
    smooth = np.mean(np.maximum(down[:, 1:-1], across[1:-1]) <= 4)
    shade, light = np.percentile(tones, [30, 70])
    return bool(smooth > 0.55 and light - shade < 10 + 0.4 * light)


def is_graphic(grey: Bytes) -> bool:
    """Whether a picture of two tones is a figure, and not a dithered or busy scene."""
    light = grey > (int(grey.min()) + int(grey.max())) // 2
    rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean()
    crossings = np.count_nonzero(light[1:] != light[:-1]) / grey.shape[1]
    return bool(abs(rim - 0.5) > 0.4 or crossings < 6)


def _softened(grey: Bytes) -> Bytes:
    padded = np.pad(grey, 1, mode="edge").astype(np.uint16)
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return ((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:] + 8) >> 4).astype(np.uint8)


def _ground(grey: Bytes) -> Bytes:
    """The picture without its dark marks. Shadows and desks reach the edge, and stay."""
    reach = max(2, round(max(grey.shape) * _STROKE / 2))
    padded = np.pad(grey, 2 * reach, mode="edge")
    closed = ~_brightest(~_brightest(padded, 2 * reach + 1), 2 * reach + 1)
    # A solid figure has brighter paper on all four sides of it.
    around = np.full_like(closed, 255)
    for turn in range(4):
        view = np.rot90(around, turn)
        np.minimum(view, np.maximum.accumulate(np.rot90(closed, turn)), out=view)
    return np.where(around - closed > around // round(1 / _SOLID), around, closed)


def _brightest(grey: Bytes, width: int) -> Bytes:
    """The maximum of every square window, by doubling."""
    covered = 1
    while covered < width:
        step = min(covered, width - covered)
        grey = np.maximum(grey[:-step], grey[step:])
        grey = np.maximum(grey[:, :-step], grey[:, step:])
        covered += step
    return grey


def _roughness(ground: Bytes) -> float:
    steps = (
        np.diff(ground[::2, ::2].astype(np.float32), axis=0),
        np.diff(ground[::2, ::2].astype(np.float32), axis=1),
    )
    return sum(float(np.square(step).sum()) for step in steps)


def _marks(grey: Bytes, ground: Bytes, *, shaded: bool) -> Bytes:
    depth = ground - grey
    grain = float(np.median(depth[::3, ::3]))
    marks = depth.astype(np.float32) - grain
    marks *= depth > 2 * grain + _GRAIN
    if shaded:
        # Ink takes a share of the light that falls on it. What is far darker is not paper.
        paper = max(1.0, float(np.median(ground[::3, ::3])))
        marks *= paper / np.maximum(ground, np.float32(paper / 2))
    return marks.clip(0, 255).astype(np.uint8)
