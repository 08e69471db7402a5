"""The folder of a sweep. Each run is written down as it ends, so an interruption loses little."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from marki.common.interruption import ctrl_c_held
from marki.errors import MarkiError
from marki.records.checks import Count, Document, Seconds, Share, Versioned
from marki.records.destination import kind_of, latest, own_files
from marki.records.store import Store, pair_files, with_own_pairs
from marki.settings.loading import read_scenario
from marki.settings.scenario import Scenario
from marki.settings.stored import spelled_out, to_toml

FORMAT_VERSION = 2

Finished = dict[tuple[str, int], dict[str, Any]]
"""The summaries of runs, by their point's digest and their seed."""


class _Point(Document):
    name: str
    digest: str
    inputs: str
    settings: dict[str, Any] | None = None  # format 1 knows a point by its name


class _Run(Document):
    """What a sweep reads of a run's summary. A learner that diverged has no accuracy."""

    classes: list[str]
    train_accuracy: Share | None
    train_lamp_accuracy: Share | None
    test_accuracy: Share | None
    test_lamp_accuracy: Share | None
    epochs: Count
    presentations: Count
    corrections: Count
    machine_time_s: Seconds | None


class _Limit(Document):
    setting: str
    limit: float | None
    bound: str | None
    together: float | None
    verdict: str


class SweepManifest(Document):
    """sweep.json"""

    format: Count
    model: Count
    points: list[_Point]
    finished: bool | None = None  # in format 1, the report says so
    settings: dict[str, Any] | None = None  # in format 1, only scenario.toml has them
    limits: list[_Limit] | None = None  # of a tolerance search that has ended


@dataclass
class SweepFolder(Store):
    home: Path  # where it will stand; `path` differs while it is replacing another result
    begun: bool = False  # whether this program has written to it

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

    @property
    def as_run(self) -> Scenario:
        """The settings that made the runs. scenario.toml is a copy, which users may edit."""
        settings = self.manifest.settings
        return self.scenario if settings is None else read_scenario(settings, folder=self.path)

    def limits(self) -> tuple[Scenario, list[dict[str, Any]]]:
        """A tolerance search's machine, and what was found of it."""
        if (scenario := self.as_run).sweep.kind != "tolerance":
            raise MarkiError(f"{self.home} is a sweep of many machines. Give one's scenario.")
        if not self.manifest.limits:
            raise MarkiError(f"{self.home} is unfinished. Go on with: marki tolerance {self.home}")
        return scenario, [limit.model_dump() for limit in self.manifest.limits]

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
                    _Run.read(json.dumps(summary))
                    finished[digest, seed] = summary
        return finished

    def record(self, scenario: Scenario, manifest: Mapping[str, Any], finished: Finished) -> None:
        """Begin or go on with a sweep, or say that it has gained points."""
        pairs, head = pair_files(scenario), {"format": FORMAT_VERSION, "finished": False}
        settings = spelled_out(with_own_pairs(scenario, pairs))
        with ctrl_c_held():
            self.write_json("sweep.json", head | {**manifest, "settings": settings})
            if not self.begun:
                self.write_scenario(scenario, pairs)
                self.write_text("runs.jsonl", _lines(finished))
            self.begun = True

    def note(self, finished: Finished) -> None:
        with (self.path / "runs.jsonl").open("a", encoding="utf-8") as log:
            log.write(_lines(finished))

    def mark_ended(self, findings: Mapping[str, Any]) -> None:
        with self.text("sweep.json") as text:
            manifest = json.loads(text)
        self.write_json("sweep.json", {**findings, **manifest, "finished": True})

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
