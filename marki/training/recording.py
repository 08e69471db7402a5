"""Training into a run folder, from its last checkpoint to its summary."""

import contextlib
import logging
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from marki.analysis.diagnosis import Evidence, diagnose
from marki.common.arrays import Array, expect
from marki.common.files import replacing
from marki.common.interruption import ctrl_c_held
from marki.common.progress import Progress, unwatched
from marki.common.sheets import write_sheet
from marki.errors import MarkiError
from marki.hardware.model import MODEL_VERSION
from marki.records.checks import require
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.training.scoring import score
from marki.training.trainer import TALLIES, Trainer

EPOCH_COLUMNS = ("epoch", "presentations", "time_s", "corrections", "accuracy", "lamp_accuracy")


def resume_trainer(folder: RunFolder) -> Trainer:
    """The trainer of an unfinished run, as it stood at the last checkpoint that is sound."""
    needs, changes = (folder.scenario, folder.stimuli, folder.parts), folder.model_changes
    if changes:
        logging.getLogger("marki").info(
            f"The run starts again, since the hardware's model has changed: {'; '.join(changes)}."
        )
    for name, _ in folder.checkpoints(until=-1 if changes else folder.logged()):
        with contextlib.suppress(MarkiError), folder.arrays(name) as checkpoint:
            _check_progress(folder, checkpoint)
            return Trainer(*needs, checkpoint=checkpoint, traced=True)
    return Trainer(*needs, traced=True)


def _check_progress(folder: RunFolder, checkpoint: Mapping[str, Array]) -> None:
    clock, epochs = checkpoint["clock"][0], checkpoint["epochs"]
    expect("epochs", epochs, "i", (None, len(TALLIES)), 0)
    expect("wall_s", checkpoint["wall_s"], "f", (), 0, 1e9)
    expect("epochs", epochs[:, :-1], "i", (None, None), 0, slides := len(folder.stimuli.train))
    logs = folder.logs(last=clock["presentations"])
    corrections = sum(np.count_nonzero(log.correction.any(axis=1)) for log in logs)
    counts = clock["presentations"], clock["corrections"], clock["corrections"]
    whole = (epochs[:-1, 0] == slides).all() and epochs[-1, 0]
    require(whole and (*epochs[:, :2].sum(axis=0), corrections) == counts, "it is another run's")
    require(folder.trace.time_s.size, "its trace is missing")


def train_on_record(
    trainer: Trainer,
    folder: RunFolder,
    *,
    stop_after: float = np.inf,
    progress: Progress = unwatched,
) -> None:
    """Train and finish the folder; or, at `stop_after` presentations, leave it to be resumed."""
    recorder, scenario = Recorder(folder, trainer.simulation), trainer.scenario
    clock, most = trainer.machine.clock[0], scenario.training.epochs * len(trainer.stimuli.train)
    if folder.manifest.model != MODEL_VERSION:  # what is left of the record holds for this one
        folder.write_machine(trainer.stimuli, trainer.parts)
    saved_s = time.monotonic()
    with ctrl_c_held() as pressed:
        for tape in trainer.tapes(stop_after):
            recorder.note(tape)
            progress("Training", int(clock["presentations"]), most)
            if pressed.is_set():
                break
            if time.monotonic() - saved_s >= scenario.simulation.checkpoint_s:
                recorder.checkpoint(trainer.progress)
                saved_s = time.monotonic()
        if pressed.is_set() or not trainer.finished:
            recorder.checkpoint(trainer.progress)
    if trainer.finished:
        trainer.break_after_training()
        finish(trainer, recorder)


def finish(trainer: Trainer, recorder: Recorder) -> None:
    recorder.folder.write_json("summary.json", conclude(trainer, recorder))


def conclude(trainer: Trainer, recorder: Recorder) -> dict[str, Any]:
    """Score the machine as it stands, and write all of a finished run but the summary."""
    folder = recorder.folder
    summary, meters = score(trainer)
    recorder.close()
    folder.write_arrays("scores.npz", meters)
    with replacing(folder.path / "epochs.csv") as draft:
        write_sheet(draft, EPOCH_COLUMNS, learning_curve(trainer))
    findings = diagnose(Evidence(trainer, summary, folder.logs()))
    return summary | {"diagnosis": [vars(one) for one in findings]}


def learning_curve(trainer: Trainer) -> list[tuple[Any, ...]]:
    """A row of `EPOCH_COLUMNS` for each epoch. Accuracy is of the answers given while learning."""
    rows, presentations = [], 0
    for epoch, (shown, corrections, by_meters, by_lamps, end_us) in enumerate(trainer.epochs, 1):
        presentations += shown
        shares = by_meters / shown, by_lamps / shown
        rows.append((epoch, presentations, end_us / 1e6, corrections, *shares))
    return rows
