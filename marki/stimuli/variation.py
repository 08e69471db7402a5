"""Copies of clean slides: shifted, turned, scaled and speckled."""

import math
from dataclasses import replace

import numpy as np

from marki.common.arrays import Bytes, Floats
from marki.common.compiled import compiled
from marki.common.random_streams import stream
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.camera import check_tray
from marki.stimuli.slides import Slides, Stimuli

_VARYING = (
    *("copies", "test_copies", "noise", "test_noise"),
    *("shift_cells", "rotation_deg", "scale", "move_test"),
)
_DARK, _EXTENDED, _WRAPPED = range(3)  # what lies beyond the slide's edge


def unvaried(data: Data) -> Data:
    """The settings that `decode` depends on: where these are equal, decode once."""
    return data.model_copy(update={name: Data.model_fields[name].default for name in _VARYING})


def vary(clean: Stimuli, data: Data) -> Stimuli:
    """The slides that a scenario asks for, from the clean ones that `decode` made."""
    framing, test, notes = clean.recipe.framing, clean.test, clean.notes
    if framing == "switches" and data.moves:
        raise MarkiError(
            "A table's bars cannot be moved. Remove data.shift_cells, data.rotation_deg and "
            "data.scale; data.noise does apply."
        )
    if test is None and (data.test_copies or data.test_noise is not None):
        test = clean.train
        notes = [*notes, "The test slides are fresh copies of the training stimuli."]
    test_copies = data.test_copies or 1
    check_tray(len(clean.train) * data.copies + len(test or ()) * test_copies, clean.recipe.side)
    beyond = _WRAPPED if data.generate == "bars" else _EXTENDED if framing == "whole" else _DARK
    train = _copies(clean.train, "training", data.copies, data.noise, data, beyond)
    if test is not None:
        noise = data.noise if data.test_noise is None else data.test_noise
        test = _copies(test, "test", test_copies, noise, data, beyond)
    if data.copies > 1 or (test is not None and test_copies > 1):
        tested = f" and {len(test):,} to test" if test is not None else ""
        notes = [*notes, f"With copies, {len(train):,} slides to train on{tested}."]
    return replace(clean, train=train, test=test, notes=notes)


def _copies(clean: Slides, role: str, copies: int, noise: float, data: Data, beyond: int) -> Slides:
    moves = data.moves and (role == "training" or data.move_test)
    if copies == 1 and not noise and not moves:
        return clean
    which = np.tile(np.arange(len(clean)), copies)  # the first round keeps the originals' indices
    light = clean.light[which]
    if moves:
        draws = stream(data.seed, f"{role} poses").uniform(-1, 1, (len(light), 4))
        poses = np.column_stack(
            [
                np.rint(draws[:, :2] * (data.shift_cells + 0.5)),
                draws[:, 2] * math.radians(data.rotation_deg),
                draws[:, 3] * data.scale + 1,
            ]
        )
        _pose(np.ascontiguousarray(clean.light), poses, beyond, light)
    if noise:
        chance, cells = stream(data.seed, f"{role} noise"), light.reshape(-1)
        for start in range(0, len(cells), 2**20):
            part = cells[start : start + 2**20]
            part ^= np.uint8(255) * (chance.random(len(part), np.float32) < noise)
    columns = None if clean.columns is None else clean.columns[which]
    return Slides(light, clean.labels[which], clean.names[which], columns, clean.originals)


@compiled(allocates=False)
def _pose(clean: Bytes, poses: Floats, beyond: int, light: Bytes) -> None:
    """Each pose is a shift down, a shift across, an angle and a magnification.

    On slides this small, SciPy and Pillow take three or four times as long.
    """
    side = light.shape[1]
    middle = (side - 1) / 2
    for slide in range(len(light)):
        cos = math.cos(poses[slide, 2]) / poses[slide, 3]
        sin = math.sin(poses[slide, 2]) / poses[slide, 3]
        source = slide % len(clean)
        for row in range(side):
            for column in range(side):
                down, across = row - middle - poses[slide, 0], column - middle - poses[slide, 1]
                y, x = middle + cos * down - sin * across, middle + sin * down + cos * across
                total = 0.5
                for v in range(math.floor(y), math.floor(y) + 2):
                    for u in range(math.floor(x), math.floor(x) + 2):
                        i, j = min(max(v, 0), side - 1), min(max(u, 0), side - 1)
                        if beyond == _WRAPPED:
                            i, j = v % side, u % side
                        if beyond != _DARK or (i == v and j == u):
                            total += clean[source, i, j] * (1 - abs(y - v)) * (1 - abs(x - u))
                light[slide, row, column] = total
