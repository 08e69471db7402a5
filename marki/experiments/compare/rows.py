"""The rows of a comparison: machines and software learners, made to answer in one way."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.hardware.banks import weights_sha256
from marki.hardware.codes import lamps_right, nearest_class
from marki.hardware.device import UV_PER_V
from marki.learners.backprop import Backprop
from marki.learners.examples import Examples
from marki.learners.learner import Learner, Verdict
from marki.learners.least_squares import GradientDescent, Lms
from marki.learners.normalisation import Standardiser
from marki.learners.perceptron import Perceptron
from marki.settings import learners as settings
from marki.settings.fields import Section
from marki.training.schedule import learning_rate_v
from marki.training.scoring import examine
from marki.training.trainer import Trainer


class Seen(NamedTuple):
    """Slides as one machine saw them."""

    meter_v: Floats
    examples: Examples  # what the software is given: the A-units' activity, or raw columns


def look(trainer: Trainer, light: Bytes, labels: Ints, columns: Floats | None) -> Seen:
    """Show slides to a twin of the trainer's machine."""
    raw = trainer.scenario.learners.inputs == "columns"
    on_switches = trainer.stimuli.recipe.on_switches
    needs = trainer.scenario, trainer.parts, trainer.machine, light
    tape = examine(*needs, on_switches=on_switches, keep_activity=not raw)
    if raw and columns is not None:
        return Seen(tape.meter_v, Examples.of_columns(columns, labels))
    return Seen(tape.meter_v, Examples(tape.activity, labels, trainer.parts.wired.shape[1]))


class ComparedRow(ABC):
    def __init__(self, name: str, rule: str, code: Bools) -> None:
        self.name, self.rule, self.code = name, rule, code
        self.curve: list[tuple[int, float]] = []  # presentations, accuracy by meters

    @abstractmethod
    def meters(self, seen: Seen) -> Floats: ...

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
        meters, labels = self.meters(seen), seen.examples.labels
        by_meters = nearest_class(meters, self.code) == labels
        return float(by_meters.mean()), float(lamps_right(meters, self.code[labels]).mean())

    def extend_curve(self, seen: Seen) -> None:
        if (accuracy := self.accuracies(seen)[0]) is not None:
            point = self.effort["presentations"], accuracy
            self.curve += [point] * (point not in self.curve[-1:])


class MachineRow(ComparedRow):
    def __init__(self, name: str, trainer: Trainer) -> None:
        super().__init__(name, "machine", trainer.parts.code)
        self.trainer = trainer

    def meters(self, seen: Seen) -> Floats:
        return seen.meter_v

    def trace(self) -> dict[str, Array]:
        probe, machine = self.trainer.simulation.probe, self.trainer.machine
        rows = probe.spec[0]["rows"]
        now_uv = machine.pots.wiper_uv[probe.r_unit, probe.a_unit]
        return {
            "presentations": np.append(probe.presentation[:rows], self.effort["presentations"]),
            "weights": np.vstack([probe.wiper_uv[:rows], now_uv]) / UV_PER_V,
            "followed": probe.r_unit * self.trainer.parts.wired.shape[1] + probe.a_unit,
        }

    @property
    def effort(self) -> dict[str, Any]:
        trainer, clock = self.trainer, self.trainer.machine.clock[0]
        return {
            "weights": len(trainer.parts.motor_gain),
            "epochs": len(trainer.epochs),
            "presentations": int(clock["presentations"]),
            "corrections": int(clock["corrections"]),
            "train_wall_s": trainer.wall_s,
            "stopped": str(Verdict.CLEAN_EPOCH if trainer.stopped_clean else Verdict.EPOCH_LIMIT),
            "machine_time_s": int(clock["now_us"]) / 1e6,
            "weights_sha256": weights_sha256(trainer.machine, trainer.parts),
        }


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

    def learn_epoch(self, examples: Examples, order: Ints) -> None:
        self.learner.learn_epoch(self.prepared(examples), order)

    def meters(self, seen: Seen) -> Floats:
        return self.learner.meters(self.prepared(seen.examples))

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
        self, name: str, chosen: settings.Perceptron, trainer: Trainer, examples: Examples
    ) -> None:
        self._scenario, self._parts = trainer.scenario, (parts := trainer.parts)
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

    def learn_epoch(self, examples: Examples, order: Ints) -> None:
        if self._scheduled:
            self.learner.learning_rate = _microvolts(self._scheduled_v(len(self.learner.errors)))
        super().learn_epoch(examples, order)

    def trace(self) -> dict[str, Array]:
        trace = super().trace()
        return trace | {"weights": trace["weights"] / self._unit}


def _microvolts(volts: float) -> float:
    return float(f"{volts * UV_PER_V:.12g}")  # whole, where binary fractions only nearly are


def _linear_inputs(examples: Examples, wired: Bools | None) -> tuple[Examples, Bools | None]:
    return (examples, wired) if examples.packed else (examples.with_bias(), None)


def software_rows(trainer: Trainer, examples: Examples) -> list[SoftwareRow]:
    """The learners that the scenario asks for, sized for `examples`."""
    table, parts = trainer.scenario.learners, trainer.parts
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
    for name, chosen in rows.items():
        standardiser = Standardiser.called_for(chosen, examples)
        inputs = standardiser(examples) if standardiser else examples
        compared.append(compared_row := _software_row(name, chosen, trainer, inputs))
        compared_row.standardiser = standardiser
    return compared


def _software_row(name: str, chosen: Section, trainer: Trainer, examples: Examples) -> SoftwareRow:
    code = trainer.parts.code
    inputs, wired = _linear_inputs(examples, None if name == "lms-full" else trainer.parts.wired)
    match chosen:
        case settings.Perceptron():
            return PerceptronRow(name, chosen, trainer, examples)
        case settings.Backprop():
            network = Backprop(chosen, examples, len(code), trainer.scenario.seed)
            return SoftwareRow(name, "backprop", network, network.code)
        case settings.Lms():
            return SoftwareRow(name, "lms", Lms(chosen, inputs, code, wired), code)
        case settings.GradientDescent():
            descent = GradientDescent(chosen, inputs, code, wired)
            return SoftwareRow(name, "gradient-descent", descent, code)
    raise NotImplementedError(f"no learner takes {type(chosen).__name__} settings")
