import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import marki
from marki.cli import main
from marki.common.bundled import ASSETS
from marki.experiments.compare import novikoff
from marki.learners.learner import Learner
from marki.settings.catalogue import imperfections
from marki.settings.loading import load_scenario
from marki.settings.stored import to_toml
from marki.training.building import build_parts, stimuli_for
from marki.training.software import seen_by
from marki.training.trainer import Trainer

LETTERS = {
    "data": {"generate": "letters", "classes": list("ABCDE"), "copies": 8, "test_copies": 8},
    "training": {"epochs": 6},
    "learners": {"lms": {"epochs": 10}, "backprop": {"epochs": 10, "hidden": [8]}},
}
NOISY = load_scenario(LETTERS, {"data.noise": 0.2})


def without_times(comparison):
    return [row | {"train_wall_s": 0} for row in comparison.summary["learners"]]


def test_the_rows_and_their_weights():
    rows = marki.compare(NOISY).rows
    same = ("ideal", "ideal-tuned", "perceptron", "hardware", "hardware-lms", "dialled-in", "lms")
    weights = dict.fromkeys(same, 512) | {"lms-full": 5 * 512}
    assert {name: row["weights"] for name, row in rows.items()} == weights | {
        "backprop": 513 * 8 + 9 * 5
    }
    assert all(row["test_accuracy"] > 0.5 and row["train_wall_s"] > 0 for row in rows.values())
    assert "lms-full" not in marki.compare(NOISY, {"machine.preset": "crossbar"}).rows


def test_the_machines_are_those_that_marki_run_trains():
    faults = {
        "faults.0": {"kind": "stuck-relay", "fraction": 0.2, "at_s": 30},
        "faults.1": {"kind": "dead-photocell", "fraction": 0.5, "after_training": True},
    }
    rows = marki.compare(NOISY, faults).rows
    for name, changes in (("hardware", faults), ("ideal", {"machine.ideal": True})):
        summary = marki.run(NOISY, changes).summary
        shared = summary.keys() & rows[name].keys() - {"train_wall_s"}
        assert {"weights_sha256", "test_accuracy", "presentations"} <= shared
        assert {key: rows[name][key] for key in shared} == {key: summary[key] for key in shared}


@pytest.mark.parametrize("preset", ["mark1", "crossbar"])
def test_the_perceptron_is_the_ideal_machine_correction_for_correction(preset):
    changes = {"machine": {"preset": preset, "ideal": True}, "training.trainer_error_share": 0.1}
    result = marki.compare(NOISY, changes)
    for key in ("corrections", "presentations", "test_accuracy", "test_lamp_accuracy"):
        assert result.rows["perceptron"][key] == result.rows["hardware"][key]
    machine, software = result.traces["hardware"], result.traces["perceptron"]
    rows = np.searchsorted(machine["presentations"], software["presentations"], "right") - 1
    by_index = machine["weights"][:, np.argsort(machine["followed"])]
    assert np.array_equal(by_index[rows], software["weights"])


def test_the_perceptron_keeps_the_operators_schedule_and_margin():
    perfect = {k: off for k, off in imperfections().items() if not k.startswith("training.")}
    result = marki.compare(NOISY, perfect)
    assert result.rows["hardware"]["epochs"] > 2
    assert result.rows["perceptron"]["corrections"] == result.rows["hardware"]["corrections"]
    assert result.rows["perceptron"]["corrections"] != result.rows["ideal"]["corrections"]
    last = [np.sort(result.traces[name]["weights"][-1]) for name in ("perceptron", "hardware")]
    assert last[0] == pytest.approx(last[1], abs=1e-4)


def test_software_is_shown_the_very_activity_then_the_last_of_it_reshuffled(monkeypatch):
    ghostly = {
        "training": {"exposure_ms": 45, "epochs": 3, "stop_when_clean": False},
        "faults.0": {"kind": "stuck-relay", "fraction": 0.3, "at_s": 20},
        "learners": {"rows": ["lms"], "lms.epochs": 5},
    }
    shown, learn_epoch = [], Learner.learn_epoch

    def overhear(self, examples, order):
        shown.append(np.column_stack([examples.rows, examples.labels])[order])
        learn_epoch(self, examples, order)

    monkeypatch.setattr(Learner, "learn_epoch", overhear)
    monkeypatch.setattr(
        "marki.training.trainer._DEVICES_PER_TAPE", 2**16
    )  # several tapes to an epoch
    marki.compare(scenario := load_scenario(NOISY, ghostly))

    stimuli = stimuli_for(scenario)
    alone = Trainer(scenario, stimuli, build_parts(scenario, stimuli), keep_activity=True)
    seen = [np.column_stack([tape.activity, tape.taught]) for tape in alone.tapes()]
    assert len(seen) > 3
    assert np.array_equal(np.vstack(shown[:3]), np.vstack(seen))
    as_sets = [sorted(epoch.tolist()) for epoch in shown]
    assert as_sets[1] != as_sets[2] == as_sets[3] == as_sets[4]
    assert not np.array_equal(shown[3], shown[4])


def test_software_is_scored_on_what_the_damaged_machine_sees():
    blind = {"faults.0": {"kind": "dead-photocell", "fraction": 1.0, "after_training": True}}
    rows = marki.compare(NOISY, blind).rows
    assert rows["backprop"]["test_accuracy"] == 0.2
    assert rows["ideal"]["test_accuracy"] > 0.5


def test_software_learns_even_if_the_hardware_does_not_train():
    result = marki.compare(NOISY, {"training.epochs": 0})
    assert result.rows["hardware"]["presentations"] == 0
    assert result.rows["lms"]["train_accuracy"] > 0.9
    assert result.figures().keys() == {"curves", "weights"}


def test_novikoffs_bound_covers_noisy_activity_with_a_margin_and_a_schedule(monkeypatch):
    findings = marki.compare(NOISY).summary["novikoff"]
    assert len(findings) == 5
    assert all(0 < f["corrections"] <= f["widened_bound"] > f["bound"] for f in findings)
    monkeypatch.setattr(novikoff, "_MOST_ROWS", 10)
    assert {f["separable"] for f in marki.compare(NOISY).summary["novikoff"]} == {None}


def test_variants_inherit_even_after_overrides_and_saving(tmp_path):
    scenario = load_scenario("regularisation", {"learners.backprop.hidden": [3]})
    (saved := tmp_path / "saved.toml").write_text(to_toml(scenario), encoding="utf-8")
    variant = dict(load_scenario(saved).learners.named_variants())["l1"]
    assert (variant.hidden, variant.momentum, variant.l2) == ([3], 0.9, 0)
    assert variant.l1 > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learners.inputs": "columns"}, "needs a CSV table"),
        ({"learners.backprop.layer_rates": [0.1]}, "the output: 2, not 1"),
        ({"learners.variants.lms.fast.learning_rat": 1}, "Did you mean learning_rate?"),
        ({"learners.variants.lms.Ideal.epochs": 1}, "already a row called Ideal"),
        ({"learners.variants.lms.a/b.epochs": 1}, "up to 40 letters, digits and inner"),
        ({"learners.backprop.hidden": [60_000, 60_000]}, "Use smaller layers"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(marki.MarkiError, match=re.escape(message)):
        marki.compare(NOISY, changes)


def test_the_command_on_a_table_with_a_learner_that_diverges(tmp_path):
    arguments = ["compare", str(ASSETS / "iris.csv"), "--out", str(tmp_path), "--json"]
    for setting in ("data.holdout=0.3", "lms.learning_rate=5", "backprop.epochs=20"):
        arguments += ["--set", setting if "holdout" in setting else f"learners.{setting}"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    summary = json.loads(result.stdout, parse_constant=pytest.fail)
    rows = {row["name"]: row for row in summary["learners"]}
    assert (rows["lms"]["stopped"], rows["lms"]["test_accuracy"]) == ("diverged", None)
    assert rows["backprop"]["test_accuracy"] > 0.85
    assert "diverged" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} > {*summary["files"], "comparison.json"}
    assert marki.load_run(tmp_path).summary["test_accuracy"] == rows["hardware"]["test_accuracy"]
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<td>diverged</td>" in report and "What the machine saw" in report
    for name, row in rows.items():
        with np.load(tmp_path / f"trace-{name}.npz") as trace:
            assert trace["weights"].shape == (len(trace["presentations"]), row["weights"])
    with Image.open(tmp_path / "curves.png") as picture:
        assert len(picture.getcolors(2**20)) > 100
    again = CliRunner().invoke(main, arguments)
    assert (again.exit_code, "--force" in again.stderr) == (2, True)


def test_weights_that_ran_away_can_still_be_drawn(tmp_path):
    changes = {"learners": {"inputs": "columns", "rows": ["lms"], "lms.learning_rate": 10}}
    result = marki.compare(ASSETS / "iris.csv", changes, out=tmp_path)
    assert result.rows["lms"]["stopped"] == "diverged"
    assert (tmp_path / "weights.png").stat().st_size > 10_000


def test_force_replaces_an_earlier_comparison_and_spares_other_files(tmp_path):
    first = marki.compare(NOISY, {"learners.rows": ["lms"]}, out=tmp_path)
    assert without_times(marki.compare(tmp_path / "scenario.toml")) == without_times(first)
    (tmp_path / "mine.png").write_bytes(b"mine")
    marki.compare(NOISY, {"learners.rows": []}, out=tmp_path, force=True)
    assert (tmp_path / "mine.png").exists()
    assert not (tmp_path / "trace-lms.npz").exists()


def test_mnist_with_default_learners(reference_data):
    scenario = load_scenario(
        {"data": {"train": reference_data / "mnist"}, "machine": {"preset": "crossbar"}},
        {"training.epochs": 1, "learners.rows": ["lms", "backprop"]},
    )
    result = marki.compare(scenario)
    assert result.rows["backprop"]["test_accuracy"] >= 0.95

    together = result._together
    trainer, stimuli = together.hardware.trainer, together.stimuli
    train, test = (
        seen_by(trainer.simulation, s, raw=False).examples for s in (stimuli.train, stimuli.test)
    )
    x, x_test = (np.unpackbits(e.rows, axis=1).astype(np.float32) for e in (train, test))
    targets = 2 * np.eye(10, dtype=np.float32)[train.labels] - 1
    exact = np.linalg.lstsq((x.T @ x).astype(float), x.T @ targets, rcond=1e-10)[0]
    best = np.mean((x_test @ exact).argmax(axis=1) == test.labels)
    assert result.rows["lms"]["test_accuracy"] == pytest.approx(best, abs=0.005)
