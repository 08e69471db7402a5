"""The retina: cadmium sulfide cells, each the upper arm of a voltage divider.

    R(E) = min(R_dark, R_10 (E / 10 lx) ** -exponent)         settled resistance in light E
    g(t) = g_target + (g_start - g_target) exp(-t / tau)      tau: one for rise, one for decay
    V(t) = V_supply g / (g + g_load) + noise

A bank stores only the start of its present segment, so looking at it changes nothing.
"""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bytes, Floats, Ints
from marki.hardware.device import device, record
from marki.hardware.parts import Parts
from marki.settings.hardware import Camera

LEVELS = 256
STUCK_ON_OVER_LOAD = 100.0  # a stuck-on cell is all but a short circuit


class Photocells(NamedTuple):
    spec: Array
    siemens_by_level: Floats  # the average cell, settled, under the lamp as it is now
    gain: Floats
    dead: Ints  # faults are counts, because two may overlap
    stuck_on: Ints
    light: Bytes
    start_siemens: Floats
    target_siemens: Floats
    noise_v: Floats


def build_photocells(camera: Camera, parts: Parts) -> Photocells:
    count = len(parts.cell_gain)
    by_level = settled_siemens(camera, parts, np.linspace(0, 1, LEVELS))
    spec = record(
        supply_v=camera.supply_v,
        load_siemens=1e-3 / camera.load_kohm,
        rise_us=1000 * camera.rise_ms,
        decay_us=1000 * camera.decay_ms,
        noise_v=camera.noise_v,
        noise_key=parts.noise_keys[0],
        since_us=-(2**62),  # dark since long before the run
    )
    return Photocells(
        spec,
        by_level,
        parts.cell_gain.copy(),
        dead=np.zeros(count, np.int16),
        stuck_on=np.zeros(count, np.int16),
        light=np.zeros(count, np.uint8),
        start_siemens=parts.cell_gain * by_level[0],
        target_siemens=parts.cell_gain * by_level[0],
        noise_v=np.zeros(count),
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
def relax(cells: Photocells, at_us: int, siemens: Floats, volts: Floats) -> None:
    """Every cell's conductance at an instant of the present segment, and its divider's voltage."""
    spec = cells.spec[0]
    elapsed_us, supply_v, load_siemens = at_us - spec.since_us, spec.supply_v, spec.load_siemens
    rise_left = np.exp(-elapsed_us / spec.rise_us) if spec.rise_us else 0.0
    decay_left = np.exp(-elapsed_us / spec.decay_us) if spec.decay_us else 0.0
    for cell in range(len(siemens)):
        gap = cells.start_siemens[cell] - cells.target_siemens[cell]
        now = cells.target_siemens[cell] + gap * (rise_left if gap < 0 else decay_left)
        volts[cell] = supply_v * (now / (now + load_siemens)) + cells.noise_v[cell]
        siemens[cell] = now


@device
def retarget(cells: Photocells, at_us: int, siemens: Floats) -> None:
    """Start a segment from the conductances `siemens`, toward the light that falls now."""
    cells.spec[0].since_us = at_us
    dark, shorted = cells.siemens_by_level[0], STUCK_ON_OVER_LOAD * cells.spec[0].load_siemens
    for cell in range(len(siemens)):
        cells.target_siemens[cell] = cells.siemens_by_level[cells.light[cell]]
    for cell in range(len(siemens)):
        lit = cells.target_siemens[cell]
        target = cells.gain[cell] * (dark if cells.dead[cell] else lit)
        cells.target_siemens[cell] = shorted if cells.stuck_on[cell] else target
        cells.start_siemens[cell] = siemens[cell]


def crossing_us(cells: Photocells, volts: Floats) -> Floats:
    """When each cell's present segment passes through `volts`; infinite if it never does."""
    spec = cells.spec[0]
    clean_v = volts - cells.noise_v
    gap = cells.start_siemens - cells.target_siemens
    with np.errstate(divide="ignore", invalid="ignore"):
        siemens = spec["load_siemens"] * clean_v / (spec["supply_v"] - clean_v)
        left = (siemens - cells.target_siemens) / gap
        elapsed_us = -np.where(gap < 0, spec["rise_us"], spec["decay_us"]) * np.log(left)
    return np.where((left > 0) & (left <= 1), spec["since_us"] + elapsed_us, np.inf)
