"""The options that several commands share."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from marki import limits
from marki.cli.terminal import progress_bars
from marki.errors import MarkiError

Command = Callable[..., None]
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
gap_option = click.option(
    "--gap", type=click.FloatRange(0, 100), default=0.0, metavar="SHARE",
    help="Marks this close, in their own sizes, are one figure: 0.6 keeps words whole.",
)  # fmt: skip


def span(text: str) -> tuple[int, int]:
    if not (
        found := re.fullmatch(r"\s*([0-9]{1,15})(?:\s*(?:-|:|\.\.)\s*([0-9]{1,15}))?\s*", text)
    ):
        raise click.BadParameter(f"{text!r} is neither a number nor a range such as 10-20.")
    first, last = int(found[1]), int(found[2] or found[1])
    if first > last:
        raise click.BadParameter(f"{text!r} runs backward.")
    return first, last


def units(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    spans = [span(part) for text in texts for part in text.split(",")]
    if any(last > limits.A_UNITS for _, last in spans):
        raise click.BadParameter(f"no machine has more than {limits.A_UNITS:,} units.")
    return sorted({unit for first, last in spans for unit in range(first, last + 1)}) or None


unit_option = click.option(
    "--unit", multiple=True, callback=units, metavar="N", help="A-units, such as 7 or 0-9,40."
)


def result_options(command: Command) -> Command:
    """Those of a command that trains a machine and keeps the result in a folder."""
    for option in (json_option, report_option, force_option, set_option, seed_option, out_option):
        command = option(command)
    return command


@contextlib.contextmanager
def making(source: str | Path, given: dict[str, Any], suffix: str = "") -> Iterator[dict[str, Any]]:
    """The `result_options` as the keywords of `marki.run`, with progress bars."""
    with folder_for(given["out"], source, suffix) as out, progress_bars() as progress:
        changes = overrides(given["assignments"], given["seed"])
        yield {"overrides": changes, "out": out, "force": given["force"], "progress": progress}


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
