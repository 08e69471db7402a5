"""marki compare."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.summary import shortest
from marki.cli.terminal import say, say_json, say_table
from marki.views.comparison_tables import bound_table, machine_table, score_table

_MOST_R_UNITS_SHOWN = 12


@click.command()
@click.argument("scenario")
@click.option("--seeds", type=int, metavar="N", help="Repeat with N seeds, for paired intervals.")
@options.result_options
def compare(scenario: str, seeds: int | None, no_report: bool, as_json: bool, **given: Any) -> None:
    """Set the hardware beside the software learners.

    The perceptron, LMS and back-propagation learn from the very A-unit activity that the
    hardware saw. SCENARIO may also be DATA; then --set data.holdout=0.2 makes a test set.
    """
    with options.making(scenario, given, "-compare") as how:
        result = marki.compare(scenario, seeds=seeds, **how)
    say_comparison(result, as_json=as_json, report=not no_report)


def say_comparison(result: "marki.Comparison", *, as_json: bool, report: bool) -> None:
    summary, line = result.summary, partial(say, err=as_json)
    line(summary["title"] or "marki", bold=True)
    for text in textwrap.wrap(result.scenario.notes, 96):
        line(text)
    line()
    for sentence in summary["conclusion"].splitlines():
        for text in textwrap.wrap(sentence, 96, subsequent_indent="    "):
            line(text)
    line()
    say_table(score_table(summary["learners"]), err=as_json, header=True)
    line("  Accuracy is by meters, then by lamps.")
    if summary["inputs"] == "columns":
        line("  The software learned from the raw columns, and the machines from bars.")
    if scaled := [row["name"] for row in summary["learners"] if row.get("standardised")]:
        line(f"  Each column was first scaled to mean 0 and deviation 1 for {', '.join(scaled)}.")
    if any(row["stopped"] == "diverged" for row in summary["learners"]):
        line("  A learner that diverged has no score. Lower its learning_rate, or leave it unset.")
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
