"""The folder that a result goes to. It has one writer, and only marki's own files are replaced.

Where anything else stands, the new result is made in a hidden subfolder, and takes its place only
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
    *("own-slides.npz", "console.json"),
    *(f"log/{NUMBERED}", f"checkpoints/{NUMBERED}"),
    *(f"measured/{part}.csv" for part in (*Measured.model_fields, "dial_in")),
    *(*PAIR_FILES.values(), "parts.npz", "run.json"),
)
_BESIDE_A_RUN = (
    *("learners.csv", "curves.csv", "trace-*.npz", "curves.png", "weights.png", "sizes.png"),
    *("boundaries.png", "boundary-*.png", "descent.png", "comparison.json"),
)
_SWEEP = (
    *("report.html", "results.csv", "points.csv", "ablation.csv", "limits.csv", "plot.png"),
    *(f"runs/*/seed-*/{name}" for name in _RUN),
    *(*PAIR_FILES.values(), "runs.jsonl", "scenario.toml", "sweep.json"),
)
_FILES = {"run": _RUN, "comparison": (*_RUN[:-1], *_BESIDE_A_RUN, _RUN[-1]), "sweep": _SWEEP}
_MENTIONED_AS = {"test-slides.npz": b'"has_test": true', "ablation.csv": b"ablate = true"}
_MENTIONED_AS |= {"limits.csv": b"tolerated_loss = "}
_OPTIONAL = (*_MENTIONED_AS, *PAIR_FILES.values(), "sizes.png", "boundaries.png", "descent.png")
_PAGE_MARK = b":root { --ink: #1d2125; --soft:"


def kind_of(folder: Path) -> Kind | None:
    """What marki made here. A stranger's file may have one of its names, but not its content."""
    if {"format", "points", "software"} <= _document(folder / "sweep.json").keys():
        return "sweep"
    if not {"format", "recipe", "software"} <= (run := _document(folder / "run.json")).keys():
        return None
    compared = run.get("comparison") or "learners" in _document(folder / "comparison.json")
    return "comparison" if compared else "run"


def own_files(folder: Path, only: Kind | None = None) -> list[Path]:
    """What marki wrote here. Of the files that only some results have, its own say which."""
    if not (kind := kind_of(folder)):
        return []
    marks = ("run.json", "sweep.json", "scenario.toml", "comparison.json")
    told = b"".join(_start_of(folder / mark, 2**26) for mark in marks)
    compared = kind == "comparison" and not (folder / "summary.json").exists()

    def is_own(path: Path) -> bool:
        name = path.relative_to(folder).as_posix()
        if name == "report.html":
            return is_page(path)
        if name in _MENTIONED_AS:
            return _MENTIONED_AS[name] in told
        plot = any(map(path.match, _BESIDE_A_RUN[:-1])) and not compared
        optional = plot or name.startswith("measured/") or name in PAIR_FILES.values()
        return not optional or f'{path.name}"'.encode() in told

    return list(filter(is_own, _matching(folder, _FILES[only or kind])))


def is_page(path: Path) -> bool:
    """Whether a file is one of marki's pages, which all start alike."""
    return _PAGE_MARK in _start_of(path, 4096)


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
    certain = [name for name in _FILES[kind] if not set(name) & set("*/") and name not in _OPTIONAL]
    _refuse_strangers(_matching(folder, certain), old)
    in_use = any(path.name != _LOCK for path in folder.iterdir())
    if in_use and not force:
        raise already_there(folder)
    refuse_to_lose_inputs(old + own_files(draft), inputs)
    discard_draft(folder)
    return draft if in_use else folder


def publish(folder: Path) -> None:
    """Put a replacement that is now whole in the old result's place."""
    old, draft = own_files(folder), folder / _DRAFT
    if not (new := {path: folder / path.relative_to(draft) for path in own_files(draft)}):
        return
    _refuse_strangers(
        filter(Path.exists, new.values()), old, f"Move it, and then: marki resume {folder}"
    )
    with ctrl_c_held():
        for source, target in new.items():
            if target.exists():
                shutil.copymode(target, source)
        _remove(folder, [path for path in old if not (path.is_symlink() and path in new.values())])
        for source, target in reversed(new.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            move(source, Path(os.path.realpath(target)))
        _remove(folder, list(new))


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


def _refuse_strangers(
    in_the_way: Iterable[Path], own: list[Path], remedy: str = "Choose another folder."
) -> None:
    for path in sorted(set(in_the_way) - set(own)):
        raise MarkiError(f"{path} is your own, and would be replaced. {remedy}")


def _remove(folder: Path, files: list[Path]) -> None:
    for path in files:
        path.unlink(missing_ok=True)
    emptied = {
        folder / parent for path in files for parent in path.relative_to(folder).parents[:-1]
    }
    _remove_if_empty(sorted(emptied, reverse=True))


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def _start_of(path: Path, size: int) -> bytes:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""


def _document(path: Path) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(_start_of(path, 2**26)), dict):
            return document
    return {}
