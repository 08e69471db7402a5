import csv
import json

import matplotlib
import numpy as np
import pytest
from PIL import Image

import marki
from marki.errors import MarkiError

THIN = {"simulation.trace_values": 512 * 16, "simulation.fast_forward": True}


@pytest.fixture(scope="module")
def thinned():
    return marki.run("alphabet", THIN)


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows, float)


def test_a_short_run_keeps_the_weights_at_every_correction(alphabet):
    log = alphabet.log()
    assert set(log.presentation[log.correction.any(axis=1)]) <= set(alphabet.trace.presentation)


def test_recording_less_changes_nothing_and_replay_gives_back_the_rest(alphabet, thinned):
    assert thinned.summary["weights_sha256"] == alphabet.summary["weights_sha256"]
    assert len(thinned.trace.time_s) <= 16
    full = alphabet.trace
    for row in (1, 2, 17, 60, -1):
        assert np.array_equal(thinned.weights_at(full.presentation[row]), full.weights_v[row])
    closer = thinned.trace_between(full.presentation[20], full.presentation[30])
    assert np.array_equal(closer.time_s, full.time_s[20:31])
    assert np.array_equal(closer.weights_v, full.weights_v[20:31])


def test_a_few_units_are_replayed_in_full_however_thin_the_trace(alphabet, thinned):
    again, full = thinned.trace_between(0, thinned.summary["presentations"], 7), alphabet.trace
    assert np.array_equal(again.weights_v, full.select(7).weights_v)


def test_replay_from_checkpoints_through_faults_equals_the_record(short_run):
    run = short_run({"simulation.checkpoint_s": 0, "camera.noise_v": 0.1}, faults=True)
    assert len(run.folder.numbered("checkpoints")) > 1
    for number, recorded in zip(run.trace.presentation, run.trace.weights_v, strict=True):
        assert np.array_equal(run.weights_at(number), recorded)


def test_selection(alphabet):
    full = alphabet.trace
    chosen = full.select(range(10), r_unit=1, from_s=3, to_s=9)
    assert chosen.names == ["A1_R1", "A6_R1"]
    rows = (full.time_s >= 3) & (full.time_s <= 9)
    assert np.array_equal(chosen.weights_v, full.weights_v[rows][:, [1, 6]])
    with pytest.raises(MarkiError, match="No weight was recorded between 0.1 s and 0.2 s"):
        full.select(from_s=0.1, to_s=0.2)


def test_the_share_at_the_stops(short_run):
    hard = {"training.pulse_ms": 100_000, "training.procedure": "forced"}
    run = short_run(hard)
    shafts_uv = run.folder.simulation().state()["pots.shaft_uv"]
    assert run.trace.at_stops[[0, -1]].tolist() == [0, (np.abs(shafts_uv) == 11e6).mean()]
    assert run.trace.at_stops[-1] > 0.3
    assert not short_run(hard | {"machine.ideal": True}).trace.at_stops.any()


def test_the_csv_is_the_trace(alphabet, command, tmp_path):
    command("trace", alphabet.folder.path, "--csv", "all.csv")
    header, rows = table(tmp_path / "all.csv")
    trace = alphabet.trace
    assert header == ["time_s", "presentation", *trace.names]
    assert np.array_equal(
        rows, np.column_stack([trace.time_s, trace.presentation, trace.weights_v])
    )


def test_one_presentation_is_exact_in_a_thinned_run(alphabet, thinned, command, tmp_path):
    command("trace", thinned.folder.path, "--at", 7, "--unit", "3-4,9", "--csv", "one.csv")
    header, ((_, presentation, *weights_v),) = table(tmp_path / "one.csv")
    assert (header[2:], presentation) == (["A3_R3", "A4_R4", "A9_R4"], 7)
    assert weights_v == alphabet.weights_at(7)[[3, 4, 9]].tolist()


def test_a_stretch_of_time(alphabet, thinned, command):
    words = "trace", thinned.folder.path, "--from-s", 3.2, "--to-s", 8.7, "--json"
    found, expected = (
        json.loads(command(*words).stdout),
        alphabet.trace.select(from_s=3.2, to_s=8.7),
    )
    assert found["time_s"] == expected.time_s.tolist()
    assert found["weights_v"] == expected.weights_v.tolist()


def test_with_no_flags_it_prints_the_busiest_weights(alphabet, command):
    printed, trace = command("trace", alphabet.folder.path).stdout, alphabet.trace
    busiest = np.ptp(trace.weights_v, axis=0).argmax()
    (line,) = (line for line in printed.splitlines() if f" {trace.names[busiest]} " in line)
    assert f"{trace.weights_v[-1, busiest]:+.3f}" in line


@pytest.mark.parametrize(
    ("name", "start"), [("w.png", b"\x89PNG"), ("w.SVG", b"<?xml"), ("w.pdf", b"%PDF")]
)
def test_plots(alphabet, command, tmp_path, name, start):
    settings = dict(matplotlib.rcParams.copy().find_all("font|axes|text"))
    command("trace", alphabet.folder.path, "--unit", 5, "--plot", name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert dict(matplotlib.rcParams.find_all("font|axes|text")) == settings


def test_a_plot_draws_the_weights_and_marks_the_faults(short_run):
    trace = short_run(faults=True).trace.select([2, 3])
    (axes,) = trace.plot().axes
    assert [line.get_label() for line in axes.lines] == trace.names
    assert np.array_equal(axes.lines[1].get_ydata(), trace.weights_v[:, 1])
    assert "154 motors seized" in " ".join(text.get_text() for text in axes.texts)


def test_a_trace_shows_itself_in_a_notebook_whatever_its_title(short_run, tmp_path):
    trace = short_run({"title": r"$\frac{$ 漢字 \x"}).trace.select(1)
    (tmp_path / "shown.png").write_bytes(trace._repr_png_())
    with Image.open(tmp_path / "shown.png") as picture:
        assert picture.width > 1000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--unit 512", "There is no A-unit 512 here, only 0 to 511."),
        ("--unit 0 --r-unit 1", "No potentiometer joins those A-units to those R-units."),
        ("--unit seven", "'seven' is neither a number nor a range"),
        ("--unit 0-99999999999", "no machine has more than"),
        ("--at 9-3", "runs backward"),
        ("--at 999999", "nothing to show for presentation 999999"),
        ("--at 0 --spice a.cir", "nothing to show for presentation 0"),
        ("--at 1-2 --spice a.cir --vcd a.vcd", "A netlist is of one reading"),
        ("--at 3 --to-s 9", "Choose by presentation"),
        ("--from-s 1e9", "nothing to show from 1e+09 s"),
        ("--from-s nan", "nothing to show from nan s"),
        ("--csv a.csv --plot a.jpg", "must end in .png, .svg, .pdf, .gif"),
        ("--csv a.csv --plot a.gif --panel lines", "Leave out --panel"),
        ("--csv a --vcd a", "the same name"),
        ("--csv a.csv --vcd mine.vcd", "mine.gtkw already exists"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(
    alphabet, command, tmp_path, words, message
):
    (tmp_path / "mine.gtkw").write_text("mine", encoding="utf-8")
    assert message in command("trace", alphabet.folder.path, *words.split(), exit_code=2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["mine.gtkw"]
