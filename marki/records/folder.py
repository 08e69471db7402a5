"""The run folder: what is in it, and under which names."""

import contextlib
import dataclasses
import json
import os
import platform
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np

from marki.common.arrays import Array, Bytes, expect
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.hardware.board import Board
from marki.hardware.codes import Answers
from marki.hardware.journal import DialIn, Entry, Units, check_entry
from marki.hardware.model import MODEL_VERSION, changes_since
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.records import checks
from marki.records.board_file import write_board
from marki.records.destination import NUMBERED, kind_of, own_files
from marki.records.format_1 import upgraded_log, upgraded_state
from marki.records.log import Log
from marki.records.store import Store, pair_files, with_own_pairs
from marki.records.trace import Trace
from marki.settings.loading import read_scenario
from marki.settings.scenario import Scenario
from marki.settings.stored import spelled_out
from marki.stimuli.slides import Recipe, Slides, Stimuli

FORMAT_VERSION = 2

_UNITS_LISTED = 1000
_LIBRARIES = ("marki", "numpy", "numba", "simpy", "pillow")


class RunFolder(Store):
    """Each part is read when it is first asked for."""

    temporary = False
    discard: Callable[[], Any]  # removes a temporary folder early
    _pinned: tuple[int, int] | None = None

    @classmethod
    def create(
        cls,
        path: Path | None,
        scenario: Scenario,
        stimuli: Stimuli,
        parts: Parts,
        *,
        comparison: bool = False,
        with_pairs: bool = True,
    ) -> Self:
        """Store all that is known before training, in a place that was `claimed`.

        With no `path`, the folder is temporary and lasts as long as the returned object.
        """
        given = dict(scenario.measured) | {"dial_in": scenario.sheets.get("training.dial_in")}
        bench = {
            name: one.read_bytes() if isinstance(one, Path) else one.encode()
            for name, one in given.items()
            if one
        }
        folder = cls(path.absolute()) if path else cls._temporary()
        copies = {name: Path("measured", f"{name}.csv") for name in bench}
        named = copies | ({"file": Path("board.csv")} if scenario.patchboard.file else {})
        own_files = {
            name: table.model_copy(update={key: named[key] for key, _ in table if key in named})
            for name, table in scenario
            if name in ("measured", "patchboard", "training")
        }
        pairs = pair_files(scenario) if with_pairs else {}
        stored = with_own_pairs(scenario.model_copy(update=own_files), pairs)
        folder._write_manifest(stimuli, settings=spelled_out(stored), comparison=comparison)
        folder.write_machine(stimuli, parts)
        for name, copy in copies.items():
            folder.write_bytes(copy.as_posix(), bench[name])
        folder.write_scenario(stored, pairs)
        vars(folder).update(stimuli=stimuli)
        return folder

    @classmethod
    def _temporary(cls, files: Mapping[str, bytes] | None = None) -> Self:
        folder = cls(Path(tempfile.mkdtemp(prefix="marki-")))
        folder.temporary = True
        folder.discard = weakref.finalize(folder, _remove, folder.path, os.getpid())
        for name, content in (files or {}).items():
            folder.write_bytes(name, content)
        return folder

    def published(self, out: str | Path | None) -> Self:
        """This folder at its final place, if it has one. The slides need not be read again."""
        if out is None:
            return self
        folder = type(self)(Path(out).absolute())
        vars(folder).update(stimuli=self.stimuli)
        return folder

    def __reduce__(self) -> tuple[Any, ...]:
        """A temporary folder goes when its process does, so a pickle takes the files along."""
        if self.temporary:
            return self._temporary, (self.files(),)
        return type(self), (self.path,), {"_pinned": self._pinned}

    def files(self) -> dict[str, bytes]:
        """The content of the run's own files, by name, the summary last."""
        paths = reversed(own_files(self.path))
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def copy_to(self, place: Path) -> None:
        """The summary goes last, so that a copy cut short does not pass for a finished run."""
        self._check_pin()
        for path in reversed(own_files(self.path)):
            with replacing(place / path.relative_to(self.path)) as draft:
                shutil.copyfile(path, draft)

    @property
    def inputs(self) -> list[Path]:
        """What the run's readers need, and so what no export may replace."""
        return [path for path in own_files(self.path) if path.suffix not in (".html", ".png")]

    def continued(self) -> Self:
        """A temporary copy of a finished run, for its record to go on."""
        self._check_pin()
        copy = self._temporary()
        for path in own_files(self.path, "run"):
            if path.name not in ("summary.json", "report.html"):
                with replacing(copy.path / path.relative_to(self.path)) as draft:
                    shutil.copyfile(path, draft)
        copy._write_manifest(self.stimuli, comparison=False)
        vars(copy).update(stimuli=self.stimuli, parts=self.parts)
        return copy

    def renew_model(self) -> None:
        """For an unfinished run, once what is left of its record holds for this model."""
        if self.manifest.model != MODEL_VERSION:
            self._write_manifest(self.stimuli, model=MODEL_VERSION)

    def _write_manifest(self, stimuli: Stimuli, **changes: Any) -> None:
        """It comes first, since it makes the folder marki's."""
        kept = {"model": MODEL_VERSION}
        if (self.path / "run.json").exists():
            kept = self.manifest.model_dump(include={"model", "comparison", "settings"})
        manifest = {
            "format": FORMAT_VERSION,
            "software": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
            "recipe": dataclasses.asdict(stimuli.recipe),
            "has_test": bool(stimuli.test),
            "notes": stimuli.notes,
            "sha256": stimuli.sha256,
        }
        self.write_json("run.json", manifest | kept | changes)
        vars(self).pop("manifest", None)

    def write_machine(self, stimuli: Stimuli, parts: Parts) -> None:
        """Store the parts, the slides, and the two files that name their classes."""
        self._write_manifest(stimuli)
        vars(self).pop("stimuli", None)
        self.write_arrays("parts.npz", parts.arrays())
        self.write_arrays("train-slides.npz", stimuli.train.arrays())
        if stimuli.test:
            self.write_arrays("test-slides.npz", stimuli.test.arrays())
        with replacing(self.path / "board.csv") as draft:
            write_board(draft, parts.board, parts.code, stimuli.recipe.classes)

    @cached_property
    def manifest(self) -> checks.Manifest:
        if kind_of(self.path) == "sweep":
            raise MarkiError(
                f"{self.path} is a sweep, not a run. With --keep-runs, its runs are under runs/."
            )
        if not (self.path / "run.json").is_file():
            raise MarkiError(
                f"{self.path} is not a run folder: it has no run.json. marki run and marki train"
                " print the folder they make."
            )
        with self.text("run.json") as text:
            if (stored := checks.Versioned.read(text).format) > FORMAT_VERSION:
                raise MarkiError(
                    f"{self.path} has format {stored}, and this marki reads up to"
                    f" {FORMAT_VERSION}. Upgrade marki."
                )
            manifest: checks.Manifest = checks.Manifest.read(text)
            checks.check_recipe(manifest.recipe)
            return manifest

    @cached_property
    def scenario(self) -> Scenario:
        """The settings that made the run. scenario.toml is a copy, which users may edit."""
        if self.manifest.settings is None:
            return super().scenario
        with self._reading("run.json"):
            return read_scenario(self.manifest.settings, folder=self.path)

    @property
    def model_changes(self) -> list[str]:
        """Why the hardware may now behave otherwise than when this run was made."""
        return changes_since(self.manifest.model, self.scenario)

    @cached_property
    def summary(self) -> dict[str, Any]:
        with self.text("summary.json") as text:
            stated = checks.Summary.read(text)
            agrees = (stated.classes, stated.test_accuracy is not None) == (
                self.recipe.classes,
                self.manifest.has_test,
            )
            checks.require(agrees, "it does not agree with run.json")
            return dict(json.loads(text))

    def check_whole(self) -> None:
        """Refuse a finished run whose machine or log is not the one that its summary is of."""
        summary, machine = self.summary, self.simulation()
        with self._reading("machine.npz"):
            counts = machine.presentations, machine.corrections, machine.now_us / 1e6
            stated = summary["presentations"], summary["corrections"], summary["machine_time_s"]
            same = machine.weights_sha256 == summary["weights_sha256"]
            checks.require(
                counts == stated and (same or self.model_changes),
                "it is not the machine that summary.json and the settings describe",
            )
        if (logged := self.logged()) != summary["presentations"]:
            raise self._log_ends(logged)

    @property
    def finished(self) -> bool:
        return (self.path / "summary.json").is_file()

    def pin(self) -> None:
        """From now on, refuse to read another run that takes this finished one's place."""
        self._pinned = self._pinned or self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        found = (self.path / "summary.json").stat() if self.finished else None
        return (found.st_ino, found.st_mtime_ns) if found else None

    def _reading(self, name: str) -> contextlib.AbstractContextManager[Path]:
        self._check_pin()
        return super()._reading(name)

    def _check_pin(self) -> None:
        if self._pinned and self._pinned != self._stamp():
            raise MarkiError(
                f"{self.path} was replaced or moved after this run was opened. Give each run a"
                " folder of its own."
            )

    @property
    def recipe(self) -> Recipe:
        return self.manifest.recipe

    @cached_property
    def parts(self) -> Parts:
        with self.arrays("parts.npz") as arrays:
            expect("side", arrays["side"], "i", ())
            leads = {field.name: arrays[field.name] for field in dataclasses.fields(Board)[1:]}
            checks.check_board(
                board := Board(int(arrays["side"]), **leads), arrays["code"], self.recipe
            )
            checks.check_parts(parts := Parts.from_arrays(arrays, self.scenario, board))
            return parts

    @cached_property
    def stimuli(self) -> Stimuli:
        test = self._slides("test-slides.npz") if self.manifest.has_test else None
        train = self._slides("train-slides.npz")
        return Stimuli(self.recipe, train, test, self.manifest.notes, self.manifest.sha256)

    def _slides(self, name: str) -> Slides:
        with self.arrays(name) as arrays:
            checks.check_slides(slides := Slides.from_arrays(arrays), self.recipe)
            return slides

    @cached_property
    def own_slides(self) -> Bytes:
        """Those that a user's operator showed, besides the training slides."""
        square = (self.recipe.side,) * 2
        if not (self.path / "own-slides.npz").exists():
            return np.zeros((0, *square), np.uint8)
        with self.arrays("own-slides.npz") as arrays:
            expect("light", arrays["light"], "u", (None, *square), 0, 255)
            return arrays["light"].astype(np.uint8)

    @contextlib.contextmanager
    def state(self, name: str = "machine.npz") -> Iterator[dict[str, Array]]:
        """Open the machine as the run left it, or a checkpoint."""
        with self.arrays(name) as arrays:
            yield upgraded_state(arrays, self.parts) if "clock" in arrays else arrays

    def simulation(
        self, name: str | None = "machine.npz", journal: Sequence[Entry] = ()
    ) -> Simulation:
        """The machine of such a file, or (with None) as it was built."""
        scenario, parts, on_switches = self.scenario, self.parts, self.recipe.on_switches
        with self.state(name) if name else contextlib.nullcontext() as state:
            return Simulation(
                scenario, parts, on_switches=on_switches, state=state, journal=journal
            )

    def checkpoints(self, until: float) -> Iterator[tuple[int, str]]:
        """Those up to so many presentations, the latest first."""
        return (one for one in reversed(self.numbered("checkpoints").items()) if one[0] <= until)

    @cached_property
    def trace(self) -> Trace:
        with self.arrays("trace.npz") as arrays:
            checks.check_trace(arrays, self.parts)
            if self.finished:
                end = arrays["presentation"][-1], arrays["time_us"][-1] / 1e6
                stated = self.summary["presentations"], self.summary["machine_time_s"]
                checks.require(end == stated, "it does not end where summary.json does")
            return Trace.of_probe(arrays, *self.parts.ends)

    @cached_property
    def journal(self) -> list[Entry]:
        with self.text("journal.json") as text:
            entries = []
            for row in checks.Journal.read(f'{{"entries": {text}}}').entries:
                listed = isinstance(row.units, list)
                units = Units.of(row.units) if listed else Units(**dict(row.units))
                entry = Entry(row.time_us, row.kind, units, row.value)
                entries.append(DialIn(**vars(entry), weights=row.weights) if row.weights else entry)
                check_entry(entries[-1], self.parts)
            return entries

    def write_journal(self, journal: Sequence[Entry]) -> None:
        def stored(units: Units) -> Any:
            if len(units) <= _UNITS_LISTED:
                return list(units)
            return {"first": units.first, "bits": units.bits}

        rows = [vars(entry) | {"units": stored(entry.units)} for entry in journal]
        self.write_json("journal.json", rows, indent=None)

    @cached_property
    def scores(self) -> dict[str, Answers]:
        """What the trained machine made of each slide, for "train" and, if any, "test"."""
        code, trays, scores = self.parts.code, vars(self.stimuli), {}
        with self.arrays("scores.npz") as arrays:
            for name, tray in ((name, trays[name]) for name in ("train", "test") if trays[name]):
                if f"{name}_answer" in arrays:
                    scores[name] = Answers(*(arrays[f"{name}_{of}"] for of in Answers._fields))
                else:  # format 1 has only the meters
                    expect(name, arrays[name], "f", (len(tray), code.shape[1]))
                    scores[name] = Answers.of(arrays[name], code, tray.labels)
                checks.check_answers(scores[name], len(tray), len(code))
        return scores

    def numbered(self, subfolder: str) -> dict[int, str]:
        """The files in log/ or checkpoints/, by the presentations done before each."""
        files = sorted((self.path / subfolder).glob(NUMBERED))
        return {int(file.stem): f"{subfolder}/{file.name}" for file in files}

    def logged(self) -> int:
        """How many presentations the log holds, up to its first gap."""
        count, pieces = 0, self.numbered("log")
        with contextlib.suppress(MarkiError):
            while name := pieces.pop(count, None):
                with self.arrays(name, only="procedure") as arrays:
                    count += arrays["procedure"].size
        return count

    def logs(self, first: int = 1, last: float = np.inf) -> Iterator[Log]:
        """The presentations from `first` to `last`, a piece at a time so that memory stays flat."""
        pieces = self.numbered("log")
        if self.finished:
            last = min(last, self.summary["presentations"])
        done = max((done for done in pieces if done < first), default=0)
        while first <= last and done < last and done in pieces:
            with self.log_piece(pieces[done]) as log:
                checks.require(log.presentation[0] == done + 1, "it is another piece of the log")
                checks.check_log(log, self.parts, len(self.stimuli.train), len(self.own_slides))
            done += len(log)
            yield log[(first <= log.presentation) & (log.presentation <= last)]
        if first <= last and done < last < np.inf:
            raise self._log_ends(done)

    @contextlib.contextmanager
    def log_piece(self, name: str) -> Iterator[Log]:
        with self.arrays(name) as arrays:
            yield Log.from_arrays(upgraded_log(arrays) if "start_us" in arrays else arrays)

    def _log_ends(self, logged: int) -> MarkiError:
        return MarkiError(
            f"{self.path / 'log'} lacks a piece, or has a damaged one, after presentation"
            f" {logged:,}. Restore it from a copy, or make the run again."
        )


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked process has a copy of the object, but not of the folder
        shutil.rmtree(path, ignore_errors=True)
