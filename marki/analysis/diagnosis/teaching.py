"""Checks of a sound machine: how it was taught, and whether it is equal to the task."""

from collections.abc import Iterator

from marki import limits
from marki.analysis.diagnosis.evidence import Evidence
from marki.analysis.diagnosis.finding import (
    GOOD,
    Finding,
    Remedy,
    designed_board,
    more_units,
    undone,
)


def accuracy_fell(case: Evidence) -> Iterator[Finding]:
    """Judged by the answers given in each epoch, and only beyond what chance explains."""
    slides, training = len(case.stimuli.train), case.scenario.training
    shares = [right / shown for shown, _, right, *_ in case.epochs if shown == slides]
    if not shares or training.procedure == "spontaneous":
        return
    best, last = max(shares), shares[-1]
    chance = 3 * ((best + last) * (2 - best - last) / 2 / slides) ** 0.5
    if best - last > max(0.05, chance):
        yield Finding(
            "accuracy-fell",
            f"The machine was right {best:.0%} of the time in epoch {shares.index(best) + 1:,},"
            f" and only {last:.0%} in the last.",
            "Something undid what it had learned.",
            [{"training.epochs": shares.index(best) + 1}],
        )


def unshuffled(case: Evidence) -> Iterator[Finding]:
    if not case.scenario.training.shuffle:
        yield Finding(
            "unshuffled",
            "The slides come in the same order in every epoch.",
            "If that is class by class, each class undoes the one before.",
            undone(case, "training.shuffle"),
        )


def forced_training(case: Evidence) -> Iterator[Finding]:
    accuracy = case.summary["train_accuracy"]
    if case.scenario.training.procedure == "forced" and accuracy < GOOD:
        yield Finding(
            "forced-training",
            f"Forced training leaves {1 - accuracy:.0%} of the training slides wrong.",
            "It reinforces right and wrong answers alike, so it never attends to the hard slides.",
            undone(case, "training.procedure"),
        )


def too_few_epochs(case: Evidence) -> Iterator[Finding]:
    summary, training = case.summary, case.scenario.training
    ran_out = training.procedure == "error-correction" and summary["epochs"] == training.epochs
    if ran_out and summary["train_accuracy"] < GOOD and _barely_trained(case):
        yield Finding(
            "too-few-epochs",
            f"training.epochs is {training.epochs:,}, which ended the run after"
            f" {summary['corrections']:,} corrections.",
            "Train for longer.",
            [{"training.epochs": min(max(10 * training.epochs, 30), limits.EPOCHS)}],
        )


def one_to_one(case: Evidence) -> Iterator[Finding]:
    settings = case.scenario.patchboard
    if settings.wiring == "one-to-one" and not settings.file and _stalled(case):
        yield Finding(
            "one-to-one",
            f"With an A-unit for each cell, {1 - case.summary['train_accuracy']:.0%} of the"
            " training slides stay wrong.",
            "Such a machine can only separate classes by a plane. A-units that combine cells"
            " let it do more.",
            [{"patchboard.wiring": "random"}],
        )


def too_few_a_units(case: Evidence) -> Iterator[Finding]:
    """An R-unit with a weight for each slide could have learned them all by heart."""
    summary, slides = case.summary, len(case.stimuli.train)
    a_units = case.a_units_per_r_unit
    if not _stalled(case) or slides <= a_units:
        return
    advice, remedies = "Give the machine more A-units.", more_units(case)
    if not case.scenario.crossbar:
        advice = (
            "On the Mark I an A-unit serves one R-unit only. marki wire can make each one count,"
            " and the textbook's crossbar lets every R-unit use them all."
        )
        crossbar: Remedy = {"machine.preset": "crossbar"}
        if summary["r_units"] == 1:  # it has them all already
            crossbar["patchboard.association_units"] = 4 * limits.MARK1_A_UNITS
        remedies += [*designed_board(case), crossbar]
    yield Finding(
        "too-few-a-units",
        f"An R-unit has only {a_units:,} A-units with which to sort {slides:,} slides of"
        f" {len(summary['classes']):,} classes, and {1 - summary['train_accuracy']:.0%} of them"
        " are still answered wrongly.",
        advice,
        remedies,
    )


def too_few_slides(case: Evidence) -> Iterator[Finding]:
    train, test = case.summary["train_accuracy"], case.summary["test_accuracy"]
    if test is None or train < GOOD or train - test < 0.15:
        return
    data, remedies = case.scenario.data, list[Remedy]()
    if data.train_per_class:
        remedies = [{"data.train_per_class": 10 * data.train_per_class}]
    elif data.copies == 1 and not case.on_switches:
        remedies = [{"data.copies": 20, "data.rotation_deg": 10, "data.scale": 0.1}]
    yield Finding(
        "too-few-slides",
        f"The machine gets {train:.0%} of its {len(case.stimuli.train):,} training slides right,"
        f" but only {test:.0%} of the test slides.",
        "Train on more slides that are like the test slides, or on varied copies.",
        remedies,
    )


def _stalled(case: Evidence) -> bool:
    """Error correction has had its chance, and left many mistakes."""
    correcting = case.scenario.training.procedure == "error-correction"
    return correcting and case.summary["train_accuracy"] < GOOD and not _barely_trained(case)


def _barely_trained(case: Evidence) -> bool:
    summary = case.summary
    return bool(summary["epochs"] < 10 and summary["corrections"] < 2 * case.a_units_per_r_unit)
