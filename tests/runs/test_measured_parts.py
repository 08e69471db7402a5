import numpy as np
import pytest

import marki
from marki.settings.catalogue import catalogue
from tests.hardware.test_potentiometers import V_PER_DEG, after_pulses

# Hurried, so that the cells' whole curve matters, and with every pulse length in use.
RUN = {"training": {"epochs": 8, "exposure_ms": 70, "final_pulse_share": 0.02}}


def sheet(path, **columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]))
    return path


def test_curves_sampled_from_the_model_reproduce_its_run_and_travel_with_it(tmp_path):
    model = marki.run("alphabet", RUN)
    parts, bench = model.folder.parts, tmp_path / "bench"
    bench.mkdir()
    pulse_ms, angle_deg = np.arange(0, 601, 50), np.linspace(0, 300, 7)
    up_deg, lux = 6 * np.maximum(pulse_ms - 5, 0) / 1000, np.geomspace(1, 200, 9)
    files = {
        "motor_travel": {"pulse_ms": pulse_ms, "up_deg": up_deg, "down_deg": -0.95 * up_deg},
        "track": {"angle_deg": angle_deg, "kohm": angle_deg / 30},
        "photocell": {"lux": [0, *lux], "kohm": [1000, *(15 * (lux / 10) ** -0.6)]},
        "cell_gains": {"cell": range(400), "gain": parts.cell_gain},
        "motor_gains": {"potentiometer": range(512), "gain": parts.motor_gain},
        "r_offsets": {"r_unit": range(5), "offset_v": parts.offset_v},
    }
    measured = {name: sheet(bench / f"{name}.txt", **columns) for name, columns in files.items()}
    run = marki.run("alphabet", RUN | {"measured": measured})
    assert run.summary["weights_sha256"] == model.summary["weights_sha256"]
    for key in ("camera.dark_kohm", "camera.spread", "response.offset_v"):
        with pytest.raises(marki.MarkiError, match=f"{key} is 1.5, but it counts only"):
            marki.run("alphabet", {"measured": measured, key: 1.5})
    assert catalogue()["camera.exponent"].status_in(run.scenario) == "measured"
    assert catalogue()["camera.exponent"].status_in(model.scenario) == "assumed"

    bench.rename(tmp_path / "gone")
    again = marki.run(run.folder.path / "scenario.toml")
    assert again.summary["weights_sha256"] == model.summary["weights_sha256"]


def test_a_motor_that_gathers_speed(tmp_path):
    travel = {
        "pulse_ms": [100, 200, 200, 300],
        "up_deg": [1, 2.5, 3.5, 7],
        "down_deg": [1, 2, 2, 3],
    }
    settings = {"measured.motor_travel": sheet(tmp_path / "motor.csv", **travel)}
    reached = [after_pulses(settings, ms)[0] / V_PER_DEG for ms in (40, 75, 250, 400, -150)]
    assert reached == pytest.approx([0, 0.5, 5, 11, -1.5], abs=1e-4)


def test_a_bent_track(tmp_path):
    track = sheet(tmp_path / "track.csv", angle_deg=[0, 150, 300], kohm=[0, 2.5, 10])
    weights = after_pulses({"measured.track": track}, 12_500)  # 75 degrees up: 6.25 of 10 kohm
    assert weights == pytest.approx([2.75, -5.5, -5.5, -5.5, 2.75])


@pytest.mark.parametrize(
    ("part", "columns", "complaint"),
    [
        ("track", {"angle_deg": [0, 270], "kohm": [0, 10]}, "must run from 0 to potentiometers"),
        ("track", {"angle_deg": [0, 300], "kohm": [10, 0]}, "kohm must rise"),
        ("track", {"angle_deg": [0, 300], "ohm": [0, 10]}, "no column is called kohm"),
        ("track", {"angle_deg": [0, 300], "kohm": [0, 9], "n": [1, 2]}, "ignore the column n"),
        (
            "motor_travel",
            {"pulse_ms": [1, 2], "angle_deg": [0, 9], "up_deg": [1, 2], "down_deg": [1, 2]},
            "line 1: marki would ignore the column angle_deg",
        ),
        ("r_offsets", {"r_unit": [], "offset_v": []}, "lists no r_unit"),
        ("photocell", {"lux": [1], "kohm": [3]}, "at least two different values of lux"),
        ("photocell", {"lux": [1, 9], "kohm": [3, 4]}, "falling as lux rises"),
        ("photocell", {"lux": [1, 9], "kohm": [3, "?"]}, "line 3, column kohm"),
        ("cell_gains", {"cell": [4], "gain": [1]}, "line 2, column cell: list each of 0 to 3"),
        ("motor_gains", {"potentiometer": [0], "gain": [-1]}, "column gain: it must be above 0"),
        ("motor_travel", {"pulse_ms": [1, 2], "up_deg": [1, 2], "down_deg": [0, 0]}, "must move"),
    ],
)
def test_bad_bench_data_is_refused(tmp_path, part, columns, complaint):
    with pytest.raises(marki.MarkiError, match=f"bench.csv.*{complaint}"):
        after_pulses({f"measured.{part}": sheet(tmp_path / "bench.csv", **columns)}, 1)
