"""marki sweep."""

from collections.abc import Sequence
from typing import Any

import click

import marki
from marki.cli import options
from marki.cli.sweeping import run_sweep, say_findings, sweep_options
from marki.cli.terminal import say_json
from marki.cli.tolerance import tolerance
from marki.errors import MarkiError


@click.command()
@click.argument("source", metavar="SCENARIO")
@click.option("--vary", multiple=True, metavar="KEY=A,B,C", help="Repeat it for a grid.")
@click.option("--seeds", type=int, metavar="N", help="Replicates of each point; by default 10.")
@click.option("--ablate", is_flag=True, help="Rank what each imperfection costs.")
@click.option("--keep-runs", is_flag=True, help="Keep a run folder for each row.")
@sweep_options
def sweep(
    source: str,
    vary: tuple[str, ...],
    seeds: int | None,
    ablate: bool,
    keep_runs: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Run a grid of settings times seeds, and plot it.

    SCENARIO is a TOML file, a bundled name, DATA, or the folder of a sweep to go on with.
    Without --vary or --ablate, its [sweep] table says what varies.
    """
    from marki.api.sweep import swept_scenario
    from marki.views.sweep_tables import failure_lines, main_table

    asked: dict[str, Any] = {"seeds": seeds, "ablate": ablate, "keep_runs": keep_runs}
    asked["vary"] = _grid(vary)
    changes = options.overrides(given["assignments"], given["seed"])
    if swept_scenario(source, changes, **asked).sweep.kind == "tolerance":
        given["assignments"] += ("sweep.keep_runs=true",) if keep_runs else ()
        context = click.get_current_context()
        context.invoke(tolerance, source=source, seeds=seeds, as_json=as_json, **given)
        return
    result = run_sweep(marki.sweep, swept_scenario, source, asked, given, "-sweep")
    say_findings(result, main_table(result, keys=True), "results.csv", err=as_json)
    if as_json:
        say_json(result.rows)
    if failures := failure_lines(result):
        count = f"{len(result.failures):,} of {len(result.rows):,} runs failed."
        raise MarkiError("\n".join([f"{count} results.csv has every row.", *failures[:10]]))


def _grid(options_given: Sequence[str]) -> dict[str, list[Any]]:
    from marki.settings.loading import parse_value

    grid = {}
    for option in options_given:
        key, _, text = (part.strip() for part in option.partition("="))
        if not text:
            raise MarkiError(f"--vary {option} has no values. Write --vary section.key=A,B,C.")
        if key in grid:
            raise MarkiError(f"--vary names {key} twice. Give all its values at once: {key}=A,B,C.")
        values = parse_value(f"[{text}]")
        if not isinstance(values, list):  # words without quotes
            values = [parse_value(word.strip()) for word in text.removesuffix(",").split(",")]
        grid[key] = values
    return grid
