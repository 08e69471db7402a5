"""The machine and the three learners as scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.errors import MarkiError
from marki.hardware.codes import nearness
from marki.hardware.simulation import Simulation
from marki.learners.backprop import Backprop
from marki.learners.examples import Examples
from marki.learners.learner import Learner, Verdict, one_per_class
from marki.learners.least_squares import Lms
from marki.learners.normalisation import Standardiser
from marki.learners.perceptron import Perceptron
from marki.settings.hardware import MachineSettings, PatchboardSettings
from marki.settings.learners import (
    BackpropSettings,
    LmsSettings,
    PerceptronSettings,
)
from marki.settings.loading import load_scenario
from marki.settings.operation import Training
from marki.settings.unused import refuse, unused_on
from marki.stimuli import from_arrays, prepare, unvaried, vary
from marki.training.building import build_parts
from marki.training.scoring import look
from marki.training.trainer import Trainer

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ImportError('The estimators need scikit-learn: pip install "marki[sklearn]"') from error

_PERCEPTRON, _LMS, _BACKPROP = PerceptronSettings(), LmsSettings(), BackpropSettings()
_MACHINE, _BOARD, _TRAINING = MachineSettings(), PatchboardSettings(), Training()
_REAL = (np.float64, np.float32)


# A dataclass writes the __init__ that scikit-learn asks for: it stores its parameters, untouched.
@dataclass(kw_only=True, eq=False, repr=False)
class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    random_state: Any = 1

    def decision_function(self, X: Any) -> Floats:
        """A score per class; for two classes one score, above zero for the second."""
        check_is_fitted(self)
        scores = self._scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(self.classes_[self._scores(X).argmax(axis=1)])

    def _scores(self, X: Any) -> Floats:
        raise NotImplementedError

    def _labels(self, y: Array) -> Ints:
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise MarkiError("y holds one class. A classifier needs at least two.")
        return labels

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


@dataclass(kw_only=True, eq=False, repr=False)
class _Software(_Classifier):
    """Parameters are those of the rule's [learners] table. The fitted learner is `learner_`."""

    shuffle: bool = True
    normalise: str = _LMS.normalise

    _rule: ClassVar[str]

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=_REAL)
        chosen, labels, seed = self._settings(), self._labels(y), self._seed()
        self.standardiser_ = Standardiser.called_for(chosen, Examples.of_columns(X, labels))
        examples = self._examples(X, labels)
        learner = self._learner(chosen, examples, one_per_class(len(self.classes_)), seed)
        learner.trace.keep_ends_only()
        learner.fit(examples, shuffle=self.shuffle, seed=seed)
        if learner.verdict == Verdict.DIVERGED:
            raise MarkiError(
                f"{type(self).__name__} diverged in epoch {len(learner.errors)}. "
                "Lower learning_rate or leave it unset, or scale the inputs."
            )
        self.learner_, self.n_iter_ = learner, len(learner.errors)
        self.loss_curve_, self.stopped_ = learner.errors, str(learner.verdict)
        return self

    def _learner(self, chosen: Any, examples: Examples, code: Bools, seed: int) -> Learner:
        raise NotImplementedError

    def _settings(self) -> Any:
        """Check the parameters as a scenario's would be."""
        own = {k: v for k, v in self.get_params().items() if k not in ("shuffle", "random_state")}
        return getattr(load_scenario({}, {f"learners.{self._rule}": own}).learners, self._rule)

    def _examples(self, X: Floats, labels: Ints) -> Examples:
        examples = Examples.of_columns(X, labels)
        return self.standardiser_(examples) if self.standardiser_ else examples

    def _meters(self, X: Any) -> Floats:
        X = validate_data(self, X, dtype=_REAL, reset=False)
        return self.learner_.meters(self._examples(X, np.zeros(len(X), int)))

    def _scores(self, X: Any) -> Floats:
        meters = self._meters(X)
        return np.hstack([-meters, meters]) if meters.shape[1] == 1 else meters


class _Linear(_Software):
    def _examples(self, X: Floats, labels: Ints) -> Examples:
        return super()._examples(X, labels).with_bias()

    @property
    def intercept_(self) -> Floats:
        return self._weights[:, 0]

    @property
    def coef_(self) -> Floats:
        return self._weights[:, 1:]

    @property
    def _weights(self) -> Floats:
        weights = self.learner_.weights
        return self.standardiser_.on_raw_columns(weights) if self.standardiser_ else weights


@dataclass(kw_only=True, eq=False, repr=False)
class PerceptronClassifier(_Linear):
    """Rosenblatt's rule, one neuron per class."""

    _rule = "perceptron"

    learning_rate: float | None = 1.0
    margin: float = 0.0
    start: str = _PERCEPTRON.start
    epochs: int | None = _PERCEPTRON.epochs

    def _learner(self, chosen: Any, examples: Examples, code: Bools, seed: int) -> Learner:
        return Perceptron(chosen, examples, code, seed=seed)


@dataclass(kw_only=True, eq=False, repr=False)
class _Descending(_Software):
    learning_rate: float | None = _LMS.learning_rate
    rate_decay: float | None = _LMS.rate_decay
    epochs: int | None = _LMS.epochs
    error_change: float = _LMS.error_change
    gradient_norm: float | None = _LMS.gradient_norm


@dataclass(kw_only=True, eq=False, repr=False)
class LmsClassifier(_Linear, _Descending):
    """The least-mean-square rule, one linear neuron per class, taught +1 and -1."""

    _rule = "lms"

    def _learner(self, chosen: Any, examples: Examples, code: Bools, seed: int) -> Learner:
        return Lms(chosen, examples, code)


@dataclass(kw_only=True, eq=False, repr=False)
class BackpropClassifier(_Descending):
    """A feed-forward network trained by back-propagation."""

    _rule = "backprop"

    hidden: Sequence[int] = tuple(_BACKPROP.hidden)
    activation: str = _BACKPROP.activation
    slope: float = _BACKPROP.slope
    loss: str = _BACKPROP.loss
    output_activation: str = _BACKPROP.output_activation
    target_offset: float = _BACKPROP.target_offset
    batch_size: int = _BACKPROP.batch_size
    layer_rates: Sequence[float] | None = _BACKPROP.layer_rates
    momentum: float = _BACKPROP.momentum
    l2: float = _BACKPROP.l2
    l1: float = _BACKPROP.l1
    keep_input: float = _BACKPROP.keep_input
    keep_hidden: float = _BACKPROP.keep_hidden
    average_masks: int | None = _BACKPROP.average_masks

    @available_if(lambda self: self.loss == "cross-entropy")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The outputs. Trained toward targets `target_offset` inside 0 and 1, they stay there."""
        check_is_fitted(self)
        outputs: Floats = (self._scores(X) + 0.5).clip(0, 1)
        return outputs

    def _learner(self, chosen: Any, examples: Examples, code: Bools, seed: int) -> Learner:
        return Backprop(chosen, examples, len(code), seed)


@dataclass(kw_only=True, eq=False, repr=False)
class MarkIClassifier(_Classifier):
    """The simulated machine.

    Rows (sample, feature) are set on the stimulus switches as bars. Pictures (sample, row,
    column), or rows that `image_shape` folds into pictures, go before the camera. `settings`
    takes any other setting by its dotted key, such as {"potentiometers.backlash_deg": 2}.
    """

    preset: str = _MACHINE.preset
    ideal: bool = _MACHINE.ideal
    wiring: str = _BOARD.wiring
    association_units: int = _BOARD.association_units
    excitatory: int = _BOARD.excitatory
    inhibitory: int = _BOARD.inhibitory
    threshold: int = _BOARD.threshold
    window_cells: int = _BOARD.window_cells
    epochs: int = _TRAINING.epochs
    image_shape: Sequence[int] | None = None
    settings: Mapping[str, Any] | None = None

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, allow_nd=True)
        labels = self._labels(y)
        board = ("wiring", "association_units", "excitatory", "inhibitory", "threshold")
        overrides = {
            "seed": self._seed(),
            "machine": {"preset": self.preset, "ideal": self.ideal},
            "patchboard": {key: getattr(self, key) for key in (*board, "window_cells")},
            "training.epochs": self.epochs,
        }
        self.scenario_ = scenario = load_scenario({}, overrides | dict(self.settings or {}))
        for key in sorted(
            unvaried(scenario.data).model_dump(exclude_defaults=True).keys() - {"seed"}
        ):
            raise MarkiError(f"data.{key} has no effect here, since fit is given the data.")
        camera, classes = scenario.camera, [str(name) for name in self.classes_]
        stimuli = from_arrays(
            self._folded(X), labels, classes, framing=camera.framing, side=camera.side_cells
        )
        refuse(unused_on(scenario, on_switches=stimuli.recipe.on_switches, classes=len(classes)))
        stimuli = vary(stimuli, scenario.data)
        trainer = Trainer(scenario, stimuli, build_parts(scenario, stimuli))
        trainer.train()
        self.recipe_, self.parts_, self.n_iter_ = stimuli.recipe, trainer.parts, len(trainer.epochs)
        self.state_ = trainer.simulation.state()
        return self

    def _folded(self, X: Array) -> Array:
        if self.image_shape is None:
            return X
        if X[0].size != np.prod(self.image_shape):
            raise MarkiError(
                f"image_shape is {self.image_shape}, but a row has {X[0].size} values."
            )
        return X.reshape(len(X), *self.image_shape)

    def _scores(self, X: Any) -> Floats:
        """Each sample gets a settled look of its own, so no ghost of its neighbour sways it."""
        X = validate_data(self, X, allow_nd=True, reset=False)
        switches, light = self.recipe_.on_switches, prepare(self.recipe_, self._folded(X))
        machine = Simulation(self.scenario_, self.parts_, on_switches=switches, state=self.state_)
        return nearness(look(machine, light, settled=True).meter_v, self.parts_.code)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
