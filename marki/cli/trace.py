"""marki trace."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

import marki
from marki.cli import options
from marki.cli.terminal import glyphs, say, say_json, say_table
from marki.common.files import refuse_to_replace
from marki.common.wording import counted, duration
from marki.errors import MarkiError

if TYPE_CHECKING:
    from marki.api.stored_run import Run
    from marki.api.trace import WeightTrace

_LISTED, _SPARK_WIDTH = 10, 40
_FIRST_FEW = 5
_NEXT_STEPS = {"layout": "; open it with: gtkwave {}", "spice": "; solve it with: ngspice -b {}"}


file_option = partial(click.option, type=click.Path(dir_okay=False, path_type=Path))


@click.command()
@click.argument("run", type=options.PATH)
@options.unit_option
@click.option(
    "--r-unit", multiple=True, callback=options.units, metavar="N", help="R-units, likewise."
)
@click.option(
    "--at", type=options.span, metavar="PRESENTATION", help="One, or a range such as 10-20."
)
@click.option("--from-s", type=float, metavar="SECONDS", help="Or from this machine time...")
@click.option("--to-s", type=float, metavar="SECONDS", help="...to this.")
@file_option("--plot", help="Draw the weights as PNG, SVG or PDF, or animate the run as a GIF.")
@click.option(
    "--panel", "panels", multiple=True, type=click.Choice(["lines", "heatmap", "spread"]),
    help="Draw only this; repeatable.",
)  # fmt: skip
@file_option("--csv", help="A row for each instant and a column for each potentiometer.")
@file_option("--vcd", help="Every signal for a waveform viewer; by default, of the first five.")
@file_option("--spice", help="The analog path as a netlist, at one reading; by default the last.")
@options.force_option
@options.json_option
def trace(
    run: Path,
    unit: list[int] | None,
    r_unit: list[int] | None,
    at: tuple[int, int] | None,
    from_s: float | None,
    to_s: float | None,
    panels: tuple[str, ...],
    force: bool,
    as_json: bool,
    **files: Path | None,
) -> None:
    """Show, plot or export the weights of a run.

    Presentations count from 1 and units from 0. A presentation or a stretch of time is replayed,
    so it is exact even where the stored trace was thinned.
    """
    result = marki.load_run(run)
    wanted = _destinations(files, result.folder.inputs, force=force)
    if panels and _is_gif(files["plot"]):
        raise MarkiError("An animation has panels of its own. Leave out --panel.")
    if from_s is not None or to_s is not None:
        if at:
            raise MarkiError(
                "Choose by presentation with --at, or by time with --from-s and --to-s."
            )
        from_s, to_s = from_s or 0.0, float("inf") if to_s is None else to_s
        at = result.presentations_between(from_s, to_s)
        weights = result.trace_between(max(at[0] - 1, 0), at[1], unit, r_unit)
        weights = weights.select(from_s=from_s, to_s=to_s)
    else:
        weights = (
            result.trace_between(*at, unit, r_unit) if at else result.trace.select(unit, r_unit)
        )

    total = result.summary["presentations"]
    if path := wanted.get("spice"):
        if at and at[0] != at[1]:
            raise MarkiError("A netlist is of one reading. Choose it with --at N.")
        result.write_spice(path, at[0] if at else total, r_unit=r_unit, force=force)
    if path := wanted.get("vcd"):
        first, last = at or (1, min(_FIRST_FEW, total))
        result.write_vcd(path, first or min(1, last), last, unit=unit, r_unit=r_unit, force=force)
    if (path := wanted.get("plot")) and _is_gif(path):
        first, last = at or (1, total)
        first = 1 if first == last else max(first, 1)
        result.write_gif(path, first, last, unit=unit, r_unit=r_unit, force=force)
    elif path:
        # A single instant is drawn as the way that led to it.
        led_up = at and len(weights.time_s) == 1 and result.trace_between(0, at[1], unit, r_unit)
        (led_up or weights).save_plot(path, *panels, force=force)
    if path := wanted.get("csv"):
        weights.write_csv(path, force=force)

    if as_json:
        arrays = {name: getattr(weights, name) for name in ("time_s", "presentation", "weights_v")}
        written = {kind: str(path) for kind, path in wanted.items()}
        say_json({"potentiometers": weights.names, **arrays, "files": written})
    elif not wanted:
        _say_trace(result, weights)
    for kind, path in wanted.items():
        say(f"Wrote {path}{_NEXT_STEPS.get(kind, '').format(path)}", err=as_json)


def _is_gif(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == ".gif"


def _destinations(
    files: dict[str, Path | None], inputs: list[Path], *, force: bool
) -> dict[str, Path]:
    """Check them all before any is written."""
    wanted = {kind: path for kind, path in files.items() if path}
    if "vcd" in wanted:
        from marki.records.vcd import layout_path

        wanted["layout"] = layout_path(wanted["vcd"])
    if "plot" in wanted:
        from marki.views.style import PLOT_SUFFIXES, plot_kind

        plot_kind(wanted["plot"], (*PLOT_SUFFIXES, ".gif"))
    if len({os.path.realpath(path) for path in wanted.values()}) < len(wanted):
        raise MarkiError("Two of the files have the same name. Give each its own.")
    for path in wanted.values():
        refuse_to_replace(path, force=force, inputs=inputs)
    return wanted


def _say_trace(run: "Run", weights: "WeightTrace") -> None:
    (rows, pots), last_v = weights.weights_v.shape, weights.weights_v[-1]
    (first, last), (start_s, end_s) = weights.presentation[[0, -1]], weights.time_s[[0, -1]]
    say(run.summary["title"] or "marki", bold=True)
    if rows == 1:
        say(f"{counted(pots, 'potentiometer')} after presentation {last:,}, at {duration(end_s)}.")
    else:
        say(
            f"{counted(pots, 'potentiometer')} at {rows:,} instants, from presentation {first:,} to"
            f" {last:,}: {duration(end_s - start_s)} of machine time."
        )
    say(
        f"They then lie between {last_v.min():+.3f} V and {last_v.max():+.3f} V, with"
        f" {weights.at_stops[-1]:.0%} at an end stop."
    )
    say()
    table: list[tuple[str, ...]]
    if rows == 1:
        heaviest = sorted(abs(last_v).argsort(kind="stable")[-_LISTED:])
        table = [("", "wiper (V)"), *((weights.name(p), f"{last_v[p]:+9.3f}") for p in heaviest)]
    else:
        table = [("", "first (V)", "last (V)", "over time")]
        table += [_course(weights, pot) for pot in weights.busiest(_LISTED)]
    say_table(table, header=True)
    say()
    if pots > _LISTED:
        which = "are the heaviest" if rows == 1 else "ranged furthest"
        say(f"These {_LISTED} {which}. Choose others with --unit and --r-unit.")
    if last - first == run.summary["presentations"] and rows <= run.summary["corrections"]:
        say("The instants are thinned. --at FIRST-LAST replays a stretch, or a few units, in full.")
    say("Save with --plot FILE.png or FILE.gif, --csv FILE, --vcd FILE or --spice FILE.")


def _course(weights: "WeightTrace", pot: int) -> tuple[str, ...]:
    import numpy as np

    volts, time_s = weights.weights_v[:, pot], weights.time_s
    held = volts[time_s.searchsorted(np.linspace(time_s[0], time_s[-1], _SPARK_WIDTH), "right") - 1]
    bars = glyphs("▁▂▃▄▅▆▇█", "_.-~^")
    levels = np.rint((held - volts.min()) / (np.ptp(volts) or 1) * (len(bars) - 1)).astype(int)
    spark = "".join(bars[level] for level in levels)
    return weights.name(pot), f"{volts[0]:+9.3f}", f"{volts[-1]:+8.3f}", spark
