"""The retina: cadmium sulfide cells, each the upper arm of a voltage divider.

    R(E) = min(R_dark, R_10 (E / 10 lx) ** -exponent)         settled resistance in light E
    g(t) = g_target + (g_start - g_target) exp(-t / tau)      tau: one for rise, one for decay
    V(t) = V_supply g / (g + g_load) + noise

A bank stores only the start of its present segment, so looking at it changes nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes, Floats, Ints
from marki.hardware.device import State, constant, device
from marki.hardware.parts import Parts
from marki.settings.hardware import Camera

LEVELS = 256
STUCK_ON_OVER_LOAD = 100.0  # a stuck-on cell is all but a short circuit


class Photocells(NamedTuple):
    supply_v: float
    load_siemens: float
    rise_us: float
    decay_us: float
    noise_rms_v: float
    noise_key: int
    gain: Floats

    dead: State[Ints]  # faults are counts, because two may overlap
    stuck_on: State[Ints]
    siemens_by_level: State[Floats]  # the average cell, settled, under the projector as it is now
    since_us: State[Ints]
    light: State[Bytes]
    noise_v: State[Floats]
    start_siemens: State[Floats]
    target_siemens: State[Floats]

    siemens: Floats  # when they were last looked at
    volts: Floats


def build_photocells(camera: Camera, parts: Parts) -> Photocells:
    count = len(parts.cell_gain)
    by_level = settled_siemens(camera, parts, np.linspace(0, 1, LEVELS))
    return Photocells(
        supply_v=camera.supply_v,
        load_siemens=1e-3 / camera.load_kohm,
        rise_us=1000 * camera.rise_ms,
        decay_us=1000 * camera.decay_ms,
        noise_rms_v=camera.noise_v,
        noise_key=int(parts.noise_keys[0]),
        gain=constant(parts.cell_gain, np.float64),
        dead=np.zeros(count, np.int16),
        stuck_on=np.zeros(count, np.int16),
        siemens_by_level=by_level,
        since_us=np.array([-(2**62)]),  # dark since long before the run
        light=np.zeros(count, np.uint8),
        noise_v=np.zeros(count),
        start_siemens=parts.cell_gain * by_level[0],
        target_siemens=parts.cell_gain * by_level[0],
        siemens=np.zeros(count),
        volts=np.zeros(count),
    )


def settled_siemens(camera: Camera, parts: Parts, light: Floats) -> Floats:
    """The average cell's conductance at each share of full light: straight lines on log-log."""
    curve = parts.cell_curve
    dark_kohm = curve[1, 0] if curve[0, 0] == 0 else camera.dark_kohm
    log_lux, log_kohm = np.log(curve[:, curve[0] > 0])
    wanted = np.log(np.maximum(light * camera.lamp_lux, 1e-30))
    piece = np.searchsorted(log_lux, wanted).clip(1, len(log_lux) - 1) - 1
    slope = np.diff(log_kohm) / np.diff(log_lux)
    per_kohm = np.exp(-log_kohm[piece] - slope[piece] * (wanted - log_lux[piece])) * (light > 0)
    siemens: Floats = 1e-3 * np.maximum(per_kohm, camera.dark_leakage / dark_kohm)
    return siemens


@device
def target_siemens(cells: Photocells, cell: int, level: int) -> float:
    """What one cell settles to in this light."""
    lit: float = cells.gain[cell] * cells.siemens_by_level[0 if cells.dead[cell] else level]
    return STUCK_ON_OVER_LOAD * cells.load_siemens if cells.stuck_on[cell] else lit


@device
def divider_v(cells: Photocells, siemens: float) -> float:
    return cells.supply_v * (siemens / (siemens + cells.load_siemens))


def siemens_for(cells: Photocells, volts: Floats) -> Floats:
    """The inverse of `divider_v`; infinite from the supply upward."""
    with np.errstate(divide="ignore"):
        return np.asarray(cells.load_siemens * volts / np.maximum(cells.supply_v - volts, 0))


@device
def relax(cells: Photocells, at_us: int) -> None:
    """Every cell's conductance at an instant of the present segment, and its divider's voltage."""
    elapsed_us = at_us - cells.since_us[0]
    rise_left = math.exp(-elapsed_us / cells.rise_us) if cells.rise_us else 0.0
    decay_left = math.exp(-elapsed_us / cells.decay_us) if cells.decay_us else 0.0
    for cell in range(len(cells.siemens)):
        gap = cells.start_siemens[cell] - cells.target_siemens[cell]
        now = cells.target_siemens[cell] + gap * (rise_left if gap < 0 else decay_left)
        cells.volts[cell] = divider_v(cells, now) + cells.noise_v[cell]
        cells.siemens[cell] = now


@device
def retarget(cells: Photocells, at_us: int) -> None:
    """Start a segment where `relax` left off, toward the light that falls now."""
    cells.since_us[0] = at_us
    for cell in range(len(cells.siemens)):
        cells.target_siemens[cell] = target_siemens(cells, cell, cells.light[cell])
        cells.start_siemens[cell] = cells.siemens[cell]


def crossing_us(cells: Photocells, volts: Floats) -> Floats:
    """When each cell's present segment passes through `volts`; infinite if it never does."""
    gap = cells.start_siemens - cells.target_siemens
    with np.errstate(divide="ignore", invalid="ignore"):
        left = (siemens_for(cells, volts - cells.noise_v) - cells.target_siemens) / gap
        elapsed_us = -np.where(gap < 0, cells.rise_us, cells.decay_us) * np.log(left)
    return np.where((left > 0) & (left <= 1), cells.since_us + elapsed_us, np.inf)
