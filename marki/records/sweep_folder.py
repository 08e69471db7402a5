"""The folder of a sweep. Each run is written down as it ends, so an interruption loses little."""

import contextlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from marki.errors import MarkiError
from marki.files import replacing
from marki.records.clearing import SWEEP_RESULTS, claim, clear
from marki.records.store import Store
from marki.settings.loading import to_toml
from marki.settings.scenario import Scenario

FORMAT_VERSION = 1

Finished = dict[tuple[str, int], dict[str, Any]]
"""The summaries of runs, by their point's digest and their seed."""


class SweepFolder(Store):
    @property
    def exists(self) -> bool:
        return (self.path / "sweep.json").is_file()

    def left_off(self, scenario: Scenario) -> bool:
        """Whether this is that very sweep, interrupted."""
        if not self.exists or (self.path / "report.html").exists():
            return False
        with contextlib.suppress(MarkiError):
            return to_toml(self.scenario) == to_toml(scenario)
        return False

    def claim(self, *, force: bool) -> None:
        """Refuse a folder that holds something other than a sweep."""
        if not self.exists:
            claim(self.path, force=force)

    def finished(self) -> Finished:
        if not self.exists or not (self.path / "runs.jsonl").exists():
            return {}
        with self.json("sweep.json") as manifest:
            if manifest["format"] > FORMAT_VERSION:
                raise MarkiError(f"{self.path} was written by a later marki. Upgrade marki.")
        finished: Finished = {}
        for line in (self.path / "runs.jsonl").read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):  # cut short: that run is done again
                digest, seed, summary = json.loads(line)
                finished[digest, seed] = dict(summary)
        return finished

    @contextlib.contextmanager
    def recording(
        self, scenario: Scenario, manifest: Mapping[str, Any], finished: Finished
    ) -> Iterator[Callable[[Finished], None]]:
        """Begin or go on with a sweep, and yield the function that writes runs down."""
        if not finished:
            clear(self.path)
        for name in SWEEP_RESULTS:  # the report is written last, and so marks a sweep that ended
            (self.path / name).unlink(missing_ok=True)
        self.write_json("sweep.json", {"format": FORMAT_VERSION, **manifest})
        self.write_text("scenario.toml", to_toml(scenario))
        self.write_text("runs.jsonl", _lines(finished))
        with (self.path / "runs.jsonl").open("a", encoding="utf-8") as log:
            try:
                yield lambda more: print(_lines(more), end="", file=log, flush=True)
            except BaseException as interruption:
                interruption.add_note(
                    f"Finished runs are kept. Go on with: marki sweep {self.path}"
                )
                raise

    def has_run(self, name: str) -> bool:
        return (self.path / name / "summary.json").is_file()

    def write_run(self, name: str, files: Mapping[str, bytes]) -> None:
        """Store a run folder that a worker made, its summary last."""
        for stale in ("log", "checkpoints"):
            shutil.rmtree(self.path / name / stale, ignore_errors=True)
        for file in sorted(files, key=lambda file: file == "summary.json"):
            with replacing(self.path / name / file) as draft:
                draft.write_bytes(files[file])


def _lines(finished: Finished) -> str:
    return "".join(json.dumps([*key, summary]) + "\n" for key, summary in finished.items())
