"""Pace, interruption and recording never change a result."""

import tempfile
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import marki
from marki.records.folder import RunFolder
from marki.training.checkpoints import resume_trainer, train_on_record
from tests.hardware.workbench import speckles, trainer_for

SLIDES = speckles(9, 6, classes=3)
SMALL = {"patchboard.association_units": 24}
KINDS = [
    "dead-photocell",
    "stuck-on-photocell",
    "pulled-lead",
    "stuck-relay",
    "seized-motor",
    "open-wiper",
]

# Times on a coarse grid, so that faults often coincide with each other and with the operator.
times_s = st.integers(0, 600).map(lambda ticks: ticks / 200)
when = {"at_s": times_s, "for_s": st.none() | times_s.map(lambda s: s + 0.005)}
faults = st.fixed_dictionaries(
    when | {"kind": st.sampled_from(KINDS), "fraction": st.floats(0.1, 0.6)}
) | st.fixed_dictionaries(when | {"kind": st.just("dimming-lamp"), "brightness": st.floats(0, 1)})
scenarios = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 99),
        "machine.preset": st.sampled_from(["mark1", "crossbar"]),
        "patchboard.association_units": st.just(24),
        "camera.noise_v": st.just(0.5),
        "s_units.delay_ms": st.sampled_from([0, 15, 120]),
        "a_units.delay_ms": st.sampled_from([0, 15]),
        "potentiometers.decay_per_s": st.sampled_from([0, 0.05]),
        "training.epochs": st.just(4),
        "training.exposure_ms": st.sampled_from([5, 50, 100]),
        "training.pulse_ms": st.sampled_from([50, 200]),
        "training.final_pulse_share": st.sampled_from([1, 0.3]),
        "training.procedure": st.sampled_from(["error-correction", "forced", "spontaneous"]),
        "training.reinforcement": st.sampled_from(["alpha", "gamma"]),
        "training.start": st.sampled_from(["zero", "random"]),
        "training.trainer_error_share": st.sampled_from([0, 0.2]),
        "simulation.trace_values": st.sampled_from([200, 10_000]),
        "faults": st.lists(faults, max_size=5),
    }
).filter(lambda s: not (s["training.trainer_error_share"] and "spontaneous" in s.values()))


def trained(settings):
    trainer = trainer_for(SLIDES, settings)
    trainer.train()
    return trainer


def recorded(path, settings, *stops):
    trainer = trainer_for(SLIDES, settings)
    RunFolder.create(path, trainer.scenario, SLIDES, trainer.parts)
    for stop in stops:
        train_on_record(resume_trainer(RunFolder(path)), RunFolder(path), stop_after=stop)
    return marki.resume(path)


@given(scenarios)
def test_fast_forward_changes_nothing(settings):
    fast, slow = (trained(settings | {"simulation.fast_forward": on}) for on in (True, False))
    assert fast.simulation.weights_sha256 == slow.simulation.weights_sha256
    np.testing.assert_equal(fast.simulation.state(), slow.simulation.state())


@given(scenarios, st.lists(st.integers(0, 17), min_size=1, max_size=3))
def test_a_resumed_run_is_the_unbroken_run(settings, stops):
    settings = settings | {"training.stop_when_clean": False}
    with tempfile.TemporaryDirectory() as folder:
        unbroken = recorded(Path(folder, "unbroken"), settings)
        resumed = recorded(Path(folder, "resumed"), settings, *sorted(stops))
        unrecorded = trained(settings)
        varying = {"out": None, "train_wall_s": None}
        assert resumed.summary | varying == unbroken.summary | varying
        assert resumed.summary["weights_sha256"] == unrecorded.simulation.weights_sha256
        np.testing.assert_equal(vars(resumed.folder.trace), vars(unbroken.folder.trace))
        np.testing.assert_equal(vars(resumed.log()), vars(unbroken.log()))


@given(scenarios, st.integers(1, 36))
def test_replay_rebuilds_any_presentation(settings, presentation):
    settings = settings | {"training.stop_when_clean": False}
    live = trainer_for(SLIDES, settings)
    list(live.tapes(until=presentation))
    with tempfile.TemporaryDirectory() as folder:
        run = recorded(Path(folder), settings, 13)
        assert np.array_equal(run.weights_at(presentation), live.simulation.weights_v)


def test_event_by_event_really_has_an_event_for_each_phase():
    def events(fast_forward):
        trainer = trainer_for(SLIDES, SMALL | {"simulation.fast_forward": fast_forward})
        simulation, instants = trainer.simulation, set()
        playing = simulation.env.process(simulation.playing(tape := trainer.next_tape()))
        while playing.is_alive:
            simulation.env.step()
            instants.add(simulation.now_us)
        return len(instants - {0}), len(tape.slide) + tape.drive.any(axis=1).sum()

    (slow, phases), (fast, _) = events(False), events(True)
    assert (slow, fast) == (phases, 1)


def test_a_short_trace_has_every_correction_and_a_long_one_is_thinned_evenly(tmp_path):
    settings = SMALL | {"training": {"epochs": 50, "trainer_error_share": 0.3}}
    full = recorded(tmp_path / "full", settings)
    thin = recorded(tmp_path / "thin", settings | {"simulation.trace_values": 20 * 24})
    log = full.log()
    assert {0, *log.presentation[log.correction.any(axis=1)], 450} == set(full.trace.presentation)
    assert 10 <= len(thin.trace.presentation) <= 20
    assert np.diff(thin.trace.presentation).max() <= 40
    latest = np.searchsorted(full.trace.presentation, thin.trace.presentation, "right") - 1
    assert np.array_equal(thin.trace.weights_v, full.trace.weights_v[latest])
