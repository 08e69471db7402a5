import itertools

import numpy as np
import pytest

from marki.errors import MarkiError
from marki.hardware.codes import choose_code, nearest_class
from marki.settings.loading import load_scenario
from tests.hardware.workbench import speckles, trainer_for


def parts(settings, classes=3, side=20):
    return trainer_for(speckles(classes, side, classes), settings).parts


def test_the_mark_one_has_512_potentiometers_with_a_bias_for_each_r_unit():
    built = parts({})
    leadless = np.setdiff1d(np.arange(512), built.board.lead_unit)
    assert built.wired.sum(axis=0).tolist() == [1] * 512
    assert built.board.r_unit[leadless].tolist() == [0, 1, 2]
    assert built.board.threshold[leadless].tolist() == [0, 0, 0]


def test_the_crossbar_joins_every_a_unit_to_every_r_unit():
    assert parts({"machine.preset": "crossbar"}, classes=12).wired.sum() == 512 * 12


def test_leads_stay_within_a_window_and_have_the_stated_signs():
    board = parts({"patchboard": {"window_cells": 4, "excitatory": 5, "inhibitory": 2}}).board
    for coordinate in divmod(board.lead_cell.reshape(509, 7), 20):
        assert np.ptp(coordinate, axis=1).max() == 3
        assert (coordinate.min(), coordinate.max()) == (0, 19)
    assert board.lead_sign.reshape(509, 7).sum(axis=1).tolist() == [3] * 509


@pytest.mark.parametrize("window_cells", [1, 6, 20])
def test_no_s_unit_feeds_more_than_40_leads(window_cells):
    dense = {"patchboard": {"excitatory": 13, "inhibitory": 13, "window_cells": window_cells}}
    if window_cells == 1:
        dense["patchboard"] |= {"excitatory": 6, "inhibitory": 6}
    assert np.bincount(parts(dense).board.lead_cell).max() <= 40
    assert np.bincount(parts(dense | {"machine.preset": "crossbar"}).board.lead_cell).max() > 40


@pytest.mark.parametrize(
    ("settings", "classes", "complaint"),
    [
        ({"patchboard.association_units": 513}, 2, "is 513, but the Mark I has 512"),
        ({"patchboard.excitatory": 40}, 2, "need 21,973 sockets, but the patchboard has 16,000"),
        ({"response.code": "one-per-class"}, 9, "needs 9 R-units, but the Mark I has 8"),
        ({"patchboard.wiring": "one-to-one"}, 3, "needs 1,203 A-units, but the Mark I has 512"),
        ({}, 257, "8 lamps can name 256 classes, not 257"),
    ],
)
def test_what_the_real_machine_could_not_do_points_to_the_crossbar(settings, classes, complaint):
    with pytest.raises(MarkiError, match=f'{complaint}.*machine.preset = "crossbar"'):
        parts(settings, classes)


@pytest.mark.parametrize(
    ("classes", "lamps", "distance"),
    [(2, 1, 1), (8, 8, 2), (10, 8, 4), (16, 8, 4), (26, 8, 2), (100, 8, 2)],
)
def test_codes_keep_classes_as_far_apart_as_eight_lamps_allow(classes, lamps, distance):
    code = choose_code(load_scenario({}), classes)
    assert code.shape == (classes, lamps)
    assert min((a != b).sum() for a, b in itertools.combinations(code, 2)) == distance
    assert nearest_class(code - 0.5, code).tolist() == list(range(classes))


def test_the_binary_code_counts():
    code = choose_code(load_scenario({"response": {"code": "binary"}}), 26)
    assert (code @ [16, 8, 4, 2, 1]).tolist() == list(range(26))
