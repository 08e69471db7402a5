"""The [learners] table: the software that `marki compare` sets beside the hardware."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from marki import limits
from marki.settings.fields import Section, setting

Activation = Literal["threshold", "piecewise-linear", "logistic", "tanh", "linear"]
Normalisation = Literal["none", "centre", "decorrelate", "equalise"]
Row = Literal["ideal", "perceptron", "lms", "lms-full", "gradient-descent", "backprop"]


class Perceptron(Section):
    """Rosenblatt's rule. It stops after an epoch without a correction."""

    learning_rate: float | None = setting(
        None, "Step of a correction. Unset: the hardware's schedule, or 1 on raw columns.", gt=0
    )
    margin: float | None = setting(
        None,
        "A sum nearer zero than this is corrected too. Unset: the hardware's, or 0 on raw columns.",
        ge=0,
    )
    start: Literal["zero", "random"] = setting(
        "zero", "Starting weights; random ones lie within one step of zero."
    )
    epochs: int | None = setting(
        None,
        "Most epochs. Unset: the hardware's limit, or up to 1,000 on raw columns.",
        ge=1,
        le=limits.EPOCHS,
    )


class GradientDescent(Section):
    """Batch gradient descent on the squared error of linear neurons."""

    learning_rate: float | None = setting(
        None, "Size of a step. Unset: one that is stable for the data.", gt=0
    )
    epochs: int | None = setting(
        None,
        "Most epochs. Unset: from 20 on a large set to 1,000 on a small one.",
        ge=1,
        le=limits.EPOCHS,
    )
    error_change: float = setting(
        0.001,
        "Stop once the error changes by less than this share, three epochs running.",
        ge=0,
        lt=1,
    )
    gradient_norm: float | None = setting(
        None, "Stop once the gradient over the whole set is shorter than this.", gt=0
    )


class Lms(GradientDescent):
    """The least-mean-square rule: gradient descent, one example at a time."""

    rate_decay: float | None = setting(
        None,
        "Each epoch's rate is divided by 1 + this x the presentations so far. "
        "Unset: a rate you give stays constant, and an automatic one decays.",
        ge=0,
    )


class Backprop(Lms):
    """Back-propagation through a fully connected network."""

    hidden: list[Annotated[int, Field(ge=1, le=limits.HIDDEN_NEURONS)]] = setting(
        [64], "Neurons in each hidden layer; [] for none.", max_length=limits.HIDDEN_LAYERS
    )
    activation: Activation = setting("tanh", "Activation of the hidden neurons.")
    slope: float = setting(1.0, "The slope a of the logistic activation.", gt=0)
    loss: Literal["cross-entropy", "squared"] = setting(
        "cross-entropy", "Cross-entropy has softmax outputs, or one logistic for two classes."
    )
    output_activation: Literal["piecewise-linear", "logistic", "tanh", "linear"] = setting(
        "tanh", "Activation of the output neurons under the squared loss."
    )
    target_offset: float = setting(
        0.05, "Targets lie this share of the output's range inside its ends.", ge=0, lt=0.5
    )
    batch_size: int = setting(1, "Examples per correction; 1 is online learning.", ge=1, lt=2**31)
    layer_rates: list[Annotated[float, Field(gt=0)]] | None = setting(
        None, "A learning rate per layer, output layer last, in place of learning_rate."
    )
    momentum: float = setting(0.0, "Share of the last change added to the next.", ge=0, lt=1)
    l2: float = setting(0.0, "Weight of the penalty |w|^2 / 2 (weight decay).", ge=0)
    l1: float = setting(0.0, "Weight of the penalty sum |w|.", ge=0)
    keep_input: float = setting(1.0, "Dropout: chance that an input takes part.", gt=0, le=1)
    keep_hidden: float = setting(
        1.0, "Dropout: chance that a hidden neuron takes part.", gt=0, le=1
    )
    average_masks: int | None = setting(
        None,
        "After dropout, predict by averaging this many masks. Unset: by scaling the signals.",
        ge=1,
        le=limits.DROPOUT_MASKS,
    )
    normalise: Normalisation = setting(
        "none", "How far to prepare the inputs; each step includes those before it."
    )

    @model_validator(mode="after")
    def _one_rate_per_layer(self) -> Self:
        layers = len(self.hidden) + 1
        if self.layer_rates is not None and len(self.layer_rates) != layers:
            raise ValueError(
                f"layer_rates needs {layers} rates, one per hidden layer and one for the "
                f"output, not {len(self.layer_rates)}"
            )
        return self


class Variants(Section):
    """Further rows, as [learners.variants.RULE.NAME]; each changes its rule's own table."""

    perceptron: dict[str, Perceptron] = setting({}, "Further perceptrons, by name.")
    gradient_descent: dict[str, GradientDescent] = setting({}, "Further descents, by name.")
    lms: dict[str, Lms] = setting({}, "Further LMS learners, by name.")
    backprop: dict[str, Backprop] = setting({}, "Further networks, by name.")


class Learners(Section):
    """The software learners of `marki compare`."""

    inputs: Literal["a-units", "columns"] = setting(
        "a-units", "What they learn from: the hardware's activity, or a table's raw columns."
    )
    rows: list[Row] = setting(
        ["ideal", "perceptron", "lms", "lms-full", "backprop"],
        "What stands beside the hardware; lms-full appears only where it differs from lms.",
    )
    novikoff: bool = setting(True, "Set Novikoff's bound beside the perceptron's corrections.")
    perceptron: Perceptron = Field(default_factory=Perceptron)
    gradient_descent: GradientDescent = Field(default_factory=GradientDescent)
    lms: Lms = Field(default_factory=Lms)
    backprop: Backprop = Field(default_factory=Backprop)
    variants: Variants = Field(default_factory=Variants)

    @model_validator(mode="before")
    @classmethod
    def _variants_inherit(cls, table: Any) -> Any:
        try:
            variants = {
                rule: {name: table.get(rule, {}) | changes for name, changes in named.items()}
                for rule, named in table["variants"].items()
            }
        except (AttributeError, KeyError, TypeError):
            return table  # no variants, or a misshapen table that validation will name
        return table | {"variants": variants}
