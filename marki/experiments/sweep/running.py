"""Carry a plan out, and go on from what its folder already holds."""

import contextlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from marki.common.progress import Progress
from marki.errors import MarkiError
from marki.experiments.sweep.batch import Batch, RunResult, Wiring, batches, design, run_batch
from marki.experiments.sweep.plan import Plan, Point, combinations, point_digest, varied_scenario
from marki.experiments.sweep.workers import Workers
from marki.hardware.model import MODEL_VERSION, changes_since
from marki.records.sweep_folder import Finished, SweepFolder, SweepManifest
from marki.settings.ideal import imperfect_keys
from marki.settings.scenario import Scenario

Row = dict[str, Any]
"""`point`, `settings`, `seed`, the keys of a run's summary, `out` and `error`."""

Work = Sequence[tuple[Point, Sequence[int]]]
"""Points, each with its seeds."""

_BATCHES_PER_WORKER = 16  # at least, so that no worker is left with much when the others are done


class Runs:
    """The runs of a sweep: those that its folder already holds, and those that are asked for."""

    def __init__(self, plan: Plan, workers: Workers, folder: SweepFolder | None) -> None:
        self.plan, self._workers, self._folder = plan, workers, folder
        self._finished: Finished = {}
        self._errors: dict[tuple[str, int], str] = {}
        self._boards: dict[tuple[str | None, int], Wiring | None] = {}
        self._stored_as: dict[str, str] = {}  # a point keeps the digest that some release gave it
        self._listed: dict[tuple[str, str], dict[str, Any]] = {}  # the manifest's points
        if folder and folder.exists:
            self._go_on_from(folder)

    def make(self, work: Work, progress: Progress) -> None:
        """Run whatever part of the work has not been done."""
        points = {point.digest: point for point, _ in work if not point.error}
        seeds = defaultdict[str, set[int]](set)
        for point, own in work:
            seeds[point.digest].update(own)
        missing = [
            (point, [seed for seed in sorted(seeds[digest]) if self._is_missing(point, seed)])
            for digest, point in points.items()
        ]
        total = sum(len(seeds[digest]) for digest in points)
        done = total - sum(len(own) for _, own in missing)
        if self._folder:
            self._folder.record(self.plan.scenario, self._manifest(points.values()), self._finished)
        progress("Sweeping", done, total)
        for point, outcomes in self._outcomes(missing, progress):
            self._note(point, outcomes)
            progress("Sweeping", done := done + len(outcomes), total)

    @property
    def count(self) -> int:
        return len(self._finished)

    def rows(self, work: Work) -> list[Row]:
        """A row for each point and seed, in the work's order whichever run ended first."""
        if not self._finished:
            raise MarkiError(f"Every run failed. {min(self._errors.values())}")
        blank = {key: None for summary in self._finished.values() for key in summary}
        return [self.row(point, seed, blank) for point, seeds in work for seed in seeds]

    def row(self, point: Point, seed: int, blank: Row | None = None) -> Row:
        folder, name = self._folder, self._run_name(point, seed)
        summary = self._finished.get(key := self._key(point, seed))
        fresh = {"data.seed": seed} if self.plan.scenario.sweep.fresh_slides else {}
        return {
            "point": point.name,
            "settings": point.settings | fresh,
            "seed": seed,
            **(blank or {}),
            **(summary or {}),
            "title": summary and point.settings.get("title", self.plan.scenario.title),
            "out": str(folder.home / name) if summary and folder and folder.has_run(name) else None,
            "error": None if summary else point.error or self._errors[key],
        }

    def _key(self, point: Point, seed: int) -> tuple[str, int]:
        return self._stored_as.get(point.digest, point.digest), seed

    def _run_name(self, point: Point, seed: int) -> str:
        words = re.sub(r"[^A-Za-z0-9_.=-]+", "-", re.sub(r"\b[a-z_]+\.(?=[a-z])", "", point.name))
        return f"runs/{words[:60]}-{self._key(point, seed)[0][:8]}/seed-{seed}"

    def _is_missing(self, point: Point, seed: int) -> bool:
        if self._key(point, seed) not in self._finished:
            return True
        folder = self._folder if self.plan.scenario.sweep.keep_runs else None
        return bool(folder and not folder.has_run(self._run_name(point, seed)))

    def _note(self, point: Point, outcomes: list[RunResult]) -> None:
        ended = {self._key(point, one.seed): one.summary for one in outcomes if one.summary}
        self._errors |= {self._key(point, one.seed): one.error for one in outcomes if one.error}
        self._finished |= ended
        if self._folder:
            for one in outcomes:
                if one.files:
                    self._folder.write_run(self._run_name(point, one.seed), one.files)
            self._folder.note(ended)

    def _outcomes(self, work: Work, progress: Progress) -> Iterator[tuple[Point, list[RunResult]]]:
        most = sum(len(seeds) for _, seeds in work) // (_BATCHES_PER_WORKER * self._workers.count)
        keep_runs = self.plan.scenario.sweep.keep_runs
        self._design_shared_boards(work, progress)
        jobs = [
            (replace(batch, wiring=self._boards.get((point.design, batch.seeds[0]))), inputs)
            for point, seeds in work
            for inputs in [self.plan.inputs[point.inputs]]
            for batch in batches(point, seeds, inputs, most=most, keep_runs=keep_runs)
        ]
        for batch, outcomes in self._workers.each(run_batch, jobs):
            yield batch.point, outcomes

    def _design_shared_boards(self, work: Work, progress: Progress) -> None:
        """Designing costs more than training, so a board that several points have is made once."""
        users = defaultdict(list)
        for point, seeds in work:
            for seed in seeds if point.design else ():
                users[point.design, seed].append(point)
        more_to_come = self.plan.scenario.sweep.kind == "tolerance"
        jobs = [
            (Batch(first, [seed]), self.plan.inputs[first.inputs])
            for (board, seed), (first, *others) in users.items()
            if (others or more_to_come) and (board, seed) not in self._boards
        ]
        for done, (batch, wiring) in enumerate(self._workers.each(design, jobs), 1):
            self._boards[batch.point.design, batch.seeds[0]] = wiring
            progress("Designing boards", done, len(jobs))

    def _go_on_from(self, folder: SweepFolder) -> None:
        """Take the runs of an earlier sweep. This one may add to them, but never drops any."""
        manifest, finished, earlier = folder.manifest, folder.finished(), folder.as_run
        by_name, outdated = dict(combinations(earlier)), set()
        for stored in manifest.points:
            with contextlib.suppress(KeyError, MarkiError):  # it had no runs, or its files are gone
                settings = by_name[stored.name] if stored.settings is None else stored.settings
                varied = varied_scenario(earlier, settings)
                self._stored_as[point_digest(varied, stored.inputs)] = stored.digest
                if changes_since(manifest.model, varied) or _misread(manifest, settings, varied):
                    outdated.add(stored.digest)
        kept = {self._stored_as.get(point.digest) for point in self.plan.points} - {None}
        searches = [one.sweep.kind == "tolerance" for one in (earlier, self.plan.scenario)]
        if all(searches) and kept:  # any run of the same machine may serve again
            self._listed = {(one.name, one.digest): one.model_dump() for one in manifest.points}
        elif any(any(searches) or at not in kept or s not in self.plan.seeds for at, s in finished):
            raise MarkiError(
                f"{folder.path} holds a sweep with other settings, seeds or data. Choose another"
                " name, or add --force to replace it."
            )
        if outdated:
            logging.getLogger("marki").info(
                f"{len(outdated):,} points are run again, since marki now simulates them better."
            )
        self._finished = {key: one for key, one in finished.items() if key[0] not in outdated}

    def _manifest(self, points: Iterable[Point]) -> dict[str, Any]:
        """With these points added."""
        for point in points:
            digest, _ = self._key(point, 0)
            listed = {"name": point.name, "digest": digest, "inputs": point.inputs}
            self._listed[point.name, digest] = listed | {"settings": point.settings}
        return {
            "model": MODEL_VERSION,
            "software": {name: version(name) for name in ("marki", "numpy", "numba")},
            "sha256": {digest: inputs.sha256 for digest, inputs in self.plan.inputs.items()},
            "points": list(self._listed.values()),
        }


def run_sweep(runs: Runs, progress: Progress) -> list[Row]:
    """Every point of the plan, with every seed."""
    work: Work = [(point, runs.plan.seeds) for point in runs.plan.points]
    if runs.count:
        total = sum(len(seeds) for point, seeds in work if not point.error)
        logging.getLogger("marki").info(f"{runs.count:,} of {total:,} runs are already done.")
    runs.make(work, progress)
    return runs.rows(work)


def _misread(manifest: SweepManifest, settings: dict[str, Any], varied: Scenario) -> bool:
    """Format 1 passed over what was varied beside `ideal`, and a measured motor's learning rate."""
    beside_ideal = varied.machine.ideal and settings.keys() & imperfect_keys()
    return manifest.format == 1 and bool(beside_ideal or varied.measured.motor_travel)
