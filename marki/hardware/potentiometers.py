"""The weights: potentiometers between -V and +V.

    V = V_shaft / (1 + x (1 - x) R_track / R_summing)

where x runs from 0 to 1 along the track. The wiper rests on the nearest turn of wire, or on the end
terminal at a stop. An angle is kept as the whole microvolts that a perfect wiper would read there,
so steps and sums are exact in any order. An A-unit's potentiometers stand side by side.
"""

import math
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.device import UV_PER_V, State, constant, device, noise, subroutine
from marki.hardware.parts import Parts
from marki.settings.hardware import PotentiometerSettings

SLOW_DECAY = 2.0**-12  # a share so small that rounding would hold a shaft of 2 mV for ever
SPARE_WIPERS = 3  # at zero, after the last, so that the R-units can sum four at a time
_TAPER_POINTS = 4097
_GOLDEN_SHARE = (5**0.5 - 1) / 2  # its multiples spread evenly between whole numbers


class Potentiometers(NamedTuple):
    range_uv: float
    stop_uv: float
    wire_turn_uv: float  # 1 for a smooth track
    loading: float
    decay_per_us: float
    taper_uv: Floats  # the unloaded wiper at even angles from stop to stop; empty if linear
    per_a_unit: int
    r_unit: Ints

    shaft_uv: State[Floats]
    seized: State[Ints]
    disconnected: State[Ints]
    moved: State[Bools]  # since a probe last looked

    wiper_uv: Ints


def uv_per_degree(settings: PotentiometerSettings) -> float:
    return 2 * settings.range_v * UV_PER_V / settings.travel_deg


def build_potentiometers(settings: PotentiometerSettings, parts: Parts) -> Potentiometers:
    range_uv, count = float(round(settings.range_v * UV_PER_V)), len(parts.motor_gain)
    angle_deg, kohm = parts.track_curve
    even = np.linspace(0, 1, _TAPER_POINTS)
    along = np.interp(np.linspace(0, settings.travel_deg, len(even)), angle_deg, kohm / kohm[-1])
    linear = np.abs(along - even).max() <= 1e-9
    return Potentiometers(
        range_uv,
        stop_uv=range_uv if settings.end_stops else 2.0**52,
        wire_turn_uv=2 * range_uv / settings.wire_turns if settings.wire_wound else 1.0,
        loading=float(kohm[-1] / settings.summing_kohm) if settings.wiper_loading else 0.0,
        decay_per_us=settings.decay_per_s / 1e6,
        taper_uv=constant([] if linear else (2 * along - 1) * range_uv),
        per_a_unit=count // len(parts.board.threshold),
        r_unit=constant(parts.ends[1], np.uint16),
        shaft_uv=np.rint(parts.start_v * UV_PER_V, dtype=np.float64),
        seized=np.zeros(count, np.int16),
        disconnected=np.zeros(count, np.int16),
        moved=np.zeros(1, np.bool_),
        wiper_uv=np.zeros(count + SPARE_WIPERS, np.int64),
    )


@device
def contact_uv(pots: Potentiometers, shaft_uv: float) -> float:
    """Where along the track the wiper touches."""
    turn_uv = pots.wire_turn_uv
    on_wire: float = np.rint(np.rint(shaft_uv * (1 / turn_uv)) * turn_uv)
    return on_wire if abs(shaft_uv) < pots.stop_uv else shaft_uv


@device
def read_wiper(pots: Potentiometers, pot: int) -> None:
    """Bring a wiper's voltage up to date with its shaft."""
    uv, per_range = contact_uv(pots, pots.shaft_uv[pot]), 1 / pots.range_uv
    if len(pots.taper_uv):
        pieces = len(pots.taper_uv) - 1
        along = (uv * per_range + 1) / 2 * pieces
        piece = min(max(int(along), 0), pieces - 1)
        low, high = pots.taper_uv[piece], pots.taper_uv[piece + 1]
        uv = np.rint(low + (high - low) * (along - piece))
    off_centre = uv * per_range
    on_track = 1 - off_centre * off_centre
    divider = 1 + pots.loading * (on_track if on_track > 0 else 0.0) / 4
    pots.wiper_uv[pot] = np.rint(0.0 if pots.disconnected[pot] else uv / divider)


@subroutine
def read_wipers(pots: Potentiometers) -> None:
    for pot in range(len(pots.shaft_uv)):
        read_wiper(pots, pot)


@subroutine
def decay(pots: Potentiometers, elapsed_us: int, presentation: int) -> None:
    """Slow decay takes less than a microvolt at a time, so its rounding is dithered."""
    share = pots.decay_per_us * elapsed_us
    left = math.exp(-share)
    dither_uv = (presentation + 1) * _GOLDEN_SHARE % 1 - 0.5 if share < SLOW_DECAY else 0.0
    for pot in range(len(pots.shaft_uv)):
        kept_uv = pots.shaft_uv[pot] * (1.0 if pots.seized[pot] else left)
        pots.shaft_uv[pot] = np.rint(kept_uv + dither_uv)
    read_wipers(pots)
    pots.moved[0] = True


@subroutine
def drift(pots: Potentiometers, seconds: float, exponent: float, spread: float, key: int) -> None:
    """V (1 + t / 1 s) ** -n, where each device has its own n, which is never negative."""
    for pot in range(len(pots.shaft_uv)):
        own = 0.0 if pots.seized[pot] else max(exponent + noise(key, 0, pot, spread), 0.0)
        pots.shaft_uv[pot] = np.rint(pots.shaft_uv[pot] * (1 + seconds) ** -own)
