"""Sweeps of made-up accuracies, whose right reading is known."""

import json
import re
from html import unescape

import numpy as np
import pytest
import scipy.stats
from matplotlib.figure import Figure

import marki
from marki.api.sweep import Sweep, swept_scenario
from marki.experiments.sweep.intervals import any_differ, is_clear, seeds_needed, share_interval
from marki.experiments.sweep.plan import combinations

EXPOSURES = {"training.exposure_ms": [20, 30, 50, 100, 200]}


def made_up(accuracy, *, seeds=10, spread=0.004, scenario="hurried", **asked):
    """`accuracy` has a mean for each point, or gives it from the point's name."""
    scenario, chance = swept_scenario(scenario, seeds=seeds, **asked), np.random.default_rng(0)
    rows = [
        {"point": name, "settings": settings, "seed": seed, "error": None, "classes": [*"ABCDEFGH"]}
        | {"test_accuracy": min(chance.normal(mean, spread), 1), "train_accuracy": 1.0}
        for at, (name, settings) in enumerate(combinations(scenario))
        for mean in [accuracy(name) if callable(accuracy) else accuracy[at]]
        for seed in range(seeds)
    ]
    return Sweep(scenario, rows, None)


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0.12, 0.13, 0.7, 0.89, 0.9], "exposure: chance up to 30 ms; level from about 100 ms"),
        ([0.9, 0.9, 0.9, 0.7, 0.5], r"level up to about 50 ms, at .*; falling to 50.\d % at 200"),
        ([0.9, 0.7, 0.5, 0.3, 0.125], "at 20 ms; falling to chance at 200 ms"),
        ([0.5, 0.7, 0.9, 0.7, 0.5], r"rising to \S+ % at 50 ms; falling to"),
        ([0.9, 0.7, 0.4, 0.7, 0.8], r"down to \S+ % at 50 ms"),
        ([0.125] * 5, "chance throughout"),
        ([0.8] * 5, "level throughout"),
    ],
)
def test_a_curve_is_put_in_words_whatever_the_order_of_its_values(means, words):
    backwards = {key: values[::-1] for key, values in EXPOSURES.items()}
    assert re.search(words, made_up(means, vary=EXPOSURES).conclusion)
    assert re.search(words, made_up(means[::-1], vary=backwards).conclusion)


def test_a_gap_that_is_lost_in_the_scatter_is_not_made_a_finding():
    result = made_up([0.8, 0.8], vary={"training.exposure_ms": [50, 100]}, seeds=4, spread=0.05)
    assert result.conclusion.startswith("With 4 seeds, no difference can be told from chance")


def test_differences_are_from_the_best_point():
    result = made_up([0.1, 0.2, 0.5, 0.9, 0.8], vary=EXPOSURES, spread=0)
    columns = {column[0]: column[1:] for column in zip(*result.table().lines, strict=True)}
    assert columns["From the best"] == ("-80.0", "-70.0", "-40.0", "+0.0", "-10.0")


def test_few_seeds_give_no_impossible_interval():
    two, three = (made_up([0.9] * 5, vary=EXPOSURES, seeds=n, spread=0.2) for n in (2, 3))
    assert not any("(" in cell for line in two.table().lines[1:] for cell in line)
    assert all(0 <= one.low < one.high <= 1 for one in three.means().values())


def test_an_ablation_of_noise_ranks_nothing_and_says_what_it_would_take():
    result = made_up(lambda _: 0.8, ablate=True, spread=0.02)
    assert re.match(
        r"With 10 seeds, none .* can be told from zero.* about \d+ seeds", result.conclusion
    )
    assert result.table().lines[1][0] == "photocell exponent"


def test_an_ablation_names_the_one_cost_that_is_real():
    costly = "only potentiometers.backlash_deg"
    result = made_up(lambda name: 0.7 if name == costly else 0.8, ablate=True)
    assert re.search(r"1 clearly matters: backlash costs (9\.\d|10\.\d) points", result.conclusion)
    assert result.table().lines[1][0] == "backlash *"


def test_the_seeds_that_are_asked_for_would_do():
    chance = np.random.default_rng(0)
    pilot = 0.5 + scipy.stats.zscore(chance.normal(size=10), ddof=1)
    needed = seeds_needed(pilot, among=36)

    def found(seeds):
        return np.mean([is_clear(chance.normal(0.5, 1, seeds), among=36) for _ in range(300)])

    assert found(needed) > 0.8 > found(needed // 2)
    assert seeds_needed(np.array([-1.0, 1.0])) is None


def test_the_statistics_are_scipys():
    for ones in (0, 7, 20):
        wilson = scipy.stats.binomtest(ones, 20).proportion_ci(method="wilson")
        assert share_interval((np.arange(20) < ones) / 1)[1:3] == pytest.approx(wilson, abs=1e-6)
    for pair in np.random.default_rng(0).normal([[0], [1]], size=(50, 2, 8)):
        assert any_differ(pair) == (scipy.stats.ttest_rel(*pair).pvalue < 0.05)


def test_a_plot_has_words_on_its_axes_and_takes_axes_or_a_size():
    result = made_up([0.9, 0.5], scenario="damage", vary={"faults.0.fraction": [0, 0.5]})
    axes = (mine := Figure()).add_subplot()
    assert result.plot(ax=axes) is mine
    assert axes.get_xlabel() == "Share of A-units stuck off"
    assert result.plot("test_accuracy", figsize=(3, 2)).get_size_inches().tolist() == [3, 2]


def test_the_page_the_notebook_and_the_manifest_have_the_same_conclusion(tmp_path):
    vary = {"training.exposure_ms": [20, 200]}
    result = marki.sweep(
        "hurried", {"training.epochs": 3}, vary=vary, seeds=3, out=tmp_path, jobs=1
    )
    assert "chance at 20 ms" in result.conclusion
    assert json.loads((tmp_path / "sweep.json").read_bytes())["conclusion"] == result.conclusion
    for page in ((tmp_path / "report.html").read_text(encoding="utf-8"), result._repr_html_()):
        assert result.conclusion in " ".join(unescape(re.sub("<[^>]*>", " ", page)).split())
        assert "<img" in page
