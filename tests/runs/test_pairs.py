"""(X, y) from Python, through each entry point."""

import gc
import tempfile

import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_iris

import marki

IRIS = load_iris(return_X_y=True, as_frame=True)
QUICK = {"training.epochs": 3, "patchboard.window_cells": 20}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    gc.collect()
    assert not list(folder.glob("marki-*"))


def test_a_machine_trained_on_arrays_reads_picture_files(tmp_path):
    digits = load_digits(n_class=3)
    train, test = (
        (digits.images[rows], digits.target[rows]) for rows in (slice(400), slice(400, None))
    )
    run = marki.train(train, test=test, out=tmp_path / "run")
    assert run.summary["test_accuracy"] > 0.9
    Image.fromarray((digits.images[2] * 15).astype("u1")).save(tmp_path / "two.png")
    assert run.classify(tmp_path / "two.png").label == "2"
    again = marki.run((tmp_path / "run").rename(tmp_path / "moved") / "scenario.toml")
    assert again.summary["weights_sha256"] == run.summary["weights_sha256"]


def test_compare_takes_a_frame():
    result = marki.compare(IRIS, QUICK | {"learners": {"inputs": "columns", "rows": ["backprop"]}})
    assert result.rows["backprop"]["train_accuracy"] > 0.95
    assert result.run.folder.recipe.features == list(IRIS[0].columns)


def test_a_sweep_of_a_pair_grows_and_its_rows_run_alone(tmp_path):
    first = marki.sweep(IRIS, QUICK, seeds=1, jobs=1, out=tmp_path / "sweep")
    assert marki.run(first.scenario).summary["weights_sha256"] == first.rows[0]["weights_sha256"]
    for source, seeds in ((IRIS, 2), (tmp_path / "sweep", 3)):
        grown = marki.sweep(source, QUICK, seeds=seeds, jobs=1, out=tmp_path / "sweep")
        assert (len(grown.rows), grown.rows[0]) == (seeds, first.rows[0])


def test_a_machine_reads_rows_in_the_form_that_it_learned_them():
    pixels, digits = load_digits(return_X_y=True, as_frame=True)
    run = marki.train((pixels[:600], digits[:600]), {"machine.preset": "crossbar"})
    unseen = pixels[600:700]
    as_pictures = [one.label for one in run.classify_all(unseen.to_numpy().reshape(-1, 8, 8))]
    assert (digits[600:700].astype(str) == as_pictures).mean() > 0.8
    for rows in (unseen, unseen.to_numpy(), list(unseen.to_numpy())):
        assert [one.label for one in run.classify_all(rows)] == as_pictures
    assert run.classify(unseen.iloc[3]).label == as_pictures[3]

    flowers, species = load_iris(return_X_y=True, as_frame=True)
    run = marki.train((flowers, species))
    labels = [one.label for one in run.classify_all(flowers[flowers.columns[::-1]])]
    assert (species.astype(str) == labels).mean() > 0.9
