"""marki console."""

from pathlib import Path

import click

from marki.cli import options
from marki.cli.terminal import say
from marki.errors import MarkiError


@click.command()
@click.argument("source", metavar="[SCENARIO | RUN]", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=1960, show_default=True, metavar="N",
    help="On 127.0.0.1; 0 takes any that is free.",
)  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--out", type=options.PATH, default="runs", show_default=True, metavar="DIR",
    help="Where runs are saved, and looked for.",
)  # fmt: skip
@click.option("--kiosk", is_flag=True, help="For an exhibit: few controls, and no files.")
@click.option(
    "--idle-s", type=click.FloatRange(1, 86_400), default=90, show_default=True, metavar="S",
    help="How long the kiosk waits for a visitor who has stopped.",
)  # fmt: skip
@options.seed_option
@options.set_option
def console(
    source: str | None,
    port: int,
    no_browser: bool,
    out: Path,
    kiosk: bool,
    idle_s: float,
    seed: int | None,
    assignments: tuple[str, ...],
) -> None:
    """Stand in front of the machine, in a browser.

    It opens blank, to be taught by hand; or on a scenario, your own data, or a run to look back
    through. With --kiosk, the scenario is what it demonstrates while nobody is there.
    """
    import contextlib
    import webbrowser

    from marki.api.plans import is_run, plan_from
    from marki.console.console import Console
    from marki.console.kiosk import Attendant
    from marki.console.run_store import RunStore
    from marki.console.server import application, listen, server_for, warm_up

    overrides = options.overrides(assignments, seed)
    if overrides and source and is_run(source):
        raise MarkiError(f"{source} is a finished run, so --set and --seed cannot change it.")
    with (
        listen(port) as listener,
        contextlib.closing(Console(None if kiosk else RunStore(out), overrides)) as panel,
    ):
        warm_up(panel)
        attendant = None
        if kiosk:
            attendant = Attendant(panel, plan_from(source or "shapes", overrides), idle_s)
        elif source:
            panel.open(source)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        say(f"The console is at {address} (Ctrl-C switches it off)")
        if not no_browser:
            webbrowser.open(address)
        server_for(application(panel, attendant)).run([listener])
