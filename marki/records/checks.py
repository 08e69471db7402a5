"""What the files of a run folder must hold. Each check raises ValueError, and names the cause."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, ValidationError, model_validator

from marki import limits
from marki.common.arrays import Array, Bools, expect
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.hardware.codes import Answers
from marki.hardware.parts import Parts
from marki.hardware.rules import Procedure
from marki.hardware.tape import OWN_SLIDES
from marki.records.log import Log
from marki.stimuli.slides import Recipe, Slides

Count = Annotated[int, Field(ge=0, lt=2**62)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0, lt=2**62 / 1e6)]

_LATEST_US = 2**62
_HUGE = 1e12  # beyond any setting or bench data, and far from overflowing


class Document(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def read(cls, text: str) -> Any:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise ValueError(f"{place}: {problem['msg']}".lstrip(": ")) from None


class Versioned(Document):
    format: Count


class Manifest(Versioned):
    """run.json"""

    model: Count
    software: dict[str, str]
    recipe: Recipe
    has_test: bool
    notes: list[str]
    sha256: dict[str, str]
    comparison: bool = False
    settings: dict[str, Any] | None = None  # in format 1, only scenario.toml has them


class _Finding(Document):
    model_config = ConfigDict(extra="forbid")

    name: str
    evidence: str
    advice: str
    remedies: list[dict[str, Any]]
    gains: list[float] = Field(default_factory=list)

    @model_validator(mode="after")
    def _a_gain_each(self) -> Self:
        require(len(self.gains) in (0, len(self.remedies)), "a remedy lacks its gain")
        return self


class Summary(Document):
    """summary.json"""

    title: str
    classes: list[str]
    train_accuracy: Share
    train_lamp_accuracy: Share
    test_accuracy: Share | None
    test_lamp_accuracy: Share | None
    epochs: Count
    presentations: Count
    corrections: Count
    machine_time_s: Seconds
    train_wall_s: Seconds
    learning_rate: float
    a_units: Count
    r_units: Count
    potentiometers: Count
    journal_entries_not_reached: Count
    weights_sha256: str
    conclusion: str = ""
    diagnosis: list[_Finding]


class _Bits(Document):
    first: Count
    bits: Base64Bytes


class _Entry(Document):
    time_us: Count
    kind: str
    units: list[Annotated[int, Field(ge=0, le=limits.LEADS)]] | _Bits
    value: float
    weights: Base64Bytes = b""


class Journal(Document):
    entries: list[_Entry]


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def check_recipe(recipe: Recipe) -> None:
    require(2 <= recipe.side <= limits.RETINA_SIDE, "side is out of range")
    require(0.1 <= recipe.size <= 1, "size is out of range")
    require(len(recipe.features) == len(recipe.low) == len(recipe.high), "a feature lacks its bar")
    require(recipe.on_switches == bool(recipe.features), "the framing does not fit the features")


def check_board(board: Board, code: Bools, recipe: Recipe) -> None:
    cells = recipe.side**2
    require(board.side == recipe.side, "it does not agree with run.json")
    expect("code", code, "b", (len(recipe.classes), None))
    expect("threshold", board.threshold, "i", (None,), -limits.LEADS, limits.LEADS)
    a_units, r_units, leads = len(board.threshold), code.shape[1], board.lead_cell.size
    require(a_units and r_units, "the machine has no units")
    expect("r_unit", board.r_unit, "i", (a_units,), EVERY_R_UNIT, r_units - 1)
    expect("lead_cell", board.lead_cell, "i", (leads,), 0, cells - 1)
    expect("lead_unit", board.lead_unit, "i", (leads,), 0, a_units - 1)
    expect("lead_sign", board.lead_sign, "i", (leads,), -1, 1)
    require(r_units == 1 or len(set(board.r_unit == EVERY_R_UNIT)) == 1, "r_unit is of two kinds")


def check_parts(parts: Parts) -> None:
    cells, r_units = parts.board.side**2, parts.code.shape[1]
    for name in ("cell_curve", "up_curve", "down_curve", "track_curve"):
        expect(name, curve := getattr(parts, name), "f", (None, None), 0, _HUGE)
        rows = max(len(parts.up_curve), 2) if name in ("up_curve", "down_curve") else 2
        require(
            curve.shape[1] > 1 and len(curve) == rows and (np.diff(curve[0]) > 0).all(),
            f"{name} is no curve",
        )
    lux, kohm = parts.cell_curve
    require((lux > 0).sum() > 1 and kohm.all() and parts.track_curve[1, -1], "a resistance is 0")
    expect("cell_gain", parts.cell_gain, "f", (cells,), 0, _HUGE)
    expect("motor_gain", parts.motor_gain, "f", (int(parts.wired.sum()),), 0, _HUGE)
    expect("start_v", parts.start_v, "f", parts.motor_gain.shape, -_HUGE, _HUGE)
    expect("offset_v", parts.offset_v, "f", (r_units,), -_HUGE, _HUGE)
    dialled = parts.motor_gain.shape if parts.dial_v.size else (0,)
    expect("dial_v", parts.dial_v, "f", dialled, -1000, 1000)
    expect("noise_keys", parts.noise_keys, "i", (2,), 0)


def check_slides(slides: Slides, recipe: Recipe) -> None:
    expect("light", slides.light, "u", (None, recipe.side, recipe.side), 0, 255)
    count = len(slides.light)
    require(count, "it holds no slide")
    expect("labels", slides.labels, "i", (count,), 0, len(recipe.classes) - 1)
    expect("names", slides.names, "U", (count,))
    if slides.columns is not None:
        expect("columns", slides.columns, "f", (count, len(recipe.features)), -np.inf, np.inf)
    if slides.originals is not None:
        indices, pictures = slides.originals
        expect("original_indices", indices, "i", (None,), 0, count - 1)
        expect("original_pictures", pictures, "u", (len(indices), None, None), 0, 255)
        require(pictures.size, "it holds an empty picture")


def check_answers(answers: Answers, slides: int, classes: int) -> None:
    expect("answer", answers.answer, "iu", (slides,), 0, classes - 1)
    expect("lamps_right", answers.lamps_right, "b", (slides,))
    expect("lead_v", answers.lead_v, "f", (slides,))


def check_log(log: Log, parts: Parts, slides: int, own_slides: int) -> None:
    rows, last_class = (len(log),), len(parts.code) - 1
    expect("start_us", log.start_us, "i", rows, 0, _LATEST_US)
    require((np.diff(log.start_us) > 0).all(), "its times are out of order")
    expect("slide", log.slide, "i", rows, 0, OWN_SLIDES + own_slides - 1)
    expect("slide", log.slide[log.slide < OWN_SLIDES], "i", (None,), 0, slides - 1)
    expect("taught", log.taught, "i", rows, -1, last_class)
    expect("pause_us", log.pause_us, "i", rows, 0, 2**56)
    expect("answer", log.answer, "i", rows, -1, last_class)
    expect("procedure", log.procedure, "u", rows, 0, max(Procedure))
    expect("pulse_us", log.pulse_us, "i", rows, 0)
    expect("bits", log.lamps, "b", (*rows, len(parts.offset_v)))


def check_trace(arrays: Mapping[str, Array], parts: Parts) -> None:
    expect("time_us", arrays["time_us"], "i", (None,), 0, _LATEST_US)
    rows = len(arrays["time_us"])
    expect("presentation", arrays["presentation"], "i", (rows,), 0, _LATEST_US)
    expect("wiper_uv", arrays["wiper_uv"], "iu", (rows, len(parts.motor_gain)))
    expect("stride", arrays["stride"], "i", (), 1, 2**40)
    in_order = (np.diff(arrays["time_us"]) > 0).all() and (
        np.diff(arrays["presentation"]) >= 0
    ).all()
    require(rows and in_order and arrays["presentation"][0] == 0, "its instants are out of order")
