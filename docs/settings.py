"""Write settings.md from the schema: make manual"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from marki import limits
from marki.settings.catalogue import Setting, catalogue, sections

OPENING = """\
# Settings

Generated from the schema by `make manual`; `marki settings` prints the same.

Write a setting in a scenario's table, or give it as `--set section.key=value`. Paths in a scenario
are relative to that file, and paths after `--set` to the working folder. A fault is reached by its
number: `--set faults.0.at_s=60`.

**Off** is the value that switches an imperfection or an operator's trick off; `machine.ideal` makes
it the default. **Status** says what history knows of the default; see [the hardware](hardware.md).

A setting counts, or is refused: one that is changed where it does not apply stops the run before it
starts. A scenario's own setting gives way, with a note, where `--set` or `--vary` leaves it unused.
In a sweep it is enough that a setting counts at some point.
"""


def row(setting: Setting) -> str:
    def code(value: object) -> str:
        return "" if value is None else f"`{json.dumps(value)}`"

    facts = "; ".join(filter(None, (setting.unit, setting.allowed)))
    meaning = setting.description + (f" *({facts})*" if facts else "")
    name = f"`{setting.key.rpartition('.')[2]}`"
    cells = name, code(setting.default), meaning, code(setting.ideal), setting.status or ""
    return f"| {' | '.join(cells)} |"


def page() -> str:
    lines = [OPENING.rstrip()]
    for name, kind in sections():
        if rows := [row(one) for key, one in catalogue().items() if key.rpartition(".")[0] == name]:
            title = {"": "Top level", "faults": "[[faults]]"}.get(name, f"[{name}]")
            lines += ["", f"## {title}", "", kind.__doc__.splitlines()[0], ""]
            lines += ["| Key | Default | Meaning | Off | Status |", "|---|---|---|---|---|", *rows]
    return "\n".join([*lines, *limit_lines()]) + "\n"


def limit_lines() -> Iterator[str]:
    yield from ("", "## Limits", "", "Input past a limit is refused before the work starts.", "")
    yield from ("| For | Limit | Most |", "|---|---|---|")
    group = ""
    for line in Path(limits.__file__).read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            group = line.strip("# .")
        elif named := re.fullmatch(r"([A-Z\d_]+) = .*  # (.*)", line):
            yield f"| {group} | {named[2]} | {getattr(limits, named[1]):,} |"
            group = ""


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
