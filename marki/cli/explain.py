"""marki explain."""

from pathlib import Path

import click

import marki
from marki.cli import options
from marki.cli.terminal import say_json


@click.command()
@click.argument("run", type=options.PATH)
@click.option("--at", type=int, default=1, metavar="PRESENTATION", help="Counted from 1.")
@options.unit_option
@options.json_option
def explain(run: Path, at: int, unit: list[int] | None, as_json: bool) -> None:
    """Tell one presentation, from the slide to the motors, with its real numbers."""
    from marki.cli.explanation import tell

    result = marki.load_run(run)
    chosen = None if unit is None else result.trace.find(unit)
    story = result.explain(at)
    if as_json:
        say_json(story.as_dict())
    else:
        tell(result, story, chosen)
