"""marki wire."""

import shlex
from pathlib import Path

import click

import marki
from marki.cli import options
from marki.cli.terminal import lamp_row, progress_bars, say, say_json, say_table


@click.command()
@click.argument("scenario")
@click.option(
    "--out", type=options.PATH, default="board.csv", show_default=True, metavar="BOARD.csv",
    help="The board; its picture (.png) and wiring list (.html) are written beside it.",
)  # fmt: skip
@options.seed_option
@options.set_option
@options.force_option
@options.json_option
def wire(
    scenario: str,
    out: Path,
    seed: int | None,
    assignments: tuple[str, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Design a patchboard from the training slides.

    SCENARIO may also be DATA, as for marki train.
    """
    from marki.api.wire import board_files
    from marki.settings.loading import is_data

    with progress_bars() as progress:
        changes = options.overrides(assignments, seed)
        design = marki.wire(scenario, changes, out=out, force=force, progress=progress)
    summary, files = design.summary, {role: str(path) for role, path in board_files(out).items()}
    if as_json:
        say_json(summary | files | {"out": str(out)})
        return

    say(
        f"Wired {summary['a_units']:,} A-units with {summary['leads']:,} leads,"
        f" at most {summary['most_leads_per_s_unit']:,} from one S-unit.",
        bold=True,
    )
    say_table(
        [
            (name, lamp_row(word))
            for name, word in zip(design.classes, summary["lamps"], strict=True)
        ]
    )
    say("Board: {board}. Picture: {picture}. Wiring list: {wiring_list}.".format(**files))
    command = ["marki", "train" if is_data(scenario) else "run", scenario]
    # The file holds all that the board's own settings said.
    kept = (one for one in assignments if not one.lstrip().startswith(("patchboard.", "designer.")))
    for assignment in (*kept, f"patchboard.file={out}"):
        command += ["--set", assignment]
    command += [] if seed is None else ["--seed", str(seed)]
    say(f"Train it with: {shlex.join(command)}")
