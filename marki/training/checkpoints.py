"""Training into a run folder, and going on from what an interrupted run left there."""

import contextlib
import logging
import time

import numpy as np

from marki.common.interruption import ctrl_c_held
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.records.checks import require
from marki.records.folder import RunFolder
from marki.records.recorder import Recorder
from marki.training.trainer import Trainer


def train_on_record(
    trainer: Trainer,
    folder: RunFolder,
    *,
    stop_after: float = np.inf,
    progress: Progress = unwatched,
) -> None:
    """Train to the end; or, at `stop_after` presentations, leave the run to be resumed."""
    recorder = trainer.recorder = Recorder(folder, trainer.simulation)
    folder.renew_model()
    scenario, saved_s = trainer.scenario, time.monotonic()
    most = scenario.training.epochs * len(trainer.stimuli.train)
    with ctrl_c_held() as pressed:
        for _ in trainer.tapes(stop_after):
            progress("Training", trainer.simulation.presentations, most)
            if pressed.is_set():
                break
            if time.monotonic() - saved_s >= scenario.simulation.checkpoint_s:
                recorder.checkpoint(trainer.progress)
                saved_s = time.monotonic()
        if pressed.is_set() or not trainer.finished:
            recorder.checkpoint(trainer.progress)
    if trainer.finished:
        trainer.train()


def resume_trainer(folder: RunFolder) -> Trainer:
    """The trainer of an unfinished run, as it stood at the last checkpoint that is sound."""
    needs, changes = (folder.scenario, folder.stimuli, folder.parts), folder.model_changes
    if changes:
        logging.getLogger("marki").info(
            f"The run starts again, since the hardware's model has changed: {'; '.join(changes)}."
        )
    for done, name in folder.checkpoints(until=-1 if changes else folder.logged()):
        with contextlib.suppress(MarkiError), folder.state(name) as stored:
            trainer = Trainer(*needs, stored=stored)
            shown, corrected = np.sum(trainer.epochs or [[0, 0]], axis=0)[:2]
            logged = sum(np.count_nonzero(log.drive.any(axis=1)) for log in folder.logs(last=done))
            machine = trainer.simulation
            agrees = shown == done == machine.presentations and corrected == logged
            require(agrees and folder.trace.time_s.size, "it is another run's")
            return trainer
    return Trainer(*needs)
