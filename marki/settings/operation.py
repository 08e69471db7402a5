"""The settings of what is done to the machine: training, faults and the pace of simulation."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from marki import limits
from marki.settings.fields import ON_PICTURES, Location, Need, Section, assumed, setting, where

LONGEST_PULSE_MS = 6e5

_CORRECTING = where("procedure", "error-correction")
_NOT_CAPPED = Need(
    f"{ON_PICTURES.words}, if it is of the photocells or their light",
    lambda setup: ON_PICTURES.met(setup) or not setup.table.kind.endswith(("photocell", "lamp")),
)

LearnerOrFile = Annotated[
    Annotated[str, Field(pattern=r"^[\w-]+$")] | Location, Field(union_mode="left_to_right")
]


class Training(Section):
    """What the operator does."""

    procedure: Literal["error-correction", "forced", "spontaneous", "lms"] = setting(
        "error-correction",
        "error-correction reinforces after a wrong answer (the Rosenblatt rule); forced always"
        " reinforces the right answer; spontaneous reinforces whatever the machine answers; lms"
        " drives each meter toward a target (Widrow and Hoff; never documented for the Mark I)",
        status="documented",
    )
    reinforcement: Literal["alpha", "gamma"] = assumed(
        "alpha",
        "alpha turns the motors of firing A-units; gamma also turns the others back, so that"
        " each R-unit's total is conserved",
    )
    start: Literal["zero", "random"] = assumed("zero", "Where the shafts start")
    start_spread: float = assumed(
        0.1,
        "A random start lies within this of zero",
        "share of range_v",
        (0, 1),
        needs=[where("start", "random")],
    )
    dial_in: LearnerOrFile | None = assumed(
        None,
        "Weights for the motors to set before any training: those of lms, perceptron or"
        " gradient-descent, of a variant of one, or in a CSV file",
    )
    epochs: int = setting(30, "Passes over the training slides, at most", within=(0, limits.EPOCHS))
    stop_when_clean: bool = setting(True, "Stop once the epochs pass without a correction")
    clean_epochs: int = setting(
        1,
        "How many such epochs it takes, in a row; noise can make one a fluke",
        within=(1, 1000),
        needs=[_CORRECTING, where("stop_when_clean", True)],
    )
    shuffle: bool = setting(True, "Show the slides in a new order each epoch")
    exposure_ms: float = assumed(
        500.0, "From the slide change to reading the lamps", "ms", (1, 3.6e6)
    )
    pulse_ms: float | None = assumed(
        None,
        "How long the motors run for a correction in the first epoch. Unset: 500, or longer for"
        " a motor that is very slow to start",
        "ms",
        (0.001, LONGEST_PULSE_MS),
    )
    final_pulse_share: float | None = assumed(
        None,
        "The pulse shortens geometrically to this by the last epoch; 1 keeps it constant. Unset:"
        " 0.03, or as much more as the motor needs to turn both ways",
        "share of pulse_ms",
        ideal=1.0,
        gt=0,
        le=1,
    )
    margin_v: float = assumed(
        0.44,
        "A meter that is right by no more than this is corrected too",
        "V",
        (0, 1e6),
        ideal=0.0,
        needs=[_CORRECTING],
    )
    lms_target_v: float | None = assumed(
        None,
        "What the meters should read, plus or minus. Unset: one that suits the machine's size",
        "V",
        (1e-3, 1e6),
        needs=[where("procedure", "lms")],
    )
    lms_rate: float | None = assumed(
        None,
        "The step asked of each motor, per volt of its meter's error. Unset: as the software LMS"
        " chooses it, falling from epoch to epoch",
        gt=0,
        le=1e6,
        needs=[where("procedure", "lms")],
    )
    trainer_error_share: float = assumed(
        0.0,
        "Presentations at which the trainer teaches a wrong class",
        "share",
        (0, 1),
        needs=[
            Need("where there is a trainer", lambda setup: setup.table.procedure != "spontaneous")
        ],
    )


FaultKind = Literal[
    "dead-photocell",
    "stuck-on-photocell",
    "pulled-lead",
    "stuck-relay",
    "seized-motor",
    "open-wiper",
    "dimming-lamp",
]


class Fault(Section):
    """Something that breaks. A scenario may have any number of these tables."""

    kind: FaultKind = setting(..., "What breaks", needs=[_NOT_CAPPED])
    at_s: float = setting(0.0, "Machine time at which it breaks", "s", (0, 1e11))
    after_training: bool = setting(False, "It breaks when training ends, before the scoring")
    for_s: float | None = setting(
        None, "Time until it is repaired; without this, never", "s", (1e-6, 1e11)
    )
    units: list[Annotated[int, Field(ge=0, le=limits.LEADS)]] | None = setting(
        None, "Numbers of the cells, leads, A-units or potentiometers that break"
    )
    fraction: float | None = setting(
        None, "A random share of them, in place of units", "share", (0, 1)
    )
    stuck: Literal["on", "off"] = setting(
        "on", "How a stuck A-unit relay is stuck", needs=[where("kind", "stuck-relay")]
    )
    brightness: float = setting(
        0.5, "What a dimming lamp dims to", "share", (0, 1), needs=[where("kind", "dimming-lamp")]
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        named = (self.units is not None) + (self.fraction is not None)
        if self.kind == "dimming-lamp" and named:
            raise ValueError("there is one lamp: give brightness, not units or fraction")
        if self.kind != "dimming-lamp" and named != 1:
            raise ValueError(f"a {self.kind} fault needs either units or fraction")
        if self.after_training and (self.at_s or self.for_s):
            raise ValueError("after_training goes without at_s and for_s")
        return self


class SimulationSettings(Section):
    """How the simulator works. Nothing here changes a result."""

    fast_forward: bool = setting(
        True, "While nothing else is due, run many presentations as one event"
    )
    checkpoint_s: float = setting(5.0, "Wall time between checkpoints", "s", (0, 86_400))
    trace_values: int = setting(
        2**21,
        "Weights kept in the trace; past this its instants are thinned evenly",
        "values",
        (1, 2**28),
    )
