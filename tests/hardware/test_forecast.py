"""Working on many slides at once changes nothing: a tape of one row has nothing to forecast."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marki.hardware.tape import new_tape
from tests.hardware.workbench import speckles, stimuli_of, trainer_for

FAULTS = [
    {"kind": "dead-photocell", "at_s": 9.1, "for_s": 11, "fraction": 0.3},
    {"kind": "stuck-on-photocell", "at_s": 14, "fraction": 0.1},
    {"kind": "pulled-lead", "at_s": 30.3, "fraction": 0.2},
    {"kind": "dimming-lamp", "at_s": 41, "brightness": 0.6},
]


def played(stimuli, changes, rows_per_tape):
    small = {"patchboard": {"association_units": 16, "window_cells": 3}, "training.margin_v": 1}
    simulation = trainer_for(stimuli, small | changes).simulation
    tapes, longest = [], 0
    for rows in np.arange(len(stimuli.train)).reshape(-1, rows_per_tape):
        tape = new_tape(
            rows, 1, taught=rows % 2, procedure=np.uint8(1), pulse_us=90_000, cells=25, a_units=16
        )
        simulation.play(tape)
        longest = max(longest, simulation.operator.place.lanes[0])
        tapes.append((tape.start_us, tape.lit, tape.activity, tape.meter_v))
    columns = [np.concatenate(column) for column in zip(*tapes, strict=True)]
    return (columns, simulation.state()), longest


@settings(max_examples=60)
@given(
    exposure_ms=st.sampled_from([25, 40, 70, 120, 200, 500]),
    noise_v=st.sampled_from([0, 0.02, 0.5]),
    hysteresis_v=st.sampled_from([0, 0.1, 1.5]),
    rise_ms=st.sampled_from([0, 20]),
    decay_ms=st.sampled_from([0, 10, 35]),
    faults=st.booleans(),
    fast_forward=st.booleans(),
    seed=st.integers(0, 99),
)
def test_the_same_readings_and_state(
    exposure_ms, noise_v, hysteresis_v, rise_ms, decay_ms, faults, fast_forward, seed
):
    changes = {
        "training.exposure_ms": exposure_ms,
        "camera": {"noise_v": noise_v, "rise_ms": rise_ms, "decay_ms": decay_ms},
        "s_units.hysteresis_v": hysteresis_v,
        "simulation.fast_forward": fast_forward,
        "faults": FAULTS if faults else [],
    }
    stimuli = speckles(200, 5, seed=seed)
    np.testing.assert_equal(played(stimuli, changes, 200)[0], played(stimuli, changes, 1)[0])


@pytest.mark.parametrize(("rows", "lanes"), [(1, 1), (127, 63)])
def test_slides_that_leave_no_doubt_are_taken_together(rows, lanes):
    stark = stimuli_of(255 * (speckles(127, 5).train.light > 127), np.arange(127) % 2)
    assert played(stark, {}, rows)[1] == lanes


@pytest.mark.parametrize("count", [65, 66])
def test_a_slide_is_skipped_only_once_it_has_left_no_trace(count):
    stark = stimuli_of(255 * (speckles(count, 5).train.light > 127), np.arange(count) % 2)
    changes = {"training.exposure_ms": 250, "camera": {"rise_ms": 35, "decay_ms": 35}}
    np.testing.assert_equal(played(stark, changes, count)[0], played(stark, changes, 1)[0])
