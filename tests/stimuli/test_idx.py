"""IDX files, sound and damaged."""

import gzip
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from marki.common.bundled import ASSETS
from marki.errors import MarkiError

IMAGES = np.random.default_rng(0).integers(0, 256, (4, 20, 20), np.uint8)
LABELS = np.array([10, 1, 2, 1], np.uint8)


def idx(values, shape=None, code=8):
    return (
        struct.pack(f">HBB{values.ndim}I", 0, code, values.ndim, *shape or values.shape)
        + values.tobytes()
    )


def pair(folder, images, labels=None, names=("x-images-idx3-ubyte", "x-labels-idx1-ubyte")):
    for name, data in zip(names, (images, labels or idx(LABELS)), strict=True):
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder / names[0]


@pytest.mark.parametrize(
    "names",
    [
        ("train-images-idx3-ubyte", "train-labels-idx1-ubyte"),
        ("train-images.idx3-ubyte", "train-labels.idx1-ubyte"),
        ("my-images-idx3-ubyte.gz", "my-labels-idx1-ubyte.gz"),
        ("my-images-idx3-ubyte.gz", "my-labels.idx1-ubyte"),
        ("Set.idx3", "Set.idx1"),
    ],
)
def test_any_usual_naming_and_labels_from_one(tmp_path, load, names):
    for given_path in (pair(tmp_path, idx(IMAGES), names=names), tmp_path):
        stimuli = load("whole", train=given_path)
        assert stimuli.recipe.classes == ["1", "2", "10"]
        assert stimuli.train.labels.tolist() == [2, 0, 1, 0]
        assert (stimuli.train.light == IMAGES).all()


def test_floats(tmp_path, load):
    path = pair(tmp_path, idx((IMAGES / 255).astype(">f4"), code=0x0D))
    assert (load("whole", train=path).train.light == IMAGES).all()


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1_000_000, 40, 40), "promises 1000000 x 40 x 40 values, but it holds fewer"),
        ((3, 20, 20), "but it holds more"),
        ((2**32 - 1,) * 3, "The limits are"),
    ],
)
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_lying_header_takes_no_memory(tmp_path, load, shape, message, suffix):
    path = pair(tmp_path, idx(IMAGES, shape), names=(f"images.idx3{suffix}", "labels.idx1"))
    tracemalloc.start()
    with pytest.raises(MarkiError, match=message):
        load(train=path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_labels_that_are_wrong_or_absent(tmp_path, load):
    path = pair(tmp_path, idx(IMAGES), idx(LABELS[:3]))
    with pytest.raises(MarkiError, match="holds 4 images, but x-labels-idx1-ubyte holds 3 labels"):
        load(train=path)
    with pytest.raises(MarkiError, match="not an IDX images file"):
        load(train=tmp_path / "x-labels-idx1-ubyte")
    (tmp_path / "x-labels-idx1-ubyte").unlink()
    with pytest.raises(MarkiError, match="named like x-labels-idx1-ubyte"):
        load(train=path)


@given(st.booleans(), st.integers(0, 15), st.integers(1, 255), st.none() | st.integers(0, 1600))
def test_damage_gets_a_clean_refusal(tmp_path, load, zipped, place, flip, cut):
    data = bytearray(idx(IMAGES))
    if cut is None:
        data[place] ^= flip
    path = pair(tmp_path, bytes(gzip.compress(data) if zipped else data)[:cut])
    if (place, flip, cut) != (2, 1, None):  # that one is a sound file of signed bytes
        with pytest.raises(MarkiError, match="x-images"):
            load(train=path)


def test_the_bundled_digits_are_scikit_learns(load):
    digits, stimuli = load_digits(), load("whole", 8, train=ASSETS / "digits")
    assert (stimuli.train.labels == digits.target).all()
    assert (np.rint(stimuli.train.light / 255 * 16) == digits.images).all()
    assert load(train=ASSETS / "digits").recipe.framing == "fit"


def test_mnist(load, reference_data):
    mnist = load(train=reference_data / "mnist")
    assert (len(mnist.train), len(mnist.test), mnist.recipe.framing) == (60_000, 10_000, "fit")
    assert mnist.train.labels[:5].tolist() == [5, 0, 4, 1, 9]
    assert (mnist.train.light > 128).sum(axis=(1, 2)).min() >= 15
