"""The folder that a result goes to. It has one writer, and only marki's own files are replaced.

Where an earlier result stands, the new one is made in a hidden subfolder, and takes its place only
once it is whole.
"""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from marki.common.files import already_there, move, refuse_to_lose_inputs
from marki.common.interruption import ctrl_c_held
from marki.errors import MarkiError
from marki.settings.hardware import Measured
from marki.settings.loading import PAIR_FILES

Kind = Literal["run", "comparison", "sweep"]

NUMBERED = "[0-9]" * 12 + ".npz"
_LOCK, _DRAFT = ".lock", ".unfinished"

# What marks a result as finished comes first, and what marks the folder as marki's comes last.
_RUN = (
    *("summary.json", "report.html", "scenario.toml", "board.csv", "journal.json", "epochs.csv"),
    *("train-slides.npz", "test-slides.npz", "trace.npz", "machine.npz", "scores.npz"),
    *(f"log/{NUMBERED}", f"checkpoints/{NUMBERED}"),
    *(f"measured/{part}.csv" for part in Measured.model_fields),
    *(*PAIR_FILES.values(), "parts.npz", "run.json"),
)
_BESIDE_A_RUN = (
    *("learners.csv", "curves.csv", "trace-*.npz", "curves.png", "weights.png", "sizes.png"),
    *("boundaries.png", "boundary-*.png", "descent.png", "comparison.json"),
)
_SWEEP = (
    *("report.html", "results.csv", "points.csv", "ablation.csv", "plot.png"),
    *(f"runs/*/seed-*/{name}" for name in _RUN),
    *(*PAIR_FILES.values(), "runs.jsonl", "scenario.toml", "sweep.json"),
)
_FILES = {"run": _RUN, "comparison": (*_RUN, *_BESIDE_A_RUN), "sweep": _SWEEP}


def kind_of(folder: Path) -> Kind | None:
    """What marki made here. A stranger's file may have one of its names, but not its content."""
    if {"format", "points", "software"} <= _document(folder / "sweep.json").keys():
        return "sweep"
    if not {"format", "recipe", "software"} <= (run := _document(folder / "run.json")).keys():
        return None
    compared = run.get("comparison") or "learners" in _document(folder / "comparison.json")
    return "comparison" if compared else "run"


def own_files(folder: Path) -> list[Path]:
    if not (kind := kind_of(folder)):
        return []
    if kind != "comparison" or not (folder / "summary.json").exists():
        return _matching(folder, _FILES[kind])
    # A finished comparison says which of the possible plots are its own.
    listed = _document(folder / "comparison.json").get("files")
    names = ["comparison.json", *listed] if isinstance(listed, list) else []
    *first, mark = _matching(folder, _RUN)
    return [*first, *(one for one in _matching(folder, _BESIDE_A_RUN) if one.name in names), mark]


def latest(folder: Path) -> Path:
    """Where the newest work in a folder is: an interrupted replacement, or else the folder."""
    return folder / _DRAFT if kind_of(folder / _DRAFT) else folder


@contextlib.contextmanager
def claimed(
    folder: Path, kind: Kind, *, force: bool, inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Check and lock a destination, and yield where to write."""
    with locked(folder):
        yield room_in(folder, kind, force=force, inputs=inputs)
        publish(folder)


def room_in(folder: Path, kind: Kind, *, force: bool, inputs: Iterable[Path] = ()) -> Path:
    """Where to write a new result, in a folder that is `locked`."""
    old, draft = own_files(folder), folder / _DRAFT
    _refuse_strangers(_matching(folder, _FILES[kind]), old)
    if not force and any(path.name != _LOCK for path in folder.iterdir()):
        raise already_there(folder)
    refuse_to_lose_inputs(old + own_files(draft), inputs)
    discard_draft(folder)
    return draft if old else folder


def publish(folder: Path) -> None:
    """Put a replacement that is now whole in the old result's place."""
    old, draft = own_files(folder), folder / _DRAFT
    if not (new := {path: folder / path.relative_to(draft) for path in own_files(draft)}):
        return
    _refuse_strangers(filter(Path.exists, new.values()), old)
    with ctrl_c_held():
        _remove(folder, old)
        for source, target in reversed(new.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, target)
        shutil.rmtree(draft)


def discard_draft(folder: Path) -> None:
    _remove(folder, own_files(folder / _DRAFT))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be a folder's one writer. Folders that are made for this and stay empty go again."""
    import filelock

    if folder.is_file():
        raise MarkiError(f"{folder} is a file, and the results need a folder. Choose another name.")
    made = list(itertools.takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    Path(os.path.realpath(folder)).mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / _LOCK, timeout=0):
            try:
                yield
            finally:
                with contextlib.suppress(OSError):  # Windows removes it on release
                    (folder / _LOCK).unlink()
    except filelock.Timeout:
        raise MarkiError(
            f"Another marki is writing to {folder}. Wait until it ends, or choose another folder."
        ) from None
    finally:
        _remove_if_empty(made)


@contextlib.contextmanager
def numbered_folder(parent: Path, name: str) -> Iterator[Path]:
    """The first of NAME-1, NAME-2, ... that is free. Making it keeps others from choosing it."""
    made = [] if parent.exists() else [parent]
    Path(os.path.realpath(parent)).mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (folder := parent / f"{name}-{number}").mkdir(parents=True)
            break
    try:
        yield folder
    finally:
        _remove_if_empty([folder, *made])


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _refuse_strangers(in_the_way: Iterable[Path], own: list[Path]) -> None:
    for path in sorted(set(in_the_way) - set(own)):
        raise MarkiError(f"{path} is your own, and would be replaced. Choose another folder.")


def _remove(folder: Path, files: list[Path]) -> None:
    for path in files:
        path.unlink()
    emptied = {
        folder / parent for path in files for parent in path.relative_to(folder).parents[:-1]
    }
    _remove_if_empty(sorted(emptied, reverse=True))


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def _document(path: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        if path.is_file() and isinstance(document := json.loads(path.read_bytes()), dict):
            return document
    return {}
