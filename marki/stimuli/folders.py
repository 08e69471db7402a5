"""A folder of pictures per class, as file managers and archives leave it."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from marki.errors import MarkiError
from marki.stimuli.own_output import is_result_folder, own_pictures
from marki.stimuli.pictures import is_picture
from marki.stimuli.sources import Source, natural, some, spelling

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin"}


def read_folder(path: Path) -> Source:
    """List the pictures of each class; none is opened yet."""
    folders, loose = listing(path)
    own = own_pictures(path, loose)
    names, labels, skipped = [], [], [name for name in loose if name not in own]
    for folder in folders:
        files = list(walk(path, folder))
        pictures = [name for name in files if is_picture(name)]
        names += pictures
        labels += [spelling(folder)] * len(pictures)
        skipped += [name for name in files if not is_picture(name)] if files else [f"{folder}/"]
    if not names:
        raise _no_classes(path, loose)
    title = spelling(path.name)
    notes = [f"Skipped in {title}: {spelling(some(skipped))}."] if skipped else []
    files = [f"{path}{os.sep}{name}" for name in names]
    return Source(title, files, np.array(labels), np.array([spelling(n) for n in names]), notes)


def _no_classes(path: Path, loose: list[str]) -> MarkiError:
    if is_result_folder(loose):
        return MarkiError(f"{path} holds marki's results. Give the data that they were made from.")
    pages = " If the pictures there are pages of many figures, marki cut sorts them into folders."
    return MarkiError(
        f"{path} has no class folders with pictures in them. Make a folder for each class, "
        f"such as {path / 'circle'}, and put its PNG or JPEG files there."
        + (pages if any(map(is_picture, loose)) else "")
    )


def has_class_pictures(path: Path) -> bool:
    return any(is_picture(name) for folder in listing(path)[0] for name in walk(path, folder))


def walk(root: Path, folder: str) -> Iterator[str]:
    """The user's files at any depth in one of `root`'s folders. What marki wrote is left out."""
    folders, files = listing(root / folder)
    if not is_result_folder(files):
        own = own_pictures(root / folder, files)
        yield from (f"{folder}/{name}" for name in files if name not in own)
        for name in folders:
            yield from walk(root, f"{folder}/{name}")


def listing(path: Path) -> tuple[list[str], list[str]]:
    """The names of the folders and of the files here, without what systems leave about."""
    try:
        with os.scandir(path) as scan:
            entries = [e for e in scan if e.name[0] != "." and e.name.casefold() not in _LITTER]
        folders = {entry.name for entry in entries if entry.is_dir()}
        links = [Path(entry) for entry in entries if entry.name in folders and entry.is_symlink()]
    except OSError as error:
        raise MarkiError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    for link in links:
        if any(above.resolve().is_relative_to(link.resolve()) for above in link.parents):
            raise MarkiError(f"{link} is a symbolic link to a folder that holds it. Remove it.")
    return natural(folders), natural(e.name for e in entries if e.name not in folders)
