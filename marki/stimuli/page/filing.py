"""Which class each figure of a page is of, from where it stands."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from marki.common.wording import counted
from marki.errors import MarkiError
from marki.stimuli.page import Page
from marki.stimuli.sources import some

Layout = Literal["rows", "columns", "page"]

_ADVICE = "marki see shows what was found. Keep the figures apart, and crop away any heading."


def file_figures(page: Page, layout: Layout, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """A class for each figure, or "" to leave it out; and a note on each row that does not fit."""
    counts = [len(row) for row in page.rows]
    if not counts:
        raise MarkiError("no figure was found. marki see shows what the camera makes of it.")
    if layout == "page":
        return [names[0]] * sum(counts), []
    return (_by_rows if layout == "rows" else _by_columns)(counts, names)


def _by_rows(counts: list[int], names: Sequence[str]) -> tuple[list[str], list[str]]:
    if len(counts) != len(names):
        raise MarkiError(
            f"it has {counted(len(counts), 'row')}, but {counted(len(names), 'name')}"
            f" {'was' if len(names) == 1 else 'were'} given. {_census(counts)} {_ADVICE}"
        )
    named = [count for count, name in zip(counts, names, strict=True) if name]
    usual = max(Counter(named).items(), key=lambda pair: pair[::-1])[0]
    notes = [
        f"Row {row} ({name}) has {counted(count, 'figure')}, and row {counts.index(usual) + 1}"
        f" has {usual}. Check it on the contact sheet."
        for row, (count, name) in enumerate(zip(counts, names, strict=True), 1)
        if name and count != usual
    ]
    return [name for name, count in zip(names, counts, strict=True) for _ in range(count)], notes


def _by_columns(counts: list[int], names: Sequence[str]) -> tuple[list[str], list[str]]:
    """In a row with a figure too many or too few, any might be misfiled, so none is filed."""
    if 2 * counts.count(len(names)) < len(counts):
        raise MarkiError(
            f"most of its rows do not have {counted(len(names), 'figure')}, one for each name."
            f" {_census(counts)} {_ADVICE}"
        )
    notes = [
        f"Row {row} has {counted(count, 'figure')} for {counted(len(names), 'column')}, so it is"
        " left out."
        for row, count in enumerate(counts, 1)
        if count != len(names)
    ]
    return [x for count in counts for x in (names if count == len(names) else [""] * count)], notes


def _census(counts: list[int]) -> str:
    rows = [f"row {row} has {count}" for row, count in enumerate(counts, 1)]
    return f"Of the figures, {some(rows, 40)}."
