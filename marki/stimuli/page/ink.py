"""The ink on a page, free of its lighting and of the desk round it."""

import numpy as np
import scipy
from PIL import Image, ImageFilter

from marki.common.arrays import Array, Bools, Bytes
from marki.stimuli.page.marks import weighted_median
from marki.stimuli.paper import softened, without_marks

_SMALL_PIXELS = 240  # along the longer side of the copy in which the ground is found
_COARSE_PIXELS = 30  # and of the one in which a patch is wider than any stroke
_SOLID = 0.25  # an enclosed patch that takes this share of the light is a filled figure,
_MOST_SOLID = 0.3  # unless it covers so much of the picture: then it is dark paper on a light desk
_CHALK_ODDS = 1.4  # marks are dark, unless the signs of light ones are this much stronger
_GRAIN_SIGMAS, _LEAST_INK = 4, 6  # ink stands out from the paper's grain by this, of 255

_DEEPEST_SHADE = 0.3  # of the sheet's light: what is darker is not paper
_ROUGHER, _ROUGH = 1.5, 9  # nor is what has this many times its grain, and this much more
_LEAST_DESK = 0.03  # of the picture: less is a bold stroke at its edge
_PATCH = 11  # pixels of the small copy: enough for bare paper to outnumber the ink


def sheet_step(grey: Bytes) -> int:
    return 1 + int(max(grey.shape)) // _SMALL_PIXELS


def ink_on_page(grey: Bytes) -> tuple[Bytes, Bools, int]:
    """The share of the light that each pixel takes, to 255; the sheet; and the level of its grain.

    The sheet is a small map, with a pixel for every `sheet_step`.
    """
    step = sheet_step(grey)
    small = np.asarray(Image.fromarray(grey).reduce(step))
    if _is_light_on_dark(small):
        grey, small = ~grey, ~small
    ground = without_marks(small, _SOLID)
    if np.mean(small < (1 - _SOLID) * ground) > _MOST_SOLID:
        ground = without_marks(small, solid=1)
    left = softened(grey) * np.float32(255)
    left /= _enlarged(np.maximum(ground, 1), grey.shape, step, Image.Resampling.BILINEAR)
    # The ground follows the paper's lighter patches, so bare paper takes a little light too.
    sample = left[step // 2 :: step, step // 2 :: step]
    sample = np.pad(sample, [(0, n) for n in np.subtract(ground.shape, sample.shape)], "edge")
    sheet = _sheet(ground, sample)
    bare, lighter = np.percentile(sample[sheet], [50, 84])
    ink = np.subtract(np.float32(bare), left, out=left).clip(0, 255, out=left).astype(np.uint8)
    ink *= _enlarged(sheet.view(np.uint8), grey.shape, step, Image.Resampling.NEAREST)
    return ink, sheet, int(_LEAST_INK + _GRAIN_SIGMAS * (lighter - bare))


def _is_light_on_dark(small: Bytes) -> bool:
    """Whether the picture's broad tones are more nearly left by removing light marks than dark."""
    width = 3 + max(small.shape) // 12
    lighter, darker = (
        scipy.ndimage.grey_closing(small, width),
        scipy.ndimage.grey_opening(small, width),
    )
    coarse = Image.fromarray(small).reduce(1 + max(small.shape) // _COARSE_PIXELS)
    broad = coarse.filter(ImageFilter.MedianFilter(_PATCH)).resize(small.shape[::-1])
    marks = (lighter - darker).astype(np.float32)
    votes = _middle(small) * marks**2 * (darker + marks / 2 - np.asarray(broad))
    return bool(votes.clip(min=0).sum() > -_CHALK_ODDS * votes.clip(max=0).sum())


def _sheet(ground: Bytes, sample: Array) -> Bools:
    """Where the ground is about as smooth as in the light middle of the picture, and not dark."""
    depth = Image.fromarray((255 - sample).clip(0).astype(np.uint8))
    grain = np.asarray(depth.filter(ImageFilter.RankFilter(_PATCH, _PATCH**2 // 3)))
    weights = _middle(ground) * ground ** np.float32(2) + 1e-9
    light, usual = (weighted_median(x.ravel(), weights.ravel()) for x in (ground, grain))
    paper = (ground >= _DEEPEST_SHADE * light) & (grain < _ROUGHER * usual + _ROUGH)
    paper = scipy.ndimage.binary_fill_holes(paper)
    # The filter reaches a little way onto the desk, and leaves islands there.
    sheet: Bools = scipy.ndimage.maximum_filter(
        scipy.ndimage.minimum_filter(paper, _PATCH + 4), _PATCH - 2
    )
    return sheet if 0 < sheet.mean() < 1 - _LEAST_DESK else np.ones_like(sheet)


def _middle(small: Bytes) -> Array:
    """Weights that fall off towards the edge, where a desk would be."""
    return np.outer(*(np.hanning(n + 2)[1:-1] for n in small.shape))


def _enlarged(small: Bytes, shape: tuple[int, ...], step: int, how: Image.Resampling) -> Bytes:
    box = (0, 0, shape[1] / step, shape[0] / step)
    return np.asarray(Image.fromarray(small).resize((shape[1], shape[0]), how, box))
