"""The rows of epochs.csv, from the trainer's tallies and back."""

from typing import Any

from marki.common.sheets import read_sheet
from marki.records.folder import RunFolder

EPOCH_COLUMNS = ("epoch", "presentations", "time_s", "corrections", "accuracy", "lamp_accuracy")


def learning_curve(epochs: list[list[int]]) -> list[tuple[Any, ...]]:
    """A row of `EPOCH_COLUMNS` for each epoch. Accuracy is of the answers given while learning."""
    rows, presentations = [], 0
    for epoch, (shown, corrections, by_meters, by_lamps, end_us) in enumerate(epochs, 1):
        presentations += shown
        shares = by_meters / shown, by_lamps / shown
        rows.append((epoch, presentations, end_us / 1e6, corrections, *shares))
    return rows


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
