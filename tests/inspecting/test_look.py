"""What all plots and pages share."""

import base64
import pickle

import matplotlib.style
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image, ImageSequence

from marki.errors import MarkiError
from marki.settings.catalogue import catalogue
from marki.settings.labels import setting_label
from marki.settings.loading import load_scenario
from marki.views import fonts, style
from marki.views.animation import save_gif
from marki.views.pages import data_uri


def small_plot(title="A plot", **options):
    with style.new_panels(**options) as (figure, (axes,)):
        axes.plot([0, 1], color=style.colour(0), label=title)
        axes.set_title(title)
        style.legend_below(axes)
    return figure


def pixels(figure):
    return style.figure_bytes(figure, "png")


def test_a_callers_style_is_kept_but_not_on_a_page():
    usual = small_plot()
    with matplotlib.style.context("dark_background"):
        theirs, first = small_plot(), to_hex("C0")
        with style.house_style():
            on_a_page = small_plot()
    assert usual.axes[0].lines[0].get_color() == style.BLUE
    assert theirs.axes[0].lines[0].get_color() == first != style.BLUE
    assert to_hex(theirs.get_facecolor()) == "#000000"
    assert pixels(pickle.loads(pickle.dumps(on_a_page))) == pixels(usual)


def test_a_callers_axes_are_drawn_on_and_their_mathematics_left_alone():
    figure = Figure()
    axes = figure.subplots()
    axes.set_xlabel(r"$\alpha$")
    assert small_plot("$x_$", ax=axes) is figure
    assert pixels(figure)  # "$x_$" is not mathematics, and would raise
    assert axes.xaxis.label.get_parse_math()
    assert small_plot(figsize=(3, 2)).get_size_inches().tolist() == [3, 2]
    with pytest.raises(MarkiError, match="needs 1 matplotlib axes"):
        small_plot(ax=figure.subplots(2))


def test_a_pdf_has_no_type_3_font():
    pdf = style.figure_bytes(small_plot(), "pdf")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_a_letter_that_the_usual_font_lacks_is_drawn_from_another(monkeypatch, caplog, tmp_path):
    stix, script_g, in_no_font = str(fonts.typeface_file("roman")), "\u210a", "\u2425"
    monkeypatch.setattr(fonts, "_system_files", lambda: [stix])
    assert small_plot(script_g).axes[0].get_legend().texts[0].get_fontfamily()[1:] == [
        "STIXGeneral"
    ]
    assert [file for _, file in fonts.font_runs(f"a{script_g}")][1] == stix
    style.save_figure(small_plot(script_g + in_no_font), tmp_path / "plot.png")
    assert f"No font on this computer has {in_no_font}," in caplog.text


def test_a_pages_plot_keeps_its_words_as_text():
    assert (
        ">ねこ &amp; बिल्ली<"
        in base64.b64decode(data_uri(small_plot("ねこ & बिल्ली")).split(",")[1]).decode()
    )


def test_every_setting_has_words():
    scenario = load_scenario("damage")
    assert setting_label("training.exposure_ms", scenario) == "Exposure (ms)"
    assert setting_label("faults.0.fraction", scenario) == "Share of A-units stuck off"
    keys = [key.replace("faults.", "faults.0.") for key in catalogue()]
    labels = [setting_label(key, scenario) for key in keys]
    assert len(set(labels)) == len(labels)
    assert not set("._") & set("".join(labels))


def test_an_animation_moves_and_leaves_no_trail(tmp_path):
    with style.new_figure(2, 2) as figure:
        axes = figure.subplots()
        axes.set(xlim=(-1, 3), ylim=(-1, 1))
        (dot,) = axes.plot([], [], "s", color="#ff0000", markersize=8)

    def show(frame):
        dot.set_data([frame], [0])
        return [dot]

    save_gif(figure, show, [100] * 3, tmp_path / "dot.gif")
    with Image.open(tmp_path / "dot.gif") as gif:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    reds = [np.nonzero(frame[..., 0] - frame[..., 1] > 200)[1] for frame in frames]
    assert reds[0].max() < reds[1].min() < reds[1].max() < reds[2].min()
