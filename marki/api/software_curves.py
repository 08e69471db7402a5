"""LMS and back-propagation, learning in the background from a live machine's A-units."""

import threading

from marki.api.build import Machine
from marki.hardware.simulation import Simulation
from marki.settings.learners import Variants
from marki.stimuli import Slides
from marki.training.software import seen_by, software_rows

_MOST_EPOCHS = 300


class SoftwareCurves:
    """They learn from the A-units as these are now, and are scored on the slides given."""

    def __init__(self, machine: Machine, scored: Slides) -> None:
        self.curves: dict[str, list[tuple[int, float]]] = {}
        self._stopped = threading.Event()
        needs = machine.simulation.copy(), machine.stimuli.train, scored
        self._thread = threading.Thread(target=self._learn, args=needs, daemon=True)
        if len(machine.classes) > 1:
            self._thread.start()

    @property
    def learning(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._stopped.set()

    def _learn(self, simulation: Simulation, train: Slides, scored: Slides) -> None:
        scenario, two = simulation.scenario, {"rows": ["lms", "backprop"], "variants": Variants()}
        scenario = scenario.model_copy(
            update={"learners": scenario.learners.model_copy(update=two)}
        )
        examples = seen_by(simulation, train, raw=False).examples
        seen = seen_by(simulation, scored, raw=False)
        rows = software_rows(scenario, simulation.parts, examples)
        self.curves = {row.name: row.curve for row in rows}
        for _ in range(min(scenario.training.epochs, _MOST_EPOCHS)):
            for row in rows:
                if self._stopped.is_set():
                    return
                if not row.learner.verdict:
                    row.learn_epoch(examples, scenario)
                    row.extend_curve(seen)
