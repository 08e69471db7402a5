"""The [learners] table: the software that `marki compare` sets beside the hardware."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from marki import limits
from marki.errors import suggestion
from marki.settings.fields import Need, Section, Setup, setting, where

Activation = Literal["threshold", "piecewise-linear", "logistic", "tanh", "linear"]
Scaling = Literal["auto", "none", "standardise"]
Normalisation = Literal[Scaling, "centre", "decorrelate", "equalise"]
Row = Literal[
    "ideal", "ideal-tuned", "perceptron", "hardware-lms", "dialled-in",
    "lms", "lms-full", "gradient-descent", "backprop",
]  # fmt: skip

_RAW = Need(
    'with learners.inputs = "columns", for none and standardise',
    lambda setup: (
        setup.scenario.learners.inputs == "columns"
        or setup.table.normalise not in get_args(Scaling)
    ),
)
_HIDDEN = Need("with a hidden layer", lambda setup: bool(setup.table.hidden))


def _has_logistic(setup: Setup) -> bool:
    network = setup.table
    inside = bool(network.hidden) and network.activation == "logistic"
    return inside or (network.loss, network.output_activation) == ("squared", "logistic")


_SCALING = (
    "standardise gives each raw column mean 0 and deviation 1; auto does so if some column is far"
    " from unit size and no rate is given"
)


class PerceptronSettings(Section):
    """Rosenblatt's rule. It stops after an epoch without a correction."""

    learning_rate: float | None = setting(
        None,
        "Step of a correction. Unset: the hardware's schedule, or 1 on raw columns",
        gt=0,
        le=1e6,
    )
    margin: float | None = setting(
        None,
        "A sum that is right by no more than this is corrected too. "
        "Unset: the hardware's margin, or 0 on raw columns",
        within=(0, 1e6),
    )
    start: Literal["zero", "random"] = setting(
        "zero", "Starting weights; random ones lie within one step of zero."
    )
    epochs: int | None = setting(
        None,
        "Most epochs. Unset: the hardware's limit, or up to 1,000 on raw columns",
        within=(1, limits.EPOCHS),
    )
    normalise: Scaling = setting("auto", _SCALING, needs=[_RAW])


class GradientDescentSettings(Section):
    """Batch gradient descent on the squared error of linear neurons."""

    learning_rate: float | None = setting(
        None,
        "Size of a step. Unset: one that is stable for the data",
        gt=0,
        le=1e6,
        needs=[
            Need("without layer_rates", lambda setup: not getattr(setup.table, "layer_rates", None))
        ],
    )
    epochs: int | None = setting(
        None,
        "Most epochs. Unset: from 20 on a large set to 1,000 on a small one",
        within=(1, limits.EPOCHS),
    )
    error_change: float = setting(
        0.001,
        "Stop once the error changes by less than this share, for 3 epochs and 600 presentations",
        ge=0,
        lt=1,
    )
    gradient_norm: float | None = setting(
        None, "Stop once the gradient over the whole set is shorter than this", gt=0
    )
    normalise: Scaling = setting("auto", _SCALING, needs=[_RAW])


class LmsSettings(GradientDescentSettings):
    """The least-mean-square rule: gradient descent, one example at a time."""

    rate_decay: float | None = setting(
        None,
        "Each epoch's rate is divided by 1 + this x the presentations so far. "
        "Unset: a rate you give stays constant, and an automatic one decays",
        within=(0, 1e6),
    )


class BackpropSettings(LmsSettings):
    """Back-propagation through a fully connected network."""

    hidden: list[Annotated[int, Field(ge=1, le=limits.HIDDEN_NEURONS)]] = setting(
        [64], "Neurons in each hidden layer; [] for none", max_length=limits.HIDDEN_LAYERS
    )
    activation: Activation = setting("tanh", "Activation of the hidden neurons.", needs=[_HIDDEN])
    slope: float = setting(
        1.0,
        "The slope a of the logistic activation",
        gt=0,
        le=1e6,
        needs=[Need("with a logistic activation", _has_logistic)],
    )
    loss: Literal["cross-entropy", "squared"] = setting(
        "cross-entropy", "Cross-entropy has softmax outputs, or one logistic for two classes."
    )
    output_activation: Literal["piecewise-linear", "logistic", "tanh", "linear"] = setting(
        "tanh",
        "Activation of the output neurons under the squared loss.",
        needs=[where("loss", "squared")],
    )
    target_offset: float = setting(
        0.05, "Targets lie this share of the output's range inside its ends", ge=0, lt=0.5
    )
    batch_size: int = setting(1, "Examples per correction; 1 is online learning", ge=1, lt=2**31)
    layer_rates: list[Annotated[float, Field(gt=0, le=1e6)]] | None = setting(
        None, "A learning rate per layer, output layer last, in place of learning_rate."
    )
    momentum: float = setting(0.0, "Share of the last change added to the next", ge=0, lt=1)
    l2: float = setting(0.0, "Weight of the penalty |w|^2 / 2 (weight decay)", within=(0, 1e6))
    l1: float = setting(0.0, "Weight of the penalty sum |w|", within=(0, 1e6))
    keep_input: float = setting(1.0, "Dropout: chance that an input takes part", gt=0, le=1)
    keep_hidden: float = setting(
        1.0, "Dropout: chance that a hidden neuron takes part", gt=0, le=1, needs=[_HIDDEN]
    )
    average_masks: int | None = setting(
        None,
        "After dropout, predict by averaging this many masks. Unset: by scaling the signals",
        within=(1, limits.DROPOUT_MASKS),
        needs=[
            Need("with dropout", lambda setup: setup.table.keep_input * setup.table.keep_hidden < 1)
        ],
    )
    normalise: Normalisation = setting(  # type: ignore[assignment]
        "auto",
        f"{_SCALING}. Of centre, decorrelate and equalise, each includes those before it",
        needs=[_RAW],
    )


def _keys_of(rule: type[Section]) -> BeforeValidator:
    def check(table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in rule.model_fields:
                hint = suggestion(str(key), rule.model_fields).rstrip(".")
                raise ValueError(f"{key} is not a setting. {hint}")
        return table

    return BeforeValidator(check)


class Variants(Section):
    """Further rows. [learners.variants.RULE.NAME] holds what differs from [learners.RULE]."""

    perceptron: dict[str, Annotated[PerceptronSettings, _keys_of(PerceptronSettings)]] = setting(
        {}, "Further perceptrons, by name", max_length=limits.VARIANTS
    )
    gradient_descent: dict[
        str, Annotated[GradientDescentSettings, _keys_of(GradientDescentSettings)]
    ] = setting({}, "Further descents, by name", max_length=limits.VARIANTS)
    lms: dict[str, Annotated[LmsSettings, _keys_of(LmsSettings)]] = setting(
        {}, "Further LMS learners, by name", max_length=limits.VARIANTS
    )
    backprop: dict[str, Annotated[BackpropSettings, _keys_of(BackpropSettings)]] = setting(
        {}, "Further networks, by name", max_length=limits.VARIANTS
    )

    @field_serializer("*")
    def _differences_only(self, named: dict[str, Section]) -> dict[str, Any]:
        # Spelled out, a variant's defaults would hide what it inherits.
        return {
            name: changes.model_dump(exclude_unset=True, exclude_none=True)
            for name, changes in named.items()
        }


class Learners(Section):
    """The software learners of `marki compare`."""

    inputs: Literal["a-units", "columns"] = setting(
        "a-units", "What they learn from: the hardware's activity, or a table's raw columns."
    )
    rows: list[Row] = setting(
        [row for row in get_args(Row) if row != "gradient-descent"],
        "What stands beside the hardware. A row that would repeat another is left out",
    )
    seeds: int = setting(
        1,
        "Repeat it all with so many seeds, for paired intervals",
        within=(1, limits.COMPARED_SEEDS),
    )
    novikoff: bool = setting(True, "Set Novikoff's bound beside the perceptron's corrections.")
    perceptron: PerceptronSettings = Field(default_factory=PerceptronSettings)
    gradient_descent: GradientDescentSettings = Field(default_factory=GradientDescentSettings)
    lms: LmsSettings = Field(default_factory=LmsSettings)
    backprop: BackpropSettings = Field(default_factory=BackpropSettings)
    variants: Variants = Field(default_factory=Variants)

    def named_variants(self) -> Iterator[tuple[str, Section]]:
        """Each variant's name and its full settings."""
        for rule, named in self.variants:
            for name, changes in named.items():
                yield (
                    name,
                    getattr(self, rule).model_copy(update=changes.model_dump(exclude_unset=True)),
                )

    @model_validator(mode="after")
    def _variants_have_their_own_names(self) -> Self:
        taken = {"hardware", *get_args(Row)}
        for name, _ in self.named_variants():
            # They name files, too.
            if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
                raise ValueError(
                    f"name the variant {name!r:.60} with up to 40 letters, digits and inner - or _"
                )
            if name.lower() in taken:
                raise ValueError(f"there is already a row called {name}. Rename the variant")
            taken.add(name.lower())
        return self

    @model_validator(mode="after")
    def _one_rate_per_layer(self) -> Self:
        for name, chosen in (("backprop", self.backprop), *self.named_variants()):
            if isinstance(chosen, BackpropSettings) and chosen.layer_rates is not None:
                needed, given = len(chosen.hidden) + 1, len(chosen.layer_rates)
                if needed != given:
                    raise ValueError(
                        f"layer_rates of {name} needs a rate for each hidden layer and one for "
                        f"the output: {needed}, not {given}"
                    )
        return self
