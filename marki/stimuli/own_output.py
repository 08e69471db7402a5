"""Knowing what marki wrote, so that it is never taken for data."""

import contextlib
from pathlib import Path

PNG_MARK = {"Software": "marki"}
"""The text in every plot and sheet that marki saves as PNG."""

_FOLDER_MARKS = {"parts.npz", "run.json", "sweep.json", "comparison.json"}
_MARK_BYTES = b"tEXtSoftware\0marki"
_FEW_PICTURES = 32


def is_result_folder(files: list[str]) -> bool:
    """Whether a folder with these files is a run, a comparison or a sweep, finished or not."""
    return not _FOLDER_MARKS.isdisjoint(files)


def own_pictures(folder: Path, files: list[str]) -> set[str]:
    """Those of a folder's files that are plots, or a board with its picture and wiring list."""
    pictures = [name for name in files if name.endswith((".png", ".PNG"))]
    # To look into every picture of a large class would slow all reading for a rare stray.
    searched = len(pictures) <= _FEW_PICTURES or _is_marked(folder / pictures[0])
    own = {name for name in pictures if searched and _is_marked(folder / name)}
    for board in (name.removesuffix(".html") for name in files if name.endswith(".html")):
        if (trio := {f"{board}.csv", f"{board}.png", f"{board}.html"}) <= set(files):
            own |= trio
    return own


def _is_marked(picture: Path) -> bool:
    with contextlib.suppress(OSError), picture.open("rb", buffering=0) as file:
        return _MARK_BYTES in file.read(256)
    return False  # it is named when it is read
