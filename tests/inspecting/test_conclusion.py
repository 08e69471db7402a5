import shutil
from pathlib import Path

import numpy as np
import pytest

import marki

LATE = {"training.epochs": 4, "faults.0.fraction": 0.5}
MIDWAY = {"kind": "seized-motor", "fraction": 0.9, "at_s": 20}


@pytest.fixture(scope="module")
def damaged():
    return marki.run("damage", LATE)


def test_the_terminal_and_the_page_lead_with_the_same_words(damaged, command, tmp_path):
    damaged.save(tmp_path / "run")
    printed, right = command("resume", "run"), round(320 * damaged.summary["test_accuracy"])
    assert damaged.conclusion.startswith(f"The machine gets {right} of 320 test slides right")
    assert " ".join(printed.stdout.split("\n")[1:]).startswith(damaged.conclusion)
    assert f"<p>The machine gets {right} of" in (tmp_path / "run/report.html").read_text("utf-8")


def test_accuracy_by_class_is_that_of_the_stored_meters(damaged):
    meters = np.load(damaged.folder.path / "scores.npz")["test"]
    labels = damaged.folder.stimuli.test.labels
    shares = {c: np.mean(meters[labels == n].argmax(axis=1) == n) for n, c in enumerate("ABCDEFGH")}
    assert damaged.class_accuracy == pytest.approx(shares)
    assert f"from {min(shares.values()):.1%} for class" in damaged.conclusion


@pytest.mark.parametrize("faults", [LATE, {"training.epochs": 4, "faults": [MIDWAY]}])
def test_the_cost_of_faults_is_against_a_run_without_them(faults):
    run, sound = (
        marki.run("damage", one) for one in (faults, {"training.epochs": 4, "faults": []})
    )
    without = sound.summary["test_accuracy"]
    assert run.outcome.fault_cost.loss == pytest.approx(without - run.summary["test_accuracy"])
    assert f"points: without it the same machine gets {without:.1%}." in run.conclusion
    assert "fault" not in sound.conclusion


def test_a_fault_that_never_came_is_not_blamed(short_run):
    assert "fault" not in short_run({"faults": [MIDWAY | {"at_s": 1e6}]}).conclusion


def test_an_untaught_machine_may_name_the_classes_either_way():
    run = marki.run("spontaneous")
    assert run.summary["test_accuracy"] == 0
    assert "on 100.0% of 200 test slides, with their names the other way round" in run.conclusion
    assert " 0.0%" not in run.conclusion


def test_it_says_why_training_stopped(alphabet, short_run, by_hand, tmp_path):
    epochs = alphabet.summary["epochs"]
    assert (
        f"stopped after {epochs} epochs, as the last 20 needed no correction" in alphabet.conclusion
    )
    assert "its limit of 3 epochs" in short_run().conclusion
    assert "gave 4 presentations" in by_hand.conclusion
    machine = marki.build("alphabet")
    machine.env.run(machine.lessons(30))
    machine.env.run(machine.fail("seized-motor", [1, 2]))
    halted = machine.save(tmp_path / "halted")
    assert "stopped by hand in epoch 2 " in halted.conclusion
    assert "2 motors seized" in halted.conclusion
    assert halted.outcome.fault_cost is None


@pytest.mark.parametrize("name", ["run", "console"])
def test_a_run_of_format_1_has_a_conclusion_and_a_whole_report(name, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "runs/format-1" / name, tmp_path / "old")
    run = marki.load_run(tmp_path / "old")
    page = run.write_report().read_text("utf-8")
    assert f"{run.summary['train_accuracy']:.1%}" in page
    assert run.conclusion.split(". ")[0].rstrip(".") in page
    assert "Accuracy by class" in page
