"""However a figure was drawn or photographed, `fit` lights the same cells."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageOps

from marki.common.bundled import ASSETS
from marki.stimuli import is_blank, photograph


def lit(picture, framing="auto", **options):
    light, chosen = photograph([picture], framing=framing, **options)
    assert chosen == "fit"
    return light[0] > 115


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


def extent(cells):
    return tuple(np.ptp(axis) + 1 for axis in np.nonzero(cells))


@pytest.mark.parametrize(
    "how",
    [
        {"ink": "white", "ground": "black"},
        {"ink": "blue"},
        {"ink": "yellow"},
        {"ink": (222, 222, 222), "ground": (240, 240, 240)},
        {"ink": "white", "ground": "darkgreen"},
        {"height": 40, "at": (150, 20)},
        {"size": (900, 300), "at": (20, 150)},
        {"size": (4000, 3000), "at": (3000, 500), "height": 60},
        {"size": (4000, 3000), "at": (900, 500), "height": 2000, "pen": 1, "mode": "1"},
        {"size": (88, 123), "at": (2, 2)},
    ],
    ids=str,
)
def test_the_same_lit_figure(draw, how):
    assert overlap(lit(draw(**how)), lit(draw())) > 0.8


@pytest.mark.parametrize("side", [20, 40, 128])
def test_aspect_is_kept_and_the_figure_centred(side):
    picture = Image.new("L", (300, 200), 255)
    picture.paste(0, (30, 20, 190, 100))
    expected = np.zeros((side, side), bool)
    top, left = round(0.3 * side), round(0.1 * side)
    expected[top:-top, left:-left] = True
    assert overlap(lit(picture, side=side), expected) > 0.95


@pytest.mark.parametrize("pen", [1, 3, 9])
def test_a_stroke_is_bright_and_two_cells_wide(pen):
    picture = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(picture).ellipse([50, 50, 350, 350], outline=0, width=pen)
    across = photograph([picture], framing="fit")[0][0, 10, :10] / 255
    assert across.max() > 0.9
    assert 1.6 < across.sum() < 2.6


def photo(figure, seed, desk, grain):
    """Ruled grey paper, shaded on the left, with a speck in a corner."""
    page = Image.new("L", figure.size, 200)
    pen = ImageDraw.Draw(page)
    for y in range(0, page.height, 50):
        pen.line([(0, y), (page.width, y + 20)], fill=182, width=2)
    pen.ellipse([60, 780, 72, 792], fill=20)
    for box in desk:
        pen.rectangle(box, fill=70)
    page.paste(60, mask=ImageOps.invert(figure.convert("L")))
    light = np.array(page) * np.linspace(0.5, 1, page.width)
    return (
        (light + np.random.default_rng(seed).normal(0, grain, light.shape))
        .clip(0, 255)
        .astype("u1")
    )


LEFT, RIGHT = (0, 0, 40, 900), (1090, 0, 1200, 900)
TOP, BOTTOM = (0, 0, 1200, 50), (0, 850, 1200, 900)


@pytest.mark.parametrize("grain", [0, 6])
@pytest.mark.parametrize("desk", [[], [LEFT], [RIGHT], [TOP, RIGHT], [LEFT, RIGHT, TOP, BOTTOM]])
def test_a_phone_photo_gives_the_figure_alone(draw, desk, grain):
    figure = draw(size=(1200, 900), at=(400, 220), height=400, pen=7)
    assert overlap(lit(photo(figure, 1, desk, grain)), lit(draw())) > 0.8


@pytest.mark.parametrize("grain", [0, 4])
@pytest.mark.parametrize(
    "corners",
    [
        [(250, 80), (950, 110), (930, 830), (220, 800)],
        [(400, 200), (800, 210), (790, 700), (390, 690)],
        [(330, 90), (930, 200), (830, 820), (220, 700)],
    ],
)
def test_a_whole_sheet_on_a_desk_gives_the_figure_alone(draw, corners, grain):
    desk = Image.new("L", (1200, 900), 50)
    ImageDraw.Draw(desk).polygon(corners, fill=215)
    desk.paste(
        40, mask=ImageOps.invert(draw(size=desk.size, at=(480, 300), height=260, pen=6, mode="L"))
    )
    picture = np.array(desk) + np.random.default_rng(0).normal(0, grain, (900, 1200))
    assert overlap(lit(picture.clip(0, 255).astype("u1")), lit(draw())) > 0.8


@pytest.mark.parametrize("hole", [None, (110, 110, 190, 190)])
@pytest.mark.parametrize("shape", ["rectangle", "ellipse"])
def test_a_light_solid_figure_is_not_taken_for_a_sheet(shape, hole):
    picture = Image.new("L", (300, 300), 30)
    getattr(ImageDraw.Draw(picture), shape)((60, 60, 240, 240), fill=230)
    if hole:
        ImageDraw.Draw(picture).rectangle(hole, fill=30)
    assert overlap(lit(picture), lit(ImageOps.invert(picture))) > 0.95


def test_ruling_or_a_speck_alone_is_blank():
    ruled, specked = Image.new("L", (1200, 900), 196), Image.new("L", (1200, 900), 196)
    for y in range(0, 900, 40):
        ImageDraw.Draw(ruled).line([(0, y), (1200, y)], fill=174, width=2)
    ImageDraw.Draw(specked).ellipse([80, 80, 85, 85], fill=60)
    assert is_blank(photograph([ruled, specked], framing="fit")[0]).all()


def test_a_solid_figure_on_paper_stays_solid():
    figure = Image.new("L", (1200, 900), 255)
    ImageDraw.Draw(figure).ellipse([400, 200, 900, 700], fill=0)
    assert overlap(lit(photo(figure, 2, [RIGHT], 4)), lit(figure)) > 0.9


def test_chalk_on_an_unevenly_lit_board(draw):
    board = np.array(draw(230, 70, size=(600, 400), at=(250, 90), height=220, mode="L"))
    assert overlap(lit((board * np.linspace(0.6, 1, 600)).astype("u1")), lit(draw())) > 0.8


@pytest.mark.parametrize("edges", [[(0, 0, 12, 200)], [(0, 0, 9, 200), (0, 190, 200, 200)]])
def test_a_scanners_black_edge_is_left_out(draw, edges):
    scan = draw()
    for box in edges:
        scan.paste("black", box)
    assert overlap(lit(scan), lit(draw())) > 0.9


@pytest.mark.parametrize(
    "parts",
    [
        [(96, 80, 104, 170), (95, 45, 105, 55)],
        [(40, 70, 160, 76), (40, 124, 160, 130)],
        [(20, 10, 180, 18), (40, 96, 160, 104), (20, 182, 180, 190)],
    ],
    ids=["i", "equals", "three strokes near the edges"],
)
def test_a_figure_keeps_its_separate_parts(parts):
    picture = Image.new("L", (200, 200), 255)
    for box in parts:
        picture.paste(0, box)
    rows = lit(picture).any(axis=1).astype(int)
    assert (np.diff(rows, prepend=0) == 1).sum() == len(parts)


def test_blank_pictures_are_known_to_be_blank(draw):
    empty = Image.new("L", (1200, 900), 255)
    blanks = [empty, Image.new("RGBA", (50, 50)), np.zeros((1, 1)), photo(empty, 3, [RIGHT], 5)]
    assert is_blank(photograph([*blanks, draw()])[0]).tolist() == [True] * 4 + [False]
    assert is_blank(photograph([empty, draw()], framing="whole")[0]).tolist() == [True, False]


@pytest.mark.parametrize("shape", [(20, 20), (60, 100), (200, 40)])
def test_whole_is_the_mean_over_each_cell(shape):
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    means = picture.reshape(20, shape[0] // 20, 20, shape[1] // 20).mean(axis=(1, 3))
    assert np.abs(photograph([picture], framing="whole")[0][0] - means).max() <= 0.51


def test_size_shrinks_the_figure_but_not_its_strokes(draw):
    small = lit(draw(), size=0.6)
    assert extent(small)[0] in (9, 10, 11)
    assert small[np.nonzero(small)[0].max() - 1].sum() == 2


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=80)), st.integers(1, 30))
def test_any_picture_is_framed_dark_or_well_lit(picture, side):
    untouched = picture.copy()
    light = photograph([picture], framing="fit", side=side)[0]
    assert light.max() in (0, 255)
    assert (picture == untouched).all()


def test_the_awkward_samples_show_outlines():
    for path in (ASSETS / "samples").iterdir():
        cells = lit(path)
        assert max(extent(cells)) in (15, 16, 17) and 50 < cells.sum() < 130, path
        assert not cells[9:11, 9:11].any(), path


def test_auto_follows_the_majority(draw, reference_data):
    scenes = sorted((reference_data / "formats/exif-orientation").glob("*_1.jpg"))
    face = reference_data / "formats/pillow/hopper.png"
    assert photograph([*scenes, face, draw(), draw()])[1] == "whole"
    assert photograph([face, draw(), draw()])[1] == "fit"


def test_a_real_photo_of_ruled_paper(reference_data):
    arrow = lit(reference_data / "formats/heic/arrow.heic")
    widths = [np.ptp(np.flatnonzero(row)) + 1 for row in arrow if row.any()]
    assert widths[0] < widths[-1] < max(widths)  # tip, shaft, barbs


def test_no_omniglot_letter_is_blank(load, reference_data):
    letters = load(train=reference_data / "omniglot-latin")
    assert (letters.recipe.framing, len(letters.train)) == ("fit", 520)
    assert (letters.train.light > 128).sum(axis=(1, 2)).min() >= 15


@pytest.mark.parametrize("side", [32, 48, 64, 65, 100])
def test_black_bars_round_a_small_photo_are_left_out(draw, side):
    picture = draw(30, 170, mode="L", pen=9)
    for box in [(0, 0, 200, 14), (0, 186, 200, 200)]:
        picture.paste(0, box)
    assert overlap(lit(picture.resize((side, side)), "fit"), lit(draw())) > 0.65


@pytest.mark.parametrize("paper", [255, 190])
@pytest.mark.parametrize("left", [60, 117], ids=["with a margin", "to the edge"])
def test_a_stroke_that_fades_is_kept(draw, paper, left):
    cover = np.array(draw(255, 0, mode="L", at=(left, 40), pen=10)) / 255
    darkness = np.interp(np.arange(200), [60, 150], [0.2, 0.9])[:, None]
    faded = (paper * (1 - cover * darkness)).astype("u1")
    assert overlap(lit(faded), lit(draw(pen=10))) > 0.75
