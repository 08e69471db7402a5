"""Teaching by hand: name, force, reinforce."""

from typing import Annotated

from pydantic import StringConstraints

from marki import limits
from marki.console.console import Console, Stand
from marki.console.controls.registry import among, control
from marki.errors import MarkiError

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=limits.CONSOLE_NAME_LETTERS)
]


@control
def name(console: Console, /, word: int, name: Name) -> None:
    tray = console.session.tray
    console.session.play_until()
    tray.name(among(word, len(tray.words), "class"), name)
    console.tray_changed(new_course=False)


@control
def force(console: Console, /, word: int | None) -> None:
    words = len(console.session.tray.words)
    console.forced = None if word is None else among(word, words, "class")


@control
def reinforce(console: Console, /) -> None:
    session, word = console.session, console.forced
    stand = console.stand or Stand(console.light, slide=console.slide, ours=False)
    if console.blank:
        raise MarkiError("There is nothing before the camera. Draw a figure first.")
    if word is None:
        raise MarkiError("Throw a forcing switch first, to tell the machine the right answer.")
    console.put_on_stand(stand)
    tray = session.tray
    if stand.slide is None:
        if not console.run_store and len(tray) >= limits.KIOSK_SLIDES:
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
