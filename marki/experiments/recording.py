"""Training into a run folder, from its last checkpoint to its summary."""

import time
from typing import Any

import numpy as np

from marki.errors import MarkiError
from marki.experiments.diagnosis import Evidence, diagnose
from marki.experiments.scoring import score
from marki.experiments.training import Trainer
from marki.files import replacing
from marki.hardware.machine import MODEL_VERSION
from marki.interruption import ctrl_c_held
from marki.progress import Progress, unwatched
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.sheets import write_sheet

EPOCH_COLUMNS = ("epoch", "presentations", "time_s", "corrections", "accuracy", "lamp_accuracy")


def take_up(folder: RunFolder) -> Trainer:
    """The trainer of an unfinished run, as it stood at the last checkpoint."""
    if folder.manifest["model"] != MODEL_VERSION:
        raise MarkiError(
            f"{folder.path} was begun under another model of the hardware, so it cannot go on."
            f" Start it anew with: marki run {folder.path / 'scenario.toml'}"
        )
    needs = folder.scenario, folder.stimuli, folder.parts
    if not (checkpoints := folder.numbered("checkpoints")):
        return Trainer(*needs, traced=True)
    with folder.arrays(checkpoints[max(checkpoints)]) as checkpoint:
        return Trainer(*needs, checkpoint=checkpoint, traced=True)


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
    """Score the machine as it stands, and write the files of a finished run, the summary last."""
    folder = recorder.folder
    summary, meters = score(trainer)
    recorder.close()
    folder.write_arrays("scores.npz", meters)
    with replacing(folder.path / "epochs.csv") as draft:
        write_sheet(draft, EPOCH_COLUMNS, learning_curve(trainer))
    findings = diagnose(Evidence(trainer, summary, folder.logs()))
    folder.write_json("summary.json", summary | {"diagnosis": [vars(one) for one in findings]})


def learning_curve(trainer: Trainer) -> list[tuple[Any, ...]]:
    """A row of `EPOCH_COLUMNS` for each epoch. Accuracy is of the answers given while learning."""
    rows, presentations = [], 0
    for epoch, (shown, corrections, by_meters, by_lamps, end_us) in enumerate(trainer.epochs, 1):
        presentations += shown
        shares = by_meters / shown, by_lamps / shown
        rows.append((epoch, presentations, end_us / 1e6, corrections, *shares))
    return rows
