"""What `auto` chooses, and the exposure of whole pictures."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.stimuli.figure import ink_on_flat

Choice = Literal["fit", "whole"]
Request = Literal["auto", "fit", "whole"]

# Judging by appearance.
_JUDGED = 25  # pictures of a set
_BITMAP_PIXELS = 20  # a picture of two tones that is no larger was set pixel by pixel
_PLAIN_RIM = 0.9  # of a graphic's rim is of one tone, or
_FEW_CROSSINGS = 6  # a line down it meets fewer edges than this; a dithered scene has more
_COARSE_PIXELS, _MARK_PIXELS = 64, 7  # in so small a copy, a median this wide leaves bare paper
_SMOOTH, _SMOOTH_AREA = 0.02, 0.47  # its tone bends by less than this share, over so much of it

# Trying both.
_TRIED, _LEAST_TRIED_PER_CLASS = 500, 10
_LIT = 0.45 * 255  # where an S-unit switches by default
_LEAST_GAIN = 0.02  # of the pictures: less does not overrule their appearance
_SURE_SIGMAS = 1.3  # nor does a gain that luck could well give
_SAME, _DIFFERENT = 0.95, 0.7  # correlations of two slides

# Exposure.
_DIM, _WASHED_OUT = 170, 85  # a set is left as it is if its light reaches beyond both
_LEAST_CONTRAST = 4  # grey levels: less is noise
_EXTREME_PERCENT = 10  # of the slides may go beyond the levels


def evenly_spaced(count: int, most: int = _JUDGED) -> list[int]:
    return (
        [step * (count - 1) // (most - 1) for step in range(most)]
        if count > most
        else [*range(count)]
    )


def by_appearance(greys: Sequence[Bytes], side: int) -> Choice:
    """`fit` if at least half are figures on a plain ground."""
    figures = sum(not _is_bitmap(grey, side) and _has_plain_ground(grey) for grey in greys)
    return "fit" if 2 * figures >= len(greys) else "whole"


def to_try(labels: Ints) -> list[int]:
    """The same number of pictures from each class, or from as many classes as there is room for."""
    classes = np.unique(labels)
    classes = classes[evenly_spaced(len(classes), _TRIED // _LEAST_TRIED_PER_CLASS)]
    members = [np.flatnonzero(labels == label) for label in classes]
    each = _TRIED // len(classes)
    return [int(some[at]) for some in members for at in evenly_spaced(len(some), each)]


def by_trial(fit: Bytes, whole: Bytes, labels: Ints, apparent: Choice) -> tuple[Choice, str]:
    """The framing under which the classes are told apart better, and the reason for it."""
    reason = "chosen from the pictures"
    if apparent == "fit" and _only_place_differs(fit, whole, labels):
        apparent, reason = "whole", "since the classes differ only in size or place"
    light: dict[Choice, Bytes] = {"fit": fit, "whole": whole}
    other: Choice = "whole" if apparent == "fit" else "fit"
    right = _right(light[apparent], labels)
    beatable = _beats(np.ones_like(right), right)
    if not beatable or not _beats(better := _right(light[other], labels), right):
        return apparent, reason
    # If each class was photographed in its own light, the tone of the paper gives it away.
    if other == "whole" and not _beats(_right(_marks(whole), labels), right):
        return apparent, reason
    return other, f"which did better in a trial ({better.mean():.0%} against {right.mean():.0%})"


def exposure(light: Bytes) -> list[int]:
    """The levels to show as dark and as full light, if a set of slides is dim or washed out."""
    sample = light[evenly_spaced(len(light), _TRIED)]
    dark = int(np.percentile(sample.min(axis=(1, 2)), _EXTREME_PERCENT))
    bright = int(np.percentile(sample.max(axis=(1, 2)), 100 - _EXTREME_PERCENT))
    poor = bright < _DIM or dark > _WASHED_OUT
    return [dark, bright] if poor and bright - dark >= _LEAST_CONTRAST else []


def exposed(light: Bytes, levels: Sequence[int]) -> Bytes:
    if not levels:
        return light
    return np.interp(np.arange(256), levels, [0, 255]).round().astype(np.uint8)[light]


def _beats(one: Bools, other: Bools) -> bool:
    gain, luck = int(one.sum()) - int(other.sum()), np.sqrt(np.count_nonzero(one != other))
    return bool(gain > max(_LEAST_GAIN * len(one), _SURE_SIGMAS * luck))


def _marks(whole: Bytes) -> Bytes:
    """How far each cell has gone from the tone round its slide's rim, towards black or white."""
    rim = np.concatenate([whole[:, 0], whole[:, -1], whole[:, :, 0], whole[:, :, -1]], axis=1)
    ground = np.median(rim, axis=1)[:, None, None]
    room = np.where(whole < ground, ground, 255 - ground)
    return np.asarray(255 * np.abs(whole - ground) / np.maximum(1, room), np.uint8)


def _right(light: Bytes, labels: Ints) -> Bools:
    """For each slide, whether a quick learner gets it right after seeing all the others.

    It is least squares with a Gaussian kernel, which stands in for many random A-units. Leaving
    one slide out needs no refit: its error is its weight over the inverse's diagonal.
    """
    lit = (exposed(light, exposure(light)).reshape(len(light), -1) > _LIT).astype(np.float32)
    shared = lit @ lit.T
    unlike = shared.diagonal()[:, None] + shared.diagonal() - 2 * shared
    kernel = np.exp(-unlike / max(1, unlike.mean())) + 0.1 * np.eye(len(lit), dtype=np.float32)
    wanted = labels[:, None] == np.unique(labels)
    inverse = np.linalg.inv(kernel)
    answers = wanted - inverse @ wanted / inverse.diagonal()[:, None]
    has_others = wanted.sum(axis=0) > 1
    right: Bools = (wanted & has_others)[np.arange(len(lit)), answers.argmax(axis=1)]
    return right


def _only_place_differs(fit: Bytes, whole: Bytes, labels: Ints) -> bool:
    """Whether `fit` makes most slides as like other classes' as their own, and `whole` does not."""
    alike, own = _correlations(fit) > _SAME, labels[:, None] == labels
    twins = alike & ~own & (_correlations(whole) < _DIFFERENT)
    return bool(np.mean(twins.sum(axis=1) >= np.maximum(1, (alike & own).sum(axis=1) - 1)) > 0.5)


def _correlations(light: Bytes) -> Floats:
    cells = light.reshape(len(light), -1).astype(np.float32)
    cells -= cells.mean(axis=1, keepdims=True)
    cells /= np.maximum(1, np.linalg.norm(cells, axis=1, keepdims=True))
    return cells @ cells.T


def _is_bitmap(grey: Bytes, side: int) -> bool:
    small = max(grey.shape) <= _BITMAP_PIXELS or grey.shape == (side, side)
    return small and len(np.unique(grey)) == 2


def _has_plain_ground(grey: Bytes) -> bool:
    return _is_graphic(grey) if ink_on_flat(grey, np.empty_like(grey)) else _is_paper(grey)


def _is_graphic(grey: Bytes) -> bool:
    light = grey > (int(grey.min()) + int(grey.max())) // 2
    rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean()
    crossings = np.count_nonzero(light[1:] != light[:-1]) / grey.shape[1]
    return bool(max(rim, 1 - rim) > _PLAIN_RIM or crossings < _FEW_CROSSINGS)


def _is_paper(grey: Bytes) -> bool:
    """Whether the picture is featureless but for narrow marks, as neither a face nor a scene is."""
    coarse = Image.fromarray(grey).resize((_COARSE_PIXELS,) * 2, Image.Resampling.BOX)
    windows = sliding_window_view(np.asarray(coarse), (_MARK_PIXELS, _MARK_PIXELS))[::2, ::2]
    tones = np.median(windows, axis=(2, 3))
    down, across = np.abs(np.diff(tones, 2, axis=0)), np.abs(np.diff(tones, 2, axis=1))
    bend = np.maximum(down[:, 1:-1], across[1:-1])
    return bool(np.mean(bend <= 1 + _SMOOTH * tones[1:-1, 1:-1]) > _SMOOTH_AREA)
