"""EMNIST, whose pictures are stored transposed and whose classes are named in a file apart."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from marki.common.sheets import read_sheet
from marki.errors import MarkiError
from marki.stimuli.idx import file_sha256
from marki.stimuli.sources import Source, spelling

_PUBLISHED = re.compile(
    r"(emnist-(?:balanced|byclass|bymerge|digits|letters|mnist))-(?:train|test)\b(?!.*\.np[yz]$)",
    re.IGNORECASE,
)


def as_published(source: Source, path: Path) -> Source:
    """If the file has one of EMNIST's names, its pictures upright and its classes by name."""
    named = _PUBLISHED.match(path.name)
    if not named or source.features:
        return source
    note = f"{named[1]} is stored transposed, and was set upright"
    upright = list(np.ascontiguousarray(np.swapaxes(source.stimuli, 1, 2)))
    source = replace(source, stimuli=upright)
    mapping = path.with_name(f"{named[1]}-mapping.txt")
    if not mapping.is_file():
        note += f". With {mapping.name} beside it, its classes would have names"
        return replace(source, notes=[*source.notes, f"{note}."])
    characters = _characters(mapping)
    numbers, which = np.unique(source.labels, return_inverse=True)
    for number in numbers.tolist():
        if number not in characters:
            raise MarkiError(f"{mapping} does not name the class {number} of {path.name}.")
    return replace(
        source,
        labels=np.array([characters[number] for number in numbers.tolist()])[which],
        notes=[*source.notes, f"{note}; its classes are named by {mapping.name}."],
        sha256=source.sha256 | {mapping.name: file_sha256(mapping)},
    )


def _characters(mapping: Path) -> dict[str, str]:
    """Each line is a class's number and its character's code; for letters, the capital's first."""
    sheet, characters = read_sheet(mapping), {}
    for line, cells in sheet.rows:
        if not cells[1:] or not all(re.fullmatch("[0-9]{1,6}", cell) for cell in cells[:2]):
            raise sheet.error(line, "this is not a class's number and a character code, as 10 65.")
        characters[str(int(cells[0]))] = spelling(chr(int(cells[1])))
    return characters
