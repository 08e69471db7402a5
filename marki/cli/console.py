"""marki console."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from marki.cli import options
from marki.cli.terminal import progress_bars, say
from marki.errors import MarkiError

if TYPE_CHECKING:
    from marki.console.machines import Machines
    from marki.console.room import Room

_KIOSK_IDLE_S, _CLASS_IDLE_S = 90, 7200


@click.command()
@click.argument("source", metavar="[SCENARIO | RUN]", required=False)
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=1960, show_default=True, metavar="N",
    help="0 takes any that is free.",
)  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option(
    "--out", type=options.PATH, default="runs", show_default=True, metavar="DIR",
    help="Where runs are saved, and looked for.",
)  # fmt: skip
@click.option("--kiosk", is_flag=True, help="For an exhibit: few controls, and no files.")
@click.option("--class", "for_class", is_flag=True, help="Give each student's browser a machine.")
@click.option(
    "--host", metavar="ADDRESS",
    help="With --class: where to listen in place of 127.0.0.1, such as 0.0.0.0 for every network.",
)  # fmt: skip
@click.option(
    "--idle-s", type=click.FloatRange(1, 86_400), metavar="S",
    help=f"How long an untouched machine is kept: {_KIOSK_IDLE_S} in a kiosk, and"
    f" {_CLASS_IDLE_S} in a class.",
)  # fmt: skip
@options.seed_option
@options.set_option
def console(
    source: str | None,
    port: int,
    no_browser: bool,
    out: Path,
    kiosk: bool,
    for_class: bool,
    host: str | None,
    idle_s: float | None,
    seed: int | None,
    assignments: tuple[str, ...],
) -> None:
    """Stand in front of the machine, in a browser.

    It opens blank, to be taught by hand; or on a scenario, your own data, or a run to look back
    through. With --kiosk, the scenario is what it demonstrates while nobody is there. With
    --class, it is what each student starts with.
    """
    from marki.api.plans import is_run
    from marki.console import server
    from marki.console.application import application
    from marki.console.guard import OneUseLink
    from marki.console.machines import Machines

    overrides = options.overrides(assignments, seed)
    if overrides and source and is_run(source):
        raise MarkiError(f"{source} is a finished run, so --set and --seed cannot change it.")
    if kiosk and for_class:
        raise MarkiError("Give --kiosk or --class, not both.")
    if host is not None and not for_class:
        raise MarkiError("--host needs --class. Any other console serves this computer alone.")
    with server.listen(port, host or server.LOOPBACK) as listener:
        server.warm_up()
        room = _room(Machines(overrides), source, out, kiosk, for_class, idle_s)
        origins = server.origins(*listener.getsockname()[:2])
        if for_class:
            _say_links_of_class(room, origins, beyond_loopback=bool(host))
        else:
            say(f"The console is at {origins[0]}{room.own_path} (Ctrl-C switches it off)")
        opener = None if no_browser or kiosk else OneUseLink(room.own_path)
        if not no_browser:
            server.open_browser(origins[0] + (opener.path if opener else room.own_path))
        server.server_for(application(room, opener)).run([listener])


def _room(
    machines: "Machines",
    source: str | None,
    out: Path,
    kiosk: bool,
    for_class: bool,
    idle_s: float | None,
) -> "Room":
    from marki.api.plans import is_run, plan_from
    from marki.console.classroom import Classroom
    from marki.console.console import Console
    from marki.console.kiosk import Kiosk
    from marki.console.roles import Role
    from marki.console.room import Room
    from marki.console.saving import RunStore

    with progress_bars() as progress:
        if kiosk:
            plan = plan_from(source or "shapes", machines.overrides, progress)
            return Kiosk(machines, plan, idle_s or _KIOSK_IDLE_S)
        if source and is_run(source) and not for_class:
            (own := Console(RunStore(out), machines)).open(source)
            own.undos.clear()
            return Room(own)
        plan = plan_from(source, machines.overrides, progress) if source else machines.blank
        if for_class:
            teacher = Console(RunStore(out), machines, Role.TEACHER, plan)
            return Classroom(teacher, plan, idle_s or _CLASS_IDLE_S)
        return Room(Console(RunStore(out), machines, Role.OWNER, plan))


def _say_links_of_class(room: "Room", origins: list[str], *, beyond_loopback: bool) -> None:
    for origin in origins:
        if len(origins) > 1:
            say(f"On the network of {origin.split('/')[2].rpartition(':')[0]}:", bold=True)
        say(f"Students open {origin}{room.prefix}/")
        say(f"Your own page, with their QR code, is {origin}{room.own_path} (keep it secret)")
    if not beyond_loopback:
        say("Only this computer can reach them. For the students' own, add: --host 0.0.0.0")
    say("Ctrl-C ends the class, and every machine in it.")
