"""The parts that make one machine differ from the next: its board and its very devices."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from marki.common.arrays import Array, Bools, Floats, Ints
from marki.common.random_streams import stream
from marki.hardware.board import EVERY_R_UNIT, Board
from marki.hardware.device import noise_key
from marki.settings.hardware import PotentiometerSettings
from marki.settings.scenario import Scenario


@dataclass(frozen=True)
class Parts:
    """A curve is two rows: the inputs in rising order, and the outputs."""

    board: Board
    code: Bools  # (class, R-unit): the lamps that name each class
    cell_curve: Floats  # lx, kohm
    cell_gain: Floats
    up_curve: Floats  # pulse in ms, travel in degrees; or a row of travel for each even angle
    down_curve: Floats
    track_curve: Floats  # degrees from the lower stop, kohm
    motor_gain: Floats  # per potentiometer
    start_v: Floats  # per potentiometer
    offset_v: Floats  # per R-unit
    noise_keys: Ints  # of the cells' noise and of the meters'
    dial_v: Floats = field(default_factory=lambda: np.zeros(0))  # any weights to begin by setting

    @cached_property
    def wired(self) -> Bools:
        """(R-unit, A-unit): whether a potentiometer joins the two."""
        return wired(self.board, self.code.shape[1])

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """The A-unit and the R-unit of each potentiometer. They are numbered by A-unit first."""
        a_unit, r_unit = np.nonzero(self.wired.T)
        return a_unit, r_unit

    def noise_key(self, of: str) -> int:
        """Of the "meter", "step" or "drift" noise. Replay draws nothing anew."""
        return int(self.noise_keys[1]) ^ ("meter", "step", "drift").index(of) << 56

    def arrays(self) -> dict[str, Array]:
        own = {one.name: getattr(self, one.name) for one in fields(self)}
        return {name: np.asarray(x) for name, x in (vars(own.pop("board")) | own).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], scenario: Scenario, board: Board) -> "Parts":
        """A kind of part that was added since these were stored is drawn now."""
        stored: dict[str, Any] = {
            one.name: arrays[one.name] for one in fields(cls) if one.name in arrays
        }
        if len(stored.keys() | {"dial_v"}) == len(fields(cls)) - 1:
            return cls(board, **stored)
        return replace(draw_parts(scenario, board, arrays["code"]), **stored)


def wired(board: Board, r_units: int) -> Bools:
    joined: Bools = board.r_unit == np.arange(r_units)[:, None]
    joined[:, board.r_unit == EVERY_R_UNIT] = True
    return joined


def motor_curves(pots: PotentiometerSettings) -> tuple[Floats, Floats]:
    """The parametric motor, up and down: nothing during its lag, and then a steady speed."""
    pulse_ms = pots.start_lag_ms + np.array([0.0, 1000.0])
    travel_deg = np.array([0.0, pots.speed_deg_per_s])
    return np.array([pulse_ms, travel_deg]), np.array(
        [pulse_ms, travel_deg * pots.down_speed_ratio]
    )


def draw_parts(scenario: Scenario, board: Board, code: Bools) -> Parts:
    """Take devices from the bin. Each kind has its own stream, so sweeps stay paired."""
    camera, pots, training = scenario.camera, scenario.potentiometers, scenario.training
    r_units = code.shape[1]
    motors = int(wired(board, r_units).sum())

    def normal(name: str, count: int) -> Floats:
        return stream(scenario.seed, name).standard_normal(count)

    lux, (up_curve, down_curve) = np.array([1.0, 10.0]), motor_curves(pots)
    start_v = pots.range_v * training.start_spread if training.start == "random" else 0.0
    return Parts(
        board=board,
        code=code,
        cell_curve=np.array([lux, camera.kohm_at_10_lux * (lux / 10) ** -camera.exponent]),
        cell_gain=np.exp(camera.spread * normal("cells", board.side**2)),
        up_curve=up_curve,
        down_curve=down_curve,
        track_curve=np.array([[0.0, pots.travel_deg], [0.0, pots.track_kohm]]),
        motor_gain=np.exp(pots.speed_spread * normal("motors", motors)),
        start_v=start_v * stream(scenario.seed, "start").uniform(-1, 1, motors),
        offset_v=scenario.response.offset_v * normal("offsets", r_units),
        noise_keys=np.array([noise_key(scenario.seed, f"{of} noise") for of in ("cell", "meter")]),
    )
