"""Making runs: build, train, save."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from marki.api.run import Run
from marki.experiments.building import build_parts, stimuli_for
from marki.experiments.recording import take_up, train_on_record
from marki.experiments.training import Trainer
from marki.progress import Progress, unwatched
from marki.records.clearing import claim
from marki.records.folder import RunFolder
from marki.settings.loading import Overrides, ScenarioSource, load_scenario, scenario_for_data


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
    scenario = load_scenario(scenario, overrides)
    if out is not None:
        claim(Path(out), force=force)
    stimuli = stimuli_for(scenario, progress)
    parts = build_parts(scenario, stimuli, progress)
    trainer = Trainer(scenario, stimuli, parts, traced=True)
    folder = RunFolder.create(out, scenario, stimuli, parts, force=force)
    with _resumable(None if out is None else folder.path):
        train_on_record(trainer, folder, progress=progress)
    return Run(folder, temporary=out is None)


def train(
    data: str | Path,
    overrides: Overrides | None = None,
    *,
    test: str | Path | None = None,
    holdout: float | None = None,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Run:
    """`run` without a scenario: `data` is a folder per class, an IDX file or a CSV table."""
    scenario = scenario_for_data(data, test=test, holdout=holdout)
    return run(scenario, overrides, out=out, force=force, progress=progress)


def resume(path: str | Path, *, progress: Progress = unwatched) -> Run:
    """Finish an interrupted run from its last checkpoint. A finished run is just opened."""
    folder = RunFolder(Path(path).absolute())
    if not folder.finished:
        with _resumable(folder.path):
            train_on_record(take_up(folder), folder, progress=progress)
    return Run(folder)


def load_run(path: str | Path) -> Run:
    """Open a run folder."""
    return Run(RunFolder(Path(path).absolute()))


@contextlib.contextmanager
def _resumable(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError) as interruption:
        if path:
            interruption.add_note(f"Go on from the last checkpoint with: marki resume {path}")
        raise
