"""The settings of the cabinets.

No source gives the Mark I's component values. Where a default is a generic part's data-sheet
figure, its meaning says so, and its status is still "assumed".
"""

from typing import Literal

from marki import limits
from marki.settings.fields import ON_PICTURES, Location, Need, Section, Setup, setting, where

_NO_BOARD_FILE = where("patchboard.file", None)
_RANDOM_BOARD = (_NO_BOARD_FILE, where("patchboard.wiring", "random"))
_NOT_ONE_TO_ONE = Need(
    "for a random or a designed board", lambda setup: setup.table.wiring != "one-to-one"
)
_NOT_BARS = Need(
    "for other stimuli than generated bars, which are always shown whole",
    lambda setup: setup.scenario.data.generate != "bars" or setup.table.framing == "whole",
)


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
        unit="cells",
        status="reported",
        ge=2,
        le=limits.RETINA_SIDE,
    )
    lamp_lux: float = setting(
        100.0,
        "Light on a fully lit cell",
        unit="lx",
        status="assumed",
        ge=0.01,
        le=1e5,
        needs=[ON_PICTURES],
    )
    kohm_at_10_lux: float = setting(
        15.0,
        "Cell resistance at 10 lx (a GL5528's)",
        unit="kohm",
        status="assumed",
        ge=0.01,
        le=1e5,
        measured_by="photocell",
        needs=[ON_PICTURES],
    )
    exponent: float = setting(
        0.6,
        "Resistance falls as light to this power (a GL5528's)",
        status="assumed",
        ideal=1.0,
        ge=0.1,
        le=2,
        measured_by="photocell",
        needs=[ON_PICTURES],
    )
    dark_leakage: bool = setting(
        True,
        "A dark cell still conducts, through dark_kohm",
        status="assumed",
        ideal=False,
        needs=[ON_PICTURES],
    )
    dark_kohm: float = setting(
        1000.0,
        "Dark resistance (a GL5528's)",
        unit="kohm",
        status="assumed",
        ge=0.01,
        le=1e9,
        needs=[ON_PICTURES, where("dark_leakage", True)],
    )
    rise_ms: float = setting(
        20.0,
        "Time for conductance to cover 63 % of a step up (a GL5528's)",
        unit="ms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1e5,
        needs=[ON_PICTURES],
    )
    decay_ms: float = setting(
        30.0,
        "The same for a step down (a GL5528's)",
        unit="ms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1e5,
        needs=[ON_PICTURES],
    )
    spread: float = setting(
        0.05,
        "Standard deviation of log conductance between cells",
        unit="share",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=2,
        measured_by="cell_gains",
        needs=[ON_PICTURES],
    )
    noise_v: float = setting(
        0.03,
        "Noise on a cell's voltage, drawn anew for each slide",
        unit="V rms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=100,
        needs=[ON_PICTURES],
    )
    supply_v: float = setting(
        24.0,
        "Supply of each cell's divider",
        unit="V",
        status="assumed",
        ge=0.1,
        le=1000,
        needs=[ON_PICTURES],
    )
    load_kohm: float = setting(
        5.6,
        "Lower resistor of each cell's divider",
        unit="kohm",
        status="assumed",
        ge=0.01,
        le=1e5,
        needs=[ON_PICTURES],
    )


class SUnits(Section):
    """The relay behind each photocell."""

    threshold: float = setting(
        0.45,
        "Light at which an average cell switches its relay",
        unit="share of full light",
        status="assumed",
        ge=0.01,
        le=0.99,
        needs=[ON_PICTURES],
    )
    hysteresis_v: float = setting(
        0.2,
        "Gap between pull-in and drop-out",
        unit="V",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=100,
        needs=[ON_PICTURES],
    )
    delay_ms: float = setting(
        15.0, "From the coil to the contacts", unit="ms", status="assumed", ideal=0.0, ge=0, le=1000
    )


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
        unit="units",
        status="reported",
        ge=1,
        le=limits.A_UNITS,
        needs=[_NO_BOARD_FILE, _NOT_ONE_TO_ONE],
    )
    excitatory: int = setting(
        3,
        "Excitatory leads of each A-unit",
        unit="leads",
        status="assumed",
        ge=0,
        le=1024,
        needs=_RANDOM_BOARD,
    )
    inhibitory: int = setting(
        3,
        "Inhibitory leads of each A-unit",
        unit="leads",
        status="assumed",
        ge=0,
        le=1024,
        needs=_RANDOM_BOARD,
    )
    threshold: int = setting(
        1,
        "An A-unit fires when excitation less inhibition reaches this",
        unit="leads",
        status="assumed",
        ge=-1024,
        le=1024,
        needs=_RANDOM_BOARD,
    )
    window_cells: int = setting(
        6,
        "A unit's leads come from one square window this wide; 20 is the whole retina",
        unit="cells",
        status="assumed",
        ge=1,
        le=limits.RETINA_SIDE,
        needs=_RANDOM_BOARD,
    )
    bias: bool = setting(
        True,
        "Give each R-unit an A-unit that always fires",
        status="assumed",
        needs=[_NO_BOARD_FILE],
    )


class AUnits(Section):
    """The threshold relays behind the patchboard."""

    delay_ms: float = setting(
        15.0,
        "From the leads to the contacts",
        unit="ms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1000,
    )


class PotentiometerSettings(Section):
    """The weights and the motors that turn them."""

    range_v: float = setting(
        11.0,
        "The wiper runs from minus this to plus this",
        unit="V",
        status="reported",
        ge=0.1,
        le=1000,
    )
    travel_deg: float = setting(
        300.0, "Shaft angle from stop to stop", unit="deg", status="assumed", ge=1, le=36_000
    )
    speed_deg_per_s: float = setting(
        6.0,
        "Shaft speed upward",
        unit="deg/s",
        status="assumed",
        gt=0,
        le=3600,
        measured_by="motor_travel",
    )
    speed_spread: float = setting(
        0.1,
        "Standard deviation of log speed between motors",
        unit="share",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=2,
        measured_by="motor_gains",
    )
    down_speed_ratio: float = setting(
        0.95,
        "Speed downward over speed upward",
        unit="ratio",
        status="assumed",
        ideal=1.0,
        ge=0,
        le=100,
        measured_by="motor_travel",
    )
    start_lag_ms: float = setting(
        5.0,
        "The part of each pulse that passes before the motor turns",
        unit="ms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1e5,
        measured_by="motor_travel",
    )
    backlash_deg: float = setting(
        0.1,
        "Dead band in the gears, taken up on each reversal",
        unit="deg",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=360,
    )
    wire_wound: bool = setting(
        True, "The wiper reads in whole turns of wire", status="assumed", ideal=False
    )
    wire_turns: int = setting(
        600,
        "Turns of wire from stop to stop",
        unit="turns",
        status="assumed",
        ge=2,
        le=10**6,
        needs=[where("wire_wound", True)],
    )
    end_stops: bool = setting(
        True, "The shaft halts at the ends of its travel", status="assumed", ideal=False
    )
    decay_per_s: float = setting(
        0.0,
        "Rate at which each shaft creeps back toward zero",
        unit="1/s",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1000,
    )
    wiper_loading: bool = setting(
        True, "The summing resistor pulls the wiper toward zero", status="assumed", ideal=False
    )
    track_kohm: float = setting(
        10.0,
        "Resistance from end to end",
        unit="kohm",
        status="assumed",
        ge=0.001,
        le=1e5,
        measured_by="track",
        needs=[where("wiper_loading", True)],
    )
    summing_kohm: float = setting(
        100.0,
        "From each wiper to its R-unit's amplifier",
        unit="kohm",
        status="assumed",
        ge=0.001,
        le=1e6,
        needs=[where("wiper_loading", True)],
    )


class Response(Section):
    """The R-units, their meters and their lamps."""

    code: Literal["auto", "one-per-class", "separated", "binary"] = setting(
        "auto",
        "How classes become lamps. auto uses one lamp for two classes, one per class while they"
        " last, and then well-separated words",
        status="assumed",
    )
    separated_lamps: int = setting(
        8,
        "Length of the well-separated words",
        unit="lamps",
        status="documented",
        ge=1,
        le=16,
        needs=[Need("where the classes get well-separated words", _has_separated_words)],
    )
    offset_v: float = setting(
        0.02,
        "Spread of the amplifiers' fixed offsets",
        unit="V rms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1000,
        measured_by="r_offsets",
    )
    noise_v: float = setting(
        0.02,
        "Noise on each reading of a meter",
        unit="V rms",
        status="assumed",
        ideal=0.0,
        ge=0,
        le=1000,
    )


class Measured(Section):
    """Bench data as CSV, each file in place of the parametric part."""

    motor_travel: Location | None = setting(
        None, "Columns pulse_ms, up_deg, down_deg", status="measured"
    )
    track: Location | None = setting(None, "Columns angle_deg, kohm", status="measured")
    photocell: Location | None = setting(
        None, "Columns lux, kohm", status="measured", needs=[ON_PICTURES]
    )
    cell_gains: Location | None = setting(
        None,
        "Columns cell, gain: conductance over the average cell's",
        status="measured",
        needs=[ON_PICTURES],
    )
    motor_gains: Location | None = setting(
        None, "Columns potentiometer, gain: speed over the average motor's", status="measured"
    )
    r_offsets: Location | None = setting(None, "Columns r_unit, offset_v", status="measured")


PARTLY_MEASURED = ("cell_gains", "motor_gains", "r_offsets")
"""Devices that these files leave out are still drawn, so their spread may still count."""
