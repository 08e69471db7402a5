"""Choosing a machine, saving it, and looking back through its record."""

from typing import Any

from marki.api.plans import plan_from
from marki.console.console import Console, Past, serial
from marki.console.controls.registry import control
from marki.errors import MarkiError, suggestion
from marki.settings.loading import bundled_scenarios


@control
def blank(console: Console, /) -> None:
    console.start_blank()


@control
def scenario(console: Console, /, name: str) -> None:
    if name not in (bundled := bundled_scenarios()):
        raise MarkiError(f"{name} is not a bundled scenario. {suggestion(name, bundled)}")
    console.start(plan_from(bundled[name], console.overrides))


@control
def open_run(console: Console, /, name: str) -> None:
    assert console.run_store
    console.open(console.run_store.find(name))


@control
def save(console: Console, /) -> dict[str, Any]:
    session = console.session
    console.pace.halt()
    assert console.run_store
    if not session.tray:
        raise MarkiError("There is nothing to save yet. Teach the machine a drawing first.")
    with console.run_store.free_place(session.scenario.title) as out:
        session.machine.save(out).write_report()
    console.unsaved, console.layout_serial = False, serial()
    return {"message": f"Saved in {out}, with its report."}


@control
def scrub(console: Console, /, presentation: int) -> None:
    """Look back to just after a presentation. The last one is the present."""
    console.put_on_stand(None)
    if 0 <= presentation < console.session.machine.presentations:
        console.past = Past(*console.session.machine.history.after(presentation))
