"""marki see and classify."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import marki
from marki.cli import options
from marki.cli.terminal import glyphs, lamp_row, say, say_json, say_table
from marki.files import refuse_to_replace, replacing

if TYPE_CHECKING:
    from marki.api.seeing import Sight


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--png", type=options.PATH, metavar="FILE", help="Save the retinas as a picture.")
@options.seed_option
@options.set_option
@options.force_option
@options.json_option
def see(
    images: tuple[str, ...],
    png: Path | None,
    seed: int | None,
    assignments: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Show what the retina makes of image files."""
    if png:
        refuse_to_replace(png, force=force)
    sights = marki.see(images, options.overrides(assignments, seed))
    if png:
        from marki.views.retinas import retina_sheet

        with replacing(png) as draft:
            retina_sheet([s.light for s in sights], [s.lit for s in sights]).save(draft, "PNG")
    for file, sight in zip(images, sights, strict=True):
        found = "blank" if sight.blank else f"{sight.lit.sum()} of {sight.lit.size} cells lit"
        say(f"{file}: {found} (framing: {sight.framing})", err=as_json)
        if not as_json:
            click.echo(_side_by_side(sight))
    if as_json:
        say_json(
            [
                {"file": file, **vars(sight), "lit": sight.lit.astype(int)}
                for file, sight in zip(images, sights, strict=True)
            ]
        )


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
@options.json_option
def classify(run: Path, images: tuple[str, ...], as_json: bool) -> None:
    """Show image files to a trained machine.

    A machine that was trained on a table takes CSV files instead, and answers for each row.
    """
    readings = marki.load_run(run).classify_files(images)
    if as_json:
        say_json(
            [{"file": name, **vars(one), "lamps": one.lamps.astype(int)} for name, one in readings]
        )
        return
    rows = [
        (
            name,
            "(blank)" if one.label is None else one.label,
            lamp_row(one.lamps.tolist()),
            " ".join(f"{volts:+6.2f}" for volts in one.meters),
        )
        for name, one in readings
    ]
    say_table([("file", "class", "lamps", "meters (V)"), *rows], header=True)
