"""Making runs: build, train, save."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from marki.analysis.finishing import conclude
from marki.api.pairs import Pair, as_file
from marki.api.stored_run import Run
from marki.common.progress import Progress, unwatched
from marki.records.destination import Kind, claimed, kind_of, latest, locked, publish
from marki.records.folder import RunFolder
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    files_named,
    load_scenario,
    note_tables_of_other_commands,
    scenario_for_data,
)
from marki.training.building import build_parts, stimuli_for
from marki.training.checkpoints import resume_trainer, train_on_record
from marki.training.trainer import Trainer


def run(
    scenario: ScenarioSource,
    overrides: Overrides | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Run:
    """Build the scenario's machine, train it and score it.

    The run folder is `out`; without one it is temporary, and lasts as long as the result does.
    """
    source, scenario = scenario, load_scenario(scenario, overrides)
    note_tables_of_other_commands(overrides, "learners", "sweep")
    with destination(out, "run", force=force, inputs=files_named(source, scenario)) as place:
        stimuli = stimuli_for(scenario, progress)
        parts = build_parts(scenario, stimuli, progress)
        trainer = Trainer(scenario, stimuli, parts)
        folder = RunFolder.create(place, scenario, stimuli, trainer.parts)
        with resumable(out):
            _finish(trainer, folder, progress)
    return Run(folder.published(out))


def train(
    data: str | Path | Pair,
    overrides: Overrides | None = None,
    *,
    test: str | Path | Pair | None = None,
    holdout: float | None = None,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Run:
    """`run` without a scenario: `data` is a folder per class, a data set, a table or (X, y)."""
    with contextlib.ExitStack() as stack:
        tested = None if test is None else as_file(test, "test", stack)
        scenario = scenario_for_data(as_file(data, "train", stack), test=tested, holdout=holdout)
        return run(scenario, overrides, out=out, force=force, progress=progress)


def resume(path: str | Path, *, progress: Progress = unwatched) -> Run:
    """Finish an interrupted run from its last checkpoint. A finished run is just opened."""
    if is_unfinished(out := Path(path).absolute(), "comparison"):
        from marki.api.compare import resume_comparison

        return resume_comparison(out, progress).run
    if is_unfinished(out, "run"):
        with locked(out), resumable(out):
            if not (folder := RunFolder(latest(out))).finished:
                _finish(resume_trainer(folder), folder, progress)
            publish(out)
    return load_run(out)


def load_run(path: str | Path) -> Run:
    """Open a run folder."""
    opened = Run(RunFolder(Path(path).absolute()))
    opened.folder.check_whole()
    return opened


def _finish(trainer: Trainer, folder: RunFolder, progress: Progress) -> None:
    train_on_record(trainer, folder, progress=progress)
    folder.write_json("summary.json", conclude(trainer))


def is_unfinished(out: Path, kind: Kind) -> bool:
    place = latest(out)
    return kind_of(place) == kind and (place != out or not RunFolder(out).finished)


def destination(
    out: str | Path | None, kind: Kind, *, force: bool, inputs: list[Path]
) -> contextlib.AbstractContextManager[Path | None]:
    """Where to write, or None for a temporary folder."""
    if out is None:
        return contextlib.nullcontext()
    return claimed(Path(out), kind, force=force, inputs=inputs)


@contextlib.contextmanager
def resumable(out: str | Path | None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError) as interruption:
        if out is not None:
            path = Path(out).absolute()
            interruption.add_note(f"Go on from the last checkpoint with: marki resume {path}")
        raise
