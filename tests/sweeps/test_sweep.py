import csv
import json
import shutil

import numpy as np
import pytest
import scipy.stats

import marki
from marki import MarkiError
from marki.common.bundled import ASSETS
from marki.experiments.sweep import plan
from marki.experiments.sweep.intervals import interval
from marki.settings.loading import parse_value
from marki.settings.sweep import spelt
from marki.training import building

BACKLASH = "potentiometers.backlash_deg"
SMALL = {
    "data": {
        "generate": "letters",
        "classes": ["A", "B", "C"],
        "noise": 0.3,
        "copies": 8,
        "test_copies": 20,
    },
    "patchboard": {"association_units": 48},
    "training": {"epochs": 4},
}


@pytest.fixture(autouse=True)
def quick_report(monkeypatch):
    """Drawing is slow, and has tests of its own."""
    monkeypatch.setattr("marki.views.style.figure_bytes", lambda *_: b"")
    monkeypatch.setattr("marki.views.pages.figure_bytes", lambda *_: b"")


def sweep(overrides=None, **options):
    return marki.sweep(SMALL, overrides, **{"seeds": 3, "jobs": 1} | options)


def results(rows):
    return [{k: v for k, v in row.items() if k not in ("train_wall_s", "out")} for row in rows]


def sheet(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def assert_reruns_alone(result):
    for row in result.rows:
        alone = marki.run(result.scenario, row["settings"] | {"seed": row["seed"]}).summary
        del alone["conclusion"], alone["diagnosis"]
        assert results([alone]) == results([{key: row[key] for key in alone}])


def test_a_grid_has_a_row_for_each_combination_and_seed():
    rows = sweep({"seed": 7}, vary={BACKLASH: np.array([0, 2]), "data.noise": (0, 0.2)}).rows
    assert [(*row["settings"].values(), row["seed"]) for row in rows] == [
        (backlash, noise, seed) for backlash in (0, 2) for noise in (0, 0.2) for seed in (7, 8, 9)
    ]
    assert len({row["weights_sha256"] for row in rows}) == 12


def test_each_row_is_the_run_of_its_settings_and_seed():
    assert_reruns_alone(sweep(vary={"data.noise": [0.1, 0.3], "data.size": [0.8, 1]}, seeds=2))


def test_random_slides_follow_the_seed_of_the_data():
    speckle = {"data": {"generate": "random"}, "training": {"epochs": 1}}
    assert_reruns_alone(marki.sweep(speckle, vary={"data.seed": [1, 2]}, seeds=1, jobs=1))


def test_a_replicate_keeps_its_board_devices_and_slide_order(tmp_path):
    fixed = {"training.stop_when_clean": False}
    rows = sweep(fixed, vary={BACKLASH: [0, 5]}, seeds=2, out=tmp_path, keep_runs=True).rows
    runs = [marki.load_run(row["out"]) for row in rows]

    def identity(run):
        parts = run.folder.parts
        return parts.board.lead_cell, parts.cell_gain, parts.motor_gain, run.log().slide

    for one, paired, other in zip(*map(identity, (runs[0], runs[2], runs[1])), strict=True):
        assert np.array_equal(one, paired)
        assert not np.array_equal(one, other)
    assert [run.summary["weights_sha256"] for run in runs] == [r["weights_sha256"] for r in rows]
    assert results(rows) == results(sweep(fixed, vary={BACKLASH: [0, 5]}, seeds=2).rows)


def counted(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(a) or function(*a, **k))
    return calls


def test_slides_are_decoded_once(monkeypatch):
    calls = counted(monkeypatch, plan, "decode")
    sweep(vary={BACKLASH: [0, 1], "data.noise": [0, 0.1], "data.copies": [1, 2]})
    assert len(calls) == 1


def test_a_designed_board_is_made_once_for_the_points_that_share_it(monkeypatch):
    calls = counted(monkeypatch, building, "design_board")
    designed = {"patchboard.wiring": "designed", "designer.effort": 0.02}
    vary = {"s_units.threshold": [0.3, 0.6], "machine.ideal": [True, False], BACKLASH: [0, 4]}
    result = sweep(designed, vary=vary, seeds=1)
    assert len(calls) == 2
    assert_reruns_alone(result)


def test_the_sweep_table_is_read_with_paths_beside_its_file(tmp_path):
    shutil.copy(ASSETS / "iris.csv", tmp_path)
    (tmp_path / "motor.csv").write_text("pulse_ms,up_deg,down_deg\n10,0,0\n500,9,2\n")
    (tmp_path / "s.toml").write_text(
        '[data]\ntrain = "iris.csv"\n[sweep]\nseeds = 2\n'
        '[sweep.vary]\nmeasured.motor_travel = ["", "motor.csv"]\n"training.epochs" = [1]\n'
    )
    result = marki.sweep(tmp_path / "s.toml", jobs=1)
    assert [row["settings"]["measured.motor_travel"] for row in result.rows[::2]] == [
        "",
        str(tmp_path / "motor.csv"),
    ]
    assert len({row["weights_sha256"] for row in result.rows}) == 4
    assert_reruns_alone(result)


def test_bench_data_from_python_can_vary_and_go_by_number(tmp_path):
    motors = [lambda angle, ms, up, k=k: k * ms for k in (0.002, 0.02)]
    result = sweep(vary={"measured.motor_travel": motors}, seeds=1, out=tmp_path)
    assert [line[0] for line in result.table().lines[1:]] == ["table 1", "table 2"]
    assert len({row["weights_sha256"] for row in result.rows}) == 2
    assert results(marki.sweep(tmp_path, jobs=1).rows) == results(result.rows)


def test_a_fault_may_get_its_fraction_from_the_sweep():
    result = sweep({"faults.0.kind": "seized-motor"}, vary={"faults.0.fraction": [0, 1]})
    working, seized = result.values("train_accuracy").mean(axis=1)
    assert working > seized + 0.2


class TestFailures:
    def test_the_other_points_survive(self, tmp_path):
        result = sweep(vary={"patchboard.association_units": [2, 48, 9999]}, out=tmp_path)
        assert [bool(row["error"]) for row in result.rows] == [True] * 3 + [False] * 3 + [True] * 3
        assert len({tuple(row) for row in result.rows}) == 1
        assert results(result.rows[3:6]) == results(
            sweep(vary={"patchboard.association_units": [48]}).rows
        )
        rows = sheet(tmp_path / "results.csv")
        assert "these classes need at least 6" in rows[0]["error"]
        assert "crossbar" in rows[-1]["error"]
        assert rows[-1]["test_accuracy"] == ""
        assert "these classes need at least 6" in (tmp_path / "report.html").read_text(
            encoding="utf-8"
        )

    def test_a_bad_file_is_named_as_the_user_knows_it(self, tmp_path):
        (bad := tmp_path / "cells.csv").write_text("cell,gain\n0,much\n")
        vary = {"measured.cell_gains": [None, bad, tmp_path / "none.csv"]}
        fine, wrong, missing = sweep(vary=vary, seeds=1).rows
        assert fine["error"] is None
        assert wrong["error"].startswith(f"{bad}, line 2, column gain:")
        assert missing["error"].startswith(f"Cannot read {tmp_path / 'none.csv'}")

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"vary": {"training.epoch": [1]}}, "Did you mean epochs"),
            ({"vary": {"training.epochs": [1, -1]}}, "training.epochs is -1, but must be"),
            ({"vary": {BACKLASH: [float("nan")]}}, "finite"),
            ({"vary": {BACKLASH: [1, 1]}}, "has the value 1 twice"),
            ({"vary": {BACKLASH: []}}, "at least one value"),
            ({"vary": {BACKLASH: 3}}, "needs a list"),
            ({"vary": {"seed": [1, 2]}}, "--seeds"),
            ({"vary": {BACKLASH: [1]}, "ablate": True}, "not both"),
            ({"vary": {BACKLASH: range(10**12)}}, "over 20,000 values"),
            ({"vary": {BACKLASH: range(300), "training.epochs": range(300)}}, "90,000 points"),
            ({"vary": {BACKLASH: range(300)}, "seeds": 10_000}, "3,000,000 runs"),
            ({"vary": {"patchboard.association_units": [600, 700]}}, "the Mark I has 512"),
            ({"vary": {"sweep.learner": ["lsm"]}}, "Did you mean lms"),
            ({"vary": {"learners.novikoff": [False]}}, "changes no learner"),
            ({"seeds": 0}, "sweep.seeds is 0"),
            ({"jobs": 0}, "at least 1"),
            ({"scheduler": "never-used"}, "not both"),
        ],
    )
    def test_a_mistake_is_refused_before_anything_is_written(self, options, message, tmp_path):
        with pytest.raises(MarkiError, match=message):
            sweep(out=tmp_path / "out", **options)
        assert not (tmp_path / "out").exists()


class TestGoingOn:
    def interrupted(self, out, **options):
        def ctrl_c(job, done, total):
            if job == "Sweeping" and done >= 4:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            sweep(vary={BACKLASH: [0, 1, 2]}, out=out, progress=ctrl_c, **options)

    def test_only_what_is_missing_is_run(self, tmp_path, monkeypatch):
        self.interrupted(tmp_path)
        log = tmp_path / "runs.jsonl"
        log.write_bytes(log.read_bytes()[:-30])  # as if the power had failed in the fourth line
        calls = counted(monkeypatch, building, "random_board")
        resumed = marki.sweep(tmp_path, jobs=1)
        assert len(calls) == 6
        assert results(resumed.rows) == results(sweep(vary={BACKLASH: [0, 1, 2]}).rows)
        assert len([json.loads(line) for line in log.read_text().splitlines()]) == 9

    def test_seeds_and_values_can_be_added(self, tmp_path, monkeypatch):
        sweep(vary={BACKLASH: [1]}, out=tmp_path)
        calls = counted(monkeypatch, building, "random_board")
        grown = sweep(vary={BACKLASH: [0, 1]}, seeds=4, out=tmp_path)
        assert len(calls) == 5
        assert results(grown.rows) == results(sweep(vary={BACKLASH: [0, 1]}, seeds=4).rows)

    @pytest.mark.parametrize("change", [{"seeds": 2}, {"overrides": {"training.epochs": 5}}])
    def test_another_sweep_never_replaces_it_unasked(self, change, tmp_path):
        sweep(out=tmp_path)
        (tmp_path / "mine.txt").write_text("mine")
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        with pytest.raises(MarkiError, match="holds a sweep with other settings"):
            sweep(out=tmp_path, **change)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        assert results(sweep(out=tmp_path, force=True, **change).rows) == results(
            sweep(**change).rows
        )
        assert (tmp_path / "mine.txt").read_text() == "mine"

    def test_an_edited_scenario_is_not_taken_for_the_one_that_ran(self, tmp_path):
        sweep(out=tmp_path)
        toml = tmp_path / "scenario.toml"
        toml.write_text(toml.read_text().replace("epochs = 4", "epochs = 5"))
        with pytest.raises(MarkiError, match="other settings"):
            marki.sweep(tmp_path)

    def test_changed_data_is_noticed(self, tmp_path):
        table = tmp_path / "t.csv"
        table.write_text("x,kind\n1,a\n2,a\n8,b\n9,b\n")
        marki.sweep(table, seeds=1, out=tmp_path / "out")
        table.write_text("x,kind\n1,a\n2,b\n8,b\n9,b\n")
        with pytest.raises(MarkiError, match="other settings, seeds or data"):
            marki.sweep(table, seeds=1, out=tmp_path / "out")

    def test_a_folder_of_other_files_is_refused(self, tmp_path):
        (tmp_path / "notes.txt").write_text("mine")
        with pytest.raises(MarkiError, match="already exists"):
            sweep(out=tmp_path)


class TestStatistics:
    def test_the_intervals_are_scipys(self, tmp_path):
        result = sweep(vary={"data.noise": [0.1, 0.3]}, seeds=6, out=tmp_path)
        runs = sheet(tmp_path / "results.csv")
        clean, noisy = np.reshape([float(run["test_accuracy"]) for run in runs], (2, 6))
        point = sheet(tmp_path / "points.csv")[1]
        assert (point["data.noise"], point["measure"]) == ("0.3", "test_accuracy")
        band = scipy.stats.ttest_1samp(noisy, 0).confidence_interval(0.95)
        paired = scipy.stats.ttest_rel(noisy, clean).confidence_interval(0.95)
        assert [float(point[end]) for end in ("low", "high")] == pytest.approx(band)
        assert [float(point[f"change_{end}"]) for end in ("low", "high")] == pytest.approx(paired)
        assert result.means()["data.noise=0.3"].mean == pytest.approx(noisy.mean())

    def test_too_few_samples_give_no_interval(self):
        np.testing.assert_equal(interval(np.array([np.nan, 2])), (2, np.nan, np.nan, 1))
        np.testing.assert_equal(interval(np.array([np.nan])), (np.nan, np.nan, np.nan, 0))


class TestAblation:
    def test_the_planted_fault_ranks_first(self, tmp_path):
        planted = {"response.noise_v": 30, "data.noise": 0.05}
        result = sweep(planted, ablate=True, seeds=4, out=tmp_path)
        worst, *others = result.costs()
        assert worst.name == "response.noise_v"
        assert min(worst.alone.low, worst.among_all.low) > 0.2
        assert max(abs(cost.alone.mean) for cost in others) < 0.15
        first = sheet(tmp_path / "ablation.csv")[0]
        assert (first["rank"], first["imperfection"]) == ("1", "response.noise_v")
        assert float(first["alone"]) == pytest.approx(worst.alone.mean)

    def test_all_off_is_the_ideal_machine_and_each_point_differs_by_one_switch(self, tmp_path):
        (motor := tmp_path / "motor.csv").write_text("pulse_ms,up_deg,down_deg\n10,0,0\n500,9,2\n")
        plain = {"training.margin_v": 0, "training.final_pulse_share": 1}
        result = sweep(plain | {"measured.motor_travel": motor}, ablate=True, seeds=1)
        weights = {row["point"]: row["weights_sha256"] for row in result.rows}
        ideal = marki.run(SMALL, {"machine.ideal": True})
        assert weights["all off"] == ideal.summary["weights_sha256"] != weights["all on"]
        assert weights["only measured.motor_travel"] != weights["all off"]
        points = result.points
        for cost in result.costs():
            only, without = points[f"only {cost.name}"], points[f"without {cost.name}"]
            assert cost.name in without
            assert not only.keys() & without.keys()
            assert only | without == points["all off"]

    def test_an_ideal_machine_has_nothing_to_ablate(self):
        with pytest.raises(MarkiError, match="no imperfection"):
            sweep({"machine.ideal": True}, ablate=True)


@pytest.mark.parametrize(
    "value",
    [1, 1e-7, True, "gamma", "7", "true", "", "a b", "[x", ["a", "b"], [{"kind": "x", "at_s": 2}]],
)
def test_a_value_is_spelt_as_set_takes_it(value):
    assert parse_value(spelt(value)) == value


class TestLearners:
    @pytest.mark.parametrize(
        ("vary", "names"),
        [
            ({"learners.lms.learning_rate": [1e-4, 0.01]}, ["lms", "lms"]),
            ({"sweep.learner": ["hardware", "perceptron"]}, ["hardware", "perceptron"]),
            (
                {"learners.backprop.hidden": [[3]], "learners.variants.lms.slow.epochs": [1]},
                ["backprop", "slow"],
            ),
        ],
    )
    def test_each_row_is_that_learners_row_of_a_comparison(self, vary, names):
        brief = {"learners.backprop.epochs": 3, "learners.lms.epochs": 3}
        rows = sweep(brief, vary=vary, seeds=1).rows
        assert len({row["test_accuracy"] for row in rows}) == 2 or "sweep.learner" in vary
        for row, name in zip(rows, names, strict=True):
            settings = {k: v for k, v in row["settings"].items() if k != "sweep.learner"}
            whole = marki.compare(SMALL, brief | settings).rows[name]
            figures = "test_accuracy", "train_lamp_accuracy", "presentations", "corrections"
            assert [row[key] for key in figures] == [whole[key] for key in figures]

    def test_a_learner_that_diverges_is_a_result_and_is_kept(self, tmp_path, monkeypatch):
        vary = {"learners.lms.learning_rate": [0.01, 1000]}
        fine, wild = sweep(vary=vary, seeds=1, out=tmp_path).rows
        assert (wild["stopped"], wild["test_accuracy"], wild["error"]) == ("diverged", None, None)
        calls = counted(monkeypatch, building, "random_board")
        assert marki.sweep(tmp_path, jobs=1).rows == [fine, wild]
        assert not calls
