"""marki classify."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import marki
from marki.cli import options
from marki.cli.figures import documents, each_figure
from marki.cli.terminal import lamp_row, say, say_json, say_table
from marki.common.files import refuse_to_replace
from marki.errors import MarkiError

if TYPE_CHECKING:
    from marki.api.classify import Reading


@click.command()
@click.argument("run", type=options.PATH)
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--png", type=options.PATH, metavar="FILE", help="Save the pictures, labelled.")
@options.force_option
@options.json_option
def classify(
    run: Path, images: tuple[str, ...], png: Path | None, force: bool, as_json: bool
) -> None:
    """Show image files to a trained machine. A page is read figure by figure.

    A machine that was trained on a table takes CSV files instead, and answers for each row.
    """
    if png:
        refuse_to_replace(png, force=force, inputs=map(Path, images))
    machine = marki.load_run(run)
    if png and machine.folder.recipe.on_switches:
        raise MarkiError("This machine reads the rows of a table, so there is no --png to draw.")
    readings = machine.classify_files(images)
    if png:
        _save_labelled(readings, png)
    if as_json:
        say_json(documents(readings, "label", "lamps", "meters"))
        return
    rows = [
        (
            name,
            _label(one),
            lamp_row(one.lamps.tolist()),
            " ".join(f"{volts:+6.2f}" for volts in one.meters),
        )
        for name, one in each_figure(readings)
    ]
    say_table([("file", "class", "lamps", "meters (V)"), *rows], header=True)
    for name, one in readings:
        if one.page:
            labels = map(_label, one.figures)
            lines = [" ".join(next(labels) for _ in row) for row in one.page.rows]
            say(f"{name} reads: {' / '.join(lines)}")


def _label(reading: "Reading") -> str:
    return "(blank)" if reading.label is None else reading.label


def _save_labelled(readings: Sequence[tuple[str, "Reading"]], png: Path) -> None:
    from marki.views.figures import photo_sheet, save_sheet

    photos = [one.page or file for file, one in readings]
    labels = [[_label(figure) for figure in one.figures or [one]] for _, one in readings]
    save_sheet(photo_sheet(photos, labels), png)
