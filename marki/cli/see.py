"""marki see."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import marki
from marki.cli import options
from marki.cli.figures import documents, each_figure
from marki.cli.terminal import glyphs, say, say_json
from marki.common.files import refuse_to_replace

if TYPE_CHECKING:
    from marki.api.see import Sight


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--png", type=options.PATH, metavar="FILE", help="Save the retinas as a picture.")
@options.gap_option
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
    shown = list(each_figure(sights))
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
        say_json(documents(sights, "light", "lit", "framing", "blank"))


def _side_by_side(sight: "Sight") -> str:
    """The light in five shades, and the S-units beside it."""
    shades, lamps = glyphs(" ░▒▓█", " .:o#"), glyphs("·●", ".#")
    rows = zip((4 * sight.light).round().astype(int).tolist(), sight.lit.tolist(), strict=True)
    return "\n".join(
        f"  {''.join([2 * shades[level] for level in levels])}  {' '.join([lamps[x] for x in lit])}"
        for levels, lit in rows
    )
