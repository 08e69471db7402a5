"""Data sets in the forms in which they are published."""

import gc
import gzip
import io
import pickle
import shutil
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.datasets import load_digits, load_iris

import marki
from marki import limits
from marki.common.bundled import ASSETS
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.stimuli.finding import find_sources
from marki.stimuli.pairs import write_pair

DIGITS, IRIS = load_digits(), load_iris()
PICTURES = np.rint(DIGITS.images[:60] * 255 / 16).astype(np.uint8)
ROWS, LABELS = PICTURES.reshape(60, 64), DIGITS.target[:60]
NAMES = LABELS.astype(str).tolist()
AS_TEXT = sorted(range(64), key=str)


def found(path, **settings):
    return find_sources(Data(train=path, **settings), 20)


def holds(source, pictures=PICTURES, names=NAMES):
    return np.array_equal(source.stimuli, pictures) and source.labels.tolist() == list(names)


def write_csv(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%g", ",", header=header, comments="")
    return path


def write_idx(folder, name, pictures=PICTURES, labels=LABELS):
    for kind, values in (("images-idx3", pictures), ("labels-idx1", labels.astype(np.uint8))):
        head = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape)
        (folder / f"{name}-{kind}-ubyte.gz").write_bytes(gzip.compress(head + values.tobytes()))


def series(pattern, count=64):
    return ",".join(pattern.format(n, n // 8, n % 8) for n in range(count))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("label," + series("pixel{}"), (LABELS, ROWS)),
        ("label," + series("{1}x{2}"), (LABELS, ROWS)),
        ("id," + series("pixel_{1}_{2}") + ",number", (np.arange(60), ROWS, LABELS)),
        ("label," + ",".join(f"pixel{n}" for n in AS_TEXT), (LABELS, ROWS[:, AS_TEXT])),
        ("", (LABELS, ROWS)),
        ("", (DIGITS.data[:60], LABELS)),
        (series("{}", 65), (LABELS, ROWS / 255)),
    ],
    ids=["Kaggle", "row x column", "numbered", "sorted", "class first", "class last", "pandas"],
)
def test_rows_of_pixels(tmp_path, header, columns):
    assert holds(found(write_csv(tmp_path / "d.csv", header, *columns))[0])


@pytest.mark.parametrize("rows", [np.random.default_rng(0).normal(size=(60, 64)), ROWS.cumsum(1)])
def test_a_square_number_of_measurements_is_still_a_table(tmp_path, rows):
    path = write_csv(tmp_path / "d.csv", series("x{}") + ",class", rows, LABELS)
    assert len(found(path)[0].features) == 64


def test_the_shape_of_a_row_can_be_given(tmp_path, load):
    path = write_csv(tmp_path / "d.csv", "label," + series("p{}", 48), LABELS, ROWS[:, :48])
    with pytest.raises(MarkiError, match="do not fit .* set data.image_shape"):
        load(train=path, side=6)
    assert holds(found(path, image_shape=[6, 8])[0], PICTURES[:, :6])
    with pytest.raises(MarkiError, match="a row of d.csv has 48 features"):
        found(path, image_shape=[7, 7])
    assert len(found(write_csv(path, "", LABELS, ROWS), image_shape=[])[0].features) == 64


def test_a_competition_s_test_file_has_no_classes(tmp_path):
    write_csv(tmp_path / "train.csv", "label," + series("pixel{}"), LABELS, ROWS)
    write_csv(tmp_path / "test.csv", series("pixel{}"), ROWS)
    write_csv(tmp_path / "sample_submission.csv", "ImageId,Label", np.arange(60), 0 * LABELS)
    train, test = found(tmp_path)
    assert holds(train) and test is None
    assert "test.csv has no classes, so it is not a test set." in train.notes


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": PICTURES, "y": LABELS},
        {"arr_0": ROWS, "arr_1": LABELS.astype(float)},
        {"images": PICTURES[:, None] / 255, "labels": np.eye(10)[LABELS]},
        {"train_images": PICTURES, "train_labels": LABELS[:, None], "other": np.array([{}])},
        {"Xtrain": DIGITS.data[:60], "ytrain": LABELS.astype(bytes)},
        {"data": ROWS, "target": 9 - LABELS, "target_names": list("9876543210")},
    ],
    ids=lambda arrays: next(iter(arrays)),
)
def test_arrays_under_their_usual_names(tmp_path, arrays):
    np.savez(tmp_path / "d.npz", **arrays)
    (tmp_path / "apart").mkdir()
    for name, array in arrays.items():
        np.save(tmp_path / "apart" / name, array)
    for path in ("d.npz", "apart"):
        train, test = found(tmp_path / path)
        assert np.array_equal(np.squeeze(train.stimuli), PICTURES)
        assert (train.labels.tolist(), test) == (NAMES, None)


def test_keras_s_split_is_used(tmp_path):
    parts = {"x_train": ROWS[9:], "y_train": LABELS[9:], "x_test": ROWS[:9], "y_test": LABELS[:9]}
    np.savez_compressed(path := tmp_path / "d.npz", **parts)
    for train, test in (found(path), found(path, test=path), found(tmp_path)):
        assert holds(train, PICTURES[9:], NAMES[9:]) and holds(test, PICTURES[:9], NAMES[:9])
    assert holds(found(path, test=write_csv(tmp_path / "t.csv", "", LABELS, ROWS))[1])
    assert found(path, holdout=0.5)[1] is None


@pytest.mark.parametrize("classes", [("x", "y"), ("bus", "train"), ("full_numpy_bitmap_a", "b")])
def test_an_array_per_class(tmp_path, classes):
    for name, rows in zip(classes, (ROWS[:25], ROWS[25:]), strict=True):
        np.save(tmp_path / name, rows)
    train, names = found(tmp_path)[0], [name.split("_")[-1] for name in classes]
    for name, pictures in zip(names, (PICTURES[:25], PICTURES[25:]), strict=True):
        assert np.array_equal(np.array(train.stimuli)[train.labels == name], pictures)


class Trap:
    """Unpickling this makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_is_never_loaded(tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.savez(tmp_path / "d.npz", x=PICTURES, y=np.array([trap] * 60))
    for name in ("data_batch_1", "p.npz", "p.npy"):
        (tmp_path / name).write_bytes(pickle.dumps(trap))
    for name in ("d.npz", "data_batch_1", "p.npz", "p.npy"):
        with pytest.raises(MarkiError, match="pickle, which marki never loads"):
            found(tmp_path / name)
    assert not trap.path.exists()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x_train": PICTURES, "x_test": PICTURES}, "not clear what the classes are"),
        ({"train": ROWS, "test": ROWS}, "not clear what the classes are"),
        ({"faces": PICTURES, "who": LABELS}, "call them x_train and y_train"),
        ({"a": PICTURES[0], "b": PICTURES[1]}, "may be one picture"),
        ({"x": PICTURES, "y": LABELS[1:]}, "y holds 59 labels"),
        ({"x": ROWS, "y": LABELS, "feature_names": ["a"]}, "must name all 64 columns"),
        ({"x": PICTURES, "y": LABELS / 2}, "row 2: 0.5 is not a class"),
        ({"x": PICTURES, "y": np.ones((60, 3))}, "a single 1 among 0s"),
        ({"x": PICTURES * np.nan, "y": LABELS}, "picture 1 holds NaN"),
        ({"x": [[1, 2], [3, np.inf]], "y": [0, 1]}, "row 2, column 2: 'inf' is not a number"),
        ({"x": np.zeros((2, 9, 9, 9)), "y": [0, 1]}, r"\(n, rows, columns\[, channels\]\)"),
    ],
)
def test_arrays_that_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(MarkiError, match=message):
        found(tmp_path / "d.npz")


@given(st.sampled_from(["d.npz", "d.zip", "d/a.npy"]), st.integers(-130, 130), st.integers(1, 255))
def test_damage_is_harmless_or_cleanly_refused(tmp_path, name, place, flip):
    (tmp_path / "d").mkdir(exist_ok=True)
    np.save(tmp_path / "d/a.npy", ROWS)
    np.save(tmp_path / "d/b.npy", ROWS)
    np.savez_compressed(tmp_path / "d.npz", x=ROWS, y=LABELS)
    shutil.make_archive(tmp_path / "d", "zip", tmp_path / "d")
    content = bytearray((tmp_path / name).read_bytes())
    content[place] ^= flip
    (tmp_path / name).write_bytes(content)
    try:
        assert len(found(tmp_path / name.split("/")[0])[0].labels) in (60, 120)
    except MarkiError as error:
        assert name.split("/")[0] in str(error)


@pytest.mark.parametrize("name", ["shapes", "digits", "iris.csv"])
def test_a_zip_is_read_as_what_it_holds(tmp_path, load, monkeypatch, name):
    archive = shutil.make_archive(tmp_path / "d", "zip", ASSETS, name)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    zipped, plain = load("fit", train=archive), load("fit", train=ASSETS / name)
    assert (zipped.notes, zipped.sha256) == (plain.notes, plain.sha256)
    assert np.array_equal(zipped.train.light, plain.train.light)
    gc.collect()
    assert not list(scratch.iterdir())


def test_a_zip_s_faults_are_told_by_their_place_in_it(tmp_path, load, monkeypatch):
    picture = (ASSETS / "shapes/test/circle/01.png").read_bytes()
    with zipfile.ZipFile(path := tmp_path / "d.zip", "w") as archive:
        archive.writestr("é\\1.png", picture)
        archive.writestr("b/1.png", picture[:90])
    assert found(path)[0].labels.tolist() == ["b", "é"]
    with pytest.raises(MarkiError, match=r"Cannot read \S+d\.zip.b/1\.png") as refusal:
        load(train=path)
    assert str(path) in str(refusal.value)
    for limit in ("ZIP_FILES", "ZIP_BYTES"):
        with monkeypatch.context() as patch, pytest.raises(MarkiError, match="the limits are"):
            patch.setattr(limits, limit, 1)
            found(path)


@pytest.mark.parametrize("form", ["idx", "csv"])
def test_emnist_is_set_upright_and_named(tmp_path, form):
    sideways = PICTURES.transpose(0, 2, 1)
    for name in ("letters-train", "letters-test", "digits-train", "mnist-train"):
        if form == "idx":
            write_idx(tmp_path, f"emnist-{name}", sideways, LABELS + 1)
        else:
            write_csv(tmp_path / f"emnist-{name}.csv", "", LABELS + 1, sideways.reshape(60, 64))
    mapping = "".join(f"{n} {64 + n} {96 + n}\n" for n in range(1, 27))
    (tmp_path / "emnist-letters-mapping.txt").write_text(mapping)
    with pytest.raises(MarkiError, match="data.subset to one of: emnist-digits, emnist-letters, "):
        found(tmp_path)
    for source in found(tmp_path, subset="letters"):
        assert holds(source, names=["ABCDEFGHIJ"[label] for label in LABELS])
    train, test = found(tmp_path, subset="mnist")
    assert holds(train, names=(LABELS + 1).astype(str)) and test is None
    with pytest.raises(MarkiError, match="has no one set called 'kanji'"):
        found(tmp_path, subset="kanji")


@pytest.mark.parametrize("also_loose", [False, True])
def test_idx_files_in_folders_of_their_names(tmp_path, also_loose):
    write_idx(tmp_path, "train")
    write_idx(tmp_path, "t10k", PICTURES[:9], LABELS[:9])
    for file in list(tmp_path.iterdir()):
        (tmp_path / file.stem).mkdir()
        content = gzip.decompress(file.read_bytes())
        (tmp_path / file.stem / file.stem).write_bytes(content)
        if also_loose:
            (tmp_path / file.stem.replace("-idx", ".idx")).write_bytes(content)
        file.unlink()
    train, test = found(tmp_path)
    assert holds(train) and holds(test, PICTURES[:9], NAMES[:9])
    assert holds(found(tmp_path / "train-images-idx3-ubyte")[0])


@pytest.mark.parametrize("name", ["d.csv", "d.npz", "d.zip", "apart"])
def test_the_machine_then_reads_picture_files(tmp_path, name):
    write_csv(tmp_path / "d.csv", "", LABELS, ROWS)
    np.savez(tmp_path / "d.npz", x=DIGITS.images[:60], y=LABELS)
    (tmp_path / "apart").mkdir()
    for digit in range(10):
        np.save(tmp_path / f"apart/{digit}", ROWS[digit == LABELS])
    shutil.make_archive(tmp_path / "d", "zip", tmp_path / "apart")
    files = [tmp_path / f"{digit}.png" for digit in range(10)]
    for file, picture in zip(files, PICTURES, strict=False):
        Image.fromarray(picture).save(file)
    run = marki.train(tmp_path / name, {"machine.preset": "crossbar"})
    assert [reading.label for _, reading in run.classify_files(files)] == NAMES[:10]


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("d.xlsx", written(workbook), "a workbook"),
        ("d.mat", written(lambda file: scipy.io.savemat(file, {"x": ROWS})), "a MATLAB file"),
        ("d.pdf", written(lambda file: Image.new("L", (9, 9)).save(file, "PDF")), "a PDF"),
        ("d.pkl.gz", gzip.compress(b"x"), "a gzip archive"),
        ("d.json", pd.DataFrame(ROWS).to_json().encode(), "a JSON file"),
        ("d.csv", b"\n<!DOCTYPE html><html>1,2", "a web page"),
        ("d.npz", b"version https://git-lfs.github.com/spec/v1", "a Git LFS pointer"),
        ("d.zip", b"<html>Sign in", "a web page"),
        ("d.arff", b"% Iris\n@RELATION iris\n", "an ARFF file"),
        ("d.bin", ROWS.tobytes()[2:], "a binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named_for_what_it_is(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MarkiError, match=f"{name} is {kind}") as refusal:
        found(tmp_path / name)
    assert "UTF-8" not in str(refusal.value)


@pytest.fixture
def paired(tmp_path):
    def paired(*pair):
        write_pair(tmp_path / "pair.npz", pair)
        return found(tmp_path / "pair.npz")[0]

    return paired


@pytest.mark.parametrize(
    "pair",
    [
        (PICTURES.tolist(), NAMES),
        ([Image.fromarray(picture) for picture in PICTURES], np.eye(10, dtype=bool)[LABELS]),
        (pd.DataFrame(DIGITS.data[:60], columns=DIGITS.feature_names), pd.Series(LABELS)),
        (pd.Series(list(PICTURES)), pd.Series(NAMES, dtype="category")),
        (scipy.sparse.csr_array(ROWS), pd.DataFrame({"digit": LABELS})),
    ],
)
def test_pairs_of_pictures(paired, pair):
    assert holds(paired(*pair))


def test_pairs_of_tables(paired):
    names = IRIS.target_names[IRIS.target]
    counted = np.column_stack([np.arange(150), IRIS.data])
    assert holds(paired(counted, names), counted, names)
    frame = pd.DataFrame({"id": range(150), "länge": IRIS.data[:, 0], "wide": IRIS.data[:, 1] > 3})
    expected = frame.iloc[:, 1:].to_numpy(float)
    assert holds(paired(frame, pd.get_dummies(names)), expected, names)
    frame["soil"] = pd.Categorical(["wet", "dry", None] * 50)
    source = paired(frame, names)
    assert source.features == ["länge", "wide", "soil = dry", "soil = wet"]
    assert holds(source, np.hstack([expected, [[0, 1], [1, 0], [0, 0]] * 50]), names)
    assert paired([["a", 1], ["b", 2], ["a", 3], ["b", 4]], [0, 1, 0, 1]).stimuli[1].tolist() == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ((ROWS,), r"a pair \(X, y\)"),
        ((ROWS, None), "y is a NoneType"),
        ((ROWS, LABELS[1:]), "X holds 60 stimuli, but y holds 59"),
        (([[1, 2], [3]], [0, 1]), "items of X differ in shape"),
        (([], []), r"X is float64 \(0,"),
        ((pd.DataFrame({"a": [1, None]}), [0, 1]), "X, row 2, column a: nan is not"),
        (([1, 2], ["a", None]), "y, row 2: '' is not a class"),
        (([1, 2], ["a", np.nan]), "y, row 2: '' is not a class"),
        (([1, 2], [0.5, 1]), "y, row 1: 0.5 is not a class"),
        ((["a.png", "b.png"], [0, 1]), "X holds names of picture files"),
    ],
)
def test_pairs_that_are_refused(tmp_path, pair, message):
    with pytest.raises(MarkiError, match=message):
        write_pair(tmp_path / "pair.npz", pair)
    assert not list(tmp_path.iterdir())
