"""The settings of what is done to the machine: training, faults and the pace of simulation."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from marki import limits
from marki.settings.fields import Section, setting


class Training(Section):
    """What the operator does."""

    procedure: Literal["error-correction", "forced", "spontaneous"] = setting(
        "error-correction",
        "error-correction reinforces after a wrong answer (the Rosenblatt rule); forced always"
        " reinforces the right answer; spontaneous reinforces whatever the machine answers",
        status="documented",
    )
    reinforcement: Literal["alpha", "gamma"] = setting(
        "alpha",
        "alpha turns the motors of firing A-units; gamma also turns the others back, so that"
        " each R-unit's total is conserved",
        status="assumed",
    )
    start: Literal["zero", "random"] = setting("zero", "Where the shafts start", status="assumed")
    start_spread: float = setting(
        0.1,
        "A random start lies within this of zero",
        unit="share of range_v",
        status="assumed",
        ge=0,
        le=1,
    )
    epochs: int = setting(30, "Passes over the training slides, at most", ge=0, le=limits.EPOCHS)
    stop_when_clean: bool = setting(True, "Stop once the epochs pass without a correction")
    clean_epochs: int = setting(
        1, "How many such epochs it takes, in a row; noise can make one a fluke", ge=1, le=1000
    )
    shuffle: bool = setting(True, "Show the slides in a new order each epoch")
    exposure_ms: float = setting(
        500.0,
        "From the slide change to reading the lamps",
        unit="ms",
        status="assumed",
        ge=1,
        le=3.6e6,
    )
    pulse_ms: float = setting(
        500.0,
        "How long the motors run for a correction in the first epoch",
        unit="ms",
        status="assumed",
        ge=0.001,
        le=6e5,
    )
    final_pulse_share: float = setting(
        0.03,
        "The pulse shortens geometrically to this by the last epoch; 1 keeps it constant",
        unit="share of pulse_ms",
        status="assumed",
        ideal=1.0,
        gt=0,
        le=1,
    )
    margin_v: float = setting(
        0.44,
        "A meter that is right by no more than this is corrected too",
        unit="V",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1e6,
    )
    trainer_error_share: float = setting(
        0.0,
        "Presentations at which the trainer teaches a wrong class",
        unit="share",
        status="assumed",
        ge=0,
        le=1,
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

    kind: FaultKind = setting(..., "What breaks")
    at_s: float = setting(0.0, "Machine time at which it breaks", unit="s", ge=0, le=1e11)
    after_training: bool = setting(False, "It breaks when training ends, before the scoring")
    for_s: float | None = setting(
        None, "Time until it is repaired; without this, never", unit="s", ge=1e-6, le=1e11
    )
    units: list[Annotated[int, Field(ge=0, le=limits.LEADS)]] | None = setting(
        None, "Numbers of the cells, leads, A-units or potentiometers that break"
    )
    fraction: float | None = setting(
        None, "A random share of them, in place of units", unit="share", ge=0, le=1
    )
    stuck: Literal["on", "off"] = setting("on", "How a stuck A-unit relay is stuck")
    brightness: float = setting(0.5, "What a dimming lamp dims to", unit="share", ge=0, le=1)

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
    checkpoint_s: float = setting(5.0, "Wall time between checkpoints", unit="s", ge=0, le=86_400)
    trace_values: int = setting(
        2**21,
        "Weights kept in the trace; past this its instants are thinned evenly",
        unit="values",
        ge=1,
        le=2**28,
    )
