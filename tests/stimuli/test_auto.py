"""`auto` takes the framing that serves the training set, and whole pictures are exposed."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from marki.common.bundled import ASSETS
from marki.stimuli import from_arrays, photograph, prepare


def stimuli_of(make, each, classes=2, **options):
    chance, labels = np.random.default_rng(0), np.arange(each * classes) % classes
    pictures = np.array([np.clip(make(label, chance), 0, 255) for label in labels], np.uint8)
    return from_arrays(pictures, labels, [str(n) for n in range(classes)], **options), pictures


def shape(square, middle, radius, ink=255, ground=0, pen=5):
    picture = Image.new("L", (120, 120), int(ground))
    box = [*(np.array(middle) - radius), *(np.array(middle) + radius)]
    draw = ImageDraw.Draw(picture)
    (draw.rectangle if square else draw.ellipse)(box, outline=int(ink), width=pen)
    return np.array(picture)


def squared(label, chance):
    paper = np.where((np.indices((120, 120)) % 19 < 2).any(axis=0), 130, 170)
    return np.minimum(paper, shape(label, chance.uniform(40, 80, 2), 28, 20, 255, 3))


def rough(label, chance):
    return shape(label, chance.uniform(40, 80, 2), 28, 20, 170, 3) + chance.normal(
        0, 12, (120, 120)
    )


def lit_by_class(label, chance):
    """The tone of the paper gives the class away, and the figures do only mostly."""
    square = label ^ (chance.random() < 0.2)
    return shape(square, chance.uniform(40, 80, 2), 28, 20, 220, 3) / (1 + label)


def left_or_right(label, chance):
    return shape(chance.integers(2), (30 + 60 * label, 60), chance.uniform(18, 26, 2), pen=9)


def small_or_large(label, chance):
    return shape(False, (60, 60), 20 + 30 * label, pen=60)


def dull_or_bright(label, chance):
    return shape(True, (60, 60), chance.uniform(30, 50, 2), 80 + 150 * label, pen=60)


@pytest.mark.parametrize(
    ("make", "each", "framing"),
    [
        (squared, 1, "fit"),
        (squared, 8, "fit"),
        (rough, 1, "fit"),
        (rough, 8, "fit"),
        (lit_by_class, 20, "fit"),
        (left_or_right, 8, "whole"),
        (small_or_large, 1, "whole"),
        (dull_or_bright, 20, "whole"),
    ],
)
def test_the_choice(make, each, framing):
    assert stimuli_of(make, each)[0].recipe.framing == framing


def test_two_squares_that_differ_in_place(load):
    assert load(train=ASSETS / "sides").recipe.framing == "whole"


def test_bitmaps_reach_the_retina_pixel_for_pixel():
    stimuli, pictures = stimuli_of(lambda n, _: 255 * np.tri(5, k=2 * n), 1, side=5)
    assert (stimuli.train.light == pictures).all()


@pytest.mark.parametrize("make", [squared, rough])
def test_one_picture_of_paper_is_fitted(make):
    assert photograph([make(0, np.random.default_rng(0)).clip(0, 255).astype("u1")])[1] == "fit"


@pytest.mark.parametrize(("ink", "ground"), [(40, 5), (230, 190)], ids=["dim", "washed out"])
def test_the_exposure_is_set_from_the_training_set_and_kept(ink, ground):
    def make(label, chance, ink=ink, ground=ground):
        return shape(label, (60, 60), 42, ink, ground, pen=18)

    stimuli, pictures = stimuli_of(make, 2, framing="whole")
    clear = stimuli_of(lambda *both: make(*both, 255, 0), 2, framing="whole")[0]
    assert clear.recipe.exposure == []
    assert np.abs(stimuli.train.light.astype(int) - clear.train.light).max() <= 4
    assert (prepare(stimuli.recipe, pictures[:1]) == stimuli.train.light[:1]).all()
    half = np.full((9, 9), (ink + ground) // 2, np.uint8)
    assert 115 < prepare(stimuli.recipe, [half]).mean() < 135
