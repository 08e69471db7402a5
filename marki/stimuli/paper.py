"""Telling ink from photographed paper, which is shaded, grainy and may lie on a desk."""

import numpy as np

from marki.arrays import Array, Bytes

_STROKE = 1 / 12  # of the picture: anything narrower is a mark, not a change of light
_RULING = 45  # grey levels: printed lines stand out from their paper by less


def ink_on_paper(grey: Bytes) -> Bytes:
    """How strongly each pixel is marked, from 0, whether in dark on light or light on dark."""
    grey = _softened(grey)
    paper = _ground(grey)
    ink = _marks(grey, paper, shaded=True)
    # Chalk is far brighter than most of its picture, and its ground keeps no trace of it.
    bright = grey > min(254, 1.2 * np.percentile(grey[::3, ::3], 60) + 10)
    if not bright.any() or _roughness(slate := _ground(~grey)) >= _roughness(paper):
        return ink
    chalk = _marks(~grey, slate, shaded=False)
    chalked, inked = chalk > chalk.max() // 2, ink > ink.max() // 2
    # A whole sheet on a dark desk is itself a light figure, but the drawing on it is meant.
    sheet = chalked.mean() > 0.2 and 0 < inked.mean() < chalked.mean() / 8
    return chalk if (chalked & bright).sum() > 0.7 * chalked.sum() and not sheet else ink


def is_blemish(figure: Bytes, grey: Bytes) -> bool:
    """Whether all that was found on a photo is dust, or faint ruling that runs off both edges."""
    dust = max(figure.shape) < max(grey.shape) / 40 - 2
    across = any(span > 0.97 * whole for span, whole in zip(figure.shape, grey.shape, strict=True))
    return dust or (across and int(figure.max()) < _RULING)


def ink_on_sheet(grey: Bytes, figure: Bytes) -> Bytes | None:
    """The marks on `figure`, if that is itself a marked sheet with a darker desk all round it."""
    if min(figure.shape) < max(grey.shape) / 5 or np.count_nonzero(figure) < figure.size / 2:
        return None
    desk, paper = np.median(grey[[0, -1]]), np.percentile(grey[::2, ::2], 98)
    light = grey > (desk + paper) / 2
    between_edges = (
        np.maximum.accumulate(light, 1) & np.maximum.accumulate(light[:, ::-1], 1)[:, ::-1]
    )
    if paper < desk + _RULING or light.sum() < 0.85 * between_edges.sum():  # a bold O is no sheet
        return None
    rim = 1 + min(figure.shape) // 25
    off_sheet = _brightest(np.pad(~between_edges, rim, constant_values=True), 2 * rim + 1)
    box = np.ix_(light.any(axis=1), light.any(axis=0))
    ink = ink_on_paper(grey[box])
    ink[off_sheet[box]] = 0
    return ink if np.count_nonzero(ink > _RULING / 2) > min(figure.shape) / 4 else None


def is_paper(grey: Bytes) -> bool:
    """Whether most of the picture is featureless, as neither a face nor a scene is."""
    step = max(1, max(grey.shape) // 32)
    rows, columns = (n // step for n in grey.shape)
    if min(rows, columns) < 3:
        return False
    blocks = grey[: rows * step, : columns * step].reshape(rows, step, columns, step)
    tones = np.median(blocks[:, :: 1 + step // 6, :, :: 1 + step // 6], axis=(1, 3))
    down, across = np.abs(np.diff(tones, 2, axis=0)), np.abs(np.diff(tones, 2, axis=1))
    smooth = np.mean(np.maximum(down[:, 1:-1], across[1:-1]) <= 4)
    shade, light = np.percentile(tones, [30, 70])
    return bool(smooth > 0.5 and (light - shade < 10 + 0.3 * light or ink_on_paper(grey).any()))


def is_graphic(grey: Bytes) -> bool:
    """Whether a picture of two tones is a figure, and not a dithered or busy scene."""
    light = grey > (int(grey.min()) + int(grey.max())) // 2
    rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean()
    crossings = np.count_nonzero(light[1:] != light[:-1]) / grey.shape[1]
    return bool(abs(rim - 0.5) > 0.4 or crossings < 6)


def _softened(grey: Bytes) -> Bytes:
    padded = np.pad(grey, 1, mode="edge").astype(np.uint16)
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:] + 8) >> 4, np.uint8)


def _ground(grey: Bytes) -> Bytes:
    """The picture without its dark marks. Shadows and desks reach the edge, and stay."""
    reach = max(2, round(max(grey.shape) * _STROKE / 2))
    padded = np.pad(grey, 2 * reach, mode="edge")
    closed = ~_brightest(~_brightest(padded, 2 * reach + 1), 2 * reach + 1)
    # A solid figure has clearly brighter paper on all four sides of it.
    step = 1 + reach // 6
    coarse = ~_brightest(np.pad(~closed, (0, step - 1), mode="edge"), step)[::step, ::step]
    around = np.full_like(coarse, 255)
    for turn in range(4):
        view = np.rot90(around, turn)
        np.minimum(view, np.maximum.accumulate(np.rot90(coarse, turn)), out=view)
    around = around.repeat(step, axis=1).repeat(step, axis=0)[: grey.shape[0], : grey.shape[1]]
    around = np.maximum(around, closed)
    return np.where(around - closed > around // 8, around, closed)


def _brightest(grey: Array, width: int) -> Array:
    """The maximum of every square window, by doubling."""
    covered = 1
    while covered < width:
        step = min(covered, width - covered)
        grey = np.maximum(grey[:-step], grey[step:])
        grey = np.maximum(grey[:, :-step], grey[:, step:])
        covered += step
    return grey


def _roughness(ground: Bytes) -> float:
    coarse = ground[::2, ::2].astype(np.float32)
    return sum(float(np.square(np.diff(coarse, axis=axis)).sum()) for axis in (0, 1))


def _marks(grey: Bytes, ground: Bytes, *, shaded: bool) -> Bytes:
    depth = ground - grey
    grain = float(np.median(depth[::3, ::3]))  # the ground is the top of the paper's own noise
    marks = (depth - np.float32(grain)) * (depth > 2 * grain + 3)
    if shaded:
        # Ink takes a share of the light that falls on it. What is far darker is not paper.
        paper = max(1.0, float(np.median(ground[::3, ::3])))
        marks *= (ground > 0.4 * paper) * (paper / np.maximum(ground, np.float32(0.6 * paper)))
    return marks.clip(0, 255).astype(np.uint8)
