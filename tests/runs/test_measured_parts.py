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
        (
            "track",
            {"angle_deg": [0, 270], "kohm": [0, 10]},
            "line 3, column angle_deg: 270, but it must run from 0 to",
        ),
        (
            "track",
            {"angle_deg": [0, 300], "kohm": [10, 0]},
            "line 2, column kohm: 10, but it must rise",
        ),
        ("track", {"angle_deg": [0, 300], "ohm": [0, 10]}, "no column is called kohm"),
        ("track", {"angle_deg": [0, 300], "kohm": [0, 9], "n": [1, 2]}, "ignore the column n"),
        (
            "motor_travel",
            {"pulse_ms": [1, 2], "angle_deg": [0, -90], "up_deg": [1, 2], "down_deg": [1, 2]},
            "line 3, column angle_deg: -90, but angles run from 0",
        ),
        (
            "motor_travel",
            {"pulse_ms": [1, 2, 3], "up_deg": [1, 21, 3], "down_deg": [1, 2, 3]},
            "line 4, column up_deg: 3, but a shorter pulse went much further",
        ),
        (
            "motor_travel",
            {"pulse_ms": [1, 2, 3], "up_deg": [1, 2, 3], "down_deg": [-1, 2, -3]},
            "line 3, column down_deg: 2, but the other readings go the opposite way",
        ),
        ("r_offsets", {"r_unit": [], "offset_v": []}, "no row follows the header"),
        ("photocell", {"lux": [1], "kohm": [3]}, "at least two different values of lux"),
        ("photocell", {"lux": [1, 9], "kohm": [3, 4]}, "falling as lux rises"),
        ("photocell", {"lux": [1, 9], "kohm": [3, "?"]}, "line 3, column kohm"),
        ("cell_gains", {"cell": [4], "gain": [1]}, "line 2, column cell: 4, but each of 0 to 3"),
        (
            "motor_gains",
            {"potentiometer": [0], "gain": [-1]},
            "column gain: -1, but it must be above 0",
        ),
        ("motor_travel", {"pulse_ms": [1, 2], "up_deg": [1, 2], "down_deg": [0, 0]}, "must move"),
    ],
)
def test_bad_bench_data_is_refused(tmp_path, part, columns, complaint):
    with pytest.raises(marki.MarkiError, match=f"bench.csv.*{complaint}"):
        after_pulses({f"measured.{part}": sheet(tmp_path / "bench.csv", **columns)}, 1)


MOTOR = {"pulse_ms": [100, 200, 300, 500], "up_deg": [1, 3, 4, 9], "down_deg": [1, 2, 3, 4]}
ROWS = list(zip(*MOTOR.values(), strict=True))


@pytest.mark.parametrize(
    "given",
    [
        MOTOR,
        dict(reversed(MOTOR.items())),
        np.array(ROWS),
        tuple(map(np.array, MOTOR.values())),
        np.rec.fromarrays(list(MOTOR.values())[::-1], names=list(MOTOR)[::-1]),
    ],
)
def test_arrays_are_as_good_as_a_file(tmp_path, given):
    from_file = after_pulses(
        {"measured.motor_travel": sheet(tmp_path / "m.csv", **MOTOR)}, 250, -80
    )
    assert np.array_equal(after_pulses({"measured": {"motor_travel": given}}, 250, -80), from_file)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (np.ones((3, 3)), "name the columns"),
        (np.ones((5, 4)), "name the columns"),
        (MOTOR | {"up_deg": [1]}, "arrays of one length"),
        (MOTOR | {"pulse_ms": [1, -2, 3, 4]}, "motor_travel, row 2, column pulse_ms"),
        (lambda angle_deg, pulse_ms, up: pulse_ms if up else -pulse_ms, "never negative"),
    ],
)
def test_doubtful_arrays_and_functions_are_refused(given, complaint):
    with pytest.raises(marki.MarkiError, match=complaint):
        after_pulses({"measured.motor_travel": given}, 1)


def test_a_function_is_stored_as_a_table_and_needs_no_code_afterwards(tmp_path):
    def law(angle_deg, pulse_ms, up):
        return pulse_ms / 100 * np.exp(-(angle_deg if up else 300 - angle_deg) / 200)

    weights = after_pulses({"measured.motor_travel": law}, 500, 500, -130)
    angle_deg = 150 + law(150, 500, True)
    angle_deg += law(angle_deg, 500, True)
    angle_deg -= law(angle_deg, 130, False)
    assert weights[0] == pytest.approx((angle_deg - 150) * V_PER_DEG, rel=1e-4)

    run = marki.run("e-and-x", {"measured.motor_travel": law}, out=tmp_path / "run")
    again = marki.run(tmp_path / "run/scenario.toml")
    assert again.summary["weights_sha256"] == run.summary["weights_sha256"]
    assert "The weight device" in run.write_report().read_text(encoding="utf-8")
    swept = marki.sweep(
        "e-and-x", {"measured.motor_travel": law}, vary={"camera.spread": [0.05]}, seeds=1
    )
    assert swept.rows[0]["weights_sha256"] == run.summary["weights_sha256"]


@pytest.mark.parametrize("seed", range(5))
def test_a_little_jitter_changes_little(seed):
    chance, pulse_ms = np.random.default_rng(seed), np.repeat([10.0, 20, 100, 300, 500], 6)
    moved_deg = (pulse_ms - 40).clip(0) / 100 + chance.normal(0, 0.02, (2, 30))
    motor = {"pulse_ms": pulse_ms * chance.normal(1, 0.005, 30), "up_deg": moved_deg[0]}
    angle_deg = np.linspace(0, 300, 31) + chance.uniform(-1, 1, 31)
    track = {"angle_deg": angle_deg, "kohm": np.linspace(0, 10, 31) + chance.normal(0, 0.01, 31)}
    measured = {"motor_travel": motor | {"down_deg": -moved_deg[1]}, "track": track}
    assert after_pulses({"measured": measured}, 2000)[0] == pytest.approx(
        19.6 * V_PER_DEG, rel=0.08
    )
    parts = marki.build("e-and-x", {"measured": measured}).simulation.parts
    assert parts.up_curve[0, 0] == pytest.approx(40, abs=3)
