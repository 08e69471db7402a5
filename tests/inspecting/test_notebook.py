import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import marki
from marki.analysis.excerpts import chosen_presentations, explained
from marki.common.bundled import ASSETS
from marki.errors import MarkiError


def test_a_retina_shows_itself_and_is_still_an_array(alphabet):
    lit = alphabet.retina(alphabet.folder.stimuli.train.light[0])
    assert f"{np.count_nonzero(lit)} of 400 S-units" in lit._repr_html_()
    assert type(lit.sum()) is np.int64
    assert type(lit * 2) is np.ndarray
    assert lit[0]._repr_html_() is None


def test_pages_show_their_figures(write):
    run = marki.run("alphabet", {"data.classes": list("LT"), "data.fonts": ["sans"]})
    page = write("L T L")
    sights, readings = marki.see([page, ASSETS / "samples/chalk.png"]), run.classify_all([page])
    assert sights._repr_html_().count("cells lit") == 4
    assert readings._repr_html_() == readings[0]._repr_html_()
    assert [readings._repr_html_().count(f"<td>{name}</td>") for name in "LT"] == [2, 1]
    assert pickle.loads(pickle.dumps(sights))._repr_html_() == sights._repr_html_()


def test_an_explanation_names_the_classes(alphabet):
    story = alphabet.explain(1)
    wanted = alphabet.classes[alphabet.log(1, 1).taught[0]]
    assert f"the operator wants {wanted}." in story._repr_html_()
    assert f"{story.r_units.meter_v[4]:+.3f}" in story._repr_html_()


def test_activity_is_what_the_board_makes_of_each_retina(short_run):
    run = short_run({"machine.ideal": True})
    board = run.folder.parts.board
    for light, firing in zip(run.folder.stimuli.train.light, run.activity(), strict=True):
        net = np.bincount(
            board.lead_unit, board.lead_sign * run.retina(light).ravel()[board.lead_cell], 512
        )
        assert np.array_equal(firing, net >= board.threshold)
    with pytest.raises(MarkiError, match="no slides 'test'"):
        run.activity("test")


def test_plots_go_on_a_callers_axes(alphabet):
    figure = Figure()
    curve, lines = figure.subplots(2)
    assert alphabet.plot(ax=curve) is alphabet.trace.plot(ax=lines) is figure
    assert (len(figure.axes), len(lines.lines)) == (2, 6)
    assert alphabet.trace.plot("spread", figsize=(4, 3)).get_figwidth() == 4


@pytest.mark.parametrize("last", [5, 104, 105, 10**7])
def test_an_animation_has_both_ends_and_no_presentation_twice(last):
    chosen = chosen_presentations(5, last)
    assert (chosen[0], chosen[-1], len(chosen)) == (5, last, min(last - 4, 100))
    assert (np.diff(chosen) > 0).all()


def test_the_frames_are_of_the_run_itself(short_run, by_hand):
    for run, chosen in ((short_run(faults=True), [2, 3, 9, 15]), (by_hand, [1, 2, 4])):
        for number, story in zip(chosen, explained(run.folder, np.array(chosen)), strict=True):
            assert np.array_equal(story.motors.after_v, run.weights_at(number))
            assert np.array_equal(story.retina.lit, run.explain(number).retina.lit)


def test_trace_writes_a_gif(alphabet, command, tmp_path):
    command("trace", alphabet.folder.path, "--at", "3-6", "--unit", "0-9", "--plot", "a.GIF")
    with Image.open(tmp_path / "a.GIF") as gif:
        assert (gif.format, gif.n_frames, gif.info["loop"]) == ("GIF", 4, 0)
