import gc
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import marki
from marki.common.bundled import ASSETS

SMALL = {"patchboard.association_units": 90, "data.train_per_class": 8, "training.epochs": 3}
CIRCLE = min((ASSETS / "shapes/test/circle").iterdir())


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    out = tmp_path_factory.mktemp("stored")
    marki.run("shapes", SMALL | {"simulation.checkpoint_s": 0}, out=out)
    return out


def test_a_run_works_after_it_is_moved_and_its_pictures_are_gone(tmp_path):
    shutil.copytree(ASSETS / "shapes", tmp_path / "pictures")
    run = marki.train(tmp_path / "pictures", out=tmp_path / "here")
    reading, weights = run.classify(CIRCLE), run.weights_at(100)
    shutil.rmtree(tmp_path / "pictures")
    moved = marki.load_run((tmp_path / "here").rename(tmp_path / "there"))
    assert moved.summary == run.summary | {"out": str(tmp_path / "there")}
    assert moved.classify(CIRCLE).label == reading.label == "circle"
    assert np.array_equal(moved.classify(CIRCLE).meters, reading.meters)
    assert np.array_equal(moved.weights_at(100), weights)


def test_the_stored_scenario_makes_the_run_again(stored):
    again = marki.run(stored / "scenario.toml")
    assert again.summary["weights_sha256"] == marki.load_run(stored).summary["weights_sha256"]


def test_a_folder_holds_only_open_formats(stored):
    kinds = {file.suffix for file in stored.rglob("*.*")}
    assert kinds - {".html"} == {".json", ".toml", ".csv", ".npz"}
    for file in stored.rglob("*.npz"):
        with np.load(file, allow_pickle=False) as arrays:
            assert all(array.dtype != object for array in arrays.values())


def test_nothing_is_replaced_without_force_and_force_spares_other_files(stored, tmp_path):
    out = Path(shutil.copytree(stored, tmp_path / "run"))
    (out / "log/mine.npz").write_text("mine")
    with pytest.raises(marki.MarkiError, match="already exists.*--force"):
        marki.run("alphabet", out=out)
    with pytest.raises(marki.MarkiError, match="nowhere"):
        marki.train(tmp_path / "nowhere", out=out, force=True)
    assert marki.load_run(out).summary["presentations"] == 72

    run = marki.run("alphabet", {"training.epochs": 1}, out=out, force=True)
    assert len(run.log()) == 26
    assert not (out / "test-slides.npz").exists()
    assert (out / "log/mine.npz").read_text() == "mine"


@pytest.mark.parametrize("name", ["scenario.toml", "board.csv"])
def test_force_never_replaces_a_file_written_by_hand(tmp_path, name):
    (tmp_path / name).write_text("# mine")
    for make in (marki.run, marki.compare):
        with pytest.raises(marki.MarkiError, match=f"{name} is your own"):
            make("alphabet", out=tmp_path, force=True)
    assert (tmp_path / name).read_text() == "# mine"


def test_one_kind_of_result_leaves_nothing_behind_in_anothers_folder(tmp_path):
    def files_after(make, out, **options):
        make("shapes", SMALL | {"learners.rows": []}, out=tmp_path / out, force=True, **options)
        return {path.relative_to(tmp_path / out) for path in (tmp_path / out).rglob("*")}

    swept = {"seeds": 1, "jobs": 1}
    files_after(marki.compare, "reused")
    files_after(marki.sweep, "reused", keep_runs=True, **swept)
    assert files_after(marki.sweep, "reused", **swept) == files_after(marki.sweep, "a", **swept)
    assert files_after(marki.run, "reused") == files_after(marki.run, "b")


def test_an_open_run_never_reads_the_run_that_replaced_it(tmp_path):
    first, second = (
        marki.run("alphabet", {"training.epochs": epochs}, out=tmp_path, force=True)
        for epochs in (1, 2)
    )
    assert second.trace.presentation[-1] == 52
    with pytest.raises(marki.MarkiError, match="was replaced or moved"):
        first.log()


def test_one_picture_stands_for_a_list_and_other_things_are_refused(stored):
    run = marki.load_run(stored)
    assert len(run.classify_all(str(CIRCLE))) == len(marki.see(str(CIRCLE))) == 1
    with pytest.raises(marki.MarkiError, match="A picture is a path, .* not list"):
        run.classify([[0, 1], [1, 0]])


def test_a_run_without_a_folder_leaves_nothing_behind_unless_saved(tmp_path):
    run = marki.run("alphabet", {"training.epochs": 1})
    run.save(tmp_path / "kept")
    scratch, summary = run.folder.path, run.summary
    del run
    gc.collect()
    assert not scratch.exists()
    assert marki.load_run(tmp_path / "kept").summary == summary | {"out": str(tmp_path / "kept")}


def edited(stored, tmp_path, **changes):
    out = Path(shutil.copytree(stored, tmp_path / "run"))
    manifest = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps(manifest | changes))
    return out


def test_a_newer_format_is_refused(stored, tmp_path):
    with pytest.raises(marki.MarkiError, match="has format 99, and this marki reads up to 2"):
        marki.load_run(edited(stored, tmp_path, format=99))


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_folder_gives_a_clean_refusal_or_the_right_weights(
    stored, tmp_path_factory, data
):
    out = Path(shutil.copytree(stored, tmp_path_factory.mktemp("damaged"), dirs_exist_ok=True))
    files = sorted(out.rglob("*.*"))
    file = data.draw(st.sampled_from(files))
    content = bytearray(file.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    match data.draw(st.sampled_from(["delete", "cut", "overwrite", "swap", "json"])):
        case "delete":
            file.unlink()
        case "cut":
            file.write_bytes(content[:place])
        case "overwrite":
            content[-place] = data.draw(st.integers(0, 255))
            file.write_bytes(content)
        case "swap":
            file.write_bytes(data.draw(st.sampled_from(files)).read_bytes())
        case "json":
            file.write_text(data.draw(st.sampled_from(["{}", "[]", "null", "[{}]", "3"])))
    try:
        run = marki.load_run(out)
        repr(run), run.classify(CIRCLE), run.log()
        weights = run.weights_at(60)
    except marki.MarkiError as refusal:
        assert str(out) in str(refusal)
    else:
        assert np.array_equal(weights, marki.load_run(stored).weights_at(60))


def test_the_test_accuracy_after_an_epoch_is_that_of_a_run_that_stops_there():
    steady = {"training": {"final_pulse_share": 1, "stop_when_clean": False}}
    runs = [marki.run("digits", steady | {"training.epochs": epochs}) for epochs in (1, 2, 3)]
    epochs = np.genfromtxt(runs[-1].folder.path / "epochs.csv", delimiter=",", names=True)
    assert epochs["test_accuracy"].tolist() == [run.summary["test_accuracy"] for run in runs]
    assert len(set(epochs["test_accuracy"])) == 3


def test_the_stored_answers_are_those_of_the_stored_meters():
    run = marki.run("digits", {"machine.preset": "crossbar", "training.epochs": 1})
    stored, labels = np.load(run.folder.path / "scores.npz"), run.folder.stimuli.test.labels
    meter_v = stored["test"]
    assert np.array_equal(stored["test_answer"], meter_v.argmax(axis=1))
    lead_v = meter_v.max(axis=1) - meter_v[np.arange(len(labels)), labels]
    assert stored["test_lead_v"] == pytest.approx(lead_v, abs=1e-4)
    assert lead_v.any()
