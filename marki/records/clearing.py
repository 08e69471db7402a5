"""Making room in a folder: marki's earlier results go, whatever their kind, and nothing else."""

import contextlib
import json
from pathlib import Path

from marki.errors import MarkiError
from marki.files import refuse_to_replace
from marki.settings.hardware import Measured

NUMBERED = "[0-9]" * 12 + ".npz"
SWEEP_RESULTS = ("report.html", "results.csv", "points.csv", "ablation.csv", "plot.png")

# What marks a result as finished goes first, and what marks the folder as marki's goes last.
_RUN_FILES = (
    *("summary.json", "run.json", "report.html", "scenario.toml", "board.csv", "journal.json"),
    *("train-slides.npz", "test-slides.npz", "trace.npz", "machine.npz", "scores.npz"),
    *("epochs.csv", f"log/{NUMBERED}", f"checkpoints/{NUMBERED}"),
    *(f"measured/{part}.csv" for part in Measured.model_fields),
    "parts.npz",
)
_SWEEP_FILES = (
    *SWEEP_RESULTS,
    *(f"runs/*/seed-*/{name}" for name in _RUN_FILES),
    *("runs.jsonl", "scenario.toml", "sweep.json"),
)
_ALSO_WRITTEN_BY_HAND = ("scenario.toml", "board.csv", "measured")


def claim(folder: Path, *, force: bool) -> None:
    """Check a destination before the work that fills it."""
    if folder.is_file():
        raise MarkiError(f"{folder} is a file, and the results need a folder. Choose another name.")
    if not any((folder / mark).is_file() for mark in ("parts.npz", "run.json", "sweep.json")):
        for name in _ALSO_WRITTEN_BY_HAND:
            if (folder / name).exists():
                raise MarkiError(
                    f"{folder / name} is your own, and would be replaced. Choose another folder."
                )
    refuse_to_replace(folder, force=force)


def clear(folder: Path) -> None:
    """Remove an earlier run, comparison or sweep, so that no part passes for the new one's."""
    patterns = [
        *(_RUN_FILES if (folder / "parts.npz").exists() or (folder / "run.json").exists() else ()),
        *(_SWEEP_FILES if (folder / "sweep.json").exists() else ()),
        "summary.json",
    ]
    compared = _comparison_files(folder)
    stale = [path for path in folder.glob("*") if path.name in compared]
    stale += [path for pattern in patterns for path in folder.glob(pattern)]
    for path in stale:
        path.unlink(missing_ok=True)
    emptied = {parent for path in stale for parent in path.relative_to(folder).parents[:-1]}
    for subfolder in sorted(emptied, reverse=True):
        with contextlib.suppress(OSError):  # it holds something of the user's too
            (folder / subfolder).rmdir()


def _comparison_files(folder: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return ["comparison.json", *json.loads((folder / "comparison.json").read_bytes())["files"]]
    return []
