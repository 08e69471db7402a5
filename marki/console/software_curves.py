"""LMS and back-propagation, learning from the same A-units as the machine."""

import copy
import threading
from dataclasses import replace

import numpy as np

from marki.console.curve import examined
from marki.console.session import Session
from marki.experiments.compare.rows import look, software_rows
from marki.hardware.banks import twin
from marki.training.trainer import Trainer, lessons

_MOST_EPOCHS = 300


class SoftwareCurves:
    """They learn on a thread of their own, from the machine's A-units as these are now."""

    def __init__(self, session: Session) -> None:
        self.curves: dict[str, list[tuple[int, float]]] = {}
        self._stopped = threading.Event()
        session.play_until()
        trainer = copy.copy(session.course)
        trainer.machine, scenario = twin(session.machine), trainer.scenario
        rows = {"rows": ["lms", "backprop"], "variants": type(scenario.learners.variants)()}
        learners = scenario.learners.model_copy(update=rows | {"inputs": "a-units"})
        trainer.scenario = scenario.model_copy(update={"learners": learners})
        self._thread = threading.Thread(target=self._learn, args=(trainer,), daemon=True)
        if len(session.tray.taught) > 1:
            self._thread.start()

    @property
    def learning(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._stopped.set()

    def _learn(self, trainer: Trainer) -> None:
        scenario, train = trainer.scenario, trainer.stimuli.train
        examples = look(trainer, train.light, train.labels, None).examples
        scored = trainer.stimuli.test or train
        chosen = examined(scored)
        sight = look(trainer, scored.light[chosen], scored.labels[chosen], None)
        compared = software_rows(trainer, examples)
        self.curves = {compared_row.name: compared_row.curve for compared_row in compared}
        for epoch in range(min(scenario.training.epochs, _MOST_EPOCHS)):
            order, taught = lessons(scenario, train.labels, len(trainer.parts.code), epoch)
            lesson = replace(examples, labels=taught[np.argsort(order)])  # mistakes and all
            for compared_row in compared:
                if self._stopped.is_set():
                    return
                if not compared_row.learner.verdict:
                    compared_row.learn_epoch(lesson, order)
                    compared_row.extend_curve(sight)
