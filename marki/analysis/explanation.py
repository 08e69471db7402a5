"""One presentation in numbers, from the light on the cells to the travel of the shafts."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.hardware.codes import nearest_class
from marki.hardware.device import UV_PER_V
from marki.hardware.journal import Entry
from marki.hardware.potentiometers import uv_per_degree
from marki.hardware.rules import Procedure
from marki.hardware.simulation import BEFORE_OPERATOR, Simulation
from marki.hardware.snapshot import Snapshot
from marki.hardware.tape import Tape
from marki.training.schedule import rated_deg


@dataclass(frozen=True)
class Retina:
    """Arrays are (row, column)."""

    light: Bytes
    cell_v: Floats  # as the A-units saw it at the reading, one relay lag earlier
    lit: Bools
    pull_in_v: float
    drop_out_v: float
    on_switches: bool


@dataclass(frozen=True)
class Association:
    """Arrays are per A-unit."""

    excited: Ints  # lit excitatory leads
    inhibited: Ints
    leads: Ints  # plugged in, lit or not
    threshold: Ints
    stuck: Bools
    firing: Bools


@dataclass(frozen=True)
class Responses:
    """Arrays are per R-unit. A meter reads the sum, the offset and noise."""

    firing: Ints  # how many of its A-units
    sum_v: Floats
    offset_v: Floats
    meter_v: Floats
    lamps: Bools
    wanted: Bools | None  # the code word of the class taught, if one was
    correction: Ints  # +1, -1 or 0
    drive: Floats  # the same, with how hard
    margin_v: float


@dataclass(frozen=True)
class MotorTravel:
    """Arrays are per potentiometer."""

    a_unit: Ints
    r_unit: Ints
    asked_deg: Floats  # rated speed times pulse length, or the measured travel
    backlash_deg: Floats  # spent on taking up the play in the gears
    achieved_deg: Floats  # by the shaft, decay included, and a hand's turn left out
    seized: Bools
    at_stop: Bools
    before_v: Floats
    after_v: Floats
    by_hand_v: Floats  # how much of the change a hand on the knob made


@dataclass(frozen=True)
class Explanation:
    presentation: int
    start_s: float
    read_s: float
    end_s: float
    slide: int
    taught: int  # the class that the operator took it for; -1 if nobody said
    answer: int  # the class nearest the meters
    procedure: str
    pulse_ms: float  # 0 without a correction
    retina: Retina
    a_units: Association
    r_units: Responses
    motors: MotorTravel
    journal: list[Entry]  # what happened to the machine meanwhile

    def as_dict(self) -> dict[str, Any]:
        journal = [vars(entry) | {"units": list(entry.units)} for entry in self.journal]
        return asdict(self) | {"journal": journal}

    @property
    def is_taught(self) -> bool:
        return self.r_units.wanted is not None


def read_again(simulation: Simulation, tape: Tape) -> Snapshot:
    """Start a logged tape of one row, and stop as its lamps are read."""
    simulation.env.process(simulation.playing(tape))
    simulation.advance(int(tape.start_us[0]) + simulation.operator.exposure_us, BEFORE_OPERATOR)
    return simulation.snapshot()


def explain(simulation: Simulation, tape: Tape) -> Explanation:
    """Play a logged tape of one row, and tell it."""
    reading, parts = read_again(simulation, tape), simulation.parts
    start_us, read_us, (meter_v,) = int(tape.start_us[0]), simulation.now_us, tape.meter_v
    pulse_us = int(tape.pulse_us[0]) if tape.drive.any() else 0
    by_hand_v = _advance_noting_hands(simulation, read_us + int(tape.pause_us[0]))
    drive = simulation.motor_drive
    by_hand_v += _advance_noting_hands(simulation, end_us := simulation.now_us + pulse_us)
    procedure, taught = Procedure(tape.procedure[0]), tape.taught[0]
    wanted = None if procedure == Procedure.SPONTANEOUS or taught < 0 else parts.code[taught]
    square = (parts.board.side,) * 2
    return Explanation(
        presentation=simulation.presentations,
        start_s=start_us / 1e6,
        read_s=read_us / 1e6,
        end_s=end_us / 1e6,
        slide=int(tape.slide[0]),
        taught=int(taught),
        answer=int(nearest_class(meter_v, parts.code)),
        procedure=procedure.words,
        pulse_ms=pulse_us / 1000,
        retina=Retina(
            light=simulation.light_of(tape.slide[0]),
            cell_v=reading.cell_v.reshape(square),
            lit=reading.lit.reshape(square),
            pull_in_v=reading.pull_in_v,
            drop_out_v=reading.drop_out_v,
            on_switches=simulation.on_switches,
        ),
        a_units=Association(
            *(reading.excited, reading.inhibited, reading.leads, parts.board.threshold),
            stuck=reading.broken_in("a_units"),
            firing=reading.firing,
        ),
        r_units=Responses(
            firing=parts.wired[:, reading.firing].sum(axis=1),
            sum_v=reading.sum_v,
            offset_v=parts.offset_v,
            meter_v=meter_v,
            lamps=meter_v > 0,
            wanted=wanted,
            correction=np.sign(tape.drive[0]).astype(np.int8),
            drive=tape.drive[0],
            margin_v=simulation.scenario.training.margin_v,
        ),
        motors=_motors(simulation, reading, drive, pulse_us, by_hand_v),
        journal=[entry for entry in simulation.journal if start_us <= entry.time_us <= end_us],
    )


def _advance_noting_hands(simulation: Simulation, until_us: int) -> Floats:
    """Let time pass. Returns how far hands moved each shaft, and each wiper, in volts."""
    by_hand_v = np.zeros((2, len(simulation.parts.motor_gain)))
    for entry in simulation.journal:
        if entry.kind == "turned-knob" and simulation.now_us < entry.time_us <= until_us:
            knobs = entry.units.numbers
            for sign, at_us in ((-1, entry.time_us - 1), (+1, entry.time_us)):
                simulation.advance(at_us)
                seen = simulation.snapshot()
                by_hand_v[:, knobs] += sign * np.array([seen.shaft_v, seen.weights_v])[:, knobs]
    simulation.advance(until_us)
    return by_hand_v


def _motors(
    simulation: Simulation, before: Snapshot, drive: Floats, pulse_us: int, by_hand_v: Floats
) -> MotorTravel:
    scenario, parts, after = simulation.scenario, simulation.parts, simulation.snapshot()
    degree_v = uv_per_degree(scenario.potentiometers) / UV_PER_V
    shaft_by_hand_v, wiper_by_hand_v = by_hand_v
    up_deg, down_deg = (rated_deg(scenario, parts, pulse_us, up=up) for up in (True, False))
    return MotorTravel(
        *parts.ends,
        asked_deg=drive * np.where(drive > 0, up_deg, down_deg),
        backlash_deg=(after.slack_v - before.slack_v) / degree_v,
        achieved_deg=(after.shaft_v - before.shaft_v - shaft_by_hand_v) / degree_v,
        seized=before.broken["seized-motor"] | after.broken["seized-motor"],
        at_stop=np.abs(after.shaft_v) == after.stop_v,
        before_v=before.weights_v,
        after_v=after.weights_v,
        by_hand_v=wiper_by_hand_v,
    )
