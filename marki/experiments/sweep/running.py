"""Carry a plan out, and go on from what its folder already holds."""

import contextlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from marki.common.progress import Progress
from marki.errors import MarkiError
from marki.experiments.sweep.batch import Batch, Outcome, Wiring, batches, design, run_batch
from marki.experiments.sweep.plan import Plan, Point, point_digest, varied_scenarios
from marki.experiments.sweep.workers import Workers
from marki.hardware.model import MODEL_VERSION, changes_since
from marki.records.sweep_folder import Finished, SweepFolder
from marki.settings.ideal import imperfect_keys
from marki.settings.scenario import Scenario

Row = dict[str, Any]
"""`point`, `settings`, `seed`, the keys of a run's summary, `out` and `error`."""

Work = list[tuple[Point, list[int]]]
"""Points, each with the seeds that it still needs."""

_BATCHES_PER_WORKER = 16  # at least, so that no worker is left with much when the others are done


def run_sweep(
    plan: Plan,
    workers: Workers,
    folder: SweepFolder | None,
    progress: Progress,
) -> list[Row]:
    """A row for each point and seed, in the plan's order whichever run ended first."""
    plan, finished = _continued(plan, folder) if folder and folder.exists else (plan, {})
    keep_runs = plan.scenario.sweep.keep_runs
    errors: dict[tuple[str, int], str] = {}

    def wanting(point: Point, seed: int) -> bool:
        lacks_folder = folder and keep_runs and not folder.has_run(_run_name(point, seed))
        return (point.digest, seed) not in finished or bool(lacks_folder)

    points = [point for point in plan.points if not point.error]
    work = [(point, [seed for seed in plan.seeds if wanting(point, seed)]) for point in points]
    total, left = len(points) * len(plan.seeds), sum(len(seeds) for _, seeds in work)
    if left < total:
        logging.getLogger("marki").info(f"{total - left:,} of {total:,} runs are already done.")
    with contextlib.ExitStack() as stack:
        note = folder and stack.enter_context(
            folder.recording(plan.scenario, _manifest(plan), finished)
        )
        progress("Sweeping", total - left, total)
        for point, outcomes in _outcomes(plan, work, workers, progress):
            ended = {(point.digest, one.seed): one.summary for one in outcomes if one.summary}
            errors |= {(point.digest, one.seed): one.error for one in outcomes if one.error}
            finished |= ended
            if folder and note:
                for one in outcomes:
                    if one.files:
                        folder.write_run(_run_name(point, one.seed), one.files)
                note(ended)
            left -= len(outcomes)
            progress("Sweeping", total - left, total)

    if not finished:
        raise MarkiError(f"Every run failed. {min(errors.values())}")
    blank = dict.fromkeys(next(iter(finished.values())))

    def row(point: Point, seed: int) -> Row:
        summary, name = finished.get((point.digest, seed)), _run_name(point, seed)
        return {
            "point": point.name,
            "settings": point.settings,
            "seed": seed,
            **(summary or blank),
            "title": summary and point.settings.get("title", plan.scenario.title),
            "out": str(folder.home / name) if summary and folder and folder.has_run(name) else None,
            "error": None if summary else point.error or errors[point.digest, seed],
        }

    return [row(point, seed) for point in plan.points for seed in plan.seeds]


def _outcomes(
    plan: Plan, work: Work, workers: Workers, progress: Progress
) -> Iterator[tuple[Point, list[Outcome]]]:
    most = sum(len(seeds) for _, seeds in work) // (_BATCHES_PER_WORKER * workers.count)
    keep_runs = plan.scenario.sweep.keep_runs
    boards = _shared_boards(plan, work, workers, progress)
    jobs = [
        (replace(batch, wiring=boards.get((point.design, batch.seeds[0]))), inputs)
        for point, seeds in work
        for inputs in [plan.inputs[point.inputs]]
        for batch in batches(point, seeds, inputs, most=most, keep_runs=keep_runs)
    ]
    for batch, outcomes in workers.each(run_batch, jobs):
        yield batch.point, outcomes


def _shared_boards(
    plan: Plan, work: Work, workers: Workers, progress: Progress
) -> dict[tuple[str | None, int], Wiring | None]:
    """Designing costs more than training, so a board that several points have is made once."""
    users = defaultdict(list)
    for point, seeds in work:
        for seed in seeds if point.design else ():
            users[point.design, seed].append(point)
    jobs = [
        (Batch(first, [seed]), plan.inputs[first.inputs])
        for (_, seed), (first, *others) in users.items()
        if others
    ]
    boards = {}
    for batch, wiring in workers.each(design, jobs):
        boards[batch.point.design, batch.seeds[0]] = wiring
        progress("Designing boards", len(boards), len(jobs))
    return boards


def _continued(plan: Plan, folder: SweepFolder) -> tuple[Plan, Finished]:
    """The runs of an earlier sweep there. This one may add to them, but never drops any.

    Points keep the digests under which they were stored, by whichever release.
    """
    manifest, finished = folder.manifest, folder.finished()
    stored = {point.name: point for point in manifest.points}
    digests, outdated = {}, set()
    for name, settings, varied in varied_scenarios(folder.scenario):
        with contextlib.suppress(KeyError, MarkiError):  # it had no runs, or has other files now
            digests[point_digest(varied, stored[name].inputs)] = stored[name].digest
            if changes_since(manifest.model, varied) or _misread(manifest.format, settings, varied):
                outdated.add(stored[name].digest)
    kept = {digests[point.digest] for point in plan.points if point.digest in digests}
    if any(digest not in kept or seed not in plan.seeds for digest, seed in finished):
        raise MarkiError(
            f"{folder.path} holds a sweep with other settings, seeds or data. Choose another name,"
            " or add --force to replace it."
        )
    if outdated:
        logging.getLogger("marki").info(
            f"{len(outdated):,} points are run again, since marki now simulates them better."
        )
    points = [replace(one, digest=digests.get(one.digest, one.digest)) for one in plan.points]
    valid = {key: summary for key, summary in finished.items() if key[0] not in outdated}
    return replace(plan, points=points), valid


def _misread(stored_format: int, settings: dict[str, Any], varied: Scenario) -> bool:
    """Format 1 passed over what was varied beside `ideal`, and a measured motor's learning rate."""
    beside_ideal = varied.machine.ideal and settings.keys() & imperfect_keys()
    return stored_format == 1 and bool(beside_ideal or varied.measured.motor_travel)


def _run_name(point: Point, seed: int) -> str:
    words = re.sub(r"[^A-Za-z0-9_.=-]+", "-", re.sub(r"\b[a-z_]+\.(?=[a-z])", "", point.name))
    return f"runs/{words[:60]}-{point.digest[:8]}/seed-{seed}"


def _manifest(plan: Plan) -> dict[str, Any]:
    return {
        "model": MODEL_VERSION,
        "software": {name: version(name) for name in ("marki", "numpy", "numba")},
        "sha256": {digest: inputs.sha256 for digest, inputs in plan.inputs.items()},
        "points": [{"name": p.name, "digest": p.digest, "inputs": p.inputs} for p in plan.points],
    }
