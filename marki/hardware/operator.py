"""The operator: shows a slide, reads the lamps, forces the right answer and runs the motors."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from marki.arrays import Array, Bools, Bytes, Floats, Ints
from marki.compiled import compiled
from marki.hardware.bank import device, microseconds, record
from marki.hardware.machine import Machine, read, show
from marki.hardware.potentiometers import decay, start_motors, stop_motors
from marki.hardware.probe import Probe, sample
from marki.settings.operation import Training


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


def hire_operator(
    training: Training, code: Bools, light: Bytes, on_switches: Bools | bool
) -> Operator:
    spec = record(
        exposure_us=microseconds(training.exposure_ms),
        margin_v=training.margin_v,
        conserve=training.reinforcement == "gamma",
        horizon_us=0,  # the simulation needs to hear from the operator at this time
        phase=Phase.IDLE,
    )
    return Operator(
        spec,
        np.array(code, np.bool_, order="C"),
        np.require(light.reshape(len(light), -1), np.uint8, ["C", "W"]),
        np.broadcast_to(on_switches, len(light)).copy(),
    )


def punch_tape(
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
        np.full(rows, procedure, np.uint8),
        np.full(rows, pulse_us, np.int64),
        np.full(rows, start_us, np.int64),
        meter_v=np.zeros((rows, r_units)),
        correction=np.zeros((rows, r_units), np.int8),
        activity=np.zeros((rows, -(-a_units // 8) * keep_activity), np.uint8),
    )


@compiled(allocates=False)
def work(operator: Operator, machine: Machine, tape: Tape, probe: Probe) -> Iterator[int]:
    """Play a tape, yielding each instant that the simulation's clock must reach first.

    With the horizon at 0 that is every event. With the horizon at the next thing due, the
    operator runs ahead until then: fast-forward is this same story, told with fewer pauses.
    """
    clock = machine.clock  # not its record, of which a generator would keep a stale copy
    for row in range(len(tape.slide)):
        idle_us = tape.start_us[row] - clock[0].now_us
        if idle_us > 0 and _wait(operator, clock, Phase.IDLE, idle_us):
            yield clock[0].now_us
        tape.start_us[row], slide = clock[0].now_us, tape.slide[row]

        show(machine.transit, clock, operator.light[slide], operator.on_switches[slide])
        if _wait(operator, clock, Phase.EXPOSURE, operator.spec[0].exposure_us):
            yield clock[0].now_us
        read(machine)

        if _judge(operator, machine.r_units.meter_v, machine.a_relays.firing, tape, row):
            _reinforce(operator, machine, tape.correction[row])
            if _wait(operator, clock, Phase.PULSE, tape.pulse_us[row]):
                yield clock[0].now_us
            _release(machine)

        decay(machine.pots, clock[0].now_us - tape.start_us[row])
        clock[0].presentations += 1
        sample(probe, machine.pots, clock)
    operator.spec[0].phase = Phase.IDLE.value


@device
def _wait(operator: Operator, clock: Array, phase: Phase, duration_us: int) -> bool:
    """Move the operator's own clock on, and say whether the simulation must catch up."""
    operator.spec[0].phase = phase.value
    clock[0].now_us += duration_us
    return bool(clock[0].now_us >= operator.spec[0].horizon_us)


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
def _reinforce(operator: Operator, machine: Machine, correction: Ints) -> None:
    """Force the lamps and power the motors."""
    pots, firing = machine.pots, machine.a_relays.firing
    for r in range(len(correction)):
        machine.r_units.forced[r] = pots.drive[r, 1] = correction[r]
        if correction[r] and operator.spec[0].conserve:
            # Gamma: the silent units share out the loss of what the firing ones gain.
            gaining = losing = 0
            for unit in range(len(firing)):
                gaining += (pots.gain[r, unit] > 0) & firing[unit]
                losing += (pots.gain[r, unit] > 0) & (not firing[unit])
            pots.drive[r, 0] = -correction[r] * gaining / losing if losing else 0.0
            pots.drive[r, 1] = correction[r] if losing else 0.0
    machine.clock[0].corrections += 1
    start_motors(pots, machine.clock[0].now_us)


@device
def _release(machine: Machine) -> None:
    stop_motors(machine.pots, machine.a_relays.firing, machine.clock[0].now_us)
    for r in range(len(machine.r_units.forced)):
        machine.r_units.forced[r] = 0
