"""The run folder: what is in it, and under which names."""

import contextlib
import dataclasses
import platform
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np

from marki.arrays import Floats
from marki.errors import MarkiError
from marki.files import replacing
from marki.hardware.bank import UV_PER_V
from marki.hardware.journal import Entry
from marki.hardware.machine import MODEL_VERSION, Machine, assemble, restore
from marki.hardware.parts import Parts
from marki.records.board_file import write_board
from marki.records.clearing import NUMBERED, claim, clear
from marki.records.log import Log
from marki.records.store import Store
from marki.records.trace import Trace
from marki.settings.catalogue import in_effect
from marki.settings.loading import to_toml
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Recipe, Slides, Stimuli

FORMAT_VERSION = 1

_LIBRARIES = ("marki", "numpy", "numba", "simpy", "pillow")


class RunFolder(Store):
    """Each part is read when it is first asked for."""

    _pinned: tuple[int, int] | None = None

    @classmethod
    def create(
        cls,
        out: str | Path | None,
        scenario: Scenario,
        stimuli: Stimuli,
        parts: Parts,
        *,
        force: bool = False,
    ) -> Self:
        """Store all that is known before training. With `force`, other files there are spared.

        With no `out`, the folder is temporary and lasts as long as the returned object.
        """
        path = Path(tempfile.mkdtemp(prefix="marki-") if out is None else out).absolute()
        claim(path, force=force)
        bench = {name: file.read_bytes() for name, file in in_effect(scenario).measured if file}
        clear(path)
        folder = cls(path)
        if out is None:
            weakref.finalize(folder, shutil.rmtree, path, ignore_errors=True)
        folder.write_arrays("parts.npz", parts.arrays())
        copies = {name: Path("measured", f"{name}.csv") for name in bench}
        for name, copy in copies.items():
            with replacing(path / copy) as draft:
                draft.write_bytes(bench[name])
        board = {"file": Path("board.csv")} if scenario.patchboard.file else {}
        own_files = {
            "measured": scenario.measured.model_copy(update=copies),
            "patchboard": scenario.patchboard.model_copy(update=board),
        }
        folder.write_text("scenario.toml", to_toml(scenario.model_copy(update=own_files)))
        folder.write_stimuli(stimuli, parts)
        return folder

    def write_stimuli(self, stimuli: Stimuli, parts: Parts) -> None:
        """Store the slides, and the two files that name their classes."""
        self.write_arrays("train-slides.npz", stimuli.train.arrays())
        if stimuli.test:
            self.write_arrays("test-slides.npz", stimuli.test.arrays())
        with replacing(self.path / "board.csv") as draft:
            write_board(draft, parts.board, parts.code, stimuli.recipe.classes)
        manifest = {
            "format": FORMAT_VERSION,
            "model": MODEL_VERSION,
            "software": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
            "recipe": dataclasses.asdict(stimuli.recipe),
            "has_test": bool(stimuli.test),
            "notes": stimuli.notes,
            "sha256": stimuli.sha256,
        }
        self.write_json("run.json", manifest)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        if (self.path / "sweep.json").is_file():
            raise MarkiError(
                f"{self.path} is a sweep, not a run. With --keep-runs, its runs are under runs/."
            )
        if not (self.path / "run.json").is_file():
            raise MarkiError(
                f"{self.path} is not a run folder: it has no run.json. marki run and marki train"
                " print the folder they make."
            )
        with self.json("run.json") as manifest:
            if manifest["format"] > FORMAT_VERSION:
                raise MarkiError(
                    f"{self.path} has format {manifest['format']}, and this marki reads up to"
                    f" {FORMAT_VERSION}. Upgrade marki."
                )
            keys = ("format", "model", "software", "has_test", "notes", "sha256")
            return {key: manifest[key] for key in keys} | {"recipe": Recipe(**manifest["recipe"])}

    @property
    def finished(self) -> bool:
        return (self.path / "summary.json").is_file()

    def pin(self) -> None:
        """From now on, refuse to read another run that takes this finished one's place."""
        self._pinned = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        found = (self.path / "summary.json").stat() if self.finished else None
        return (found.st_ino, found.st_mtime_ns) if found else None

    def _reading(self, name: str) -> contextlib.AbstractContextManager[Path]:
        if self._pinned and self._pinned != self._stamp():
            raise MarkiError(
                f"{self.path} was replaced or moved after this run was opened. Give each run a"
                " folder of its own."
            )
        return super()._reading(name)

    @property
    def recipe(self) -> Recipe:
        recipe: Recipe = self.manifest["recipe"]
        return recipe

    @cached_property
    def parts(self) -> Parts:
        with self.arrays("parts.npz") as arrays:
            parts = Parts.from_arrays(arrays)
            if (parts.board.side, len(parts.code)) != (self.recipe.side, len(self.recipe.classes)):
                raise ValueError("it does not agree with run.json")
            return parts

    @cached_property
    def stimuli(self) -> Stimuli:
        test = self._slides("test-slides.npz") if self.manifest["has_test"] else None
        train = self._slides("train-slides.npz")
        return Stimuli(self.recipe, train, test, self.manifest["notes"], self.manifest["sha256"])

    def _slides(self, name: str) -> Slides:
        with self.arrays(name) as arrays:
            slides = Slides.from_arrays(arrays)
            if slides.light.shape[1] != self.recipe.side or slides.labels.max() >= len(
                self.parts.code
            ):
                raise ValueError("it belongs to another run")
            return slides

    def machine(self, name: str | None = "machine.npz") -> Machine:
        """The machine as the run left it, or as in a checkpoint, or (with None) as it was built."""
        machine = assemble(in_effect(self.scenario), self.parts)
        if name:
            with self.arrays(name) as arrays:
                restore(machine, arrays)
        return machine

    @cached_property
    def trace(self) -> Trace:
        with self.arrays("trace.npz") as arrays:
            time_s, weights_v = arrays["time_us"] / 1e6, arrays["wiper_uv"] / UV_PER_V
            return Trace(time_s, arrays["presentation"], weights_v, *self.parts.ends)

    @cached_property
    def journal(self) -> list[Entry]:
        with self.json("journal.json") as rows:
            return [Entry(**row | {"units": tuple(row["units"])}) for row in rows]

    def write_journal(self, journal: Sequence[Entry]) -> None:
        self.write_json("journal.json", [vars(entry) for entry in journal], indent=None)

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """The trained machine's meters, (slide, R-unit), for "train" and, if any, "test"."""
        with self.arrays("scores.npz") as arrays:
            return arrays

    def numbered(self, subfolder: str) -> dict[int, str]:
        """The files in log/ or checkpoints/, by the presentations done before each."""
        files = sorted((self.path / subfolder).glob(NUMBERED))
        return {int(file.stem): f"{subfolder}/{file.name}" for file in files}

    def logs(self, first: int = 1, last: float = np.inf) -> Iterator[Log]:
        """The presentations from `first` to `last`, a piece at a time so that memory stays flat."""
        pieces = self.numbered("log")
        start = max((done for done in pieces if done < first), default=0)
        for done, name in pieces.items():
            if start <= done < last and first <= last:
                with self.arrays(name) as arrays:
                    log = Log.from_arrays(arrays)
                yield log[(first <= log.presentation) & (log.presentation <= last)]
