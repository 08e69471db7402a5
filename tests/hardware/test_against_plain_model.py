"""The banks against a model with one process per photocell, relay and motor."""

import numpy as np
import pytest

from marki.analysis.waveforms import Waveforms
from marki.records.log import Log
from marki.training.schedule import pulse_us
from tests.hardware.plain_model import PlainMachine
from tests.hardware.workbench import speckles, trainer_for

SMALL = {
    "patchboard": {"association_units": 15, "excitatory": 2, "inhibitory": 1, "window_cells": 3},
    "a_units.delay_ms": 9,
    "camera.noise_v": 0.2,
    "potentiometers": {"speed_deg_per_s": 900, "backlash_deg": 8},
    "training": {"epochs": 4, "pulse_ms": 90, "final_pulse_share": 0.3, "margin_v": 8},
    "faults": [
        {"kind": "dead-photocell", "at_s": 0.4131, "for_s": 0.9, "units": [5, 6]},
        {"kind": "pulled-lead", "at_s": 0.7003, "for_s": 0.5, "units": [0, 7, 20]},
        {"kind": "seized-motor", "at_s": 0.26, "for_s": 0.81, "units": [1, 2, 12, 13]},
    ],
}


def law(angle_deg, pulse_ms, up):
    """It bends only at lengths and angles at which functions are sampled."""
    return max(pulse_ms - 10, 0) * (1.4 - abs(angle_deg - 100) / 200 if up else angle_deg / 200)


CASES = {
    "settled": {"training.exposure_ms": 200},
    "hurried": {"training.exposure_ms": 45},
    "in-transit": {"training.exposure_ms": 10},
    "odd-turns": {"training.exposure_ms": 200, "potentiometers.wire_turns": 7},
    "soft-noisy-aged": {
        "training.exposure_ms": 200,
        "potentiometers.soft_bounds": 0.4,
        "potentiometers.step_noise": 0.3,
        "potentiometers.ageing_s": 20,
    },
    "own-law": {
        "training.exposure_ms": 200,
        "potentiometers": {"backlash_deg": 8},
        "measured.motor_travel": law,
    },
    "lms": {
        "training": {"epochs": 4, "pulse_ms": 90, "final_pulse_share": 1, "exposure_ms": 200},
        "training.procedure": "lms",
        "training.lms_target_v": 25,
        "training.lms_rate": 0.3,
    },
}


@pytest.fixture(scope="module", params=CASES)
def both(request):
    def new_trainer():
        settings = SMALL | CASES[request.param]
        return trainer_for(speckles(6, 4, classes=3), settings, keep_activity=True)

    banks = new_trainer()
    tapes = list(banks.tapes())
    banks.train()
    code = banks.parts.code
    log = Log.joined([Log.of(tape, code, last=6 * n) for n, tape in enumerate(tapes, 1)])
    plain = PlainMachine(
        banks.scenario, banks.parts, CASES[request.param].get("measured.motor_travel")
    )
    light = banks.stimuli.train.light
    pulses_us = [pulse_us(banks.scenario, banks.parts, number // 6) for number in range(len(log))]
    plain.train(zip(light[log.slide], code[log.taught], pulses_us, strict=True))
    waveforms = Waveforms(new_trainer().simulation, log, banks.epochs[-1][-1], "012")
    return banks, tapes, list(waveforms), plain


def test_the_same_readings_at_the_same_times(both):
    banks, tapes, _, plain = both
    read_us, firing, meter_v = zip(*plain.readings, strict=True)
    exposure_us = banks.simulation.operator.exposure_us
    activity = np.unpackbits(np.concatenate([t.activity for t in tapes]), 1, bitorder="little")
    assert list(read_us) == [start + exposure_us for tape in tapes for start in tape.start_us]
    assert list(firing) == [np.flatnonzero(row).tolist() for row in activity]
    np.testing.assert_allclose(meter_v, np.concatenate([t.meter_v for t in tapes]), atol=1e-5)


def test_the_same_shaft_positions(both):
    banks, _, _, plain = both
    shaft_deg = banks.simulation.snapshot().shaft_v / 22 * 300
    np.testing.assert_allclose(shaft_deg, plain.shaft_deg, atol=1e-3)
    assert np.abs(shaft_deg).max() > 100


@pytest.mark.parametrize(("signal", "bank"), [("s_relay", "s_units"), ("a_relay", "a_units")])
def test_the_same_switching_instants(both, signal, bank):
    _, _, changes, plain = both
    states = {at_us: values.copy() for at_us, name, values in changes if name == signal}
    instants, states = np.array(list(states)), np.array(list(states.values()))
    switched = states[1:] != states[:-1]
    assert switched.sum() > 40
    for unit, wire in enumerate(getattr(plain, bank)):
        assert instants[1:][switched[:, unit]].tolist() == [at_us for at_us, _ in wire.changes]
