"""Generated figures, and how copies vary."""

import shutil
import string
from pathlib import Path
from typing import get_args

import matplotlib
import numpy as np
import pytest
from pydantic import ValidationError
from scipy import ndimage

from marki.common.bundled import ASSETS
from marki.errors import MarkiError
from marki.settings.data import Data, Typeface
from marki.stimuli import decode, load_stimuli, unvaried, vary


@pytest.mark.parametrize("font", get_args(Typeface))
def test_every_typeface_has_26_distinct_capitals(load, font):
    alphabet = load(generate="letters", fonts=font)
    assert alphabet.recipe.classes == list(string.ascii_uppercase) and alphabet.test is None
    assert len(np.unique(alphabet.train.light > 115, axis=0)) == 26


def test_a_font_file_and_a_test_typeface(load, tmp_path):
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf"), tmp_path / "my.ttf")
    stimuli = load(
        generate="letters",
        classes=["X", "E"],
        fonts=["sans", tmp_path / "my.ttf"],
        test_fonts="serif",
    )
    assert stimuli.train.names.tolist() == ["X in sans", "E in sans", "X in my.ttf", "E in my.ttf"]
    assert (stimuli.test.light == stimuli.train.light[2:]).all()
    assert list(stimuli.sha256) == ["train/my.ttf"]


def test_bars_wrap_round_the_retina(load):
    bars = load(generate="bars").train
    level = [[[(row - top) % 20 < 4] * 20 for row in range(20)] for top in range(20)]
    assert (bars.light == 255 * np.concatenate([level, np.transpose(level, (0, 2, 1))])).all()
    shifted = load(generate="bars", shift_cells=9).train.light
    assert (shifted != bars.light).any() and (shifted.sum(axis=(1, 2)) == 80 * 255).all()


def test_shapes_have_their_areas(load):
    solid = (
        load(generate="shapes", filled=True, side=100).train.light.sum(axis=(1, 2)) / 255 / 80**2
    )
    assert solid == pytest.approx([1, np.pi / 4, 0.5], abs=0.04)
    assert not load(generate="shapes").train.light[:, 10, 10].any()


def test_shifts_cover_their_range_and_survive_framing(load):
    settings = {"train": ASSETS / "shapes/test", "train_per_class": 1, "size": 0.6}
    clean = load(**settings).train.light[0]
    moved = load(**settings, copies=300, shift_cells=2).train.light[::3]
    expected = {
        np.roll(clean, (y, x), (0, 1)).tobytes() for y in range(-2, 3) for x in range(-2, 3)
    }
    assert {slide.tobytes() for slide in moved} == expected


def test_rotation_and_scale_cover_their_ranges(load):
    settings = {"generate": "letters", "classes": ["I", "O"], "size": 0.7, "side": 60}
    clean = load(**settings).train.light[0]
    angles = np.arange(-40, 41)
    turned = np.stack([ndimage.rotate(clean, a, reshape=False, order=1) for a in angles]).astype(
        int
    )
    slides = load(**settings, copies=60, rotation_deg=30).train.light[::2]
    errors = np.abs(slides[:, None] - turned).mean(axis=(2, 3))
    found = angles[errors.argmin(axis=1)]
    assert errors.min(axis=1).max() < 0.5
    assert -30 <= found.min() < -24 and 24 < found.max() <= 30
    areas = load(**settings, copies=100, scale=0.2).train.light[::2].sum(axis=(1, 2)) / clean.sum()
    assert np.sqrt([areas.min(), areas.max()]) == pytest.approx([0.8, 1.2], abs=0.03)


def test_noise_reverses_its_share_of_cells(load):
    clean = load(generate="bars").train.light
    noisy = load(generate="bars", noise=0.1, test_noise=0.3)
    reversed_ = [tray.light != clean for tray in (noisy.train, noisy.test)]
    assert [cells.mean() for cells in reversed_] == pytest.approx([0.1, 0.3], abs=0.015)
    assert (reversed_[0] & reversed_[1]).mean() == pytest.approx(0.03, abs=0.01)  # independent


def test_one_decoding_serves_every_variation():
    quiet = Data(train=ASSETS / "shapes/test", holdout=0.5)
    noisy = quiet.model_copy(update={"noise": 0.2, "copies": 3, "rotation_deg": 9.0})
    assert unvaried(noisy) == quiet
    clean = decode(quiet, framing="auto")
    for data in (noisy, quiet):
        varied, direct = vary(clean, data), load_stimuli(data, framing="auto")
        assert np.array_equal(varied.train.light, direct.train.light)
        assert not set(varied.train.names) & set(varied.test.names)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Set data.train or data.generate"),
        ({"generate": "letters", "fonts": "serif-blod"}, "Did you mean serif-bold"),
        ({"generate": "letters", "fonts": ASSETS / "iris.csv"}, "Use a TrueType"),
        ({"generate": "letters", "classes": ["A", "猫"]}, "sans-bold has no '猫'"),
        ({"generate": "shapes", "classes": ["sqare", "star"]}, "Did you mean square"),
        ({"generate": "shapes", "holdout": 0.5}, "none can be set aside"),
        ({"generate": "letters", "copies": 1_000_000}, "26,000,000 slides are over the limit"),
    ],
)
def test_refusals(load, settings, message):
    with pytest.raises(MarkiError, match=message):
        load(**settings)


@pytest.mark.parametrize(
    "settings",
    [{"train": "a", "generate": "bars"}, {"test": "a", "holdout": 0.2}, {"test_fonts": "sans"}],
)
def test_settings_that_contradict_each_other(settings):
    with pytest.raises(ValidationError, match=r"data\."):
        Data(**settings)
