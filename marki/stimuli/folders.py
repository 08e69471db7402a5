"""A folder of pictures per class, as file managers and archives leave it."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from marki.errors import MarkiError
from marki.stimuli.idx import is_idx_images
from marki.stimuli.pictures import is_picture
from marki.stimuli.sources import Source, natural, some, spelling

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}
_TRAIN = ("train", "training")
_TEST = ("test", "testing", "t10k", "val", "valid", "validation")


def split(path: Path) -> tuple[Path, Path | None]:
    """The training and test data in a folder that holds both; anything else is training data."""
    if not path.is_dir():
        return path, None
    folders, files = _listing(path)
    parts = {name.casefold(): name for name in folders}
    if idx_files := [name for name in files if is_idx_images(name)]:
        parts = {
            role: name for name in idx_files for role in _TRAIN + _TEST if role in name.casefold()
        }
    train, test = (next((parts[n] for n in names if n in parts), None) for names in (_TRAIN, _TEST))
    # Among other vehicles, "train" is just a class.
    if train and (test or idx_files or _listing(path / train)[0]):
        return path / train, path / test if test else None
    if len(idx_files) == 1:
        return path / idx_files[0], None
    if len(folders) == 1 and not any(map(is_picture, _listing(path / folders[0])[1])):
        return split(path / folders[0])  # an archive's wrapper
    return path, None


def read_folder(path: Path) -> Source:
    """List the pictures of each class; none is opened yet."""
    folders, skipped = _listing(path)
    names, labels = [], []
    for folder in folders:
        files = list(_walk(path, folder, frozenset()))
        pictures = [name for name in files if is_picture(name)]
        names += pictures
        labels += [spelling(folder)] * len(pictures)
        skipped += [name for name in files if not is_picture(name)] if files else [f"{folder}/"]
    if not names:
        raise MarkiError(
            f"{path} has no class folders with pictures in them. Make a folder for each class, "
            f"such as {path / 'circle'}, and put its PNG or JPEG files there."
        )
    title = spelling(path.name)
    notes = [f"Skipped in {title}: {spelling(some(skipped))}."] if skipped else []
    files = [f"{path}{os.sep}{name}" for name in names]
    return Source(title, files, np.array(labels), np.array([spelling(n) for n in names]), notes)


def _walk(root: Path, folder: str, above: frozenset[Path]) -> Iterator[str]:
    if (real := (root / folder).resolve()) not in above:  # a link may lead in a circle
        folders, files = _listing(root / folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in folders:
            yield from _walk(root, f"{folder}/{name}", above | {real})


def _listing(path: Path) -> tuple[list[str], list[str]]:
    """The names of the folders and of the files that a person put here."""
    try:
        with os.scandir(path) as scan:
            entries = [e for e in scan if e.name[0] != "." and e.name.casefold() not in _LITTER]
        folders = {entry.name for entry in entries if entry.is_dir()}
    except OSError as error:
        raise MarkiError(f"Cannot read {path}: {error.strerror}.") from None
    return natural(folders), natural(e.name for e in entries if e.name not in folders)
