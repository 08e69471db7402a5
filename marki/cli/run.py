"""marki run, train and resume."""

from pathlib import Path
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.compare import say_comparison
from marki.cli.summary import say_summary
from marki.cli.sweep import sweep
from marki.cli.terminal import progress_bars


@click.command()
@click.argument("scenario")
@options.result_options
def run(scenario: str, no_report: bool, as_json: bool, **given: Any) -> None:
    """Run a scenario: a TOML file, or the name of a bundled one."""
    with options.making(scenario, given) as how:
        result = marki.run(scenario, **how)
    say_summary(result, as_json=as_json, report=not no_report)


@click.command()
@click.argument("data", type=options.PATH)
@click.option("--test", type=options.PATH, metavar="DATA", help="Score on these as well.")
@click.option("--holdout", type=float, metavar="SHARE", help="Or on this share of DATA, set aside.")
@options.result_options
def train(
    data: Path,
    test: Path | None,
    holdout: float | None,
    no_report: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Train on your own pictures or table.

    DATA is a folder with a folder of pictures for each class, a CSV table, a data set in IDX,
    NPZ or NPY files, or a ZIP of any of these.
    """
    with options.making(data, given) as how:
        result = marki.train(data, test=test, holdout=holdout, **how)
    say_summary(result, as_json=as_json, report=not no_report)


@click.command()
@click.argument("run", type=options.PATH)
@options.report_option
@options.json_option
def resume(run: Path, no_report: bool, as_json: bool) -> None:
    """Finish an interrupted run from its last checkpoint.

    A finished run is summed up again, and gets its report if it has none. RUN may be a sweep's
    or a comparison's folder too.
    """
    from marki.api.run import is_unfinished
    from marki.records.destination import kind_of, latest

    if is_unfinished(run, "comparison"):
        from marki.api.compare import resume_comparison

        with progress_bars() as progress:
            comparison = resume_comparison(run, progress)
        say_comparison(comparison, as_json=as_json, report=not no_report)
        return
    if kind_of(latest(run)) == "sweep":
        click.get_current_context().invoke(sweep, source=str(run), as_json=as_json)
        return
    with progress_bars() as progress:
        result = marki.resume(run, progress=progress)
    say_summary(result, as_json=as_json, report=not no_report)
