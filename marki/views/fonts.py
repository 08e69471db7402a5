"""Fonts for users' words in any script, from among those that the computer has.

matplotlib is imported only once a letter is not ASCII, since that takes a while.
"""

import contextlib
import functools
import logging
from collections.abc import Iterable
from itertools import chain, groupby
from typing import TYPE_CHECKING

from marki.stimuli.typefaces import typeface_file

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

_NO_CHARACTER = 0x10FFFF  # a font that claims this one draws a box for everything
_USED: list[str] = []  # tried first, so that a script keeps to one font


def font_runs(words: str) -> list[tuple[str, str]]:
    """The words in stretches, each with the file of a font that has its letters."""
    usual = str(typeface_file("sans"))
    runs = groupby(words, lambda letter: _file_with(letter) or usual)
    return [("".join(letters), file) for file, letters in runs]


def families_for(words: str, font: "FontProperties") -> list[str]:
    """The families that these words need besides the font's own."""
    from matplotlib.font_manager import findfont, get_font

    unusual = (letter for letter in words if not letter.isascii())
    lacking = (one for one in unusual if not get_font(findfont(font)).get_char_index(ord(one)))
    others = dict.fromkeys(_family_of(file) for one in lacking if (file := _file_with(one)))
    return [family for family in others if family not in font.get_family()]


def note_missing_letters(texts: Iterable[str]) -> None:
    letters = {letter for text in texts for letter in text if letter.isprintable()}
    if missing := "".join(sorted(letter for letter in letters if not _file_with(letter))):
        logging.getLogger("marki").warning(
            "No font on this computer has %s, so the picture shows boxes. Install one that does,"
            " such as a Noto Sans.",
            missing[:20],
        )


@functools.cache
def _file_with(letter: str) -> str | None:
    usual = str(typeface_file("sans"))
    if letter.isascii() or _has(usual, letter):
        return usual
    file = next((file for file in chain(_USED, _system_files()) if _has(file, letter)), None)
    if file and file not in _USED:
        _USED.append(file)
    return file


@functools.cache
def _system_files() -> list[str]:
    """Plain sans-serif ones first. matplotlib's own list would miss a font installed since."""
    from matplotlib.font_manager import findSystemFonts

    def oddness(file: str) -> tuple[int, bool, str]:
        name = file.lower()
        odd = ("bold", "black", "italic", "oblique", "light", "thin", "mono", "serif", "unifont")
        return sum(word in name for word in odd), "sans" not in name, name

    return sorted(findSystemFonts(), key=oddness)


def _has(file: str, letter: str) -> bool:
    from matplotlib.ft2font import FT2Font

    with contextlib.suppress(OSError, RuntimeError):  # such as a font of coloured bitmaps
        font = FT2Font(file)
        glyph, box = font.get_char_index(ord(letter)), font.get_char_index(_NO_CHARACTER)
        return font.scalable and bool(glyph) and not box
    return False


@functools.cache
def _family_of(file: str) -> str:
    from matplotlib.font_manager import fontManager, get_font

    fontManager.addfont(file)
    return get_font(file).family_name
