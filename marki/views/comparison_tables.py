"""A comparison's tables as rows of text, headings first, for the terminal and the report."""

from collections.abc import Mapping
from typing import Any

from marki.common.wording import duration


def score_table(rows: list[dict[str, Any]]) -> list[list[str]]:
    def scores(row: dict[str, Any], name: str) -> str:
        by_meters, by_lamps = row[f"{name}_accuracy"], row[f"{name}_lamp_accuracy"]
        return "-" if by_meters is None else f"{by_meters:6.1%} / {by_lamps:6.1%}"

    heading = ["Learner", "Weights", "Training set", "Test set", "Presentations", "Time", "Stopped"]
    table = [heading] + [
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
    tested = any(row["test_accuracy"] is not None for row in rows)
    return table if tested else [[*line[:3], *line[4:]] for line in table]


def table_notes(summary: Mapping[str, Any]) -> list[str]:
    """What the reader of `score_table` needs to know."""
    notes, rows = ["Accuracy is by meters, then by lamps."], summary["learners"]
    if summary["inputs"] == "columns":
        notes.append("The software learned from the raw columns, and the machines from bars.")
    if scaled := ", ".join(row["name"] for row in rows if row.get("standardised")):
        notes.append(f"Each column was first scaled to mean 0 and deviation 1 for {scaled}.")
    if any(row["stopped"] == "diverged" for row in rows):
        notes.append(
            "A learner that diverged has no score. Lower its learning_rate, or leave it unset."
        )
    return notes


def machine_table(rows: list[dict[str, Any]]) -> list[list[str]]:
    return [["Machine", "Pulses", "Machine time"]] + [
        [row["name"], f"{row['pulses']:9,}", duration(row["machine_time_s"])]
        for row in rows
        if "pulses" in row
    ]


def bound_table(findings: list[dict[str, Any]]) -> list[list[str]]:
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
