"""Printing. Users' text reaches the terminal as text, never as markup or control codes."""

import contextlib
import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from marki.common.progress import Progress, unwatched

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(line: str = "", *, err: bool = False, **style: Any) -> None:
    """Print one line, with `click.style`'s options."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    line = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line)
    line = line.encode(encoding, "backslashreplace").decode(encoding)
    click.echo(click.style(line, **style) if style else line, err=err)


def say_json(document: Any) -> None:
    click.echo(json.dumps(document, default=lambda array: array.tolist()))


def say_table(rows: Sequence[Sequence[str]], *, err: bool = False, header: bool = False) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        say(f"  {line}".rstrip(), err=err, bold=(header and number == 0) or None)


def glyphs(fancy: str, plain: str) -> str:
    """`fancy`, if the terminal's encoding has those characters."""
    return fancy if "utf" in (sys.stdout.encoding or "").lower() else plain


def lamp_row(lamps: Sequence[bool]) -> str:
    return "".join(glyphs("○●", ".#")[bool(lamp)] for lamp in lamps)


def retina_lines(lit: Any) -> list[str]:
    """The S-units in a frame, two rows of cells to a line of text."""
    blocks = glyphs(" ▀▄█", " '.:")
    across, down, *corners = list(glyphs("─│┌┐└┘", "-|++++"))
    rows = [[int(cell) for cell in row] for row in lit] + [[0] * len(lit)]
    body = (
        "".join(blocks[top + 2 * bottom] for top, bottom in zip(*rows[row : row + 2], strict=True))
        for row in range(0, len(lit), 2)
    )
    edge = across * len(lit)
    return [edge.join(corners[:2]), *(down + line + down for line in body), edge.join(corners[2:])]


@contextlib.contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each job, on stderr, where that is a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def advance(job: str, done: int, total: int) -> None:
            if job not in tasks:
                tasks[job] = bars.add_task(job)
            bars.update(tasks[job], completed=done, total=total)

        yield advance


class _Stderr(logging.Handler):
    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) != self._last:  # a scenario may be read twice
            for line in message.split("\n"):
                say(line, err=True)
        self._last = message


def say_what_is_logged() -> None:
    logger = logging.getLogger("marki")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Stderr()]
