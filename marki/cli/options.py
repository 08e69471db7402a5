"""The options that several commands share."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from marki.errors import MarkiError

PATH = click.Path(path_type=Path)

set_option = click.option(
    "--set", "assignments", multiple=True, metavar="SECTION.KEY=VALUE",
    help="Change a setting; repeatable. marki settings lists them.",
)  # fmt: skip
seed_option = click.option("--seed", type=int, help="Seed of the board, the devices and the noise.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
force_option = click.option("--force", is_flag=True, help="Replace what is already there.")
report_option = click.option("--no-report", is_flag=True, help="Do not write report.html.")
out_option = click.option(
    "--out", type=PATH, metavar="DIR", help="Where to write; by default a new folder under runs/."
)


def overrides(assignments: Sequence[str], seed: int | None = None) -> dict[str, Any]:
    """`--set` and `--seed` as overrides."""
    from marki.settings.loading import parse_value

    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise MarkiError(f"--set {assignment} has no value. Write --set section.key=value.")
        changes[key.strip()] = parse_value(value.strip())
    if seed is not None and changes.get("seed", seed) != seed:
        raise MarkiError("--seed and --set seed differ. Give one of them.")
    return changes | ({} if seed is None else {"seed": seed})


def folder_for(
    out: Path | None, source: str | Path, suffix: str = ""
) -> contextlib.AbstractContextManager[Path]:
    """`out`, or else the first free name under runs/ for work on a scenario or data set."""
    from marki.records.destination import numbered_folder

    if out:
        return contextlib.nullcontext(out)
    stem = Path(os.path.realpath(source)).name.split(".")[0][:60]
    return numbered_folder(Path("runs"), re.sub(r"[^\w-]+", "-", stem or "run") + suffix)
