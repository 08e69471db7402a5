import numpy as np
import pytest

import marki
from marki.designer import _mostly_quiet, design_board
from marki.designer.distortion import DistortedSlides
from marki.designer.lamp_code import easy_code
from marki.hardware.codes import choose_code
from marki.settings.loading import load_scenario
from marki.stimuli.slides import Recipe, Slides, Stimuli

DESIGNED = {"patchboard.wiring": "designed"}


def tray(light, labels):
    return Slides(np.asarray(light, np.uint8), np.asarray(labels), np.array([""] * len(labels)))


def speckles(classes, side=20, each=2, framing="whole"):
    light = np.random.default_rng(0).integers(256, size=(classes * each, side, side))
    recipe = Recipe([str(label) for label in range(classes)], framing, side)
    return Stimuli(recipe, tray(light, np.arange(len(light)) % classes), None, [], {})


def design(stimuli, overrides=None):
    quick = {"designer": {"effort": 0.03}, "camera": {"side_cells": stimuli.recipe.side}}
    quick["patchboard"] = {"wiring": "designed"}
    return design_board(load_scenario(quick, overrides), stimuli)


def same(one, other):
    return all(np.array_equal(value, vars(other)[name]) for name, value in vars(one).items())


@pytest.mark.parametrize(
    ("classes", "side", "a_units", "r_units"),
    [(2, 20, 512, 1), (3, 2, 512, 3), (8, 20, 16, 8), (10, 20, 101, 8), (256, 8, 512, 8)],
)
def test_the_board_fits_the_real_machine(classes, side, a_units, r_units):
    board, code = design(speckles(classes, side), {"patchboard.association_units": a_units})
    assert len(board.threshold) == a_units
    assert 0 < np.bincount(board.lead_cell).max() <= 40
    assert code.shape == (classes, r_units)
    assert len(np.unique(code, axis=0)) == classes
    assert set(board.r_unit) == set(range(r_units))
    always_on = (board.threshold <= 0) & ~np.isin(np.arange(a_units), board.lead_unit)
    assert sorted(board.r_unit[always_on]) == list(range(r_units))


def test_no_lead_goes_to_a_unit_that_cannot_fire():
    board = marki.wire("digits", {"designer.effort": 0.2}).board
    excitatory = np.bincount(board.lead_unit, board.lead_sign > 0)
    assert (excitatory[board.lead_unit] >= board.threshold[board.lead_unit]).all()


@pytest.mark.parametrize("most", [1, 30, 500])
def test_no_board_has_more_leads_than_it_may(most):
    assert len(design(speckles(10), {"designer.max_leads": most})[0].lead_cell) <= most


def test_a_limit_that_is_not_reached_changes_nothing():
    assert same(design(speckles(3))[0], design(speckles(3), {"designer.max_leads": 10**6})[0])


def test_few_leads_well_placed_beat_as_many_at_random():
    small = {"patchboard.association_units": 32}
    limited = small | DESIGNED | {"designer.max_leads": 144, "designer.effort": 0.25}
    random, designed = (marki.run("digits", one) for one in (small, limited))
    assert 130 < len(designed.folder.parts.board.lead_cell) <= 144
    assert len(random.folder.parts.board.lead_cell) == 144
    assert designed.summary["test_accuracy"] > random.summary["test_accuracy"] + 0.2


def test_the_seed_decides_the_board():
    first, again, other = (design(speckles(10), {"seed": seed})[0] for seed in (1, 1, 2))
    assert same(first, again)
    assert not same(first, other)


def test_the_test_slides_have_no_say():
    alone = speckles(10)
    tested = Stimuli(alone.recipe, alone.train, tray(255 - alone.train.light, [0] * 20), [], {})
    assert same(design(alone)[0], design(tested)[0])


def test_a_table_is_never_distorted():
    for framing, unmoved in (("switches", True), ("whole", False)):
        stimuli = speckles(3, framing=framing)
        assert same(design(stimuli)[0], design(stimuli, {"designer.distortion": 0})[0]) == unmoved


def test_a_binary_code_is_kept():
    code = design(speckles(10), {"response.code": "binary"})[1]
    assert (code @ [8, 4, 2, 1]).tolist() == list(range(10))


def test_slides_that_are_all_dark_get_no_leads():
    stimuli = speckles(10)
    stimuli.train.light[:] = 0
    assert len(design(stimuli)[0].lead_cell) == 0


def test_too_large_a_board_is_refused():
    huge = {"machine.preset": "crossbar", "patchboard.association_units": 100_000}
    with pytest.raises(marki.MarkiError, match="100,000, but .* the designer can wire 40,920"):
        design(speckles(10), huge)


def test_a_turned_unit_fires_exactly_when_it_used_to_be_silent():
    chance = np.random.default_rng(0)
    leads, threshold = chance.integers(-2, 3, (9, 50)), chance.integers(-4, 5, 50)
    lit = chance.random((200, 9)) < 0.5
    quiet_leads, quiet_threshold = _mostly_quiet(leads, threshold, lit)
    before, after = lit @ leads >= threshold, lit @ quiet_leads >= quiet_threshold
    assert np.array_equal(after, before ^ (before.mean(axis=0) > 0.5))


def test_undistorted_slides_are_shown_as_they_are():
    slides = speckles(5, each=1).train
    lit, labels = DistortedSlides(slides, 0.45, 0, np.random.default_rng(0)).show(20)
    assert np.array_equal(lit, slides.light[labels].reshape(20, -1) / 255 > 0.45)


def test_classes_that_look_alike_get_near_words():
    looks = np.random.default_rng(0).integers(256, size=(6, 20, 20))
    twins = tray(looks.repeat(2, axis=0), np.arange(12))
    code = easy_code(choose_code(load_scenario({}), 12), twins, np.random.default_rng(0))
    apart = (code[:, None] != code).sum(axis=2)
    others = apart[~np.eye(12, dtype=bool)]
    assert apart[range(0, 12, 2), range(1, 12, 2)].mean() < others.mean() - 0.5
    assert others.min() == 2


@pytest.mark.parametrize(
    "machine", [{}, {"machine.preset": "crossbar", "patchboard.association_units": 51}]
)
def test_a_designed_board_reads_digits_far_better(machine):
    random = marki.run("digits", machine | {"patchboard.wiring": "random"}).summary
    designed = marki.run("digits", machine | DESIGNED | {"designer.effort": 0.25}).summary
    assert designed["potentiometers"] == random["potentiometers"] <= 512
    assert designed["test_accuracy"] > max(0.94, random["test_accuracy"] + 0.05)


def test_hand_drawn_shapes(reference_data):
    run = marki.train(reference_data / "hand-drawn-shapes", DESIGNED)
    assert run.summary["test_accuracy"] >= 0.96
