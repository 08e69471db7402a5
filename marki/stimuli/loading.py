"""From a scenario's [data] table, or from arrays, to the slides that the machine is shown."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from marki.arrays import Array, Bytes, Ints
from marki.errors import MarkiError
from marki.progress import Progress, unwatched
from marki.settings.data import Data
from marki.stimuli.camera import Request, Shoot, check_tray, is_blank, photograph
from marki.stimuli.finding import find_sources
from marki.stimuli.pictures import as_bytes, several, white_level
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
    recipe = Recipe(classes, "switches", side, data.size)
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
    if recipe.framing == "switches":
        return set_bars(recipe, as_rows(recipe, list(stimuli)))
    pictures = [
        as_bytes(one, recipe.white) if recipe.white and isinstance(one, np.ndarray) else one
        for one in several(stimuli)
    ]
    return photograph(pictures, framing=recipe.framing, side=recipe.side, size=recipe.size)[0]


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
        shoot = Shoot([one for s in sources.values() for one in s.stimuli], progress)
        recipe = replace(recipe, framing=shoot.choose(framing, among=len(train.labels)))
        trays = _take_pictures(recipe, shoot, sources, sha256)
        chosen = ", chosen from the pictures" if framing == "auto" else ""
        notes.append(f"Framing is {recipe.framing}{chosen}: {_FRAMINGS[recipe.framing]}.")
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
    recipe: Recipe, shoot: Shoot, sources: dict[str, Source], sha256: dict[str, str]
) -> list[Slides]:
    """A tray for each source. The digests of folders are added to `sha256`."""
    assert recipe.framing != "switches"
    labels = [source.indices(recipe.classes) for source in sources.values()]
    samples = [_first_of_each(indices) for indices in labels]
    starts = [0, len(labels[0])][: len(labels)]
    wanted = {
        start + i for start, some_ in zip(starts, samples, strict=True) for i in some_.tolist()
    }
    light = shoot.expose(recipe.framing, recipe.side, recipe.size, thumbnails_of=wanted)
    trays = []
    for (role, source), indices, sample, start in zip(
        sources.items(), labels, samples, starts, strict=True
    ):
        places = range(start, start + len(indices))
        originals = Originals(sample, np.stack([shoot.thumbnails[start + i] for i in sample]))
        trays.append(Slides(light[start : places.stop], indices, source.names, None, originals))
        if start in shoot.digests:
            listed = zip(source.names.tolist(), places, strict=True)
            listing = b"".join(name.encode() + shoot.digests[at] for name, at in listed)
            sha256[f"{role}/{source.title}"] = hashlib.sha256(listing).hexdigest()
    return trays


def _first_of_each(labels: Ints) -> Ints:
    present = np.unique(labels)[:_ORIGINALS]
    each = min(_ORIGINALS_PER_CLASS, _ORIGINALS // len(present))
    return np.concatenate([np.flatnonzero(labels == label)[:each] for label in present])
