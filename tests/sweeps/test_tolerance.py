import csv
import json
from html import unescape
from pathlib import Path

import pytest
import scipy.stats
from click.testing import CliRunner
from matplotlib.figure import Figure

import marki
from marki import MarkiError
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.experiments.sweep import batch
from marki.experiments.tolerance.imperfections import imperfections_of
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.loading import load_scenario
from marki.training.building import stimuli_for

NOISE, TURNS = "response.noise_v", "potentiometers.wire_turns"
SMALL = {
    "data": {"generate": "letters", "classes": list("ABC"), "noise": 0.2, "copies": 10},
    "patchboard": {"association_units": 96},
    "training": {"epochs": 3},
}
TESTED = {"data.test_copies": 40}
QUICK = {"loss": 0.1, "seeds": 4, "jobs": 1}


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing is slow, and has tests of its own."""
    monkeypatch.setattr("marki.views.style.figure_bytes", lambda *_: b"")
    monkeypatch.setattr("marki.views.pages.figure_bytes", lambda *_: b"")


@pytest.fixture(scope="module")
def two():
    return marki.tolerance(SMALL, TESTED, only=[NOISE, TURNS], loss=0.1, seeds=8, jobs=1)


def fresh_loss(without, with_it):
    """The 95 % interval of the loss, by plain sweeps on other seeds."""
    first, second = (
        marki.sweep(SMALL, TESTED | settings | {"seed": 100}, seeds=16, jobs=1).values()[0]
        for settings in (without, with_it)
    )
    return scipy.stats.ttest_rel(first, second).confidence_interval()


def test_fresh_seeds_lose_less_at_one_end_of_the_interval_and_more_at_the_other(two):
    turns, noise = two.limits
    assert (turns["bound"], noise["bound"]) == ("at least", "at most")
    assert turns["verdict"] == noise["verdict"] == "within"
    assert fresh_loss({NOISE: 0}, {NOISE: noise["low"]}).low < 0.1
    assert fresh_loss({NOISE: 0}, {NOISE: noise["high"]}).high > 0.1
    assert noise["low"] <= noise["limit"] <= noise["high"] < 5 * noise["low"]
    assert fresh_loss({"potentiometers.wire_wound": False}, {TURNS: turns["low"]}).high > 0.1


def test_the_limits_are_tried_together(two):
    off = {NOISE: 0, "potentiometers.wire_wound": False}
    together, at_limits = two.summary["together"], {x["setting"]: x["limit"] for x in two.limits}
    fresh = fresh_loss(off, at_limits)
    assert fresh.low < together["loss_high"] and together["loss_low"] < fresh.high
    assert together["loss"] > 0.1 and together["share"] < 1
    assert fresh_loss(off, {x["setting"]: x["together"] for x in two.limits}).low < 0.12


def test_the_table_and_the_plot_show_the_limits(two):
    noise = two.limits[1]
    assert f"≤ {noise['limit']:g} ({noise['low']:g} to {noise['high']:g})" in two._repr_html_()
    assert rf"R-unit noise (V rms) & 0.02 & $\le$ {noise['limit']:g} (" in two.table().latex()
    assert len(two.plot().axes) == 2
    axes = Figure().subplots()
    assert two.plot(NOISE, ax=axes) is axes.figure
    marks = {line.get_label(): line.get_xdata()[0] for line in axes.lines}
    assert (marks["Limit"], marks["This machine"]) == (noise["limit"], 0.02)


def test_it_says_where_there_is_no_limit_and_where_the_machine_is_beyond_it():
    only = [NOISE, "potentiometers.start_lag_ms"]
    result = marki.tolerance(SMALL, TESTED | {NOISE: 50}, only=only, **QUICK)
    lag, noise = result.limits
    assert (lag["verdict"], lag["limit"]) == ("no limit within the range", None)
    assert noise["verdict"] == "already beyond it" and noise["high"] < 50
    assert "already beyond the limit for R-unit noise: 50 V rms" in result.conclusion
    assert "no limit within the range for motor start lag" in result.conclusion


def searchable(source, overrides):
    scenario = load_scenario(source, overrides)
    return {one.key: one for one in imperfections_of(scenario, stimuli_for(scenario).recipe)}


@pytest.mark.parametrize("ideal", [False, True])
def test_every_imperfection_of_the_catalogue_is_searched_on_or_off(ideal):
    found = searchable(SMALL, {"machine.ideal": ideal})
    switched_off = {key for one in found.values() for key in one.off}
    assert switched_off == {key for key in imperfections() if not key.startswith("training.")}
    for one in found.values():
        for scale in one.scales:
            worst = load_scenario(SMALL, {"machine.ideal": ideal} | one.at(scale.worst))
            assert not one.has_size or catalogue()[one.key].value_in(worst) == scale.worst


def test_a_table_has_no_photocells_to_search():
    found = searchable({"data": {"train": ASSETS / "iris.csv"}}, {})
    assert NOISE in found
    assert not [key for key in found if key.startswith("camera.")]


def test_a_measured_motor_stays_fitted_and_is_costed_whole(tmp_path):
    (motor := tmp_path / "motor.csv").write_text("pulse_ms,up_deg,down_deg\n10,0,0\n500,9,0.1\n")
    fitted = TESTED | {"measured.motor_travel": motor}
    assert "potentiometers.down_speed_ratio" not in searchable(SMALL, fitted)
    result = marki.tolerance(SMALL, fitted, only=["measured", NOISE], **QUICK)
    assert result.limits[1]["verdict"] == "already beyond it"
    row = next(row for row in reversed(result.rows) if NOISE in row["settings"])
    alone = marki.run(SMALL, fitted | row["settings"] | {"seed": row["seed"]})
    assert alone.summary["weights_sha256"] == row["weights_sha256"]


def test_it_goes_on_after_ctrl_c_and_uses_its_runs_again(tmp_path, monkeypatch, no_plots):
    monkeypatch.chdir(tmp_path)
    score, calls = batch.score, []

    def the_tenth_is_interrupted(trainer):
        calls.append(trainer)
        if len(calls) == 10:
            raise KeyboardInterrupt
        return score(trainer)

    def command(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    monkeypatch.setattr(batch, "score", the_tenth_is_interrupted)
    line = f"tolerance bars --only {NOISE} --loss 0.1 --seeds 3 --jobs 1 --set title=<b>x --json"
    assert "Go on with: marki tolerance" in command(line, 130).stderr
    found, made = json.loads(command(line).stdout), len(calls)
    assert made <= found["runs"] + 2  # the one that was interrupted, and the rest of its batch
    assert json.loads(command("resume runs/bars-tolerance-1 --json").stdout) == found
    assert len(calls) == made
    assert found["limits"] == json.loads(command(f"{line} --out unbroken").stdout)["limits"]

    out = Path(found["out"])
    assert json.loads((out / "sweep.json").read_text())["conclusion"] == found["conclusion"]
    page = (out / "report.html").read_text("utf-8")
    assert "<b>x" not in page
    assert all(
        sentence.rstrip(".") in unescape(page) for sentence in found["conclusion"].split(". ")
    )
    with (out / "limits.csv").open(encoding="utf-8-sig") as file:
        assert float(next(csv.DictReader(file))["limit"]) == found["limits"][0]["limit"]

    for other in ("tolerance bars --set training.epochs=2", "sweep bars"):
        assert "other settings" in command(f"{other} --out {out}", 2).stderr
    command(f"sweep bars --vary training.epochs=1 --seeds 1 --out {out} --force")
    assert not (out / "limits.csv").exists()
    assert "other settings" in command(f"tolerance {out}", 2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": 1}, "0.01 is one point"),
        ({"loss": 0}, "above 0"),
        ({"seeds": 2}, "at least 3 seeds"),
        ({"only": "response.noise"}, "Did you mean response.noise_v"),
        ({"only": "training.epochs"}, "no imperfection"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(MarkiError, match=message):
        marki.tolerance(SMALL, out=tmp_path / "out", **QUICK | options)
    assert not (tmp_path / "out").exists()
