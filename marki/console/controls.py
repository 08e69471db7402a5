"""Every control of the panel. The page posts a control's name and its arguments."""

import io
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from PIL import Image
from pydantic import Base64Bytes, ConfigDict, Field, StringConstraints, validate_call

from marki import limits
from marki.arrays import Bytes
from marki.chance import stream
from marki.console.console import Console, Past, Stand, serial
from marki.console.machines import plan_of
from marki.console.pace import Step
from marki.console.record import RecordedSession
from marki.console.uploads import Upload, are_loose_pictures, plan_for_upload
from marki.errors import MarkiError, suggestion
from marki.experiments.explanation import explain
from marki.experiments.replay import replay
from marki.experiments.revisiting import reread
from marki.hardware.journal import Kind, device_count
from marki.settings.loading import bundled_scenarios, load_scenario
from marki.stimuli import decode_picture, is_blank, photograph

Control = TypeVar("Control", bound=Callable[..., Any])
CONTROLS: dict[str, Callable[..., dict[str, Any] | None]] = {}
KIOSK_CONTROLS = frozenset(
    ("draw", "wipe", "flip", "force", "reinforce", "run", "pause", "select", "blank")
)

Fault = Literal["seized-motor", "pulled-lead", "dead-photocell", "stuck-off-relay"]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=limits.CONSOLE_NAME_LETTERS)
]


def control(function: Control) -> Control:
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    CONTROLS[function.__name__] = validate_call(config=config)(function)
    return function


# The camera's stand.


@control
def draw(console: Console, png: Base64Bytes) -> dict[str, Any]:
    try:
        side = max(Image.open(io.BytesIO(png), formats=["PNG"]).size)
    except (OSError, Image.DecompressionBombError):
        side = 0
    if not 0 < side <= limits.DRAWING_SIDE:
        raise MarkiError(f"A drawing is a PNG of at most {limits.DRAWING_SIDE} pixels a side.")
    stand = _photographed(console, decode_picture(png, "the drawing"), "drawing")
    console.put_on_stand(stand)
    return {"stand": stand.serial}


@control
def wipe(console: Console) -> None:
    console.put_on_stand(Stand(np.zeros_like(console.light)))
    console.forced = None


@control
def flip(console: Console, cell: int, on: bool) -> None:
    """Throw one stimulus switch. The others stay as the last slide left them."""
    switches = console.light > 127
    switches.flat[_among(cell, switches.size, "cell")] = on
    console.put_on_stand(Stand(switches * np.uint8(255), name="switches"))


@control
def show(console: Console, slide: int) -> None:
    tray = console.session.tray
    light = tray.stimuli.train.light[_among(slide, len(tray), "slide")]
    console.put_on_stand(Stand(light, slide=slide, ours=False))
    console.forced = tray.word_of(slide)


@control
def upload(
    console: Console,
    files: Annotated[list[Upload], Field(min_length=1, max_length=limits.UPLOAD_FILES)],
    discard: bool = False,
) -> dict[str, Any] | None:
    """One picture goes on the stand, several into the tray, and a data set to a new machine."""
    if not are_loose_pictures(files):
        plan = plan_for_upload(files, console.overrides)
        if console.unsaved and not discard:
            return {"unsaved": True}
        console.start(plan)
        return {"message": "\n".join(plan.stimuli.notes)}
    word = console.forced
    if len(files) > 1 and word is None:
        raise MarkiError("Throw the forcing switch of the pictures' class, and drop them again.")
    lights = []
    for file in files:
        stand = _photographed(console, decode_picture(file.data, file.path), file.path)
        if is_blank(stand.light):
            raise MarkiError(f"{file.path} is blank: there is nothing on it to see.")
        lights.append(stand.light)
    console.put_on_stand(stand)
    if len(files) == 1 or word is None:
        return None
    tray = console.session.tray
    tray.add(np.stack(lights), [file.path for file in files], word)
    stand.slide = len(tray) - 1
    console.tray_changed()
    return {"message": f"{len(files)} slides of {tray.names[word]} are in the tray."}


def _photographed(console: Console, picture: Bytes, name: str) -> Stand:
    recipe = console.session.tray.stimuli.recipe
    framing: Literal["fit", "whole"] = "fit" if recipe.framing == "fit" else "whole"
    (light,), _ = photograph([picture], framing=framing, side=recipe.side, size=recipe.size)
    return Stand(light, picture, name)


# Teaching by hand.


@control
def name(console: Console, word: int, name: Name) -> None:
    tray = console.session.tray
    console.session.play_until()
    tray.name(_among(word, len(tray.words), "class"), name)
    console.tray_changed(new_course=False)


@control
def force(console: Console, word: int | None) -> None:
    words = len(console.session.tray.words)
    console.forced = None if word is None else _among(word, words, "class")


@control
def reinforce(console: Console) -> None:
    session, word = console.session, console.forced
    stand = console.stand or Stand(console.light, slide=console.slide, ours=False)
    if is_blank(stand.light):
        raise MarkiError("There is nothing before the camera. Draw a figure first.")
    if word is None:
        raise MarkiError("Throw a forcing switch first, to tell the machine the right answer.")
    console.put_on_stand(stand)
    tray = session.tray
    if stand.slide is None:
        if not console.shelf and len(tray) >= limits.KIOSK_SLIDES:
            raise MarkiError("The tray is full. Press Start over for a new machine.")
        tray.add(stand.light[None], [stand.name], word)
        stand.slide = len(tray) - 1
        console.tray_changed()
    elif tray.word_of(stand.slide) != word:
        if stand.ours:
            tray.refile(stand.slide, word)
        tray.label(word)
        console.tray_changed()
    session.begin_by_hand(stand.slide, tray.label(word))
    stand.lessons, console.unsaved = stand.lessons + 1, True
    console.pace.aim("presentation")


# The automatic operator.


@control
def run(console: Console) -> None:
    session = console.session
    by_hand = session.playing and session.take and session.take.by_hand
    if by_hand and console.pace.goal == "stop":  # a lesson that was paused goes on
        return console.pace.aim("presentation")
    if by_hand:
        console.pace.halt()
    console.pace.aim("end")
    console.stand = console.past = console.forced = None
    return None


@control
def pause(console: Console) -> None:
    console.pace.goal = "stop"
    if not console.session.playing:
        console.pace.halt()


@control
def step(console: Console, by: Step) -> None:
    session = console.session
    by_hand = session.playing and session.take and session.take.by_hand
    if by == "epoch":
        console.pace.halt()
    console.pace.step(by)
    if by == "epoch" or not by_hand:
        console.stand = console.past = console.forced = None


@control
def speed(console: Console, times: Annotated[float, Field(ge=1e-3, le=1e6)] | None) -> None:
    console.pace.speed = times


@control
def rivals(console: Console, on: bool) -> None:
    console.set_rivals(on)


# Hands in the machine.


@control
def select(console: Console, knob: int) -> None:
    console.selected = _among(knob, len(console.session.parts.motor_gain), "potentiometer")


@control
def turn(console: Console, knob: int, volts: float) -> None:
    range_v = console.session.scenario.potentiometers.range_v
    _enter(console, "turned-knob", [knob], min(max(volts, -range_v), range_v))


@control
def replug(console: Console, lead: int, cell: int) -> None:
    session, most = console.session, limits.MARK1_LEADS_PER_S_UNIT
    _among(cell, len(session.parts.cell_gain), "cell")
    if not session.scenario.crossbar and (session.machine.board.cell == cell).sum() >= most:
        raise MarkiError(f"All {most} sockets of that S-unit are taken. Choose another cell.")
    _enter(console, "moved-lead", [lead], cell)
    console.layout_serial = serial()


@control
def lamp(console: Console, brightness: Annotated[float, Field(ge=0, le=1)]) -> None:
    _enter(console, "lamp", [], brightness)


@control
def seize(console: Console, knob: int, on: bool) -> None:
    if on != (("seized-motor", knob) in console.session.broken_by_hand()):
        _enter(console, "seized-motor", [knob], 1 if on else -1)


@control
def damage(console: Console, kind: Fault, share: Annotated[float, Field(gt=0, le=1)]) -> None:
    """Break a random share of all the devices of a kind, from those that are still whole."""
    session = console.session
    count, broken = device_count(kind, session.parts), session.broken_by_hand()
    order = stream(session.scenario.seed, "damage", len(session.hand_entries)).permutation(count)
    whole = [unit for unit in order.tolist() if (kind, unit) not in broken]
    _enter(console, kind, sorted(whole[: round(share * count)]), 1)


@control
def repair(console: Console) -> None:
    while broken := console.session.broken_by_hand():
        kind, _ = next(iter(broken))
        _enter(console, kind, sorted(unit for other, unit in broken if other == kind), -1)
    lamp(console, 1.0)


def _enter(console: Console, kind: Kind, units: list[int], value: float) -> None:
    count = device_count(kind, console.session.parts)
    console.session.enter(kind, [_among(unit, count, "device") for unit in units], value)
    console.past, console.unsaved = None, True


# Machines and their records.


@control
def blank(console: Console) -> None:
    console.start_blank()


@control
def scenario(console: Console, name: str) -> None:
    if name not in (bundled := bundled_scenarios()):
        raise MarkiError(f"{name} is not a bundled scenario. {suggestion(name, bundled)}")
    console.start(plan_of(load_scenario(bundled[name], console.overrides)))


@control
def open_run(console: Console, name: str) -> None:
    assert console.shelf
    console.open(console.shelf.find(name))


@control
def save(console: Console) -> dict[str, Any]:
    session = _recorded(console)
    assert console.shelf
    if not session.tray:
        raise MarkiError("There is nothing to save yet. Teach the machine a drawing first.")
    out = console.shelf.free_place(session.scenario.title)
    session.save(out).write_report()
    console.unsaved, console.layout_serial = False, serial()
    return {"message": f"Saved in {out}, with its report."}


@control
def scrub(console: Console, presentation: int) -> None:
    """Look back to just after a presentation. The last one is the present."""
    session = _recorded(console)
    console.put_on_stand(None)
    if 0 < presentation < session.presentations:
        simulation, reading, tape = reread(session.sealed(), presentation)
        console.past = Past(simulation, explain(simulation, reading, tape))
    elif presentation == 0 < session.presentations:
        console.past = Past(replay(session.sealed(), 0), None)


def _recorded(console: Console) -> RecordedSession:
    assert isinstance(console.session, RecordedSession)
    console.pace.halt()
    return console.session


def _among(number: int, count: int, what: str) -> int:
    if not 0 <= number < count:
        raise MarkiError(f"There is no {what} {number}: this machine has {count}, counted from 0.")
    return number
