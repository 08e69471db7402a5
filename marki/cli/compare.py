"""marki compare."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.summary import say_paragraphs, shortest
from marki.cli.terminal import say, say_json, say_table
from marki.common.files import refuse_to_replace
from marki.views.comparison_tables import bound_table, machine_table, score_table, table_notes

_MOST_R_UNITS_SHOWN = 12


@click.command()
@click.argument("scenario")
@click.option("--seeds", type=int, metavar="N", help="Repeat with N seeds, for paired intervals.")
@click.option(
    "--gif", type=options.PATH, metavar="FILE", help="Animate the boundaries on two raw columns."
)
@options.result_options
def compare(
    scenario: str, seeds: int | None, gif: Path | None, no_report: bool, as_json: bool, **given: Any
) -> None:
    """Set the hardware beside the software learners.

    The perceptron, LMS and back-propagation learn from the very A-unit activity that the
    hardware saw. SCENARIO may also be DATA; then --set data.holdout=0.2 makes a test set.
    """
    if gif:
        from marki.views.style import plot_kind

        plot_kind(gif, [".gif"])
        refuse_to_replace(gif, force=given["force"])
    with options.making(scenario, given, "-compare") as how:
        result = marki.compare(scenario, seeds=seeds, **how)
    say_comparison(result, as_json=as_json, report=not no_report)
    if gif:
        result.write_gif(gif, force=given["force"])
        say(f"Wrote {gif}", err=as_json)


def say_comparison(result: "marki.Comparison", *, as_json: bool, report: bool) -> None:
    summary, line = result.summary, partial(say, err=as_json)
    line(summary["title"] or "marki", bold=True)
    for sentence in summary["conclusion"].splitlines():
        for text in textwrap.wrap(sentence, 96, subsequent_indent="    "):
            line(text)
    line()
    say_paragraphs(result.scenario.notes, err=as_json)
    say_table(score_table(summary["learners"]), err=as_json, header=True)
    for note in table_notes(summary):
        line(f"  {note}")
    line()
    say_table(machine_table(summary["learners"]), err=as_json, header=True)
    if findings := summary["novikoff"]:
        line()
        line("Novikoff's bound on the perceptron's corrections", bold=True)
        say_table(bound_table(findings[:_MOST_R_UNITS_SHOWN]), err=as_json, header=True)
        if len(findings) > _MOST_R_UNITS_SHOWN:
            line("  The other R-units are in comparison.json.")
    line()
    plots = [name for name in summary["files"] if name.endswith(".png")]
    line(f"Saved in {shortest(Path(summary['out']))}: {', '.join(plots)}")
    if report:
        line(f"Open {shortest(result.write_report())} for the whole story.")
    if as_json:
        say_json(summary)
