"""Arrays in an NPZ file, or in a folder of NPY files: stimuli and labels, or one per class."""

import contextlib
import re
import tokenize
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from marki import limits
from marki.common.arrays import Array
from marki.common.file_kinds import refuse_other_kinds
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.archives import ZIP_DAMAGE
from marki.stimuli.data_table import DataTable
from marki.stimuli.folders import has_class_pictures, listing
from marki.stimuli.idx import file_sha256
from marki.stimuli.labels import class_of_each, is_one_hot
from marki.stimuli.pixels import as_pictures, checked_stimuli
from marki.stimuli.roles import TEST, TRAIN, first_of, parse_name
from marki.stimuli.sources import Source, some, spelling
from marki.stimuli.tables import array_table

_STIMULI = {"x", "image", "images", "img", "imgs", "data", "features", "inputs"}
_LABELS = {"y", "label", "labels", "target", "targets"}
_CLASS_NAMES = ("class_names", "target_names", "label_names", "classes")
_QUICK_DRAW_PREFIX = "full_numpy_bitmap_"
# What numpy raises, beside ValueError, for a header that is garbled or promises too much.
_HEADER_DAMAGE = (SyntaxError, tokenize.TokenError, TypeError, OverflowError, MemoryError)


class _Stored(NamedTuple):
    """An array that has not been read."""

    file: Path
    member: str | None  # within an NPZ file
    size_bytes: int


def holds_arrays(path: Path) -> bool:
    """Whether this is an NPZ or NPY file, or a folder whose arrays belong together."""
    if not path.is_dir():
        return path.suffix.lower() in (".npz", ".npy")
    files = _array_files(path)
    apart = any(file.suffix.lower() == ".npy" or _part(file.stem) == "labels" for file in files)
    return apart and len(files) > 1 and not has_class_pictures(path)


def has_test_arrays(path: Path) -> bool:
    pairs = _pairs(_index(path))
    return bool(first_of((*TRAIN, ""), pairs) and first_of(TEST, pairs))


def read_arrays(path: Path, data: Data, like: Source | None, *, to_test: bool) -> Source:
    stored = _index(path)
    if (size := sum(one.size_bytes for one in stored.values())) > limits.ARRAY_BYTES:
        raise MarkiError(
            f"{path} holds {size:,} bytes of arrays, over the limit of {limits.ARRAY_BYTES:,}. "
            "Keep fewer classes or stimuli, or save pictures as uint8."
        )
    roles = (*TEST, "", *TRAIN) if to_test else (*TRAIN, "", *TEST)
    pair = first_of(roles, _pairs(stored))
    key, values, labels = (pair and _labelled(path, stored, *pair)) or _per_class(path, stored)
    values = checked_stimuli(values, f"{path / key}")
    title = spelling(path.name)
    if values.ndim == 2:
        header = _names(stored, ("feature_names",))
        if len(header) not in (0, values.shape[1]):
            raise MarkiError(f"{path}: feature_names must name all {values.shape[1]:,} columns.")
        table = DataTable.of_array(path / key, values, header or None)
        source = array_table(table, labels, data, like)
    else:
        names = [f"{spelling(key) or title} {number}" for number in range(1, len(values) + 1)]
        source = Source(title, as_pictures(values), labels, np.array(names))
    files = dict.fromkeys(one.file for one in stored.values())
    return replace(source, title=title, sha256={spelling(f.name): file_sha256(f) for f in files})


def _labelled(
    path: Path, stored: dict[str, _Stored], x: str, y: str
) -> tuple[str, Array, Array] | None:
    values, labels = _load(stored[x]), _load(stored[y])
    alike = values.shape[1:] == labels.shape[1:] and labels.size > len(np.atleast_1d(labels))
    if alike and (x.lower(), y.lower()) == ("x", "y") and not is_one_hot(labels):
        return None  # the letters x and y
    labels = class_of_each(labels, f"{path / y}", _names(stored, _CLASS_NAMES))
    if values.shape[:1] != labels.shape:
        raise MarkiError(
            f"{path}: {x} has the shape {values.shape}, but {y} holds {len(labels):,} labels. "
            "There must be a label for each stimulus, along the first axis."
        )
    return x, values, labels


def _per_class(path: Path, stored: dict[str, _Stored]) -> tuple[str, Array, Array]:
    parsed = [parse_name(name) for name in stored]
    parts = any(name.role and (_STIMULI | _LABELS).intersection(name.words) for name in parsed)
    unnamed = any(re.fullmatch(r"arr_\d+", name) for name in stored)
    if len(stored) < 2 or parts or unnamed or all(name.role for name in parsed):
        raise MarkiError(
            f"{path} holds {some(list(stored)) or 'no arrays'}, and it is not clear what the "
            "classes are. Give an NPZ file with x_train and y_train, or a folder with an NPY file "
            "for each class."
        )
    arrays = {name: _load(one) for name, one in stored.items()}
    first, model = next(iter(arrays.items()))
    for name, array in arrays.items():
        if array.ndim < 2 or (array.dtype, array.shape[1:]) != (model.dtype, model.shape[1:]):
            raise MarkiError(
                f"{path}: {name} is {array.dtype} {array.shape}"
                + (f", and {first} is {model.dtype} {model.shape}" if name != first else "")
                + ". As classes, each must hold many stimuli of one type and shape. If they are "
                "stimuli and labels, call them x_train and y_train."
            )
    if all(array.shape == (model.shape[1],) * 2 for array in arrays.values()):
        raise MarkiError(
            f"{path}: each array is {model.shape}, and may be one picture rather than a class. "
            "Stack each class's stimuli in one array, or save them with labels in an NPZ file."
        )
    classes = [spelling(name.removeprefix(_QUICK_DRAW_PREFIX)) for name in arrays]
    labels = np.repeat(classes, [len(array) for array in arrays.values()])
    return "", np.concatenate(list(arrays.values())), labels


def _pairs(stored: dict[str, _Stored]) -> dict[str, tuple[str, str]]:
    """The names of the stimuli and of their labels, by role."""
    if sorted(stored) == ["arr_0", "arr_1"]:  # numpy.savez(file, X, y)
        return {"": ("arr_0", "arr_1")}
    found: dict[tuple[str, str | None], list[str]] = {}
    for name in stored:
        found.setdefault((parse_name(name).role, _part(name)), []).append(name)
    pairs = {}
    for (role, part), names in found.items():
        if part == "stimuli" and (labels := found.get((role, "labels"))):
            if len(names + labels) > 2:
                raise MarkiError(
                    f"{stored[names[0]].file}: it is not clear which of {some(names + labels)} "
                    "belong together. Keep one array of stimuli and one of labels."
                )
            pairs[role] = names[0], labels[0]
    return pairs


def _part(name: str) -> str | None:
    words = set(parse_name(name).words)
    if "names" in words:
        return None
    return "labels" if words & _LABELS else "stimuli" if words & _STIMULI else None


def _names(stored: dict[str, _Stored], keys: tuple[str, ...]) -> list[str]:
    found = first_of(keys, stored)
    names = _load(found).ravel().tolist() if found else []
    return [name.decode(errors="replace") if type(name) is bytes else str(name) for name in names]


def _array_files(folder: Path) -> list[Path]:
    return [folder / name for name in listing(folder)[1] if name.lower().endswith((".npy", ".npz"))]


def _index(path: Path) -> dict[str, _Stored]:
    stored = {}
    for file in _array_files(path) if path.is_dir() else [path]:
        with _refusing(file):
            if file.suffix.lower() == ".npy":
                refuse_other_kinds(file, np.lib.format.MAGIC_PREFIX)
                stored[file.stem] = _Stored(file, None, file.stat().st_size)
                continue
            refuse_other_kinds(file, b"PK")
            with zipfile.ZipFile(file) as archive:
                members = [one for one in archive.infolist() if one.filename.endswith(".npy")]
        for member in members:
            name = member.filename.removesuffix(".npy")
            if file != path:
                name = f"{file.stem} {name}" if members[1:] else file.stem
            stored[name] = _Stored(file, member.filename, member.file_size)
    return stored


def _load(stored: _Stored) -> Array:
    with _refusing(stored.file, stored.member), contextlib.ExitStack() as stack:
        if stored.member:
            file = stack.enter_context(zipfile.ZipFile(stored.file)).open(stored.member)
        else:
            file = stored.file.open("rb")
        return np.lib.format.read_array(stack.enter_context(file), allow_pickle=False)


@contextlib.contextmanager
def _refusing(file: Path, member: str | None = None) -> Iterator[None]:
    try:
        yield
    except MarkiError:
        raise
    except (*ZIP_DAMAGE, *_HEADER_DAMAGE, OSError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or numpy did not write it"
        if "allow_pickle" in str(error):
            cause = (
                f"{member or 'it'} holds Python objects as a pickle, which marki never loads. "
                "Save numbers or text, as with y.astype(str)"
            )
        raise MarkiError(f"Cannot read {file}: {cause}.") from None
