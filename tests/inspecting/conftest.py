import numpy as np
import pytest
from click.testing import CliRunner

import marki
from marki.analysis.finishing import conclude
from marki.cli import main
from marki.hardware.journal import Entry, Units
from marki.hardware.rules import Procedure
from marki.hardware.tape import new_tape
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.settings.loading import load_scenario
from marki.training.building import build_parts, stimuli_for
from marki.training.trainer import Trainer

QUIET = {"camera.noise_v": 0, "response.noise_v": 0}
# With exposures and pulses of 500 ms, these land in exposures, in pulses and on a slide change.
FAULTS = [
    {"kind": "dead-photocell", "fraction": 0.1, "at_s": 0.02, "for_s": 2},
    {"kind": "stuck-on-photocell", "fraction": 0.05, "at_s": 1.0},
    {"kind": "seized-motor", "fraction": 0.3, "at_s": 0.7},
    {"kind": "open-wiper", "fraction": 0.1, "at_s": 2.2},
    {"kind": "pulled-lead", "fraction": 0.1, "at_s": 2.49},
    {"kind": "stuck-relay", "fraction": 0.1, "at_s": 3.3},
    {"kind": "dimming-lamp", "brightness": 0.7, "at_s": 4.44},
]
FEW = {"data.classes": list("ABCDE"), "training.epochs": 3}


@pytest.fixture(scope="session")
def alphabet():
    return marki.run("alphabet")


@pytest.fixture(scope="session")
def short_run():
    """Make a run of five letters and at most 15 presentations, noise-free unless told."""

    def make(overrides=(), *, faults=False):
        return marki.run("alphabet", FEW | QUIET | {"faults": FAULTS * faults} | dict(overrides))

    return make


@pytest.fixture(scope="session")
def by_hand(tmp_path_factory):
    """A run with no epochs: mixed procedures, pauses, a turned knob and a moved lead."""
    scenario = load_scenario("alphabet", FEW | QUIET)
    stimuli = stimuli_for(scenario)
    parts = build_parts(scenario, stimuli)
    trainer = Trainer(scenario, stimuli, parts)
    folder = RunFolder.create(tmp_path_factory.mktemp("by-hand"), scenario, stimuli, parts)
    trainer.recorder, simulation = Recorder(folder, trainer.simulation), trainer.simulation
    simulation.enter(Entry(3_000_000, "turned-knob", Units.of([7]), 5.0))
    simulation.enter(Entry(10_100_000, "moved-lead", Units.of([4]), 210))
    simulation.enter(Entry(60_000_000, "turned-knob", Units.of([9]), -4.0))
    for slide, procedure in enumerate(list(Procedure)[:4]):
        tape = new_tape(
            np.array([slide]),
            r_units=3,
            taught=slide,
            procedure=procedure,
            pulse_us=300_000,
            start_us=10_000_000 * slide,
        )
        simulation.play(tape)
        trainer.note(tape)
    simulation.advance(70_000_000)
    folder.write_json("summary.json", conclude(trainer))
    return marki.load_run(folder.path)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Type a marki command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*words, exit_code=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    return invoke
