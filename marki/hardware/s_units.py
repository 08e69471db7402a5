"""The S-units: a relay behind each photocell, and the stimulus switches that can take its place."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes
from marki.hardware.device import State, device, microseconds
from marki.hardware.parts import Parts
from marki.hardware.photocells import LEVELS, settled_siemens
from marki.settings.scenario import Scenario

SWITCHED_ON_ABOVE = 127  # a slide's level, where it is set on the switches


class SUnits(NamedTuple):
    pull_in_v: float
    drop_out_v: float
    delay_us: int
    on_switches: bool  # the lens is capped, and the stimulus switches drive the coils

    switches: State[Bytes]
    coil: State[Bytes]  # at the start of the photocells' present segment

    closed: Bytes  # when they were last looked at


def build_s_units(scenario: Scenario, parts: Parts, on_switches: bool) -> SUnits:
    camera, settings = scenario.camera, scenario.s_units
    # The operator sets the threshold against a grey card; between two levels, there are no ties.
    grey = (np.floor(settings.threshold * (LEVELS - 1)) + 0.5) / (LEVELS - 1)
    siemens = settled_siemens(camera, parts, np.array([grey]))[0]
    threshold_v = float(camera.supply_v * siemens / (siemens + 1e-3 / camera.load_kohm))
    return SUnits(
        threshold_v + settings.hysteresis_v / 2,
        threshold_v - settings.hysteresis_v / 2,
        microseconds(settings.delay_ms),
        on_switches,
        *(np.zeros(len(parts.cell_gain), np.uint8) for _ in range(3)),
    )


@device
def pulls(relays: SUnits, pulled_in: bool, volts: float) -> bool:
    """Whether a coil holds, at a voltage that has moved one way only since `pulled_in` was true."""
    return (volts > relays.pull_in_v) | (pulled_in & (volts > relays.drop_out_v))
