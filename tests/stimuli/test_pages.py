"""Every figure of a page is found once, in reading order, and a single figure stays whole."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageOps

from benchmarks.paper_photos import DESKS, PAPERS, Conditions, matches, photograph_page
from marki.errors import MarkiError
from marki.stimuli import find_page, photograph

RING = [(64 + 46 * np.cos(a), 64 + 46 * np.sin(a)) for a in np.arange(16) * np.pi / 8]
PARTS = {
    "i": lambda pen: (pen.line((64, 52, 64, 112), 255, 6), pen.circle((64, 22), 4, 255)),
    "=": lambda pen: [pen.line((20, y, 108, y), 255, 6) for y in (42, 86)],
    "5 with a loose bar": lambda pen: (
        pen.line((40, 22, 38, 60, 70, 56, 84, 80, 68, 106, 34, 104), 255, 6),
        pen.line((54, 18, 98, 14), 255, 6),
    ),
    "dotted ring": lambda pen: [pen.circle(point, 3.5, 255) for point in RING],
    "dashed ring": lambda pen: [
        pen.arc((18, 18, 110, 110), a, a + 22, 255, 4) for a in range(0, 360, 36)
    ],
    "die": lambda pen: (
        pen.rectangle((16, 16, 112, 112), None, 255, 4),
        [pen.circle((x, y), 8, 255) for x in (40, 88) for y in (38, 64, 90)],
    ),
    "face": lambda pen: (
        pen.circle((64, 64), 48, None, 255, 4),
        [pen.circle((x, 50), 7, None, 255, 3) for x in (46, 82)],
        pen.arc((38, 40, 90, 94), 20, 160, 255, 4),
    ),
    "bar": lambda pen: pen.line((20, 64, 108, 64), 255, 6),
    "disc": lambda pen: pen.circle((64, 64), 36, 255),
}


def part(name):
    picture = Image.new("L", (128, 128))
    PARTS[name](ImageDraw.Draw(picture))
    return np.array(picture)


def simulated(rows, **conditions):
    chance = np.random.default_rng(0)
    jpeg, boxes = photograph_page(rows, Conditions(pixels=1200, **conditions), chance)
    return Image.open(io.BytesIO(jpeg)), boxes


def is_exactly(page, boxes):
    same = matches(boxes, [figure.box for figure in page.figures])
    return page.several and np.array_equal(same, np.eye(len(boxes)))


def counts(page):
    return [len(row) for row in page.rows]


@pytest.fixture(scope="module")
def digits(write):
    glyphs = [
        ~np.array(ImageOps.pad(write(d, margin=12), (96, 96), color=255)) for d in "0123456789"
    ]
    return [glyphs[:5], glyphs[5:], glyphs[2:7]]


@pytest.mark.parametrize("pencil", [False, True], ids=["pen", "pencil"])
@pytest.mark.parametrize(("paper", "desk"), [*zip(PAPERS * 2, DESKS + DESKS[::-1], strict=True)])
def test_a_tilted_and_shaded_page(digits, paper, desk, pencil):
    tilt_deg = 11 if pencil else -8
    photo, boxes = simulated(
        digits, paper=paper, desk=desk, pencil=pencil, shadow=True, tilt_deg=tilt_deg
    )
    page = find_page(photo)
    assert is_exactly(page, boxes) and counts(page) == [5, 5, 5]


def test_figures_come_upright_and_without_the_ruling(digits):
    page = find_page(simulated(digits, paper="squared", tilt_deg=15, desk="plain")[0])
    cut = photograph([figure.picture for figure in page.figures], framing="fit")[0] > 115
    clean = photograph([one for row in digits for one in row], framing="fit")[0] > 115
    assert ((cut & clean).sum((1, 2)) / (cut | clean).sum((1, 2))).min() > 0.6


@pytest.mark.parametrize("name", PARTS)
def test_a_figure_of_parts_is_one_alone_and_in_rows(name, digits):
    assert not find_page(~part(name)).several
    row = [part(name)] * 5
    for photo, boxes in (simulated([row, row]), simulated([digits[0], row], paper="ruled")):
        assert is_exactly(find_page(photo), boxes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("11", [2]),
        ("2024", [4]),
        ("7-2=5", [5]),
        ("1\n7\n4", [1, 1, 1]),
        ("AB\nCDEF\nG", [2, 4, 1]),
    ],
)
def test_close_writing(write, text, rows):
    for picture in (write(text), ImageOps.invert(write(text))):
        page = find_page(picture)
        assert page.several and counts(page) == rows


def test_a_gap_keeps_words_whole(write):
    assert counts(find_page(write("cat    dog\n\nhen    ox"), gap=0.6)) == [2, 2]


@pytest.mark.parametrize(
    "add",
    [
        lambda pen: [pen.circle((50, y), 16, 30) for y in (200, 450, 700)],
        lambda pen: pen.line((1130, 150, 1160, 750), 25, 20),
        lambda pen: pen.rectangle((110, 130, 1090, 770), None, 30, 3),
        lambda pen: pen.ellipse((-80, 700, 90, 800), 60),
    ],
    ids=["punched holes", "a pen", "a frame", "a thumb"],
)
def test_what_is_no_figure(digits, add):
    photo, boxes = simulated(digits)
    add(ImageDraw.Draw(photo))
    assert is_exactly(find_page(photo), boxes)


def test_boxes_are_in_the_pixels_of_the_upright_picture(write, tmp_path):
    photo = Image.new("L", (4400, 3000), 255)
    for left in (500, 3000):
        photo.paste(write("8", size=400, margin=0), (left, 2000))
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save(tmp_path / "page.jpg", exif=exif)
    left, top, right, bottom = ImageOps.invert(photo.crop((0, 0, 2000, 3000))).getbbox()
    found = [figure.box for figure in find_page(tmp_path / "page.jpg").figures]
    expected = [(left + x, top, right + x, bottom) for x in (0, 2500)]
    assert np.abs(np.subtract(found, expected)).max() <= 8


def test_too_many_marks_are_refused():
    speckles = np.kron(np.random.default_rng(0).random((300, 300)) < 0.15, np.ones((6, 6)))
    with pytest.raises(MarkiError, match="over 4,000 separate marks"):
        find_page(speckles)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=24)), st.integers(1, 12))
def test_any_picture_gives_boxes_within_it(blocks, zoom):
    picture = blocks.repeat(zoom, 0).repeat(zoom, 1)
    for left, top, right, bottom in (figure.box for figure in find_page(picture).figures):
        assert 0 <= left < right <= picture.shape[1] and 0 <= top < bottom <= picture.shape[0]


def test_real_pages(reference_data):
    keypad = [3, 3, 3, 1]
    found = {file.stem: counts(find_page(file)) for file in reference_data.glob("photos/pages/*")}
    assert found == {"one-row": [9], "word-1": [6], "word-2": [4]} | dict.fromkeys(
        ["dim-paper", "grey-paper", "tablet"], keypad
    )


def test_no_real_letter_is_split(reference_data):
    letters = sorted(reference_data.glob("omniglot-latin/images/[ijkt]/*"))
    assert len(letters) == 80 and not any(find_page(file).several for file in letters)
