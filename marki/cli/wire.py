"""marki wire."""

import shlex
from pathlib import Path

import click

import marki
from marki.cli import options
from marki.cli.summary import say_paragraphs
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
    """Design a patchboard, and list its leads and the machine's parts.

    SCENARIO may also be DATA, as for marki train. For another board than a designed one, set
    patchboard.wiring or patchboard.file, or give the folder of a run. The folder of marki
    tolerance gives its board, with the limits in the parts list.
    """
    from marki.api.wire import board_files, stored_folder
    from marki.settings.loading import is_data

    with progress_bars() as progress:
        changes = options.overrides(assignments, seed)
        design = marki.wire(scenario, changes, out=out, force=force, progress=progress)
    files = {role: str(path) for role, path in board_files(out).items()}
    if as_json:
        found = {"conclusion": design.conclusion, "parts": design.parts, "limits": design.limits}
        say_json(design.summary | found | files | {"out": str(out)})
        return

    say_paragraphs(design.conclusion, err=False)
    say_table(
        [
            (name, lamp_row(word))
            for name, word in zip(design.classes, design.code.tolist(), strict=True)
        ]
    )
    say("Board: {board}. Picture: {picture}. Wiring and parts: {wiring_list}.".format(**files))
    if stored_folder(scenario):
        return
    command = ["marki", "train" if is_data(scenario) else "run", scenario]
    # The file holds all that the board's own settings said.
    kept = (one for one in assignments if not one.lstrip().startswith(("patchboard.", "designer.")))
    for assignment in (*kept, f"patchboard.file={out}"):
        command += ["--set", assignment]
    command += [] if seed is None else ["--seed", str(seed)]
    say(f"Train it with: {shlex.join(command)}")
