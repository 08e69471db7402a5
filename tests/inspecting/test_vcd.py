"""The dump is read back by vcdvcd and by GTKWave's own converter."""

import math
import subprocess

import numpy as np
import pytest
from vcdvcd import VCDVCD

from marki.errors import MarkiError

PLAIN_CELLS = {"camera.spread": 0, "s_units.hysteresis_v": 0}


class Dump:
    def __init__(self, run, folder, first=1, last=None, **options):
        self.path = folder / "run.vcd"
        run.write_vcd(self.path, first, last or run.summary["presentations"], **options)
        self.vcd = VCDVCD(str(self.path))

    def changes(self, name):
        return self.vcd[f"mark1.{name}"].tv

    def at(self, scope, names, time_us):
        return np.array([float(self.vcd[f"mark1.{scope}.{name}"][int(time_us)]) for name in names])


def test_gtkwave_accepts_a_whole_run_and_its_instants_and_weights_are_there(
    short_run, tmp_path, program
):
    run = short_run({"camera.noise_v": 0.03, "title": "$end"}, faults=True)
    dump, trace = Dump(run, tmp_path), run.trace
    subprocess.run([program("vcd2fst"), dump.path, tmp_path / "run.fst"], check=True)
    back = subprocess.run(
        [program("fst2vcd"), tmp_path / "run.fst"], capture_output=True, text=True
    )
    assert VCDVCD(vcd_string=back.stdout).endtime == round(run.summary["machine_time_s"] * 1e6)

    assert [at for at, _ in dump.changes("operator.presentation")] == run.log().start_us.tolist()
    for time_s, weights_v in zip(trace.time_s, trace.weights_v, strict=True):
        assert dump.at("wiper_v", trace.names, round(time_s * 1e6)).tolist() == weights_v.tolist()
    entries_us = [entry.time_us for entry in run.folder.journal]
    assert [at for at, _ in dump.changes("operator.entries")] == [0, *entries_us]
    assert "s154_motors_seized" in back.stdout


@pytest.mark.parametrize("first", [1, 6])
@pytest.mark.parametrize("exposure_ms", [500, 55, 12])
def test_the_relays_stand_at_each_reading_as_the_simulation_found_them(
    short_run, tmp_path, exposure_ms, first
):
    run = short_run({"training.exposure_ms": exposure_ms, "camera.noise_v": 0.2}, faults=True)
    dump = Dump(run, tmp_path, first, 10)
    cells = [f"r{row}c{column}" for row in range(20) for column in range(20)]
    r_units = [f"R{r}" for r in range(run.summary["r_units"])]
    for presentation in range(first, 11):
        story = run.explain(presentation)
        read_us = round(story.read_s * 1e6)
        firing = dump.at("a_relay", [f"A{a}" for a in range(512)], read_us)
        assert np.array_equal(firing, story.a_units.firing)
        assert dump.at("sum_v", r_units, read_us) == pytest.approx(story.r_units.meter_v)
        assert np.array_equal(dump.at("forced", r_units, read_us), story.r_units.correction)
        if read_us - 15_000 >= dump.vcd.begintime:
            assert np.array_equal(
                dump.at("s_relay", cells, read_us - 15_000), story.retina.lit.flat
            )


def test_a_relay_closes_when_its_cell_crosses_the_threshold_plus_its_delay(short_run, tmp_path):
    run = short_run(PLAIN_CELLS)
    dump, light, camera = (
        Dump(run, tmp_path, 1, 1),
        run.explain(1).retina.light,
        run.scenario.camera,
    )

    def siemens(level):
        return (camera.lamp_lux * level / 255 / 10) ** camera.exponent / camera.kohm_at_10_lux

    threshold, dark = siemens(int(run.scenario.s_units.threshold * 255) + 0.5), 1 / camera.dark_kohm
    instants = set()
    for row, column in np.argwhere(light > 127):
        settled = siemens(int(light[row, column]))
        rise_ms = camera.rise_ms * math.log((settled - dark) / (settled - threshold))
        (_, before), (at_us, after) = dump.changes(f"s_relay.r{row}c{column}")
        assert (before, after) == ("0", "1")
        assert at_us == pytest.approx(1000 * (rise_ms + run.scenario.s_units.delay_ms), abs=1)
        instants.add(at_us)
    assert len(instants) > 5


def test_a_wiper_climbs_through_the_pulse_while_its_motor_is_driven(short_run, tmp_path):
    run = short_run({"machine.ideal": True})
    story, dump = run.explain(1), Dump(run, tmp_path, 1, 1)
    pot = int(story.motors.asked_deg.argmax())
    name = run.trace.names[pot]
    assert dump.changes(f"drive.{name}") == [(0, "0"), (500_000, "1"), (1_000_000, "0")]
    assert dump.at("wiper_v", [name], 750_000) == pytest.approx(story.motors.after_v[pot] / 2)


def test_what_is_done_by_hand_is_in_the_dump(by_hand, tmp_path):
    dump, names = Dump(by_hand, tmp_path), by_hand.trace.names
    assert dump.at("wiper_v", [names[7]], 2_999_999) == 0
    assert dump.at("wiper_v", [names[7]], 3_000_000) == pytest.approx(5, abs=0.15)
    assert dump.at("wiper_v", names, 70_000_000).tolist() == by_hand.trace.weights_v[-1].tolist()


def test_the_layout_names_only_signals_of_the_dump(alphabet, tmp_path):
    dump = Dump(alphabet, tmp_path, 1, 2, unit=[3, 4])
    assert [name for name in dump.vcd.signals if ".wiper_v." in name] == [
        "mark1.wiper_v.A3_R3",
        "mark1.wiper_v.A4_R4",
    ]
    lines = (tmp_path / "run.gtkw").read_text(encoding="utf-8").splitlines()
    named = [line.split()[-1].removesuffix("[63:0]") for line in lines if "mark1." in line]
    assert len(named) > 20
    assert set(named) <= set(dump.vcd.signals)


def test_too_long_a_dump_is_refused(alphabet, tmp_path, monkeypatch):
    monkeypatch.setattr("marki.limits.VCD_SIGNALS_TIMES_PRESENTATIONS", 10_000)
    with pytest.raises(MarkiError, match="at most 4 presentations, not 5"):
        alphabet.write_vcd(tmp_path / "run.vcd", 1, 5)
    assert not list(tmp_path.iterdir())
