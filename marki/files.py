"""Writing files without harm: whole or not at all, and never over another by accident."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from marki.errors import MarkiError


def refuse_to_replace(path: Path, *, force: bool) -> None:
    """Check a destination before the work that fills it. An empty folder is free."""
    if not force and path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise MarkiError(
            f"{path} already exists. Choose another name, or add --force to replace it."
        )


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write; it takes `path`'s place only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)
