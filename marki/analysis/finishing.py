"""The end of a run: its scores, its learning curve and its diagnosis, written into its folder."""

import math
from itertools import zip_longest
from typing import Any

from marki.analysis.diagnosis import Evidence, diagnose
from marki.common.files import replacing
from marki.common.sheets import read_sheet, write_sheet
from marki.records.folder import RunFolder
from marki.training.scoring import score
from marki.training.trainer import Trainer

EPOCH_COLUMNS = ("epoch", "presentations", "time_s", "corrections", "accuracy", "lamp_accuracy")


def conclude(trainer: Trainer, *, diagnosed: bool = True) -> dict[str, Any]:
    """Write all of a finished run but the summary, which is returned, and marks it finished."""
    assert trainer.recorder
    folder, (summary, scores) = trainer.recorder.folder, score(trainer)
    trainer.recorder.close(trainer.progress)
    folder.write_arrays("scores.npz", scores)
    with replacing(folder.path / "epochs.csv") as draft:
        tested = [None if math.isnan(share) else share for share in trainer.test_accuracy]
        rows = zip_longest(learning_curve(trainer.epochs), tested)
        write_sheet(draft, (*EPOCH_COLUMNS, "test_accuracy"), ((*row, test) for row, test in rows))
    findings = diagnose(Evidence(trainer, summary)) if diagnosed else []
    return summary | {"diagnosis": [vars(one) for one in findings]}


def learning_curve(epochs: list[list[int]]) -> list[tuple[Any, ...]]:
    """A row of `EPOCH_COLUMNS` for each epoch. Accuracy is of the answers given while learning."""
    rows, presentations = [], 0
    for epoch, (shown, corrections, by_meters, by_lamps, end_us) in enumerate(epochs, 1):
        presentations += shown
        shares = by_meters / shown, by_lamps / shown
        rows.append((epoch, presentations, end_us / 1e6, corrections, *shares))
    return rows


def stored_trainer(folder: RunFolder) -> Trainer:
    """The trainer of a finished run, as the run left it."""
    needs, journal = (folder.scenario, folder.stimuli, folder.parts), folder.journal
    with folder.state() as stored:
        trainer = Trainer(*needs, stored=stored, journal=journal)
    if "epochs" not in stored:
        trainer.epochs, trainer.wall_s = stored_tallies(folder), folder.summary["train_wall_s"]
        trainer.has_ended = trainer.finished
    return trainer


def stored_tallies(folder: RunFolder) -> list[list[int]]:
    """The inverse of `learning_curve`, for format 1, whose machine.npz does not hold them."""
    sheet, tallies, before = read_sheet(folder.path / "epochs.csv"), [], 0.0
    for line, cells in sheet.records(EPOCH_COLUMNS):
        _, done, time_s, corrections, by_meters, by_lamps = (
            sheet.number(cells[column], line, column) for column in EPOCH_COLUMNS
        )
        shown, before = done - before, done
        counts = shown, corrections, by_meters * shown, by_lamps * shown, time_s * 1e6
        tallies.append([round(count) for count in counts])
    return tallies
