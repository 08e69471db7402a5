"""LMS and back-propagation, learning from a live machine's A-units, an epoch at a time."""

from collections.abc import Iterator

from marki.api.build import Machine
from marki.hardware.simulation import Simulation
from marki.settings.learners import Variants
from marki.stimuli import Slides
from marki.training.software import seen_by, software_rows

_MOST_EPOCHS = 300


class SoftwareCurves:
    """They learn from the A-units as these are now, and are scored on the slides given.

    They work on a copy, so `go_on` may be called from another thread than the machine's.
    """

    def __init__(self, machine: Machine, scored: Slides) -> None:
        self.curves: dict[str, list[tuple[int, float]]] = {}
        self.learning = len(machine.classes) > 1
        self._epochs = self._learn(machine.simulation.copy(), machine.stimuli.train, scored)

    def go_on(self) -> None:
        self.learning = next(self._epochs, False)

    def _learn(self, simulation: Simulation, train: Slides, scored: Slides) -> Iterator[bool]:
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
                if not row.learner.verdict:
                    row.learn_epoch(examples, scenario)
                    row.extend_curve(seen)
                    yield True
