"""marki sweep."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import marki
from marki.cli import options
from marki.cli.summary import shortest
from marki.cli.sweeping import run_sweep, sweep_options
from marki.cli.terminal import say, say_json, say_table
from marki.cli.tolerance import tolerance
from marki.errors import MarkiError

if TYPE_CHECKING:
    from marki.api.sweep import Sweep

_MOST_LINES = 60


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

    asked: dict[str, Any] = {"seeds": seeds, "ablate": ablate, "keep_runs": keep_runs}
    asked["vary"] = _grid(vary)
    changes = options.overrides(given["assignments"], given["seed"])
    if swept_scenario(source, changes, **asked).sweep.kind == "tolerance":
        given["assignments"] += ("sweep.keep_runs=true",) if keep_runs else ()
        context = click.get_current_context()
        context.invoke(tolerance, source=source, seeds=seeds, as_json=as_json, **given)
        return
    result = run_sweep(marki.sweep, swept_scenario, source, asked, given, "-sweep")
    assert result.out
    _say_results(result, result.out, as_json=as_json)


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


def _say_results(result: "Sweep", out: Path, *, as_json: bool) -> None:
    from marki.views.sweep_tables import cost_table, failure_lines, point_table

    line, settings = partial(say, err=as_json), result.scenario.sweep
    line(result.scenario.title or "Sweep", bold=True)
    basis = f"Means of {settings.seeds:,} seeds ± half their 95 % interval."
    paired = " A change is from the first point, paired by seed." * (len(result.points) > 1)
    line(basis + paired if settings.seeds > 1 else "One seed, so no intervals.")
    line()
    table = point_table(result)
    most = 2 if settings.ablate else _MOST_LINES
    say_table(table[: most + 1], err=as_json, header=True)
    if settings.ablate:
        line()
        line(f"What each costs in {result.measures[0]}, the costliest first:")
        say_table(cost_table(result), err=as_json, header=True)
    elif table[most + 1 :]:
        line(f"  and {len(table) - most - 1:,} more points, in points.csv")
    line()
    line(f"Saved in {shortest(out.absolute())}: report.html, plot.png and results.csv")
    if as_json:
        say_json(result.rows)
    if failures := failure_lines(result):
        count = f"{len(result.failures):,} of {len(result.rows):,} runs failed."
        raise MarkiError("\n".join([f"{count} results.csv has every row.", *failures[:10]]))
