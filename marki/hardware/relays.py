"""The S-unit relays, with the stimulus switches that can take their place, and the A-units."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.hardware.device import device, microseconds, record
from marki.hardware.parts import Parts
from marki.hardware.photocells import LEVELS, settled_siemens
from marki.settings.scenario import Scenario


class SRelays(NamedTuple):
    spec: Array
    switches: Bytes  # the manual stimulus switches, obeyed while `spec.on_switches`
    coil: Bytes  # at the start of the photocells' present segment
    closed: Bytes  # as the A-units saw them at the last reading


class ARelays(NamedTuple):
    spec: Array
    threshold: Ints
    stuck_on: Ints
    stuck_off: Ints
    firing: Bools  # latched at the last reading


def build_s_relays(scenario: Scenario, parts: Parts) -> SRelays:
    camera, settings = scenario.camera, scenario.s_units
    # The operator sets the threshold against a grey card; between two levels, there are no ties.
    grey = (np.floor(settings.threshold * (LEVELS - 1)) + 0.5) / (LEVELS - 1)
    siemens = settled_siemens(camera, parts, np.array([grey]))[0]
    threshold_v = float(camera.supply_v * siemens / (siemens + 1e-3 / camera.load_kohm))
    spec = record(
        pull_in_v=threshold_v + settings.hysteresis_v / 2,
        drop_out_v=threshold_v - settings.hysteresis_v / 2,
        delay_us=microseconds(settings.delay_ms),
        on_switches=False,
    )
    return SRelays(spec, *(np.zeros(len(parts.cell_gain), np.uint8) for _ in range(3)))


def build_a_relays(scenario: Scenario, parts: Parts) -> ARelays:
    threshold = parts.board.threshold.astype(np.int32)
    return ARelays(
        record(delay_us=microseconds(scenario.a_units.delay_ms)),
        threshold,
        stuck_on=np.zeros(len(threshold), np.int16),
        stuck_off=np.zeros(len(threshold), np.int16),
        firing=threshold <= 0,
    )


@device
def trip(relays: SRelays, volts: Floats, coil: Bytes) -> None:
    """Bring `coil` up to date with voltages that have moved one way only since it was right."""
    spec = relays.spec[0]
    pull_in_v, drop_out_v = spec.pull_in_v, spec.drop_out_v
    if spec.on_switches:
        for cell in range(len(coil)):
            coil[cell] = relays.switches[cell]
    else:
        for cell in range(len(coil)):
            coil[cell] = volts[cell] > (drop_out_v if coil[cell] else pull_in_v)


@device
def fire(relays: ARelays, excitation: Ints) -> None:
    for unit in range(len(excitation)):
        wants = excitation[unit] >= relays.threshold[unit]
        relays.firing[unit] = (wants | (relays.stuck_on[unit] > 0)) & (relays.stuck_off[unit] == 0)
