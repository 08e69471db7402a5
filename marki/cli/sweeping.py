"""What marki sweep and marki tolerance share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from marki.cli import options
from marki.cli.summary import say_paragraphs, shortest
from marki.cli.terminal import glyphs, say, say_table

if TYPE_CHECKING:
    from marki.api.sweep import Sweep
    from marki.api.tolerance import Tolerance
    from marki.settings.scenario import Scenario
    from marki.views.table import Table

Result = TypeVar("Result")

_MOST_LINES = 60
_OPTIONS = (
    click.option("--jobs", type=int, metavar="N", help="Processes; by default one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead."),
    options.out_option,
    click.option("--seed", type=int, help="The first of the seeds."),
    *(options.set_option, options.force_option, options.json_option),
)


def sweep_options(command: options.Command) -> options.Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run_sweep(
    entry: Callable[..., Result],
    describe: Callable[..., "Scenario"],
    source: str,
    asked: dict[str, Any],
    given: dict[str, Any],
    suffix: str,
) -> Result:
    """Call an entry point with the `sweep_options`, going on where this very sweep left off."""
    from marki.api.sweeping import folder_of
    from marki.records.sweep_folder import SweepFolder

    if not (out := given["out"] or folder_of(source)):
        scenario = describe(source, options.overrides(given["assignments"], given["seed"]), **asked)
        paths = sorted(Path("runs").glob(f"*{suffix}-*"))
        out = next((path for path in paths if SweepFolder.at(path).left_off(scenario)), None)
    with options.making(source, given | {"out": out}, suffix) as how:
        return entry(source, **asked, **how, jobs=given["jobs"], scheduler=given["scheduler"])


def say_findings(result: "Sweep | Tolerance", table: "Table", sheet: str, *, err: bool) -> None:
    """The conclusion, and then the table, of which `sheet` is the whole."""
    assert result.out
    plain = str.maketrans({"≤": glyphs("≤", "<="), "≥": glyphs("≥", ">=")})
    lines = [[cell.translate(plain) for cell in line] for line in table.lines[: _MOST_LINES + 1]]
    say(result.scenario.title or result.scenario.sweep.kind.capitalize(), err=err, bold=True)
    say_paragraphs(result.conclusion, err=err)
    say_table(lines, err=err, header=True)
    if more := len(table.lines) - len(lines):
        say(f"  and {more:,} more rows", err=err)
    say_paragraphs(table.caption, err=err)
    say(f"Saved in {shortest(result.out)}: report.html, plot.png and {sheet}", err=err)
