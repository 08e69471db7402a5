"""From light to A-units: time, hysteresis, noise, switches and faults."""

import math

import numpy as np
import pytest

import marki
from tests.hardware.workbench import PERFECT, speckles, stimuli_of, trainer_for


def firing(stimuli, settings, order=None):
    """What the one-to-one A-units read for each slide."""
    trainer = trainer_for(
        stimuli, {"patchboard.wiring": "one-to-one"} | settings, keep_activity=True
    )
    order = np.arange(len(stimuli.train)) if order is None else np.array(order)
    tape = trainer.new_tape(order)
    trainer.simulation.play(tape)
    return np.unpackbits(tape.activity, axis=1, count=stimuli.recipe.side**2, bitorder="little")


def greys(*levels, side=2, framing="whole"):
    return stimuli_of([np.full((side, side), x) for x in levels], [0] * len(levels), framing)


def test_a_short_exposure_reads_the_previous_slide():
    lit = np.random.default_rng(0).integers(2, size=(8, 5, 5))
    stimuli = stimuli_of(255 * lit, [0] * 8)
    slow_relays = {"s_units.delay_ms": 200, "a_units.delay_ms": 200}
    patient = firing(stimuli, slow_relays | {"training.exposure_ms": 600})
    hurried = firing(stimuli, slow_relays | {"training.exposure_ms": 300})
    assert np.array_equal(patient, lit.reshape(8, 25))
    assert np.array_equal(hurried, [[0] * 25, *lit.reshape(8, 25)[:-1]])


def test_a_short_exposure_hurts_learning():
    def accuracy(exposure_ms):
        settings = {"training.exposure_ms": exposure_ms, "training.epochs": 30}
        return marki.run("alphabet", settings).summary["train_accuracy"]

    assert accuracy(500) > 0.95
    assert accuracy(20) < 0.3


@pytest.mark.parametrize(
    ("order", "tau_ms", "share"), [([1], 20, 1 - 0.449**0.6), ([1, 0], 30, 0.449**0.6)]
)
def test_a_relay_switches_when_the_conductance_has_relaxed_far_enough(order, tau_ms, share):
    """Conductance goes as light to the 0.6, so the threshold is that share of the way up."""
    lag = {"camera.rise_ms": 20 if order == [1] else 0, "camera.decay_ms": 30}
    settings = (
        PERFECT | lag | {"camera.exponent": 0.6, "s_units.delay_ms": 7, "a_units.delay_ms": 4}
    )
    due_ms = 11 - tau_ms * math.log(share)
    early, late = (
        firing(greys(0, 255), settings | {"training.exposure_ms": due_ms + slip}, order)[-1, 0]
        for slip in (-0.01, 0.01)
    )
    assert (early, late) == (1 - order[-1], order[-1])


def test_hysteresis_remembers_the_side_that_the_light_came_from():
    stimuli = greys(0, 120, 255, 110, 0, 110)
    assert firing(stimuli, PERFECT)[:, 0].tolist() == [0, 1, 1, 0, 0, 0]
    assert firing(stimuli, PERFECT | {"s_units.hysteresis_v": 2})[:, 0].tolist() == [
        0,
        0,
        1,
        1,
        0,
        0,
    ]


def test_noise_flickers_and_spread_does_not():
    stimuli = greys(*[115] * 40, side=20)
    noisy = firing(stimuli, PERFECT | {"camera.noise_v": 1})
    uneven = firing(stimuli, PERFECT | {"camera.spread": 0.3})
    assert noisy.mean() == pytest.approx(0.5, abs=0.02)
    assert (noisy[1:] != noisy[:-1]).mean() == pytest.approx(0.5, abs=0.02)
    assert uneven.mean() == pytest.approx(0.5, abs=0.08)
    assert (uneven == uneven[0]).all()


def test_meter_noise_has_the_stated_size_and_no_pattern():
    trainer = trainer_for(
        speckles(3, 4, classes=3),
        PERFECT | {"response.noise_v": 0.5, "patchboard.association_units": 9},
    )
    trainer.simulation.play(tape := trainer.new_tape(np.zeros(20_000, int)))
    neighbours = np.c_[tape.meter_v[1:], tape.meter_v[:-1]]
    assert np.cov(neighbours.T) == pytest.approx(0.25 * np.eye(6), abs=0.008)
    assert tape.meter_v.mean() == pytest.approx(0, abs=0.008)


def test_the_stimulus_switches_bypass_the_cells():
    broken = {"faults": [{"kind": "dead-photocell", "fraction": 1}], "camera.rise_ms": 9000}
    assert firing(greys(255, 0, framing="switches"), broken).tolist() == [[1] * 4, [0] * 4]


@pytest.mark.parametrize(
    ("fault", "level", "during"),
    [
        ({"kind": "dead-photocell", "units": [1]}, 255, [1, 0, 1, 1]),
        ({"kind": "stuck-on-photocell", "units": [2]}, 0, [0, 0, 1, 0]),
        ({"kind": "pulled-lead", "units": [0, 3]}, 255, [0, 1, 1, 0]),
        ({"kind": "stuck-relay", "units": [3]}, 0, [0, 0, 0, 1]),
        ({"kind": "stuck-relay", "units": [3], "stuck": "off"}, 255, [1, 1, 1, 0]),
        ({"kind": "dimming-lamp", "brightness": 0.3}, 255, [0, 0, 0, 0]),
    ],
)
def test_a_fault_comes_and_is_repaired(fault, level, during):
    sound = [level // 255] * 4
    settings = {"faults": [fault | {"at_s": 0.6, "for_s": 1.0}]}
    assert firing(greys(*[level] * 4), settings).tolist() == [sound, during, during, sound]


def test_a_switch_is_on_from_half_light():
    assert firing(greys(127, 128, framing="switches"), {})[:, 0].tolist() == [0, 1]


def test_a_stuck_on_cell_closes_the_least_sensitive_relay():
    settings = {"faults": [{"kind": "stuck-on-photocell", "units": [2]}], "s_units.threshold": 0.95}
    assert firing(greys(0), settings).tolist() == [[0, 0, 1, 0]]


def test_a_relay_that_is_stuck_both_ways_is_off():
    faults = [{"kind": "stuck-relay", "units": [3], "stuck": way} for way in ("off", "on")]
    assert firing(greys(0, 255), {"faults": faults})[:, 3].tolist() == [0, 0]


def test_overlapping_faults_last_until_both_are_repaired():
    dead = {"kind": "dead-photocell", "units": [0], "for_s": 1.0}
    settings = {"faults": [dead | {"at_s": 0.1}, dead | {"at_s": 0.6}]}
    assert firing(greys(*[255] * 4), settings)[:, 0].tolist() == [0, 0, 0, 1]


def test_overlapping_dimmings_multiply():
    dim = {"kind": "dimming-lamp", "brightness": 0.6, "for_s": 1.0}
    settings = PERFECT | {"faults": [dim | {"at_s": 0.1}, dim | {"at_s": 0.6}]}
    assert firing(greys(*[255] * 4), settings)[:, 0].tolist() == [1, 0, 1, 1]


def test_a_random_share_breaks_and_a_larger_share_includes_it():
    few, many = (
        firing(greys(255, side=20), {"faults": [{"kind": "dead-photocell", "fraction": share}]})[0]
        for share in (0.1, 0.25)
    )
    assert (few.sum(), many.sum()) == (360, 300)
    assert (many <= few).all()


def test_each_fault_draws_its_own_units():
    faults = [{"kind": "dead-photocell", "fraction": 0.5}] * 2
    assert firing(greys(255, side=20), {"faults": faults}).mean() == pytest.approx(0.25, abs=0.04)


def test_a_fault_on_a_unit_that_does_not_exist_is_refused():
    with pytest.raises(marki.MarkiError) as refusal:
        firing(greys(0), {"faults": [{"kind": "dead-photocell", "units": [4]}]})
    assert str(refusal.value) == (
        "faults.0.units names 4, but for a dead-photocell fault this machine has units 0 to 3."
    )


@pytest.mark.parametrize(
    ("excitatory", "inhibitory", "threshold"), [(3, 3, 1), (20, 13, 4), (90, 0, 45), (70, 60, 5)]
)
def test_an_a_unit_counts_any_number_of_leads(excitatory, inhibitory, threshold):
    lit = np.random.default_rng(0).integers(2, size=(100, 20, 20))
    leads = {"excitatory": excitatory, "inhibitory": inhibitory, "threshold": threshold}
    settings = PERFECT | {"machine.preset": "crossbar", "patchboard": leads}
    trainer = trainer_for(stimuli_of(255 * lit, [0] * 100), settings, keep_activity=True)
    trainer.simulation.play(tape := trainer.new_tape(np.arange(100)))
    board = trainer.parts.board
    signs = np.zeros((400, len(board.threshold)))
    np.add.at(signs, (board.lead_cell, board.lead_unit), board.lead_sign)
    wanted = lit.reshape(100, 400) @ signs >= board.threshold
    assert 0.2 < wanted.mean() < 0.8
    assert np.array_equal(np.unpackbits(tape.activity, axis=1, bitorder="little"), wanted)
