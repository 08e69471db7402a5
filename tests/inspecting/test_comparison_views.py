import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import marki
from marki.errors import MarkiError


@pytest.fixture(scope="module")
def xor():
    return marki.compare("xor", {"learners.rows": ["lms"], "learners.lms.epochs": 2})


def test_the_page_leads_with_the_conclusion_and_explains_every_figure(xor):
    page = xor.write_report().read_text("utf-8")
    own = page.split('<h2 id="hardware">')[0]
    assert own.split('class="conclusion">')[1].split()[:4] == f"<p>{xor.conclusion}".split()[:4]
    charts = own.split('<figure class="plot')[1:]
    assert len(charts) == len(xor.figures()) == 4
    assert all("<h3>" in chart and "<figcaption>" in chart for chart in charts)
    assert "gives one answer for everything" in own
    assert xor.run.conclusion.split(". ")[0] in page.removeprefix(own)


def test_a_panel_of_one_colour_says_so_and_rings_its_mistakes(xor):
    figure = xor.plot("boundaries")
    hardware = figure.axes[0]
    assert hardware.texts[0].get_text() == "“same”\neverywhere"
    assert sorted(hardware.collections[-1].get_offsets().tolist()) == [[0, 1], [1, 0]]
    assert [text.get_text().strip() for text in figure.legends[0].texts] == [
        "different",
        "same",
        "wrong",
    ]


def test_the_squared_error_is_that_of_the_weights():
    rows = {"rows": ["gradient-descent"], "gradient_descent.epochs": 5}
    result = marki.compare(
        "iris", {"learners": rows, "learners.variants.backprop.logistic-neuron.epochs": 1}
    )
    train, weights = result.run.folder.stimuli.train, result.traces["gradient-descent"]["weights"]
    residuals = np.c_[np.ones(100), train.columns] @ weights[:5].T - (2 * train.labels - 1)[:, None]
    figure = Figure()
    assert result.plot(ax=figure.subplots(2)) is figure
    assert figure.axes[1].lines[0].get_ydata() == pytest.approx(np.mean(residuals**2, axis=0))


def test_a_comparison_shows_itself_in_a_notebook_even_from_a_pickle(xor):
    html = pickle.loads(pickle.dumps(xor))._repr_html_()
    assert xor.conclusion.splitlines()[-1].split("(")[0] in html
    assert html.count("<img") == 2


def test_the_boundary_is_animated(xor, tmp_path):
    xor.write_gif(tmp_path / "lms.gif", "lms")
    with Image.open(tmp_path / "lms.gif") as gif:
        assert gif.n_frames == xor.rows["lms"]["corrections"] + 1
    with pytest.raises(MarkiError, match="'hardware' has no moving boundary"):
        xor.write_gif(tmp_path / "other.gif", "hardware")


def test_a_bad_name_for_the_animation_is_refused_before_any_training(command, tmp_path):
    assert "must end in .gif" in command("compare", "xor", "--gif", "a.png", exit_code=2).stderr
    assert not list(tmp_path.iterdir())
