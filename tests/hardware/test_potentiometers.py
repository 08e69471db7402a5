"""Each effect on its own, against figures worked out by hand."""

import numpy as np
import pytest

from marki.analysis.device import pulse_train
from marki.hardware.journal import DialIn, Entry, Units
from marki.hardware.rules import Procedure
from marki.hardware.tape import new_tape
from tests.hardware.workbench import PERFECT, speckles, stimuli_of, trainer_for

V_PER_DEG = 22 / 300
ONE_CELL_LIT = stimuli_of([[[255, 0], [0, 0]]], [1])


def after_pulses(settings, *pulses_ms):
    """The weights after forced pulses; a negative one is downward. Units 0 and 4 are firing."""
    trainer = trainer_for(ONE_CELL_LIT, PERFECT | {"patchboard.wiring": "one-to-one"} | settings)
    pulses_us = 1000 * np.array(pulses_ms)
    trainer.simulation.play(
        new_tape(
            np.zeros_like(pulses_us),
            r_units=1,
            taught=pulses_us > 0,
            procedure=Procedure.FORCED,
            pulse_us=abs(pulses_us),
        )
    )
    return trainer.simulation.weights_v


@pytest.mark.parametrize(
    ("settings", "pulses_ms", "degrees"),
    [
        ({}, [500, 250], 4.5),
        ({"speed_deg_per_s": 10}, [-500], -5),
        ({"down_speed_ratio": 0.5}, [500, -500], 1.5),
        ({"start_lag_ms": 100}, [500, 100, 50], 2.4),
        ({"backlash_deg": 1}, [500, 500], 5.5),  # the gears start in the middle of their play
        ({"backlash_deg": 1}, [500, -100], 2.5),
        ({"backlash_deg": 1}, [500, -500], 0.5),
        ({"wire_wound": True, "wire_turns": 150}, [400], 2),
        ({"wire_wound": True, "wire_turns": 150}, [100] * 6, 4),  # small steps still add up
        ({"end_stops": True}, [30_000, -500], 147),
        ({"wiper_loading": True, "summing_kohm": 10}, [12_500], 75 / (1 + 0.75 * 0.25)),
        ({"wiper_loading": True, "summing_kohm": 10}, [50_000], 300),  # no stop, and off the track
        ({"decay_per_s": 0.1}, [500], 3 * np.exp(-0.1)),
    ],
)
def test_one_effect(settings, pulses_ms, degrees):
    weights = after_pulses({"potentiometers": settings}, *pulses_ms)
    assert weights == pytest.approx(degrees * V_PER_DEG * np.array([1, 0, 0, 0, 1]), abs=2e-6)


def test_gamma_reinforcement_takes_from_the_silent_what_it_gives_to_the_firing():
    weights = after_pulses({"training.reinforcement": "gamma"}, 500)
    assert weights == pytest.approx(0.22 * np.array([1, -2 / 3, -2 / 3, -2 / 3, 1]), abs=1e-6)


@pytest.mark.parametrize(("at_s", "running_s"), [(0.5, 0), (0.7, 0.2), (1.0, 0.5)])
@pytest.mark.parametrize("fast_forward", [True, False])
def test_a_motor_that_seizes_in_mid_pulse_keeps_part_of_its_step(at_s, running_s, fast_forward):
    seizure = {"kind": "seized-motor", "at_s": at_s, "units": [0]}
    weights = after_pulses({"faults": [seizure], "simulation.fast_forward": fast_forward}, 500, 500)
    assert weights[[0, 4]] == pytest.approx(6 * V_PER_DEG * np.array([running_s, 1.0]))


def test_a_motor_freed_in_mid_pulse_makes_the_rest_of_it():
    seizure = {"kind": "seized-motor", "at_s": 0.6, "for_s": 0.3, "units": [0]}
    assert after_pulses({"faults": [seizure]}, 500)[0] == pytest.approx(6 * 0.2 * V_PER_DEG)


def test_an_open_wiper_reads_zero_while_its_shaft_goes_on_turning():
    fault = {"kind": "open-wiper", "units": [0]}
    assert after_pulses({"faults": [fault]}, 500, 500)[0] == 0
    assert after_pulses({"faults": [fault | {"for_s": 1.2}]}, 500, 500)[0] == 0.44


def test_motors_differ_by_the_stated_spread():
    settings = PERFECT | {"potentiometers.speed_spread": 0.2, "patchboard.threshold": -9}
    trainer = trainer_for(speckles(2, 20), settings | {"training.procedure": "forced"})
    next(trainer.tapes(until=1))
    steps = np.abs(trainer.simulation.weights_v)
    assert np.log(steps / 0.22).std() == pytest.approx(0.2, rel=0.1)
    assert np.median(steps) == pytest.approx(0.22, rel=0.05)


def test_a_random_start_fills_its_share_of_the_range():
    settings = PERFECT | {"training.start": "random", "training.start_spread": 0.5}
    trainer = trainer_for(speckles(2, 20), settings)
    start_v = trainer.simulation.weights_v
    assert -5.5 <= start_v.min() < -5 < 5 < start_v.max() <= 5.5


@pytest.mark.parametrize("turns", [2, 3, 5, 7, 599, 600])
def test_a_wiper_reaches_its_supply_and_never_passes_it(turns):
    wound = {"potentiometers": {"wire_wound": True, "wire_turns": turns, "end_stops": True}}
    assert after_pulses(wound, 30_000)[0] == 11 == -after_pulses(wound, -30_000)[0]
    assert after_pulses(wound, 24_990)[0] <= 11


@pytest.mark.parametrize("rate", [1e-7, 1e-6, 1e-5, 1e-4, 1e-3])
def test_slow_decay_follows_its_exponential(rate):
    trainer = trainer_for(
        speckles(2, 20),
        PERFECT | {"potentiometers.decay_per_s": rate, "training.start": "random"},
    )
    start_v = trainer.simulation.weights_v
    trainer.simulation.play(trainer.new_tape(np.zeros(4000, int)))
    lost_v = start_v - trainer.simulation.weights_v
    expected_v = start_v * (1 - np.exp(-rate * 2000))
    large = np.abs(start_v) > 0.1
    assert lost_v[large] == pytest.approx(expected_v[large], rel=0.01, abs=5e-6)


def test_gamma_drives_no_motor_past_its_speed():
    three_lit = stimuli_of([[[255, 255], [255, 0]]], [1])
    gamma = {"training": {"reinforcement": "gamma", "epochs": 1}, "patchboard.wiring": "one-to-one"}
    trainer = trainer_for(three_lit, PERFECT | gamma)
    trainer.train()
    expected = 0.22 * np.array([1 / 4, 1 / 4, 1 / 4, -1, 1 / 4])
    assert trainer.simulation.weights_v == pytest.approx(expected, abs=1e-6)


def test_a_seized_shaft_does_not_decay():
    seizure = {"kind": "seized-motor", "at_s": 1.001, "units": [0]}
    weights = after_pulses({"potentiometers.decay_per_s": 0.1, "faults": [seizure]}, 500, 500)
    first = 0.22 * np.exp(-0.1)
    assert weights[[0, 4]] == pytest.approx([first, (first + 0.22) * np.exp(-0.1)], abs=2e-6)


def test_gamma_keeps_the_sum_of_each_r_units_own_weights_at_zero():
    gamma = {"training": {"reinforcement": "gamma", "epochs": 2}}
    trainer = trainer_for(speckles(12, 12, classes=3), PERFECT | gamma)
    trainer.train()
    weights_v = trainer.simulation.weights_v
    assert np.abs(weights_v).max() > 0.2
    assert np.bincount(trainer.parts.ends[1], weights_v) == pytest.approx([0] * 3, abs=1e-3)


@pytest.mark.parametrize("softness", [True, 0.5])
def test_soft_bounds_follow_their_closed_form(softness):
    trainer = trainer_for(speckles(2, 12), PERFECT | {"potentiometers.soft_bounds": softness})
    x = pulse_train(trainer.scenario, trainer.parts, 500_000, count=80) / 150 - 1
    left, limit = (1 - 0.02 * softness) ** np.arange(81), 1 / softness
    up = limit - (limit + 1) * left
    assert x == pytest.approx(np.append(up, -limit + (up[-1] + limit) * left[1:]), abs=1e-5)


@pytest.mark.parametrize("spread", [0.1, 1.0])
def test_step_noise_has_the_stated_spread_and_leaves_the_mean(spread):
    trainer = trainer_for(speckles(2, 12), PERFECT | {"potentiometers.step_noise": spread})
    steps = (
        np.diff(pulse_train(trainer.scenario, trainer.parts, 1000, count=10_000))[:10_000] / 0.006
    )
    assert steps.min() > 0
    assert (steps.mean(), steps.std()) == pytest.approx((1, spread), rel=0.05)


def test_ageing_shrinks_each_weight_by_its_own_power_after_training():
    settings = PERFECT | {"training": {"start": "random", "start_spread": 1, "epochs": 0}}
    trainer = trainer_for(speckles(2, 20), settings | {"potentiometers.ageing_s": 1e6})
    before_v = trainer.simulation.weights_v
    trainer.train()
    powers = np.log(before_v / trainer.simulation.weights_v) / np.log(1 + 1e6)
    assert (powers.mean(), powers.std()) == pytest.approx((0.05, 0.02), rel=0.08)


def test_ageing_lets_no_weight_grow_and_leaves_a_seized_shaft():
    ageing = {"ageing_s": 1e3, "drift_exponent": 0.01, "drift_spread": 0.5}
    seizure = {"kind": "seized-motor", "units": list(range(100))}
    start = {"start": "random", "start_spread": 1, "epochs": 1, "pulse_ms": 0.001}
    trainer = trainer_for(
        speckles(2, 20),
        PERFECT | {"training": start, "potentiometers": ageing, "faults": [seizure]},
    )
    list(trainer.tapes())
    before_v = trainer.simulation.weights_v
    trainer.train()
    kept = trainer.simulation.weights_v / before_v
    assert (kept[:100] == 1).all()
    assert kept.max() == 1
    assert (kept[100:] < 1).mean() == pytest.approx(0.5, abs=0.1)


def entered(settings, entry):
    simulation = trainer_for(speckles(2, 20), PERFECT | settings).simulation
    simulation.env.run(simulation.enter(entry))
    simulation.env.run(simulation.env.process(simulation.ready()))
    return simulation.weights_v


def test_a_hand_turns_a_knob_no_further_than_its_stop():
    turned = Entry(1, "turned-knob", Units.of([7]), -40)
    assert entered({"potentiometers.end_stops": True}, turned)[7] == -11


def test_weights_are_dialled_in_as_closely_as_the_meters_can_be_read():
    wanted_v = np.linspace(-5, 5, 512)
    dialling = DialIn.of(1, wanted_v, 500_000)
    quiet, noisy = (
        entered({"response.noise_v": noise_v}, dialling) - wanted_v for noise_v in (0, 0.2)
    )
    assert quiet.std() < 0.001
    assert 0.1 < noisy.std() < 0.3
