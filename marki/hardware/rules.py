"""The learning rules: how hard each R-unit is driven, and which of its motors then run."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.hardware.device import device, plain_int
from marki.hardware.motors import Motors
from marki.hardware.potentiometers import Potentiometers
from marki.settings.operation import LONGEST_PULSE_MS

LONGEST_PULSE_US = round(1000 * LONGEST_PULSE_MS)


class Procedure(IntEnum):
    """Logs hold these numbers."""

    LOOK = 0
    ERROR_CORRECTION = 1
    FORCED = 2
    SPONTANEOUS = 3
    OWN = 4  # a user's operator decides
    LMS = 5

    @classmethod
    def named(cls, name: str) -> "Procedure":
        return cls[name.upper().replace("-", "_")]

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", "-")


@device
def drive_for(procedure: int, meter_v: float, wanted: bool, margin_v: float) -> float:
    """From -1 to 1, for an R-unit whose lamp is `wanted` lit or dark."""
    toward_wanted = 1.0 if wanted else -1.0
    if procedure == Procedure.ERROR_CORRECTION:
        wrong = meter_v <= margin_v if wanted else meter_v > -margin_v
        return toward_wanted if wrong else 0.0
    if procedure == Procedure.FORCED:
        return toward_wanted
    if procedure == Procedure.SPONTANEOUS:
        return 1.0 if meter_v > 0 else -1.0
    return 0.0


class LmsRule(NamedTuple):
    target_v: float = 0.0
    drive_per_v: float = 0.0  # of error, with the usual pulse


@device
def widrow_hoff(rule: LmsRule, meter_v: Floats, wanted: Bools, pulse_us: int, drive: Floats) -> int:
    """Drive in proportion to each meter's distance from its target. Returns the pulse's length.

    No motor can go faster than flat out, so a large error gets a longer pulse.
    """
    hardest = 1.0
    for r in range(len(drive)):
        error_v = (rule.target_v if wanted[r] else -rule.target_v) - meter_v[r]
        drive[r] = rule.drive_per_v * error_v
        hardest = max(hardest, abs(drive[r]))
    longer_us = math.ceil(min(hardest * pulse_us, LONGEST_PULSE_US))
    for r in range(len(drive)):
        drive[r] = np.float32(min(max(drive[r] * (pulse_us / longer_us), -1.0), 1.0))  # for the log
    return longer_us


@device
def alpha(motors: Motors, pots: Potentiometers, firing: Ints, drive: Floats) -> int:
    """The motors of the firing A-units run. Lists them, and returns how many they are."""
    count, per_a_unit = np.uint64(0), np.uint64(pots.per_a_unit)
    for column in range(per_a_unit):
        if per_a_unit == 1 or drive[column]:
            for unit in firing:
                pot = np.uint64(unit) * per_a_unit + np.uint64(column)
                own = drive[pots.r_unit[pot]]
                motors.running[count], motors.drive[count] = pot, own
                count += np.uint64(own != 0)
    return plain_int(count)


@device
def gamma(motors: Motors, pots: Potentiometers, firing: Ints, drive: Floats) -> int:
    """An R-unit's silent A-units also share out the loss of what its firing ones gain."""
    count = 0
    for r in range(len(drive)):
        if not drive[r]:
            continue
        first, gaining, ahead = count, 0, 0
        for unit in range(len(pots.r_unit) // pots.per_a_unit):
            fires = ahead < len(firing) and firing[ahead] == unit
            ahead += fires
            pot = unit * pots.per_a_unit + r % pots.per_a_unit
            if pots.r_unit[pot] == r:
                motors.running[count], motors.drive[count] = pot, fires
                count, gaining = count + 1, gaining + fires
        # The smaller group runs at full speed, since no motor can go faster.
        losing = count - first - gaining
        more = max(gaining, losing, 1)
        for place in range(first, count):
            motors.drive[place] = drive[r] * (losing if motors.drive[place] else -gaining) / more
    return count
