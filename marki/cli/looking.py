"""marki cut, see and classify."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import marki
from marki.cli import options
from marki.cli.terminal import glyphs, lamp_row, say, say_json, say_table
from marki.common.files import refuse_to_replace
from marki.common.wording import counted
from marki.errors import MarkiError

if TYPE_CHECKING:
    from marki.api.classify import Reading
    from marki.api.see import Sight

T = TypeVar("T", "Reading", "Sight")

_gap_option = click.option(
    "--gap", type=click.FloatRange(0, 100), default=0.0, metavar="SHARE",
    help="Marks this close, in their own sizes, are one figure: 0.6 keeps words whole.",
)  # fmt: skip


@click.command()
@click.argument("pages", nargs=-1, required=True, metavar="PAGE...")
@click.option("--rows", metavar="A,B,C", help="The class of each row; no name leaves a row out.")
@click.option("--columns", metavar="A,B,C", help="The class of each column.")
@click.option("--class", "label", metavar="NAME", help="The class of every figure.")
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Where to add them.")
@_gap_option
@options.json_option
def cut(pages: tuple[str, ...], out: Path, as_json: bool, **how: Any) -> None:
    """Cut photographed pages into a folder per class.

    Further pages can be cut into the same folder. No file is ever replaced.
    """
    done = marki.cut(pages, out=out, **how)
    for one in done:
        counts = Counter(file.parent.name for file in one.files)
        each = ", ".join(f"{label} ({count:,})" for label, count in counts.items())
        filed = f"{counted(len(one.files), 'figure')}: {each}" if counts else f"already in {out}"
        say(f"{one.name}: {filed}.", err=as_json)
        for note in one.notes:
            say(f"  {note}", err=as_json, fg="yellow")
        say(f"  Contact sheet: {one.sheet}", err=as_json)
    if as_json:
        say_json(
            [
                {
                    "file": one.name,
                    "figures": [
                        {"box": figure.box, "label": label or None}
                        for figure, label in zip(one.page.figures, one.labels, strict=True)
                    ],
                    "notes": one.notes,
                    "sheet": str(one.sheet),
                }
                for one in done
            ]
        )
    else:
        say(f"Delete any figure that went wrong, and then: marki train {out}")


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--png", type=options.PATH, metavar="FILE", help="Save the retinas as a picture.")
@_gap_option
@options.seed_option
@options.set_option
@options.force_option
@options.json_option
def see(
    images: tuple[str, ...],
    png: Path | None,
    gap: float,
    seed: int | None,
    assignments: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Show what the retina makes of image files, or of each figure on a page."""
    if png:
        refuse_to_replace(png, force=force, inputs=map(Path, images))
    sights = list(
        zip(images, marki.see(images, options.overrides(assignments, seed), gap=gap), strict=True)
    )
    shown = list(_each_figure(sights))
    if png:
        from marki.views.figures import save_sheet
        from marki.views.retinas import retina_sheet

        save_sheet(retina_sheet([s.light for _, s in shown], [s.lit for _, s in shown]), png)
    for name, sight in shown:
        found = "blank" if sight.blank else f"{sight.lit.sum()} of {sight.lit.size} cells lit"
        say(f"{name}: {found} (framing: {sight.framing})", err=as_json)
        if not as_json:
            click.echo(_side_by_side(sight))
    if as_json:
        say_json(_documents(sights, "light", "lit", "framing", "blank"))


def _side_by_side(sight: "Sight") -> str:
    """The light in five shades, and the S-units beside it."""
    shades, lamps = glyphs(" ░▒▓█", " .:o#"), glyphs("·●", ".#")
    rows = zip((4 * sight.light).round().astype(int).tolist(), sight.lit.tolist(), strict=True)
    return "\n".join(
        f"  {''.join([2 * shades[level] for level in levels])}  {' '.join([lamps[x] for x in lit])}"
        for levels, lit in rows
    )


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
        say_json(_documents(readings, "label", "lamps", "meters"))
        return
    rows = [
        (
            name,
            _label(one),
            lamp_row(one.lamps.tolist()),
            " ".join(f"{volts:+6.2f}" for volts in one.meters),
        )
        for name, one in _each_figure(readings)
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


def _each_figure(results: Sequence[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """A page gives way to its figures, each named after its place."""
    for name, one in results:
        if one.page:
            places = (f"{name}, row {row}, figure {place}" for row, place in one.page.places)
            yield from zip(places, one.figures, strict=True)
        else:
            yield name, one


def _documents(results: Sequence[tuple[str, T]], *keys: str) -> list[dict[str, Any]]:
    def fields(one: T) -> dict[str, Any]:
        values = {key: getattr(one, key) for key in keys}
        return values | {key: values[key].astype(int) for key in ("lit", "lamps") if key in keys}

    return [
        {"file": name, **fields(one), "figures": [{"box": f.box, **fields(f)} for f in one.figures]}
        for name, one in results
    ]
