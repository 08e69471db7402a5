"""Trying a remedy: a short training on a sample, beside the same without it.

Trials are limited by counting their work, not by a clock, so that a diagnosis is repeatable.
The test slides play no part.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from marki.analysis.diagnosis.evidence import Evidence
from marki.analysis.diagnosis.finding import Remedy
from marki.common.arrays import Bools, Ints
from marki.common.random_streams import stream
from marki.errors import MarkiError
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.settings.unused import of_a_run, refuse, unused_settings
from marki.stimuli import Slides, Stimuli, decode, unvaried, vary
from marki.training.building import parts_around, wire_board
from marki.training.scoring import examine
from marki.training.trainer import Trainer

_MOST_TRIALS = 8
_MOST_PRESENTATIONS, _FEWEST_PRESENTATIONS = 20_000, 400  # in one trial
_DEVICES_PER_TRIAL = 2**28  # presentations times devices: a tenth of a second or so
_ENOUGH_SLIDES, _MOST_SLIDES, _MOST_DECODED = 500, 2000, 240
_DESIGNER_EFFORT = 0.1
_LEAST_GAIN, _STANDARD_ERRORS = 0.02, 1.5


class _Sample(NamedTuple):
    taught: Stimuli
    scored: Slides


class Trials:
    def __init__(self, case: Evidence) -> None:
        self._case, self._left = case, _MOST_TRIALS
        self._presentations = min(_MOST_PRESENTATIONS, _DEVICES_PER_TRIAL // case.devices)
        self._as_it_was: dict[bool, Bools] = {}
        self._gains: dict[str, float] = {}
        self._decoded: dict[str, Stimuli] = {}

    def gain(self, remedy: Remedy) -> float:
        """The accuracy that it adds; 0 if that may be chance, or if it cannot be tried."""
        untaught = self._case.scenario.training.procedure == "spontaneous"
        affordable = self._left and self._presentations >= _FEWEST_PRESENTATIONS
        if repr(remedy) not in self._gains and affordable and not untaught:
            self._left -= 1
            try:
                self._gains[repr(remedy)] = self._try(remedy)
            except MarkiError:  # the machine cannot be built so, or the pictures are gone
                self._gains[repr(remedy)] = 0.0
        return self._gains.get(repr(remedy), 0.0)

    def _try(self, remedy: Remedy) -> float:
        scenario = overridden(self._case.scenario, remedy)
        scenario.check_preset()
        refuse(
            {key: why for key, why in of_a_run(unused_settings(scenario)).items() if key in remedy}
        )
        anew = any(key.startswith(("data.", "camera.framing")) for key in remedy)
        rewired = any(key.startswith(("patchboard.", "machine.preset")) for key in remedy)
        if anew not in self._as_it_was:
            self._as_it_was[anew] = self._right(self._case.scenario, anew=anew, rewired=False)
        change = self._right(scenario, anew=anew, rewired=rewired) * 1.0 - self._as_it_was[anew]
        chance = _STANDARD_ERRORS * change.std() / len(change) ** 0.5
        return round(float(change.mean()), 4) if change.mean() >= max(_LEAST_GAIN, chance) else 0.0

    def _right(self, scenario: Scenario, *, anew: bool, rewired: bool) -> Bools:
        """Which of the sample's slides a machine gets right after its short training."""
        case = self._case
        taught, scored = self._made_anew(scenario) if anew else self._drawn()
        scenario = self._shortened(scenario, len(taught.train))
        wiring = wire_board(scenario, taught) if rewired else (case.parts.board, case.parts.code)
        trainer = Trainer(scenario, taught, parts_around(scenario, *wiring))
        trainer.train()
        return np.asarray(examine(trainer.simulation, scored).answer == scored.labels)

    def _shortened(self, scenario: Scenario, slides: int) -> Scenario:
        """No more presentations than the run was allowed, nor than there is time for."""
        allowed = scenario.training.epochs * max(len(self._case.stimuli.train), slides)
        epochs = round(min(allowed, max(self._presentations, slides)) / slides)
        share = min(epochs * slides / max(self._case.summary["presentations"], 1), 1)
        faults = [
            fault.model_copy(
                update={"at_s": fault.at_s * share, "for_s": fault.for_s and fault.for_s * share}
            )
            for fault in scenario.faults
        ]
        return scenario.model_copy(
            update={
                "training": scenario.training.model_copy(update={"epochs": epochs}),
                "designer": scenario.designer.model_copy(update={"effort": self._effort(slides)}),
                "simulation": scenario.simulation.model_copy(update={"fast_forward": True}),
                "faults": faults,
            }
        )

    def _effort(self, slides: int) -> float:
        """The designer's search grows with the root of the slides, and the trial's must not."""
        return _DESIGNER_EFFORT * math.sqrt(min(130 / slides, 1))

    def _drawn(self) -> _Sample:
        """A large set has slides to spare for the scoring; a small one is scored on itself."""
        # Fewer slides serve better than fewer epochs, which would change the schedule.
        epochs = min(max(self._case.scenario.training.epochs, 4), 30)
        most = max(self._presentations // epochs, min(_ENOUGH_SLIDES, self._presentations // 4))
        stimuli, most = self._case.stimuli, min(most, _MOST_SLIDES)
        order = stream(self._case.scenario.seed, "trial").permutation(len(stimuli.train))
        scored = order[most : 2 * most] if len(order) >= 2 * most else order[:most]
        taught = replace(stimuli, train=_rows(stimuli.train, order[:most]), test=None)
        return _Sample(taught, _rows(stimuli.train, scored))

    def _made_anew(self, scenario: Scenario) -> _Sample:
        """From the source again, with every third stimulus of a class kept for the scoring."""
        data, clean = scenario.data, self._decode(scenario.camera.framing)
        labels = clean.train.labels
        places = np.empty(len(labels), int)
        for label in np.unique(labels):
            places[labels == label] = np.arange(np.count_nonzero(labels == label))
        scored = places % 3 == 2
        if not scored.any():
            raise MarkiError("There are too few stimuli to keep some for the scoring.")
        taught = ~scored & (places - places // 3 < (data.train_per_class or len(labels)))
        train, test = (_rows(clean.train, np.flatnonzero(rows)) for rows in (taught, scored))
        copies = min(data.copies, max(self._presentations // 4 // len(train), 1))
        varied = vary(replace(clean, train=train), data.model_copy(update={"copies": copies}))
        # Both sides are scored on the same slides, varied as the run's were.
        once = self._case.scenario.data.model_copy(update={"copies": 1})
        return _Sample(varied, vary(replace(clean, train=test), once).train)

    def _decode(self, framing: str) -> Stimuli:
        case, data = self._case, self._case.scenario.data
        recipe = case.stimuli.recipe
        framing = recipe.framing if framing == "auto" and not recipe.on_switches else framing
        if framing not in self._decoded:
            few = {"train_per_class": max(_MOST_DECODED // len(recipe.classes), 3)}
            if case.stimuli.test and not data.test_copies and data.test_noise is None:
                few["test_per_class"] = 1
            data = unvaried(data).model_copy(update=few)
            self._decoded[framing] = decode(data, framing=framing, side=recipe.side)  # type: ignore[arg-type]
        return self._decoded[framing]


def _rows(tray: Slides, rows: Ints) -> Slides:
    return Slides(tray.light[rows], tray.labels[rows], tray.names[rows])
