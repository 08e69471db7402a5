"""marki scenarios and settings."""

import json
import textwrap
from pathlib import Path

import click

from marki.cli import options
from marki.cli.terminal import say, say_json, say_table
from marki.common.files import refuse_to_replace, replacing
from marki.errors import MarkiError, suggestion


@click.command()
@click.argument("name", required=False)
@click.option("--out", type=options.PATH, metavar="FILE", help="Write the scenario to this file.")
@options.force_option
@options.json_option
def scenarios(name: str | None, out: Path | None, force: bool, as_json: bool) -> None:
    """List the bundled scenarios, or print one as TOML to start your own from."""
    from marki.common.bundled import ASSETS
    from marki.settings.loading import bundled_scenarios, load_scenario

    files = bundled_scenarios()
    if name and name not in files:
        raise MarkiError(f"No bundled scenario is called {name}. {suggestion(name, files)}")
    if out and (as_json or not name):
        raise MarkiError("--out writes one scenario as TOML: marki scenarios NAME --out FILE.")
    found = {key: load_scenario(file) for key, file in files.items() if name in (None, key)}
    if as_json:
        say_json([{"name": k, "title": s.title, "notes": s.notes} for k, s in found.items()])
    elif name:
        # In ASCII, it survives whichever code page a redirection writes it in.
        assets = "".join(
            c if c.isascii() and c not in '"\\' else f"\\U{ord(c):08X}" for c in ASSETS.as_posix()
        )
        text = files[name].read_text(encoding="utf-8").replace('"../assets/', f'"{assets}/')
        if out:
            refuse_to_replace(out, force=force, inputs=files.values())
            with replacing(out) as draft:
                draft.write_text(text, encoding="utf-8")
        else:
            click.echo(text, nl=False)
    else:
        say_table([(key, scenario.title) for key, scenario in found.items()])
        say()
        say(f"Run one with marki run NAME. Pictures to try the camera on are in {ASSETS}")


@click.command()
@click.argument("word", default="")
@options.json_option
def settings(word: str, as_json: bool) -> None:
    """List every setting, or those with WORD in their name."""
    from marki.settings.catalogue import catalogue

    found = [one for key, one in catalogue().items() if word in key]
    if not found:
        raise MarkiError(f"No setting has {word} in its name. Leave it out to list them all.")
    if as_json:
        say_json([vars(one) | {"needs": [need.words for need in one.needs]} for one in found])
        return
    for one in found:
        default = "" if one.default is None else f" = {json.dumps(one.default)}"
        say(f"{one.key}{default}", bold=True)
        off = "" if one.ideal is None else f"off at {json.dumps(one.ideal)}"
        facts = "; ".join(filter(None, (one.unit, one.allowed, off, one.status)))
        text = one.description + (f" [{facts}]" if facts else "")
        for line in textwrap.wrap(text, 92):
            say(f"    {line}")
