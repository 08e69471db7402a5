"""The operator: shows a slide, reads the lamps, forces the right answer and runs the motors."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.common.compiled import compiled
from marki.hardware.banks import Machine, read, show
from marki.hardware.device import device, microseconds, record
from marki.hardware.potentiometers import Potentiometers, decay, start_motors, turn
from marki.hardware.probe import Probe, sample
from marki.hardware.r_units import RUnits
from marki.settings.operation import Training

TAPE_ENDED = -1


class Procedure(IntEnum):
    LOOK = 0  # no reinforcement
    ERROR_CORRECTION = 1
    FORCED = 2
    SPONTANEOUS = 3

    @classmethod
    def named(cls, name: str) -> "Procedure":
        return cls[name.upper().replace("-", "_")]


class Phase(IntEnum):
    """What the operator is waiting for."""

    IDLE = 0
    EXPOSURE = 1
    PULSE = 2


class Operator(NamedTuple):
    spec: Array
    code: Bools  # (class, R-unit)
    light: Bytes  # (slide, cell): the tray
    on_switches: Bools  # per slide


class Tape(NamedTuple):
    """A row for each presentation: what the operator is to do, and then what happened."""

    slide: Ints
    taught: Ints  # the class that the operator takes it for
    procedure: Bytes
    pulse_us: Ints
    start_us: Ints  # not before this; afterwards, when it did start
    meter_v: Floats  # (row, R-unit)
    correction: Ints  # (row, R-unit): +1, -1 or 0
    activity: Bytes  # (row, byte): the A-pattern, packed low bit first; no columns unless asked


def build_operator(
    training: Training, code: Bools, light: Bytes, on_switches: Bools | bool
) -> Operator:
    spec = record(
        exposure_us=microseconds(training.exposure_ms),
        margin_v=training.margin_v,
        conserve=training.reinforcement == "gamma",
        horizon_us=0,  # the simulation needs to hear from the operator at this time
        row=0,
        phase=Phase.IDLE.value,
    )
    return Operator(
        spec,
        np.array(code, np.bool_, order="C"),
        np.require(light.reshape(len(light), -1), np.uint8, ["C", "W"]),
        np.broadcast_to(on_switches, len(light)).copy(),
    )


def new_tape(
    machine: Machine,
    slide: Ints,
    *,
    taught: Ints | int = 0,
    procedure: Bytes | Procedure = Procedure.LOOK,
    pulse_us: Ints | int = 0,
    start_us: Ints | int = 0,
    keep_activity: bool = False,
) -> Tape:
    rows = len(slide)
    r_units, a_units = machine.pots.gain.shape
    return Tape(
        np.array(slide, np.int32),
        np.full(rows, taught, np.int32),
        # Not the enum itself: numpy's probing of one runs Python code, and swallows a Ctrl-C there.
        np.full(rows, procedure.value if isinstance(procedure, Procedure) else procedure, np.uint8),
        np.full(rows, pulse_us, np.int64),
        np.full(rows, start_us, np.int64),
        meter_v=np.zeros((rows, r_units)),
        correction=np.zeros((rows, r_units), np.int8),
        activity=np.zeros((rows, -(-a_units // 8) * keep_activity), np.uint8),
    )


@compiled(allocates=False)
def work(operator: Operator, machine: Machine, tape: Tape, probe: Probe) -> int:
    """Go on with a tape, and return the instant that the simulation's clock must reach first.

    With the horizon at 0 that is every event. With the horizon at the next thing due, the
    operator runs ahead until then: fast-forward is this same story, told with fewer pauses.
    """
    clock, spec, firing = machine.clock[0], operator.spec[0], machine.a_relays.firing
    while spec.row < len(tape.slide):
        row, slide, correct = spec.row, tape.slide[spec.row], False
        if spec.phase == Phase.EXPOSURE:
            read(machine)
            correct = _judge(operator, machine.r_units.meter_v, firing, tape, row)

        if spec.phase == Phase.IDLE and clock.now_us < tape.start_us[row]:
            clock.now_us = tape.start_us[row]
        elif spec.phase == Phase.IDLE:
            tape.start_us[row] = clock.now_us
            show(machine.transit, machine.clock, operator.light[slide], operator.on_switches[slide])
            spec.phase, clock.now_us = Phase.EXPOSURE.value, clock.now_us + spec.exposure_us
        elif correct:
            _force(machine.r_units, machine.pots, firing, tape.correction[row], spec.conserve)
            start_motors(machine.pots, clock.now_us)
            clock.corrections += 1
            spec.phase, clock.now_us = Phase.PULSE.value, clock.now_us + tape.pulse_us[row]
        else:
            if spec.phase == Phase.PULSE:
                turn(machine.pots, firing, clock.now_us)
                _release(machine.r_units, machine.pots)
            decay(machine.pots, clock.now_us - tape.start_us[row], clock.presentations)
            clock.presentations += 1
            sample(probe, machine.pots, machine.clock)
            spec.phase, spec.row = Phase.IDLE.value, row + 1
            continue  # the next slide goes up in the same instant

        if clock.now_us >= spec.horizon_us:
            return int(clock.now_us)
    return TAPE_ENDED


@device
def _judge(operator: Operator, meters_v: Floats, firing: Bools, tape: Tape, row: int) -> bool:
    """Write the reading down, and decide which way each R-unit's motors must turn."""
    procedure, margin_v = tape.procedure[row], operator.spec[0].margin_v
    word, any_wrong = operator.code[tape.taught[row]], False
    for r in range(len(word)):
        meter_v = tape.meter_v[row, r] = meters_v[r]
        wanted = meter_v > 0 if procedure == Procedure.SPONTANEOUS else word[r]
        if procedure == Procedure.ERROR_CORRECTION:
            wrong = meter_v <= margin_v if wanted else meter_v > -margin_v
        else:
            wrong = procedure != Procedure.LOOK
        tape.correction[row, r] = wrong * (1 if wanted else -1)
        any_wrong |= wrong
    if tape.activity.shape[1]:
        for unit in range(len(firing)):
            tape.activity[row, unit >> 3] |= firing[unit] << (unit & 7)
    return any_wrong


@device
def _force(
    r_units: RUnits, pots: Potentiometers, firing: Bools, correction: Ints, conserve: bool
) -> None:
    """Hold the wrong lamps the right way, which powers their R-units' motors."""
    for r in range(len(correction)):
        r_units.forced[r] = pots.drive[r, 1] = correction[r]
        if correction[r] and conserve:
            # Gamma: the silent units share out the loss of what the firing ones gain.
            gaining = losing = 0
            for unit in range(len(firing)):
                gaining += (pots.gain[r, unit] > 0) & firing[unit]
                losing += (pots.gain[r, unit] > 0) & (not firing[unit])
            # The smaller group runs at full speed, since no motor can go faster.
            more = max(gaining, losing, 1)
            pots.drive[r, 0] = -correction[r] * gaining / more if losing else 0.0
            pots.drive[r, 1] = correction[r] * losing / more


@device
def _release(r_units: RUnits, pots: Potentiometers) -> None:
    for r in range(len(r_units.forced)):
        r_units.forced[r] = pots.drive[r, 0] = pots.drive[r, 1] = 0
