import pytest
from PIL import Image, ImageDraw

from marki.settings.data import Data
from marki.stimuli import load_stimuli


@pytest.fixture(scope="session")
def draw():
    """A letter F, which shows every turn and flip."""

    def draw(
        ink="black",
        ground="white",
        *,
        size=(200, 200),
        at=(60, 40),
        height=120,
        mode="RGB",
        pen=None,
    ):
        picture = Image.new(mode, size, ground)
        for stroke in ([(0, 1), (0, 0), (0.7, 0)], [(0, 0.45), (0.5, 0.45)]):
            points = [(at[0] + x * height, at[1] + y * height) for x, y in stroke]
            ImageDraw.Draw(picture).line(points, fill=ink, width=pen or max(1, height // 24))
        return picture

    return draw


@pytest.fixture(scope="session")
def load():
    return lambda framing="auto", side=20, **data: load_stimuli(
        Data(**data), framing=framing, side=side
    )
