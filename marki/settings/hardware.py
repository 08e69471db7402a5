"""The settings of the cabinets.

No source gives the Mark I's component values. Where a default is a generic part's data-sheet
figure, its meaning says so, and its status is still "assumed".
"""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from marki import limits
from marki.settings.bench_data import BenchData
from marki.settings.fields import (
    ON_PICTURES,
    Location,
    Need,
    Section,
    Setup,
    assumed,
    setting,
    where,
)

_NO_BOARD_FILE = where("patchboard.file", None)
_NOT_ONE_TO_ONE = Need(
    "for a random or a designed board", lambda setup: setup.table.wiring != "one-to-one"
)
_NOT_BARS = Need(
    "for other stimuli than generated bars, which are always shown whole",
    lambda setup: setup.scenario.data.generate != "bars" or setup.table.framing == "whole",
)
_AGEING = Need("with ageing_s", lambda setup: setup.table.ageing_s > 0)
_optical = partial(assumed, needs=[ON_PICTURES])
_of_random_board = partial(assumed, needs=[_NO_BOARD_FILE, where("patchboard.wiring", "random")])


def _true_as_one(value: Any) -> Any:
    return float(value) if isinstance(value, bool) else value


def _has_separated_words(setup: Setup) -> bool:
    if setup.classes is None:
        return setup.table.code in ("auto", "separated")
    return bool(setup.scenario.code_style(setup.classes) == "separated")


class MachineSettings(Section):
    """Which machine is simulated."""

    preset: Literal["mark1", "crossbar"] = setting(
        "mark1",
        "mark1 is the real machine: each A-unit feeds one R-unit. crossbar is the textbook's:"
        " a potentiometer from every A-unit to every R-unit, at any size",
        status="documented",
    )
    ideal: bool = setting(
        False,
        "Switch off every imperfection, end stop and operator's trick that is not set beside it",
    )


class Camera(Section):
    """The lens and the cadmium sulfide photocells."""

    framing: Literal["auto", "fit", "whole"] = setting(
        "auto",
        "fit crops to the figure and makes it bright; whole shows the picture as it is;"
        " auto chooses from the training set",
        needs=[ON_PICTURES, _NOT_BARS],
    )
    side_cells: int = setting(
        20,
        "Photocells along each side of the retina",
        "cells",
        (2, limits.RETINA_SIDE),
        status="reported",
    )
    lamp_lux: float = _optical(100.0, "Light on a fully lit cell", "lx", (0.01, 1e5))
    kohm_at_10_lux: float = _optical(
        15.0, "Cell resistance at 10 lx (a GL5528's)", "kohm", (0.01, 1e5), measured_by="photocell"
    )
    exponent: float = _optical(
        0.6,
        "Resistance falls as light to this power (a GL5528's)",
        within=(0.1, 2),
        ideal=1.0,
        measured_by="photocell",
    )
    dark_leakage: bool = _optical(
        True, "A dark cell still conducts, through dark_kohm", ideal=False
    )
    dark_kohm: float = assumed(
        1000.0,
        "Dark resistance (a GL5528's)",
        "kohm",
        (0.01, 1e9),
        needs=[ON_PICTURES, where("dark_leakage", True)],
    )
    rise_ms: float = _optical(
        20.0,
        "Time for conductance to cover 63 % of a step up (a GL5528's)",
        "ms",
        (0, 1e5),
        ideal=0.0,
    )
    decay_ms: float = _optical(
        30.0, "The same for a step down (a GL5528's)", "ms", (0, 1e5), ideal=0.0
    )
    spread: float = _optical(
        0.05,
        "Standard deviation of log conductance between cells",
        "share",
        (0, 2),
        ideal=0.0,
        measured_by="cell_gains",
    )
    noise_v: float = _optical(
        0.03, "Noise on a cell's voltage, drawn anew for each slide", "V rms", (0, 100), ideal=0.0
    )
    supply_v: float = _optical(24.0, "Supply of each cell's divider", "V", (0.1, 1000))
    load_kohm: float = _optical(5.6, "Lower resistor of each cell's divider", "kohm", (0.01, 1e5))


class SUnitSettings(Section):
    """The relay behind each photocell."""

    threshold: float = _optical(
        0.45,
        "Light at which an average cell switches its relay",
        "share of full light",
        (0.01, 0.99),
    )
    hysteresis_v: float = _optical(
        0.2, "Gap between pull-in and drop-out", "V", (0, 100), ideal=0.0
    )
    delay_ms: float = assumed(15.0, "From the coil to the contacts", "ms", (0, 1000), ideal=0.0)


class PatchboardSettings(Section):
    """The leads from S-units to A-units."""

    wiring: Literal["random", "one-to-one", "designed"] = setting(
        "random",
        "random draws the leads; one-to-one gives each cell its own A-unit; designed chooses"
        " them from the training slides",
        status="reported",
        needs=[_NO_BOARD_FILE],
    )
    file: Location | None = setting(None, "A board as CSV, used in place of the wiring above")
    association_units: int = setting(
        512,
        "A-units, the bias units among them",
        "units",
        (1, limits.A_UNITS),
        status="reported",
        needs=[_NO_BOARD_FILE, _NOT_ONE_TO_ONE],
    )
    excitatory: int = _of_random_board(3, "Excitatory leads of each A-unit", "leads", (0, 1024))
    inhibitory: int = _of_random_board(3, "Inhibitory leads of each A-unit", "leads", (0, 1024))
    threshold: int = _of_random_board(
        1, "An A-unit fires when excitation less inhibition reaches this", "leads", (-1024, 1024)
    )
    window_cells: int = _of_random_board(
        6,
        "A unit's leads come from one square window this wide; 20 is the whole retina",
        "cells",
        (1, limits.RETINA_SIDE),
    )
    bias: bool = assumed(
        True, "Give each R-unit an A-unit that always fires", needs=[_NO_BOARD_FILE]
    )


class AUnitSettings(Section):
    """The threshold relays behind the patchboard."""

    delay_ms: float = assumed(15.0, "From the leads to the contacts", "ms", (0, 1000), ideal=0.0)


class PotentiometerSettings(Section):
    """The weights and the motors that turn them."""

    range_v: float = setting(
        11.0, "The wiper runs from minus this to plus this", "V", (0.1, 1000), status="reported"
    )
    travel_deg: float = assumed(300.0, "Shaft angle from stop to stop", "deg", (1, 36_000))
    speed_deg_per_s: float = assumed(
        6.0, "Shaft speed upward", "deg/s", gt=0, le=3600, measured_by="motor_travel"
    )
    speed_spread: float = assumed(
        0.1,
        "Standard deviation of log speed between motors",
        "share",
        (0, 2),
        ideal=0.0,
        measured_by="motor_gains",
    )
    down_speed_ratio: float = assumed(
        0.95,
        "Speed downward over speed upward",
        "ratio",
        (0, 100),
        ideal=1.0,
        measured_by="motor_travel",
    )
    start_lag_ms: float = assumed(
        5.0,
        "The part of each pulse that passes before the motor turns",
        "ms",
        (0, 1e5),
        ideal=0.0,
        measured_by="motor_travel",
    )
    soft_bounds: Annotated[float, BeforeValidator(_true_as_one)] = assumed(
        0.0,
        "Steps shrink in a straight line toward the stop ahead, and have lost this much there;"
        " true is 1",
        "share",
        (0, 1),
        ideal=0.0,
    )
    step_noise: float = assumed(
        0.0, "Standard deviation of a motor's steps from pulse to pulse", "share", (0, 5), ideal=0.0
    )
    backlash_deg: float = assumed(
        0.1, "Dead band in the gears, taken up on each reversal", "deg", (0, 360), ideal=0.0
    )
    wire_wound: bool = assumed(True, "The wiper reads in whole turns of wire", ideal=False)
    wire_turns: int = assumed(
        600,
        "Turns of wire from stop to stop",
        "turns",
        (2, 10**6),
        needs=[where("wire_wound", True)],
    )
    end_stops: bool = assumed(True, "The shaft halts at the ends of its travel", ideal=False)
    decay_per_s: float = assumed(
        0.0, "Rate at which each shaft creeps back toward zero", "1/s", (0, 1000), ideal=0.0
    )
    ageing_s: float = assumed(
        0.0,
        "Time on the shelf between training and the test, for decay and drift",
        "s",
        (0, 1e11),
        ideal=0.0,
    )
    drift_exponent: float = assumed(
        0.05,
        "After t seconds there, a weight has shrunk by (1 + t) to this power",
        within=(0, 1),
        needs=[_AGEING],
    )
    drift_spread: float = assumed(
        0.02, "Standard deviation of that power between devices", within=(0, 1), needs=[_AGEING]
    )
    wiper_loading: bool = assumed(
        True, "The summing resistor pulls the wiper toward zero", ideal=False
    )
    track_kohm: float = assumed(
        10.0,
        "Resistance from end to end",
        "kohm",
        (0.001, 1e5),
        measured_by="track",
        needs=[where("wiper_loading", True)],
    )
    summing_kohm: float = assumed(
        100.0,
        "From each wiper to its R-unit's amplifier",
        "kohm",
        (0.001, 1e6),
        needs=[where("wiper_loading", True)],
    )


class Response(Section):
    """The R-units, their meters and their lamps."""

    code: Literal["auto", "one-per-class", "separated", "binary"] = assumed(
        "auto",
        "How classes become lamps. auto uses one lamp for two classes, one per class while they"
        " last, and then well-separated words",
    )
    separated_lamps: int = setting(
        8,
        "Length of the well-separated words",
        "lamps",
        (1, 16),
        status="documented",
        needs=[Need("where the classes get well-separated words", _has_separated_words)],
    )
    offset_v: float = assumed(
        0.02,
        "Spread of the amplifiers' fixed offsets",
        "V rms",
        (0, 1000),
        ideal=0.0,
        measured_by="r_offsets",
    )
    noise_v: float = assumed(
        0.02, "Noise on each reading of a meter", "V rms", (0, 1000), ideal=0.0
    )


class Measured(Section):
    """Bench data as a CSV file or, from Python, as arrays, each in place of the parametric part."""

    motor_travel: BenchData | None = setting(
        None, "Columns pulse_ms, up_deg, down_deg and perhaps angle_deg", status="measured"
    )
    track: BenchData | None = setting(None, "Columns angle_deg, kohm", status="measured")
    photocell: BenchData | None = setting(
        None, "Columns lux, kohm", status="measured", needs=[ON_PICTURES]
    )
    cell_gains: BenchData | None = setting(
        None,
        "Columns cell, gain: conductance over the average cell's",
        status="measured",
        needs=[ON_PICTURES],
    )
    motor_gains: BenchData | None = setting(
        None, "Columns potentiometer, gain: speed over the average motor's", status="measured"
    )
    r_offsets: BenchData | None = setting(None, "Columns r_unit, offset_v", status="measured")
