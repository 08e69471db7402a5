"""IDX files, the format of MNIST and its relatives."""

import gzip
import hashlib
import math
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from marki import limits
from marki.common.arrays import Array
from marki.errors import MarkiError
from marki.stimuli.folders import listing
from marki.stimuli.pixels import as_pictures
from marki.stimuli.sources import Source, spelling

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(name: str) -> bool:
    return (
        re.search(r"[-._](idx\d?|ubyte)\b(?!.*\.(csv|tsv|txt|np[yz])$)", name, re.IGNORECASE)
        is not None
    )


def is_idx_images(name: str) -> bool:
    return is_idx(name) and not re.search("label|idx1", name, re.IGNORECASE)


def read_idx(path: Path) -> Source:
    """An images file, with the labels file that lies beside it."""
    images = _array(path, dimensions=3)
    labels_path = _labels_beside(path)
    labels = _array(labels_path, dimensions=1)
    if len(labels) != len(images):
        raise MarkiError(
            f"{path} holds {len(images):,} images, but {labels_path.name} holds "
            f"{len(labels):,} labels. They must come from the same set."
        )
    values, which = np.unique(labels, return_inverse=True)
    classes = np.array([f"{value:.10g}" for value in values.tolist()])
    title = spelling(path.name)
    stem = re.split(r"[-._]", title)[0]
    names = np.array([f"{stem} {number}" for number in range(1, len(images) + 1)])
    sha256 = {spelling(file.name): file_sha256(file) for file in (path, labels_path)}
    return Source(title, as_pictures(images), classes[which], names, sha256=sha256)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def idx_files(folder: Path) -> dict[str, Path]:
    """The IDX files here, once each however they are spelt or packed, by `_key`."""
    folders, files = listing(folder)
    found = [folder / name for name in files]
    for name in filter(is_idx, folders):  # Kaggle puts each file in a folder of its name
        found += [folder / name / file for file in listing(folder / name)[1]]
    return {_key(path.name): path for path in reversed(found) if is_idx(path.name)}


def _key(name: str) -> str:
    return re.sub(r"\.gz$|[-._]", "", name.casefold())


def _labels_beside(path: Path) -> Path:
    wanted = path.name.lower().replace("image", "label").replace("idx3", "idx1")
    if _key(wanted) == _key(path.name):
        wanted = "x-labels-idx1 for x-images-idx3"
    for folder in path.parents[: 2 if is_idx(path.parent.name) else 1]:
        if labels := idx_files(folder).get(_key(wanted)):
            return labels
    raise MarkiError(f"{path} has no labels file. Put one beside it, named like {wanted}.")


def _array(path: Path, dimensions: int) -> Array:
    try:
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            zeros, code, rank = struct.unpack(">HBB", file.read(4))
            if zeros or code not in _TYPES or rank != dimensions:
                kind = "images" if dimensions == 3 else "labels"
                raise MarkiError(
                    f"{path} is not an IDX {kind} file. DATA names the images file, "
                    "such as train-images-idx3-ubyte.gz, and its labels lie beside it."
                )
            shape = struct.unpack(f">{rank}I", file.read(4 * rank))
            promised = math.prod(shape) * np.dtype(_TYPES[code]).itemsize
            claim = f"{path}: its header promises {' x '.join(map(str, shape))} values"
            if not 0 < promised <= limits.SLIDE_BYTES or shape[0] > limits.SLIDES:
                raise MarkiError(
                    f"{claim}. The limits are 1 to {limits.SLIDES:,} images and "
                    f"{limits.SLIDE_BYTES:,} bytes; the file may be damaged."
                )
            # Memory grows with what is really there, whatever the header says.
            body = bytearray()
            while len(body) <= promised and (chunk := file.read(2**20)):
                body += chunk
    except (OSError, EOFError, zlib.error, struct.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short. Fetch it again"
        raise MarkiError(f"Cannot read {path}: {cause}.") from None
    if len(body) != promised:
        amount = "more" if len(body) > promised else "fewer"
        raise MarkiError(f"{claim}, but it holds {amount}. Fetch the file again.")
    return np.frombuffer(body, _TYPES[code]).reshape(shape)
