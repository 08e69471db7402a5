"""marki tolerance."""

from typing import Any

import click

import marki
from marki.cli.sweeping import run_sweep, say_findings, sweep_options
from marki.cli.terminal import say_json


@click.command()
@click.argument("source", metavar="SCENARIO")
@click.option("--loss", type=float, metavar="SHARE", help="Of accuracy; by default 0.01, a point.")
@click.option("--only", multiple=True, metavar="KEY", help="An imperfection or table; repeatable.")
@click.option("--seeds", type=int, metavar="N", help="The most runs at one value; by default 16.")
@sweep_options
def tolerance(
    source: str,
    as_json: bool,
    loss: float | None = None,
    only: tuple[str, ...] = (),
    seeds: int | None = None,
    **given: Any,
) -> None:
    """Find how bad each imperfection may be.

    SCENARIO is a TOML file, a bundled name, DATA, or the folder of a search to go on with.
    """
    from marki.api.tolerance import tolerance_scenario
    from marki.views.tolerance_words import limit_table

    keys = [key.strip() for one in only for key in one.split(",")]
    asked = {"loss": loss, "only": keys, "seeds": seeds}
    result = run_sweep(marki.tolerance, tolerance_scenario, source, asked, given, "-tolerance")
    say_findings(result, limit_table(result, keys=True), "limits.csv", err=as_json)
    if as_json:
        say_json(result.summary | {"out": str(result.out)})
