"""The software learners as a scenario asks for them, learning from what a machine sees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from marki import limits
from marki.common.arrays import Array, Bools
from marki.errors import MarkiError
from marki.hardware.codes import Answers
from marki.hardware.device import UV_PER_V
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.learners.backprop import Backprop
from marki.learners.examples import Examples
from marki.learners.learner import Learner, Verdict
from marki.learners.least_squares import GradientDescent, Lms
from marki.learners.normalisation import Standardiser
from marki.learners.perceptron import Perceptron
from marki.settings.fields import Section
from marki.settings.learners import (
    BackpropSettings,
    GradientDescentSettings,
    LmsSettings,
    PerceptronSettings,
)
from marki.settings.scenario import Scenario
from marki.stimuli.slides import Slides, Stimuli
from marki.training.schedule import learning_rate_v, lessons
from marki.training.scoring import examine

_METERS_AT_ONCE = 2**20


class Seen(NamedTuple):
    """Slides as one machine saw them."""

    answers: Answers
    examples: Examples  # what the software is given: the A-units' activity, or raw columns


def seen_by(simulation: Simulation, slides: Slides, *, raw: bool) -> Seen:
    """With `raw`, the software gets a table's own columns."""
    if raw and slides.columns is not None:
        return Seen(examine(simulation, slides), Examples.of_columns(slides.columns, slides.labels))
    a_units = len(simulation.parts.board.threshold)
    activity = np.empty((len(slides), -(-a_units // 8)), np.uint8)
    answers = examine(simulation, slides, activity=activity)
    return Seen(answers, Examples(activity, slides.labels, a_units))


def check_activity(stimuli: Stimuli, parts: Parts) -> None:
    slides, a_units = max(len(stimuli.train), len(stimuli.test or ())), parts.wired.shape[1]
    if slides * a_units > 8 * limits.ACTIVITY_BYTES:
        raise MarkiError(
            f"The activity of {a_units:,} A-units on {slides:,} slides takes more than "
            f"{limits.ACTIVITY_BYTES:,} bytes. Use fewer A-units, or set data.train_per_class."
        )


class ComparedRow(ABC):
    def __init__(self, name: str, rule: str, code: Bools) -> None:
        self.name, self.rule, self.code = name, rule, code
        self.curve: list[tuple[int, float]] = []  # presentations, accuracy by meters

    @abstractmethod
    def answers(self, seen: Seen) -> Answers: ...

    @abstractmethod
    def trace(self) -> dict[str, Array]:
        """At least `presentations`, and `weights` with a row for each."""

    @property
    @abstractmethod
    def effort(self) -> dict[str, Any]:
        """At least weights, epochs, presentations, corrections, train_wall_s and stopped."""

    @property
    def diverged(self) -> bool:
        return bool(self.effort["stopped"] == Verdict.DIVERGED)

    def accuracies(self, seen: Seen | None) -> tuple[float, float] | tuple[None, None]:
        """By meters and by lamps."""
        if seen is None or self.diverged:
            return None, None
        return self.answers(seen).accuracies(seen.examples.labels)

    def extend_curve(self, seen: Seen) -> None:
        if (share := self.accuracies(seen)[0]) is not None:
            point = self.effort["presentations"], share
            if point not in self.curve[-1:]:
                self.curve.append(point)


class SoftwareRow(ComparedRow):
    """Takes activity or raw columns. Columns may be standardised, and get a rule's bias input."""

    standardiser: Standardiser | None = None

    def __init__(self, name: str, rule: str, learner: Learner, code: Bools) -> None:
        super().__init__(name, rule, code)
        self.learner = learner
        self._prepared: tuple[Examples, Examples] | None = None

    def prepared(self, examples: Examples) -> Examples:
        if examples.packed:
            return examples
        if not self._prepared or self._prepared[0] is not examples:
            columns = self.standardiser(examples) if self.standardiser else examples
            own_bias = isinstance(self.learner, Backprop)
            self._prepared = examples, columns if own_bias else columns.with_bias()
        return self._prepared[1]

    def learn_epoch(self, examples: Examples, scenario: Scenario) -> Examples:
        """In the operator's order, and with the operator's mistakes. Returns what was taught."""
        epoch = len(self.learner.errors)
        order, taught = lessons(scenario, examples.labels, len(self.code), epoch)
        if scenario.training.trainer_error_share:
            examples = replace(examples, labels=taught[np.argsort(order)])
        self.learner.learn_epoch(self.prepared(examples), order)
        return examples

    def answers(self, seen: Seen) -> Answers:
        parts = self.prepared(seen.examples).parts(_METERS_AT_ONCE // self.code.shape[1])
        return Answers.joined(
            Answers.of(self.learner.meters(x), self.code, x.labels) for x in parts
        )

    def trace(self) -> dict[str, Array]:
        return self.learner.trace.arrays()

    @property
    def effort(self) -> dict[str, Any]:
        learner = self.learner
        return {
            "weights": learner.weight_count,
            "epochs": len(learner.errors),
            "presentations": learner.presentations,
            "corrections": learner.corrections,
            "train_wall_s": learner.wall_s,
            "stopped": str(learner.verdict),
            "standardised": self.standardiser is not None,
        }


class PerceptronRow(SoftwareRow):
    """On A-units it follows the operator's schedule and margin, unless given its own.

    There it counts in microvolts, as the machine does, so that both meet the same ties.
    """

    learner: Perceptron

    def __init__(
        self,
        name: str,
        chosen: PerceptronSettings,
        scenario: Scenario,
        parts: Parts,
        examples: Examples,
    ) -> None:
        self._scenario, self._parts = scenario, parts
        self._scheduled = examples.packed and chosen.learning_rate is None
        self._unit = UV_PER_V if examples.packed else 1
        self.zero_start = chosen.start == "zero"
        training = self._scenario.training
        if examples.packed:
            margin_v = training.margin_v if chosen.margin is None else chosen.margin
            operators = {
                "learning_rate": _microvolts(chosen.learning_rate or self._scheduled_v(0)),
                "margin": _microvolts(margin_v),
                "epochs": chosen.epochs or max(training.epochs, 1),
            }
            chosen = chosen.model_copy(update=operators)
        inputs, wired = _linear_inputs(examples, parts.wired)
        learner = Perceptron(chosen, inputs, parts.code, wired, self._scenario.seed)
        if examples.packed:
            learner.clean_epochs = training.clean_epochs if training.stop_when_clean else None
        super().__init__(name, "perceptron", learner, parts.code)
        self.first_rate = learner.learning_rate

    def _scheduled_v(self, epoch: int) -> float:
        last = max(self._scenario.training.epochs - 1, 0)
        return max(learning_rate_v(self._scenario, self._parts, min(epoch, last)), 1 / UV_PER_V)

    def learn_epoch(self, examples: Examples, scenario: Scenario) -> Examples:
        if self._scheduled:
            self.learner.learning_rate = _microvolts(self._scheduled_v(len(self.learner.errors)))
        return super().learn_epoch(examples, scenario)

    def trace(self) -> dict[str, Array]:
        trace = super().trace()
        return trace | {"weights": trace["weights"] / self._unit}


def _microvolts(volts: float) -> float:
    return float(f"{volts * UV_PER_V:.12g}")  # whole, where binary fractions only nearly are


def _linear_inputs(examples: Examples, wired: Bools | None) -> tuple[Examples, Bools | None]:
    return (examples, wired) if examples.packed else (examples.with_bias(), None)


def software_rows(
    scenario: Scenario, parts: Parts, examples: Examples, only: Sequence[str] = ()
) -> list[SoftwareRow]:
    """The learners that the scenario asks for, or `only` these, sized for `examples`."""
    table = scenario.learners
    standard: dict[str, Any] = {
        "perceptron": table.perceptron,
        "lms": table.lms,
        "lms-full": table.lms,
        "gradient-descent": table.gradient_descent,
        "backprop": table.backprop,
    }
    if "lms" in table.rows and (parts.wired.all() or not examples.packed):
        del standard["lms-full"]
    rows: dict[str, Any] = {name: standard[name] for name in table.rows if name in standard}
    rows |= dict(table.named_variants())
    compared = []
    if only:
        rows = {name: (standard | rows)[name] for name in only}
    for name, chosen in rows.items():
        standardiser = Standardiser.called_for(chosen, examples)
        inputs = standardiser(examples) if standardiser else examples
        compared.append(row := _software_row(name, chosen, scenario, parts, inputs))
        row.standardiser = standardiser
    return compared


def _software_row(
    name: str, chosen: Section, scenario: Scenario, parts: Parts, examples: Examples
) -> SoftwareRow:
    code = parts.code
    inputs, wired = _linear_inputs(examples, None if name == "lms-full" else parts.wired)
    match chosen:
        case PerceptronSettings():
            return PerceptronRow(name, chosen, scenario, parts, examples)
        case BackpropSettings():
            network = Backprop(chosen, examples, len(code), scenario.seed)
            return SoftwareRow(name, "backprop", network, network.code)
        case LmsSettings():
            return SoftwareRow(name, "lms", Lms(chosen, inputs, code, wired), code)
        case GradientDescentSettings():
            descent = GradientDescent(chosen, inputs, code, wired)
            return SoftwareRow(name, "gradient-descent", descent, code)
    raise NotImplementedError(f"no learner takes {type(chosen).__name__} settings")
