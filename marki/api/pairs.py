"""(X, y) from Python. It becomes a file, which the result's folder then keeps."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

from marki.settings.loading import PAIR_FILES, ScenarioSource, scenario_for_data
from marki.stimuli.pairs import write_pair

Pair = tuple[Any, Any]
"""Pictures or rows, and a class for each."""


def as_file(data: str | Path | Pair, role: str, stack: contextlib.ExitStack) -> str | Path:
    """A pair's file lasts until the stack is closed."""
    if isinstance(data, str | Path):
        return data
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="marki-"))
    write_pair(path := Path(folder, PAIR_FILES[role]), data)
    return path


def as_source(source: ScenarioSource | Pair, stack: contextlib.ExitStack) -> ScenarioSource:
    if isinstance(source, tuple | list):
        return scenario_for_data(as_file(source, "train", stack))
    return source
