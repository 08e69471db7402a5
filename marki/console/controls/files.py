"""Choosing a machine, and the files that come and go."""

from typing import Annotated

from pydantic import Field

from marki import limits
from marki.common.wording import duration
from marki.console import saving, uploads
from marki.console.console import Console, in_words
from marki.console.controls.camera import require_camera
from marki.console.controls.devices import changing
from marki.console.controls.registry import Download, control, require_saved
from marki.console.roles import Role
from marki.errors import MarkiError
from marki.settings.loading import parse_value

Uploads = Annotated[list[uploads.Upload], Field(min_length=1, max_length=limits.UPLOAD_FILES)]


@control(Role.VISITOR, "record", "Building the machine")
def blank(console: Console, /, discard: bool = False) -> None:
    require_saved(console, discard)
    console.start(console.machines.blank)


@control(Role.STUDENT, "files", "Building the machine")
def scenario(console: Console, /, name: str, discard: bool = False) -> None:
    require_saved(console, discard)
    console.start(console.machines.bundled(name, console.progress))


@control(Role.OWNER, "files", "Opening the run")
def open_run(console: Console, /, name: str, discard: bool = False) -> None:
    assert console.run_store
    require_saved(console, discard)
    console.open(console.run_store.find(name))


@control(Role.STUDENT, "files", "Reading the files")
def upload(
    console: Console,
    /,
    files: Uploads,
    discard: bool = False,
    settings: dict[str, str] | None = None,
) -> str | None:
    """Pictures and weights are for this machine. Data or a run give a new one."""
    if pictures := uploads.loose_pictures(files):
        _take_pictures(console, pictures)
        return None
    if uploads.are_weights(files):
        return _dial_in(console, files[0])
    if console.role < Role.OWNER:
        raise MarkiError(
            "In a class, the page takes only pictures, and weights as it exports them."
        )
    require_saved(console, discard)
    if run := uploads.run_in(files):
        console.change_to(saving.opened(run, console.role.caps))
        return None
    answers = {key: parse_value(text.strip()) for key, text in (settings or {}).items()}
    plan = uploads.plan_for(files, {**console.machines.overrides, **answers}, console.progress)
    console.start(plan)
    return "\n".join(plan.stimuli.notes)


def _take_pictures(console: Console, pictures: list[uploads.Upload]) -> None:
    console.require_present()
    require_camera(console)
    tray, forced = console.session.tray, console.forced
    suggested = "" if forced is None else tray.names[forced]
    stand, piles = uploads.photographed(pictures, tray.stimuli.recipe, console.role.caps, suggested)
    if stand:
        console.put_on_stand(stand)
    console.piles = piles


def _dial_in(console: Console, file: uploads.Upload) -> str:
    console.require_present()
    console.pace.halt()
    before_s = console.session.machine.time_s
    with changing(console, "loading of weights") as machine, uploads.on_disk(file) as path:
        machine.dial_in(path)
        machine.settle()
    done = (
        f"The motors have set the weights of {file.name}, in {duration(machine.time_s - before_s)}."
    )
    return done if console.session.tray else f"{done} A lamp answers only once it has a slide."


@control(Role.OWNER, "files", "Saving the run, with its report")
def save(console: Console, /) -> str:
    assert console.run_store
    session, run_store = console.session, console.run_store
    console.pace.halt()
    if not session.unsaved and session.saved_as in run_store.runs():
        return f"Saved in {run_store.path / session.saved_as}. Nothing has changed since."
    try:
        out = run_store.keep(session)
    except OSError as error:
        raise MarkiError(
            f"The run is not saved in {run_store.path}. {in_words(error)} Download run keeps it"
            " elsewhere."
        ) from None
    session.saved_revision, session.saved_as = session.revision, out.name
    return f"Saved in {out}, with its report."


@control(Role.STUDENT, "files", "Packing the run, with its report")
def download(console: Console, /) -> Download:
    session = console.session
    console.pace.halt()
    packed = Download(f"{saving.folder_name(session)}.zip", saving.zipped(session))
    session.saved_revision, session.saved_as = session.revision, ""
    return packed
