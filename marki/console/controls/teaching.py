"""Teaching by hand, and putting its mistakes right."""

from dataclasses import replace

import numpy as np

from marki.common.wording import counted
from marki.console.console import Console
from marki.console.controls.registry import Name, among, control
from marki.console.roles import Role
from marki.console.tray import Tray
from marki.errors import MarkiError


@control(Role.STUDENT)
def name(console: Console, /, word: int, name: Name) -> None:
    console.require_present()
    session, old = console.session, console.session.tray
    if name != old.given_names[among(word, len(old.words), "class")]:
        session.rename(old.named(word, name))
        console.remember("naming", lambda: session.rename(old))


@control(Role.VISITOR)
def force(console: Console, /, word: int | None) -> None:
    console.require_present()
    console.forced = None if word is None else among(word, len(console.session.tray.words), "class")


@control(Role.VISITOR)
def reinforce(console: Console, /) -> str | None:
    """File the figure on the stand, or refile it, and teach it once."""
    console.require_present()
    session, stand, filed_as = console.session, console.stand, console.filed_as
    word = filed_as if console.forced is None else console.forced
    if not stand or console.blank:
        raise MarkiError("Draw a figure first, or press a slide in the tray.")
    if stand.slide is None and session.tray.is_table:
        raise MarkiError("This machine learns only the rows of its table. Press one in the tray.")
    if word is None:
        raise MarkiError("First press the lamp that should light for this figure.")
    console.pace.halt()
    tray, refiles = session.tray, console.refiles
    with console.undoable("refiling" if refiles else "lesson"):
        if (slide := stand.slide) is None:
            session.change_tray(tray.added(stand.light[None], np.array([stand.source]), word))
            slide = len(tray)
        elif refiles:
            session.change_tray(tray.refiled(slide, word))
        console.stand, console.forced = replace(stand, slide=slide), None
        session.begin_by_hand(slide, word)
        console.stand = replace(console.stand, lessons=1 if refiles else stand.lessons + 1)
        console.pace.aim("presentation")
    return f"The slide is now filed as “{tray.names[word]}”." if refiles else None


@control(Role.VISITOR, "record", "Removing it")
def remove(console: Console, /, whole_class: bool = False) -> str:
    """The slide on the stand, or its class. What it taught stays on the knobs."""
    console.require_present()
    session, tray, word = console.session, console.session.tray, console.filed_as
    if word is None:
        raise MarkiError("First press a slide in the tray.")
    kept = tray.slide_words != word if whole_class else np.arange(len(tray)) != console.slide
    rest = tray.keeping(kept, word if whole_class else None)
    if whole_class and tray.lamp_per_class:
        rest = rest.named(word, "")
    console.pace.halt()
    with console.undoable("removal"):
        session.change_tray(rest, kept)
        console.clear_stand()
    return f"Removed {counted(len(tray) - len(rest), 'slide')} of “{tray.names[word]}”."


@control(Role.STUDENT, "record", "Filing them")
def file(console: Console, /, names: list[Name]) -> str | None:
    """Put the piles that wait into the tray, each under a class's name. "" leaves one out."""
    if any(names) and len(names) != len(console.piles):
        raise MarkiError("These slides are no longer waiting to be filed.")
    old = tray = console.session.tray
    for pile, name in zip(console.piles, names, strict=False):
        if name:
            tray, word = _with_class(tray, name)
            tray = tray.added(pile.light, pile.sources, word)
    if tray is not old:
        console.pace.halt()
        with console.undoable("filing"):
            console.session.change_tray(tray)
        console.stand = console.forced = None
    console.piles = ()
    return None if tray is old else f"Filed {counted(len(tray) - len(old), 'slide')}."


def _with_class(tray: Tray, name: str) -> tuple[Tray, int]:
    if (word := tray.word_called(name)) is not None:
        return tray, word
    if not tray.free_words:
        raise MarkiError(
            f"No lamp is free for “{name}”. Use the name of a class that there is, or leave that"
            " row empty."
        )
    return tray.named(tray.free_words[0], name), tray.free_words[0]


@control(Role.VISITOR, "record", "Going back")
def undo(console: Console, /) -> str:
    return f"The {console.undo()} is undone."
