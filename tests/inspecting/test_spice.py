"""ngspice solves the netlist, and must agree with the simulator."""

import re
import subprocess

import numpy as np
import pytest

from marki.errors import MarkiError

LONG_PULSES = {"training.pulse_ms": 6000, "training.margin_v": 100}  # weights from stop to stop
BENCH = {
    "track": "angle_deg,kohm\n0,0.4\n100,1.5\n220,9\n300,22\n",
    "photocell": "lux,kohm\n0,700\n1,90\n10,14\n100,2.5\n",
}


@pytest.fixture
def solve(program, tmp_path):
    def node_voltages(run, presentation, **options):
        run.write_spice(tmp_path / "path.cir", presentation, **options)
        output = subprocess.run(
            [program("ngspice"), "-b", tmp_path / "path.cir"],
            capture_output=True, text=True, check=True,
        ).stdout  # fmt: skip
        found = re.findall(r"^\s+(\w+)\s+(-?\d\.\d+e[-+]\d+)\s*$", output, re.MULTILINE)
        return {node: float(volts) for node, volts in found}

    return node_voltages


def assert_agreement(run, presentation, volts):
    story, scenario = run.explain(presentation), run.scenario
    cell_v = [[volts[f"cell_r{row}c{column}"] for column in range(20)] for row in range(20)]
    meter_v = [volts[f"meter{r}"] for r in range(run.summary["r_units"])]
    assert np.abs(story.r_units.meter_v).max() > 0.5
    # Stricter than 0.1 % of full scale: a meter is held to 0.1 % of a single wiper's range.
    assert np.abs(cell_v - story.retina.cell_v).max() < 1e-5 * scenario.camera.supply_v
    assert meter_v == pytest.approx(
        story.r_units.meter_v, abs=1e-3 * scenario.potentiometers.range_v
    )


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"training.exposure_ms": 55},
        LONG_PULSES | {"potentiometers.summing_kohm": 5},
        LONG_PULSES | {"machine.ideal": True},
        {"machine.preset": "crossbar", "potentiometers.decay_per_s": 0.05},
    ],
    ids=["default", "cells still moving", "heavy loading at the stops", "ideal", "crossbar"],
)
def test_the_circuit_gives_the_simulated_voltages(short_run, solve, overrides):
    run = short_run(overrides)
    assert_agreement(run, 12, solve(run, 12))


def test_faults_are_in_the_circuit(short_run, solve):
    run = short_run(faults=True)
    assert_agreement(run, 12, solve(run, 12))


def test_measured_parts_are_in_the_circuit(short_run, solve, tmp_path):
    for part, text in BENCH.items():
        (tmp_path / f"{part}.csv").write_text(text, encoding="utf-8")
    run = short_run(LONG_PULSES | {f"measured.{part}": tmp_path / f"{part}.csv" for part in BENCH})
    assert_agreement(run, 12, solve(run, 12))


def test_a_large_machine_goes_an_r_unit_at_a_time(alphabet, solve, monkeypatch):
    monkeypatch.setattr("marki.limits.SPICE_POTENTIOMETERS", 200)
    with pytest.raises(MarkiError, match="at most 200 potentiometers, not 512"):
        solve(alphabet, 9)
    assert [node for node in solve(alphabet, 9, r_unit=2) if "meter" in node] == ["meter2"]
