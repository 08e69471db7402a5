"""marki cut."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.terminal import say, say_json
from marki.common.wording import counted


@click.command()
@click.argument("pages", nargs=-1, required=True, metavar="PAGE...")
@click.option("--rows", metavar="A,B,C", help="The class of each row; no name leaves a row out.")
@click.option("--columns", metavar="A,B,C", help="The class of each column.")
@click.option("--class", "label", metavar="NAME", help="The class of every figure.")
@click.option("--out", type=options.PATH, required=True, metavar="DIR", help="Where to add them.")
@options.gap_option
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
