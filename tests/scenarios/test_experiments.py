"""Each experiment shows the effect that its notes promise, in one run and in its sweep."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest

import marki
from marki.experiments.sweep.theory import theory_for
from marki.settings.loading import load_scenario

EXPERIMENTS = [
    *("typefaces", "positions", "e-and-x", "bars", "squares-and-circles", "wrong-trainer"),
    *("damage", "spontaneous", "hurried", "backlash", "digits", "capacity", "unequal-classes"),
]


def sweep(name, vary, seeds=4):
    """A few of the scenario's own points."""
    own = load_scenario(name).sweep.vary
    assert all(value in own[key] for key, values in vary.items() for value in values)
    result = marki.sweep(name, vary=vary, seeds=seeds, jobs=1)
    assert not result.failures
    return result


def means(result, measure="test_accuracy"):
    return result.values(measure).mean(axis=1)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_it_says_what_to_look_for_and_its_whole_sweep_runs(name):
    scenario = load_scenario(name)
    assert scenario.title
    assert f"marki sweep {name}" in scenario.notes
    result = marki.sweep(name, {"training.epochs": 1}, seeds=1, jobs=1)
    assert len(result.rows) > 3
    assert not result.failures


def test_a_typeface_must_be_taught_to_be_known():
    run = marki.run("typefaces").summary
    assert run["train_lamp_accuracy"] > 0.95
    assert 1 / 26 < run["test_lamp_accuracy"] < 0.5
    both = {"data.fonts": [["sans-bold", "serif-bold"]], "data.test_fonts": ["serif-bold", "sans"]}
    taught, third = means(sweep("typefaces", both), "test_lamp_accuracy")
    assert taught > 0.95
    assert third < 0.5


def test_positions_are_learned_one_by_one():
    assert marki.run("positions").summary["test_accuracy"] > 0.85
    result = sweep("positions", {"data.shift_cells": [0, 2], "data.copies": [10, 100]})
    still_few, still_many, moving_few, moving_many = means(result)
    assert min(still_few, still_many) > 0.99
    assert moving_few + 0.2 < moving_many < still_many


def test_e_and_x_are_perfect_until_noise_drowns_them():
    run = marki.run("e-and-x").summary
    assert run["a_units"] == 240
    assert run["test_accuracy"] > 0.85
    clean, slight, heavy = means(sweep("e-and-x", {"data.noise": [0, 0.1, 0.4]}))
    assert clean == 1
    assert slight > 0.98
    assert 0.6 < heavy < 0.9


def test_bars_take_more_units_under_forced_training():
    assert marki.run("bars").summary["train_accuracy"] > 0.95
    vary = load_scenario("bars").sweep.vary | {"patchboard.association_units": [64, 512]}
    small, large = means(sweep("bars", vary, 10), "train_accuracy").reshape(2, 2, 2)
    corrected, forced = small
    assert corrected.min() > forced.max() + 0.04
    assert np.ptp(small, axis=1).max() < 0.04  # alpha against gamma
    assert large.min() > 0.98


def test_gamma_conserves_the_total_and_alpha_does_not():
    def largest_total_v(system):
        how = {"machine.ideal": True, "training.reinforcement": system}
        return np.abs(marki.run("bars", how).trace.weights_v.sum(axis=1)).max()

    assert largest_total_v("gamma") < 0.01 < 1 < largest_total_v("alpha")


def test_squares_and_circles_are_memorised_before_they_are_learned():
    assert marki.run("squares-and-circles").summary["test_accuracy"] > 0.85
    result = sweep("squares-and-circles", {"data.copies": [3, 30, 300]})
    few, some, many = means(result)
    assert means(result, "train_accuracy").min() > 0.95
    assert few < 0.6 < some < 0.85 < many


def test_the_machine_outdoes_a_trainer_who_errs():
    assert marki.run("wrong-trainer").summary["train_accuracy"] > 0.9
    result = sweep("wrong-trainer", {"training.trainer_error_share": [0, 0.3, 0.7]})
    right, erring, hopeless = means(result)
    assert right > erring > 0.7 > hopeless


def test_damage_brings_a_gradual_decline():
    assert 0.6 < marki.run("damage").summary["train_accuracy"] < 1
    result = sweep("damage", {"faults.0.fraction": [0, 0.25, 0.5, 0.75, 1]})
    accuracy = means(result)
    assert np.all((np.diff(accuracy) < -0.03) & (np.diff(accuracy) > -0.35))
    assert accuracy[-1] == pytest.approx(1 / 8, abs=0.04)
    assert np.ptp(result.values("corrections"), axis=0).max() == 0  # the training was the same


def test_spontaneous_learning_needs_gamma_and_is_helped_by_some_decay():
    assert abs(marki.run("spontaneous").summary["test_accuracy"] - 0.5) > 0.45
    result = sweep("spontaneous", {"potentiometers.decay_per_s": [0, 0.1, 1]}, 20)
    none, some, much = result.values("agreement")
    assert some.min() > 0.95
    assert none.min() < 0.8
    assert much.mean() < 0.6
    alpha = sweep("spontaneous", {"training.reinforcement": ["alpha"]})
    assert alpha.values("agreement").max() < 0.55


def test_a_hurried_operator_reads_the_slide_before():
    assert 0.5 < marki.run("hurried").summary["train_accuracy"] < 0.97
    result = sweep("hurried", {"training.exposure_ms": [20, 50, 200, 500]})
    too_early, hurried, enough, patient = means(result)
    assert too_early == pytest.approx(1 / 8, abs=0.04)
    assert too_early + 0.3 < hurried < patient - 0.05
    assert enough == pytest.approx(patient, abs=0.03)


def test_backlash_costs_corrections_before_accuracy():
    assert marki.run("backlash").summary["epochs"] == 10
    result = sweep("backlash", {"potentiometers.backlash_deg": [0, 32, 128]}, 8)
    _, middling, huge = result.changes("test_accuracy").values()
    assert middling.mean > -0.03
    assert huge.high < -0.03
    assert result.changes("corrections")["potentiometers.backlash_deg=32"].low > 100
    assert np.all(result.values("presentations") == 2400)


def test_digits_are_read_better_by_the_crossbar():
    assert marki.run("digits").summary["test_accuracy"] > 0.7
    mark1, crossbar = means(sweep("digits", {"machine.preset": ["mark1", "crossbar"]}, 2))
    assert crossbar > max(0.92, mark1 + 0.05)


def test_the_separable_share_follows_cover_and_the_motors_learn_less():
    sizes, seeds = [30, 50, 60], 25
    result = sweep("capacity", {"data.random_slides": sizes}, seeds)
    separable, learned = result.values("separable"), result.values("learned")
    for slides, count in zip(sizes, separable.sum(axis=1), strict=True):
        share = 2 * sum(math.comb(slides - 1, k) for k in range(25)) / 2**slides
        assert binomtest(int(count), seeds, share).pvalue > 0.01
    assert np.all(learned <= separable)
    assert learned[0].mean() > 0.8 > separable[1].mean() > learned[1].mean()
    assert "Cover's theory" in result.conclusion
    row = result.rows[45]
    alone = marki.run(result.scenario, row["settings"] | {"seed": row["seed"]})
    assert alone.summary["weights_sha256"] == row["weights_sha256"]


def test_gamma_bears_unequal_classes_unless_there_is_a_bias_unit():
    vary = load_scenario("unequal-classes").sweep.vary | {"data.first_class_times": [3]}
    result = sweep("unequal-classes", vary, 40)
    assert means(result) == pytest.approx([0.5, 0.96, 0.5, 0.7], abs=0.04)
    assert theory_for(result, "test_accuracy").shares == pytest.approx(means(result), abs=0.04)
    assert theory_for(sweep("bars", {"training.procedure": ["forced"]}, 1), "test_accuracy") is None
