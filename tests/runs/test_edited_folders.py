"""Values that were edited in a run folder get a message, and never reach compiled code."""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import marki
from marki.cli import main
from marki.console.console import Console
from marki.console.saving import RunStore

RUN = {
    "data": {"generate": "letters", "classes": list("EOX"), "test_copies": 2, "noise": 0.2},
    "patchboard": {"association_units": 18},
    "training": {"epochs": 3, "stop_when_clean": False},
    "simulation": {"checkpoint_s": 0},
    "faults": [{"kind": "pulled-lead", "at_s": 1, "units": [2]}],
}
NUMBERS = [-(10**9), -1, 0, 1, 3, 400, 10**9, 2**62]
VALUES = [*NUMBERS, 0.5, float("nan"), None, True, "x", "moved-lead", "switches", [], [-1], {}]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return marki.run(RUN, out=tmp_path_factory.mktemp("stored")).folder.path


def edit_arrays(file, change):
    with np.load(file) as archive:
        arrays = dict(archive)
    change(arrays)
    np.savez(file, **arrays)


def edit_an_array(arrays, draw):
    name = draw(st.sampled_from(sorted(arrays)))
    array = arrays[name]
    match draw(st.sampled_from(["value", "value", "value", "shorten", "lengthen", "type", "drop"])):
        case "value" if array.size:
            values = array[draw(st.sampled_from(array.dtype.names))] if array.dtype.names else array
            number = draw(st.sampled_from(NUMBERS + [np.nan] * (values.dtype.kind == "f")))
            values.flat[draw(st.integers(0, array.size - 1))] = np.array(number).astype(
                values.dtype
            )
        case "shorten":
            arrays[name] = np.atleast_1d(array)[..., : draw(st.sampled_from([0, 1, -1]))]
        case "lengthen":
            arrays[name] = np.atleast_1d(array).repeat(2, draw(st.sampled_from([0, -1])))
        case "type":
            arrays[name] = np.ones(
                array.shape, draw(st.sampled_from(["f8", "f2", "i8", "u8", "U1"]))
            )
        case _:
            del arrays[name]


def edit_a_value(document, draw):
    key = draw(
        st.sampled_from(list(document) if isinstance(document, dict) else range(len(document)))
    )
    if isinstance(document[key], dict | list) and document[key] and draw(st.integers(0, 5)):
        edit_a_value(document[key], draw)
    elif draw(st.integers(0, 9)):
        document[key] = draw(st.sampled_from(VALUES))
    else:
        del document[key]


def read_in_every_way(out):
    for line in ("explain RUN --at 5", "trace RUN --at 2-8", "trace RUN", "resume RUN --no-report"):
        words = [str(out) if word == "RUN" else word for word in line.split()]
        assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code in (0, 2)
    with contextlib.suppress(marki.MarkiError):
        run = marki.load_run(out)
        run.classify(np.eye(30, dtype=np.uint8) * 255), run.log(), run.folder.scores
        with contextlib.closing(Console(RunStore(out.parent))) as console:
            console.open(out)


@settings(max_examples=120)
@given(st.data())
def test_an_edited_folder_is_read_or_cleanly_refused(stored, tmp_path_factory, data):
    out = Path(shutil.copytree(stored, tmp_path_factory.mktemp("edited"), dirs_exist_ok=True))
    file = data.draw(st.sampled_from(sorted([*out.rglob("*.npz"), *out.glob("*.json")] * 2)))
    if file.suffix == ".npz":
        edit_arrays(file, lambda arrays: edit_an_array(arrays, data.draw))
    else:
        edit_a_value(document := json.loads(file.read_text()), data.draw)
        file.write_text(json.dumps(document))
    if data.draw(st.integers(0, 3)) == 3:
        (out / "summary.json").unlink()
        with contextlib.suppress(marki.MarkiError):
            marki.resume(out)
    read_in_every_way(out)


def test_a_negative_slide_is_named(stored, tmp_path):
    out = Path(shutil.copytree(stored, tmp_path / "run"))
    edit_arrays(
        out / "log/000000000003.npz",
        lambda arrays: arrays.update(slide=arrays["slide"] - np.int64(10**9)),
    )
    with pytest.raises(marki.MarkiError, match="000000000003.npz is damaged .slide holds -1000"):
        marki.load_run(out).explain(5)
