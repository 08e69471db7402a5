"""marki compare."""

import textwrap
from functools import partial
from pathlib import Path
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.summary import shortest
from marki.cli.terminal import duration, progress_bars, say, say_json, say_table

_MOST_R_UNITS_SHOWN = 12


@click.command()
@click.argument("scenario")
@options.out_option
@options.seed_option
@options.set_option
@options.force_option
@options.json_option
def compare(
    scenario: str,
    out: Path | None,
    seed: int | None,
    assignments: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Set the hardware beside the software learners.

    The perceptron, LMS and back-propagation learn from the very A-unit activity that the
    hardware saw. SCENARIO may also be DATA; then --set data.holdout=0.2 makes a test set.
    """
    out = out or options.new_folder(scenario, "-compare")
    with progress_bars() as progress:
        changes = options.overrides(assignments, seed)
        result = marki.compare(scenario, changes, out=out, force=force, progress=progress)
    summary, line = result.summary, partial(say, err=as_json)
    line(summary["title"] or "marki", bold=True)
    for text in textwrap.wrap(result.scenario.notes, 96):
        line(text)
    line()
    say_table(_scores(summary["learners"]), err=as_json, header=True)
    line("  Accuracy is by meters, then by lamps.")
    if summary["inputs"] == "columns":
        line("  The software learned from the raw columns, and the machines from bars.")
    if any(row["stopped"] == "diverged" for row in summary["learners"]):
        line("  A learner that diverged has no score. Lower its learning_rate, or leave it unset.")
    if findings := summary["novikoff"]:
        line()
        line("Novikoff's bound on the perceptron's corrections", bold=True)
        say_table(_bounds(findings[:_MOST_R_UNITS_SHOWN]), err=as_json, header=True)
        if len(findings) > _MOST_R_UNITS_SHOWN:
            line("  The other R-units are in comparison.json.")
    line()
    plots = [name for name in summary["files"] if name.endswith(".png")]
    line(f"Saved in {shortest(Path(summary['out']))}: {', '.join(plots)}")
    if as_json:
        say_json(summary)


def _scores(rows: list[dict[str, Any]]) -> list[list[str]]:
    def scores(row: dict[str, Any], name: str) -> str:
        by_meters, by_lamps = row[f"{name}_accuracy"], row[f"{name}_lamp_accuracy"]
        return "-" if by_meters is None else f"{by_meters:6.1%} {by_lamps:6.1%}"

    heading = ["Learner", "Weights", "Training set", "Test set", "Presentations", "Time", "Stopped"]
    return [heading] + [
        [
            row["name"],
            f"{row['weights']:7,}",
            scores(row, "train"),
            scores(row, "test"),
            f"{row['presentations']:13,}",
            duration(row["train_wall_s"]),
            row["stopped"],
        ]
        for row in rows
    ]


def _bounds(findings: list[dict[str, Any]]) -> list[list[str]]:
    def bound(found: dict[str, Any]) -> str:
        if found["separable"] is None:
            return "undecided: too many inputs, or too thin a margin"
        if not found["separable"]:
            return "none: not linearly separable"
        if found["bound"] is None:
            return "none: it needs a zero start"
        widened = found["widened_bound"]
        note = f" ({widened:,} with the margin and schedule in use)" if widened else ""
        return f"{found['bound']:,}{note}"

    return [["R-unit", "D", "Margin", "Corrections", "Bound"]] + [
        [
            str(found["r_unit"]),
            *("-" if found[key] is None else f"{found[key]:.4g}" for key in ("radius", "margin")),
            f"{found['corrections']:,}",
            bound(found),
        ]
        for found in findings
    ]
