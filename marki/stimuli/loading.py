"""From a scenario's [data] table, or from arrays, to the slides that the machine is shown."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from marki.common.arrays import Array, Bytes, Ints
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.camera import PictureSet, check_tray, is_blank
from marki.stimuli.finding import find_sources
from marki.stimuli.framing import Request, by_trial, exposed, exposure, to_try
from marki.stimuli.page import Page, gap_to_bridge
from marki.stimuli.pictures import Picture, as_bytes, is_numbers, several, thumbnail, white_level
from marki.stimuli.selection import select
from marki.stimuli.slides import Originals, Recipe, Slides, Stimuli
from marki.stimuli.sources import Source, some
from marki.stimuli.switches import as_rows, set_bars, set_switches
from marki.stimuli.variation import vary

_ORIGINALS_PER_CLASS, _ORIGINALS = 4, 64
_FRAMINGS = {
    "fit": "each figure is cropped, centred and made bright",
    "whole": "each picture is shown as it is",
}


def load_stimuli(
    data: Data, *, framing: Request, side: int = 20, progress: Progress = unwatched
) -> Stimuli:
    """Every slide of a scenario."""
    return vary(decode(data, framing=framing, side=side, progress=progress), data)


def decode(
    data: Data, *, framing: Request, side: int = 20, progress: Progress = unwatched
) -> Stimuli:
    """One clean slide of each stimulus: the slow half of `load_stimuli`, before `vary`."""
    classes, train, test = select(data, *find_sources(data, side))
    if data.generate == "bars":
        framing = "whole"  # their position is the experiment
    recipe = Recipe(classes, "switches", side, data.size, row_shape=list(train.row_shape))
    return _stimuli(recipe, train, test, framing, progress)


def from_arrays(
    stimuli: Array,
    labels: Ints,
    classes: Sequence[str],
    *,
    framing: Request = "auto",
    side: int = 20,
) -> Stimuli:
    """A training set from memory: rows (n, feature) as bars, or pictures (n, row, column, ...).

    `labels` index `classes`, which must be distinct.
    """
    if len(stimuli) != len(labels) or not len(labels):
        raise MarkiError(f"There are {len(stimuli)} stimuli and {len(labels)} labels.")
    recipe, features = Recipe(list(classes), "switches", side), []
    if stimuli.ndim == 2:
        features = [f"column {at + 1}" for at in range(stimuli.shape[1])]
    elif stimuli.dtype != np.uint8 or stimuli.max() <= 16:
        recipe = replace(recipe, white=white_level(float(np.nanmax(stimuli))))
        stimuli = as_bytes(stimuli, recipe.white)
    names = np.array([f"stimulus {number + 1}" for number in range(len(labels))])
    source = Source("arrays", list(stimuli), np.array(classes)[labels], names, features=features)
    return _stimuli(recipe, source, None, framing, unwatched)


def prepare(recipe: Recipe, stimuli: Sequence[Any] | Array) -> Bytes:
    """Treat new pictures, or new rows of a table, as the training set was treated."""
    return prepare_with_pages(replace(recipe, gap=None), stimuli)[0]


def prepare_with_pages(
    recipe: Recipe, stimuli: Sequence[Any] | Array
) -> tuple[Bytes, dict[int, Page]]:
    """`prepare`, and those of the pictures that hold several figures, by their places."""
    if recipe.framing == "switches":
        rows = stimuli.to_dict("records") if hasattr(stimuli, "to_dict") else list(stimuli)
        return set_bars(recipe, as_rows(recipe, rows)), {}
    pictures = PictureSet(_as_trained(recipe, stimuli), recipe.side, recipe.size)
    light = exposed(pictures.slides(recipe.framing), recipe.exposure)
    return light, {} if recipe.gap is None else pictures.pages(recipe.gap)


def _as_trained(recipe: Recipe, pictures: Sequence[Any] | Array) -> list[Picture]:
    """The pictures, with any arrays among them shaped and scaled as the training set was."""
    pixels = math.prod(recipe.row_shape)

    def as_trained(one: Any) -> Any:
        if recipe.row_shape and getattr(one, "shape", None) == (pixels,):
            one = np.reshape(np.asarray(one), recipe.row_shape)
        return as_bytes(one, recipe.white) if recipe.white and is_numbers(one) else one

    in_rows = recipe.row_shape and getattr(pictures, "shape", ())[1:] == (pixels,)
    return list(map(as_trained, np.asarray(pictures) if in_rows else several(pictures)))


def _stimuli(
    recipe: Recipe, train: Source, test: Source | None, framing: Request, progress: Progress
) -> Stimuli:
    sources = {"train": train} if test is None else {"train": train, "test": test}
    check_tray(sum(len(source.labels) for source in sources.values()), recipe.side)
    notes = [note for source in sources.values() for note in source.notes]
    notes += [_census(role, source, recipe.classes) for role, source in sources.items()]
    sha256 = {f"{r}/{name}": sha for r, s in sources.items() for name, sha in s.sha256.items()}
    if train.features:
        recipe, trays = set_switches(recipe, list(sources.values()))
    else:
        recipe, trays, reason = _take_pictures(recipe, sources, framing, progress, sha256)
        notes.append(f"Framing is {recipe.framing}{reason}: {_FRAMINGS[recipe.framing]}.")
        if recipe.exposure:
            dark, bright = recipe.exposure
            notes.append(f"The exposure is set so that grey {dark} is dark and {bright} is bright.")
        if blanks := [n for tray in trays for n in tray.names[is_blank(tray.light)].tolist()]:
            notes.append(f"Blank, with nothing to see: {some(blanks)}.")
    return Stimuli(recipe, trays[0], trays[1] if test else None, notes, sha256)


def _census(role: str, source: Source, classes: list[str]) -> str:
    counts = Counter(source.labels.tolist())
    each = some([f"{name} ({counts[name]:,})" for name in classes], 30)
    if len({counts[name] for name in classes}) == 1:
        each = f"{counts[classes[0]]:,} each of {some(classes, 30)}"
    return f"To {role}, {len(source.labels):,} from {source.title}: {each}."


def _take_pictures(
    recipe: Recipe,
    sources: dict[str, Source],
    framing: Request,
    progress: Progress,
    sha256: dict[str, str],
) -> tuple[Recipe, list[Slides], str]:
    """The recipe completed, a tray for each source, and why `auto` chose as it did.

    The digests of folders are added to `sha256`.
    """
    labels = [source.indices(recipe.classes) for source in sources.values()]
    trained, starts = len(labels[0]), [0, len(labels[0])][: len(labels)]
    samples = [start + _first_of_each(some_) for start, some_ in zip(starts, labels, strict=True)]
    pictures = PictureSet(
        [one for source in sources.values() for one in source.stimuli],
        recipe.side,
        recipe.size,
        keep=np.concatenate(samples).tolist(),
        progress=progress,
    )
    reason = ""
    if framing == "auto":
        tried = to_try(labels[0])
        apparent = pictures.apparent_framing(trained)
        fit, whole = pictures.both_ways(tried)
        with threadpool_limits(1):  # on a busy computer, threads take many times as long as one
            framing, why = by_trial(fit, whole, labels[0][tried], apparent)
        reason = f", {why}"
    light = pictures.slides(framing)
    if framing == "whole":
        recipe = replace(recipe, framing=framing, exposure=exposure(light[:trained]))
        light = exposed(light, recipe.exposure)
    else:
        recipe = replace(recipe, framing=framing, gap=_gap(pictures, labels[0], samples[0]))
    trays = []
    for (role, source), indices, sample, start in zip(
        sources.items(), labels, samples, starts, strict=True
    ):
        places = range(start, start + len(indices))
        thumbnails = np.stack([thumbnail(grey) for grey in pictures.greys(sample.tolist())])
        originals = Originals(sample - start, thumbnails)
        trays.append(Slides(light[start : places.stop], indices, source.names, None, originals))
        if start in pictures.digests:
            listed = zip(source.names.tolist(), places, strict=True)
            listing = b"".join(name.encode() + pictures.digests[at] for name, at in listed)
            sha256[f"{role}/{source.title}"] = hashlib.sha256(listing).hexdigest()
    return recipe, trays, reason


def _gap(pictures: PictureSet, labels: Ints, sample: Ints) -> float | None:
    """What keeps the training pictures whole. Only a class mostly of several marks needs any."""
    classes = [sample[labels[sample] == label] for label in np.unique(labels[sample])]
    doubtful = [each for each in classes if np.mean([pictures.marks[i] > 1 for i in each]) > 0.5]
    return gap_to_bridge([pictures.greys(each.tolist()) for each in doubtful])


def _first_of_each(labels: Ints) -> Ints:
    present = np.unique(labels)[:_ORIGINALS]
    each = min(_ORIGINALS_PER_CLASS, _ORIGINALS // len(present))
    return np.concatenate([np.flatnonzero(labels == label)[:each] for label in present])
