"""Where in DATA the training set lies, and the test set."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from marki.errors import MarkiError
from marki.stimuli.folders import has_class_pictures, listing, walk
from marki.stimuli.idx import idx_files, is_idx_images
from marki.stimuli.numpy_files import has_test_arrays, holds_arrays
from marki.stimuli.own_output import is_result_folder
from marki.stimuli.pictures import is_picture
from marki.stimuli.roles import TEST, TRAIN, first_of, parse_name
from marki.stimuli.sources import name_words, some

Split = tuple[Path, Path | None]

_DATA_FILE = re.compile(r"\.(csv|tsv|data|npz)$", re.IGNORECASE)
_ABOUT = re.compile("readme|licen[cs]e", re.IGNORECASE)
_FORMAT_WORD = re.compile(r"images?|idx\d?|ubyte|gz|csv|tsv|data|npz")


def locate(path: Path, subset: str | None) -> Split:
    """The file or folder to train on, and the one to test on if DATA holds that too."""
    if not path.is_dir():
        return _with_own_test(path)
    folders, files = listing(path)
    if images := [file for file in idx_files(path).values() if is_idx_images(file.name)]:
        return _one_set(path, images, subset)
    if split := _split_folders(path, folders):
        train, test = split
        return _inside(train, subset), test and _inside(test, subset)
    folders = list(islice(_filled(path, folders), 2))  # enough to tell none, one and many
    if is_result_folder(files):
        return path, None
    if not has_class_pictures(path):
        if holds_arrays(path):
            return _with_own_test(path)
        if sets := [path / name for name in files if _DATA_FILE.search(name)]:
            train, test = _one_set(path, sets, subset)
            return (train, test) if test else _with_own_test(train)
        others = [name for name in files if not _ABOUT.match(name)]
        if len(others) == 1 and not folders and not is_picture(others[0]):
            return path / others[0], None
    if len(folders) == 1 and not any(map(is_picture, listing(path / folders[0])[1])):
        return locate(path / folders[0], subset)  # an archive's wrapper
    return path, None


def _with_own_test(path: Path) -> Split:
    return path, path if holds_arrays(path) and has_test_arrays(path) else None


def _filled(path: Path, folders: list[str]) -> Iterator[str]:
    """Those that hold anything of the user's."""
    return (folder for folder in folders if any(walk(path, folder)))


def _split_folders(path: Path, folders: list[str]) -> Split | None:
    """Such as train/ and test/, or seg_train/ and seg_test/."""
    parts = _filled(path, [folder for folder in folders if parse_name(folder).role])
    for words, by_role in sorted(_by_set([path / part for part in parts]).items()):
        train, test = first_of(TRAIN, by_role), first_of(TEST, by_role)
        # Among other vehicles, "train" is just a class.
        nested = train and any(_filled(train, listing(train)[0]))
        if train and ((test and nested) if words else (test or nested)):
            return train, test
    return None


def _inside(part: Path, subset: str | None) -> Path:
    """The data in train/ or test/."""
    if listing(part)[0] == [part.name] and has_class_pictures(part / part.name):
        return _inside(part / part.name, subset)
    return part if has_class_pictures(part) else locate(part, subset)[0]


def _by_set(paths: list[Path]) -> dict[tuple[str, ...], dict[str, Path]]:
    """By the words that name a set, and then by role."""
    sets: dict[tuple[str, ...], dict[str, Path]] = {}
    for path in paths:
        role, words = parse_name(path.name)
        name = tuple(word for word in words if not _FORMAT_WORD.fullmatch(word))
        sets.setdefault(name, {}).setdefault(role, path)
    return sets


def _one_set(folder: Path, files: list[Path], subset: str | None) -> Split:
    sets = _by_set(files)
    trainable = [name for name in sets if first_of(TRAIN, sets[name])]
    names = trainable or list(sets)
    if subset is not None:
        asked = tuple(name_words(subset))
        names = [asked] if asked in sets else [name for name in sets if set(asked) <= set(name)]
    if len(names) != 1:
        offered = some(sorted("-".join(name) for name in sets if name), 20)
        problem = f"has no one set called {subset!r}" if subset else "holds several sets"
        choice = f"Set data.subset to one of: {offered}." if offered else "Remove data.subset."
        raise MarkiError(f"{folder} {problem}. {choice}")
    by_role = sets[names[0]]
    train = first_of((*TRAIN, ""), by_role)
    if not train:
        return next(iter(by_role.values())), None
    tests = [test for other in sets.values() if (test := first_of(TEST, other))]
    only_test = tests[0] if len(tests) == 1 and trainable == names else None
    return train, first_of(TEST, by_role) or only_test
