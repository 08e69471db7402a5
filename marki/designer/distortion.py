"""An endless supply of training slides as the S-units see them, each distorted anew."""

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.common.compiled import compiled
from marki.stimuli.slides import Slides

# A point (y, x), from -1 to 1 across the retina, moves by a random mix of 1, y, x, yx, yy and xx:
# a shift, a turn, shear and stretch, and a bend. These are the spreads, downward and across.
_SPREAD = np.array(
    [[0.075, 0.08, 0.12, 0.05, 0.05, 0.05], [0.075, 0.12, 0.08, 0.05, 0.05, 0.05]], np.float32
)
_THRESHOLD_SPREAD = 0.2  # thickens and thins the strokes, as unequal photocells do
_SAMPLE = 2048


class DistortedSlides:
    def __init__(
        self, slides: Slides, lit_above: float, distortion: float, chance: np.random.Generator
    ) -> None:
        self._slides, self._chance = slides, chance
        self._light = np.ascontiguousarray(slides.light)
        self._lit_above = 255 * lit_above
        # The more slides there are, the less variety has to be invented.
        self._strength = distortion * 1.3 * min(2000 / len(slides), 1) ** 0.25

        side = slides.light.shape[1]
        radius = (side - 1) / 2
        self._grid = np.indices((side, side), np.float32).reshape(2, -1)
        y, x = self._grid / radius - 1
        self._moves = radius * np.stack([y**0, y, x, y * x, y * y - 1 / 3, x * x - 1 / 3])

        some = slides.light[chance.permutation(len(slides))[:_SAMPLE]]
        self.sample: Bools = some.reshape(len(some), -1) > self._lit_above
        """(slide, cell): undistorted slides, enough to tell what is usual."""

    def show(self, count: int) -> tuple[Bools, Ints]:
        """The S-units, as (slide, cell), and the classes of slides drawn at random."""
        which = self._chance.integers(len(self._slides), size=count)
        mix = self._chance.standard_normal((count, *_SPREAD.shape), np.float32)
        points = self._grid + (self._strength * _SPREAD * mix) @ self._moves
        light = np.empty((count, points.shape[2]), np.float32)
        _look_at(self._light, which, points.clip(0, self._grid.max() - 1e-4), light)
        drift = self._strength * _THRESHOLD_SPREAD * self._chance.standard_normal((count, 1))
        return light > self._lit_above * np.exp(drift), self._slides.labels[which]


@compiled(reorder_sums=True, allocates=False)
def _look_at(slides: Bytes, which: Ints, points: Floats, light: Floats) -> None:
    """Bilinear interpolation, ten times as fast as `scipy.ndimage.map_coordinates`."""
    one = np.uint32(1)  # unsigned indices spare numba its check for negative ones
    for n in range(len(which)):
        slide = slides[which[n]]
        for cell in range(light.shape[1]):
            i, j = np.uint32(points[n, 0, cell]), np.uint32(points[n, 1, cell])
            down, across = points[n, 0, cell] - i, points[n, 1, cell] - j
            upper = slide[i, j] * (1 - across) + slide[i, j + one] * across
            lower = slide[i + one, j] * (1 - across) + slide[i + one, j + one] * across
            light[n, cell] = upper * (1 - down) + lower * down
