"""The folder of a sweep. Each run is written down as it ends, so an interruption loses little."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from marki.common.interruption import ctrl_c_held
from marki.errors import MarkiError
from marki.records.checks import Count, Document, Summary, Versioned
from marki.records.destination import kind_of, latest, own_files
from marki.records.store import Store, pair_files
from marki.settings.scenario import Scenario
from marki.settings.stored import to_toml

FORMAT_VERSION = 2

Finished = dict[tuple[str, int], dict[str, Any]]
"""The summaries of runs, by their point's digest and their seed."""


class _Point(Document):
    name: str
    digest: str
    inputs: str


class SweepManifest(Document):
    """sweep.json"""

    format: Count
    model: Count
    points: list[_Point]
    finished: bool | None = None  # in format 1, the report says so


@dataclass
class SweepFolder(Store):
    home: Path  # where it will stand; `path` differs while it is replacing another result

    @classmethod
    def at(cls, home: Path) -> Self:
        return cls(latest(home), home)

    @property
    def exists(self) -> bool:
        return kind_of(self.path) == "sweep"

    @cached_property
    def manifest(self) -> SweepManifest:
        with self.text("sweep.json") as text:
            if Versioned.read(text).format > FORMAT_VERSION:
                raise MarkiError(f"{self.path} was written by a later marki. Upgrade marki.")
            manifest: SweepManifest = SweepManifest.read(text)
            return manifest

    def left_off(self, scenario: Scenario) -> bool:
        """Whether this is that very sweep, interrupted."""
        with contextlib.suppress(MarkiError):
            if self.exists and not self.ended:
                return to_toml(self.scenario) == to_toml(scenario)
        return False

    @property
    def ended(self) -> bool:
        finished = self.manifest.finished
        return (self.path / "report.html").exists() if finished is None else finished

    def finished(self) -> Finished:
        finished: Finished = {}
        if (self.path / "runs.jsonl").exists():
            for line in (self.path / "runs.jsonl").read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):  # cut short: it is run again
                    digest, seed, summary = json.loads(line)
                    Summary.read(json.dumps(summary | {"diagnosis": []}))
                    finished[digest, seed] = summary
        return finished

    @contextlib.contextmanager
    def recording(
        self, scenario: Scenario, manifest: Mapping[str, Any], finished: Finished
    ) -> Iterator[Callable[[Finished], None]]:
        """Begin or go on with a sweep, and yield the function that writes runs down."""
        with ctrl_c_held():
            self.write_json("sweep.json", {"format": FORMAT_VERSION, **manifest, "finished": False})
            self.write_scenario(scenario, pair_files(scenario))
            self.write_text("runs.jsonl", _lines(finished))
        with (self.path / "runs.jsonl").open("a", encoding="utf-8") as log:
            try:
                yield lambda more: print(_lines(more), end="", file=log, flush=True)
            except BaseException as interruption:
                interruption.add_note(
                    f"Finished runs are kept. Go on with: marki sweep {self.home}"
                )
                raise

    def mark_ended(self) -> None:
        with self.text("sweep.json") as text:
            manifest = json.loads(text)
        self.write_json("sweep.json", manifest | {"finished": True})

    def has_run(self, name: str) -> bool:
        return (self.path / name / "summary.json").is_file()

    def write_run(self, name: str, files: Mapping[str, bytes]) -> None:
        """Store a run folder that a worker made, its summary last."""
        for stale in own_files(self.path / name):
            stale.unlink()
        for file, content in files.items():
            self.write_bytes(f"{name}/{file}", content)


def _lines(finished: Finished) -> str:
    return "".join(json.dumps([*key, summary]) + "\n" for key, summary in finished.items())
