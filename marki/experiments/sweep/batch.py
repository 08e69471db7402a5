"""What a worker does: a few replicates of one point. It needs none of the user's files."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marki.analysis.finishing import conclude
from marki.common.arrays import Bools
from marki.errors import MarkiError
from marki.experiments.compare.together import TrainedTogether
from marki.experiments.separability import separable
from marki.experiments.sweep.learners import learners_own
from marki.experiments.sweep.plan import Inputs, Point
from marki.hardware.board import Board
from marki.hardware.model import MODEL_VERSION
from marki.hardware.parts import Parts
from marki.records.folder import RunFolder
from marki.settings.loading import read_scenario
from marki.settings.scenario import Scenario
from marki.stimuli import Stimuli, load_stimuli, vary
from marki.training.building import parts_around, wire_board
from marki.training.checkpoints import train_on_record
from marki.training.dial_in import with_weights_to_dial
from marki.training.scoring import score
from marki.training.trainer import Trainer

# In presentations to 512 A-units: about half a second, and what it takes to build one machine.
_WORK_PER_BATCH = 200_000
_WORK_TO_BUILD = 2000

Wiring = tuple[Board, Bools]
"""A patchboard and its lamp code."""


@dataclass(frozen=True)
class Batch:
    point: Point
    seeds: Sequence[int]
    keep_runs: bool = False
    wiring: Wiring | None = None  # if it was designed beforehand
    model: int = field(default=MODEL_VERSION)  # the sender's, which the worker's must match


@dataclass(frozen=True)
class RunResult:
    """A run's summary, or why there is none."""

    seed: int
    summary: dict[str, Any] | None = None
    error: str | None = None
    files: dict[str, bytes] | None = None  # its run folder, if that was asked for


def batches(
    point: Point, seeds: Sequence[int], inputs: Inputs, *, most: int, keep_runs: bool
) -> Iterator[Batch]:
    """Group short runs, so that sending them costs little; a long one goes alone."""
    tables = json.loads(point.tables)
    shown = len(inputs.clean.train) * tables["data"]["copies"] * (tables["training"]["epochs"] + 1)
    work = _WORK_TO_BUILD + shown * max(1, tables["patchboard"]["association_units"] // 512)
    alone = keep_runs or point.design or tables["sweep"].get("learner")
    size = 1 if alone else max(1, min(most, _WORK_PER_BATCH // work))
    for first in range(0, len(seeds), size):
        yield Batch(point, seeds[first : first + size], keep_runs)


def run_batch(batch: Batch, inputs: Inputs) -> list[RunResult]:
    """Whatever goes wrong in a run becomes its outcome, and the others go on."""
    if batch.model != MODEL_VERSION:
        raise MarkiError("A worker has another version of marki. Install the same one on all.")
    outcomes, stimuli = [], None
    with tempfile.TemporaryDirectory(prefix="marki-") as name:
        scratch, tables, originals = Path(name).resolve(), json.loads(batch.point.tables), {}
        for key, content in inputs.files.items():
            (copy := scratch / f"{key}.csv").write_bytes(content)
            table, setting = key.split(".")
            originals[str(copy)], tables[table][setting] = tables[table][setting], str(copy)
        for seed in batch.seeds:
            try:
                scenario = _with_seed(tables, seed)
                if not stimuli or scenario.sweep.fresh_slides:
                    stimuli = _stimuli(scenario, inputs)
                outcomes.append(_run(scenario, stimuli, batch, scratch / f"seed-{seed}"))
            except Exception as error:
                outcomes.append(RunResult(seed, error=_described(error, originals)))
    return outcomes


def design(batch: Batch, inputs: Inputs) -> Wiring | None:
    """The board of a batch's one seed. If that fails, each of its runs will try and say why."""
    try:
        scenario = _with_seed(json.loads(batch.point.tables), batch.seeds[0])
        return wire_board(scenario, _stimuli(scenario, inputs))
    except Exception:
        return None


def _with_seed(tables: dict[str, Any], seed: int) -> Scenario:
    data = tables["data"] | ({"seed": seed} if tables["sweep"]["fresh_slides"] else {})
    return read_scenario(tables | {"seed": seed, "data": data})


def _stimuli(scenario: Scenario, inputs: Inputs) -> Stimuli:
    if not scenario.sweep.fresh_slides:
        return vary(inputs.clean, scenario.data)
    camera = scenario.camera
    return load_stimuli(scenario.data, framing=camera.framing, side=camera.side_cells)


def _run(scenario: Scenario, stimuli: Stimuli, batch: Batch, out: Path) -> RunResult:
    parts = parts_around(scenario, *(batch.wiring or wire_board(scenario, stimuli)))
    parts = with_weights_to_dial(parts, scenario, stimuli)
    own = {"separable": int(separable(scenario, stimuli, parts))} if scenario.sweep.measures else {}
    folder = None
    if batch.keep_runs:
        folder = RunFolder.create(out, scenario, stimuli, parts, with_pairs=False)
    train = _hardware if scenario.sweep.learner in (None, "hardware") else _learner
    summary, in_its_place = train(scenario, stimuli, parts, folder)
    if folder:
        folder.write_json("summary.json", summary)
        del summary["conclusion"], summary["diagnosis"]  # rows are alike with and without a folder
    files = folder.files() if folder else None
    return RunResult(scenario.seed, summary | in_its_place | own, files=files)


def _hardware(
    scenario: Scenario, stimuli: Stimuli, parts: Parts, folder: RunFolder | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    trainer = Trainer(scenario, stimuli, parts)
    if folder:
        train_on_record(trainer, folder)
        return conclude(trainer), {}
    trainer.train()
    return score(trainer)[0], {}


def _learner(
    scenario: Scenario, stimuli: Stimuli, parts: Parts, folder: RunFolder | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    together = TrainedTogether(scenario, stimuli, parts)
    if folder:
        return together.train_on_record(folder), learners_own(together)
    together.train()
    return score(together.hardware.trainer)[0], learners_own(together)


def _described(error: Exception, originals: dict[str, str]) -> str:
    """The message, naming the user's files and not the worker's copies."""
    message = str(error) if isinstance(error, MarkiError) else f"{type(error).__name__}: {error}"
    for copy, original in originals.items():
        message = message.replace(copy, str(Path(original)))
    return message
