"""Writing files without harm: whole or not at all, and never over another by accident."""

import contextlib
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from marki.errors import MarkiError

# On Windows, a virus scanner or an indexer holds a new file for a moment.
_WAITS_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6) if sys.platform == "win32" else ()


def refuse_to_replace(path: Path, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Check a file's destination before the work that fills it. A pipe loses nothing."""
    if path.is_dir():
        raise MarkiError(f"{path} is a folder. Give the name of a file.")
    refuse_to_lose_inputs([path], inputs)
    if path.is_file() and not force:
        raise already_there(path)


def already_there(path: Path) -> MarkiError:
    return MarkiError(f"{path} already exists. Choose another name, or add --force to replace it.")


def refuse_to_lose_inputs(doomed: Iterable[Path], inputs: Iterable[Path]) -> None:
    """An input that is a folder stands for the files in its class folders."""
    sources = [source for source in inputs if source.exists()]
    for path in filter(Path.is_file, doomed if sources else ()):
        places = [path, *path.resolve().parents[1:]]
        if any(place.samefile(source) for source in sources for place in places):
            raise MarkiError(
                f"{path} is an input of this command, and would be lost. Write somewhere else."
            )


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write; it takes `path`'s place only once it is complete.

    A link keeps pointing to its file, a file keeps its mode, and a pipe is written directly.
    """
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}.draft{target.suffix[:16]}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):  # a loop of links raises here
            draft.touch(target.stat().st_mode & 0o777 | 0o600)  # never more open than the file
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        move(draft, target)
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def move(source: Path, target: Path) -> None:
    for wait_s in _WAITS_S:
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait_s)
    source.replace(target)
