"""One presentation in numbers, from the light on the cells to the travel of the shafts."""

import copy
from dataclasses import dataclass

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.hardware.banks import Machine, twin, weights_v
from marki.hardware.codes import nearest_class
from marki.hardware.device import UV_PER_V
from marki.hardware.journal import Entry
from marki.hardware.operator import Phase, Procedure, Tape
from marki.hardware.potentiometers import uv_per_degree
from marki.hardware.simulation import Simulation
from marki.training.relay_readings import event_by_event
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
    wanted: Bools  # the code word of the class taught
    correction: Ints  # +1, -1 or 0
    margin_v: float


@dataclass(frozen=True)
class Motors:
    """Arrays are per potentiometer."""

    a_unit: Ints
    r_unit: Ints
    asked_deg: Floats  # rated speed times pulse length, or the measured travel
    backlash_deg: Floats  # spent on taking up the play in the gears
    achieved_deg: Floats  # by the shaft, decay included
    seized: Bools
    at_stop: Bools
    before_v: Floats
    after_v: Floats


@dataclass(frozen=True)
class Explanation:
    presentation: int
    start_s: float
    read_s: float
    end_s: float
    slide: int
    taught: int  # the class that the operator took it for
    answer: int  # the class nearest the meters
    procedure: str
    pulse_ms: float  # 0 without a correction
    retina: Retina
    a_units: Association
    r_units: Responses
    motors: Motors
    journal: list[Entry]  # what befell the machine meanwhile


def play_past_reading(simulation: Simulation, tape: Tape) -> Machine:
    """Play a tape of one row, and return a twin of the machine as its lamps were read."""
    machine, waited_for = simulation.machine, Phase.IDLE
    for phase in event_by_event(simulation, tape):
        if phase == Phase.EXPOSURE:
            if simulation.env.peek() == machine.clock[0]["now_us"]:
                undecayed = copy.deepcopy(machine.pots)
        elif waited_for == Phase.EXPOSURE:
            reading = twin(machine if phase == Phase.PULSE else machine._replace(pots=undecayed))
        waited_for = phase
    return reading


def explain(simulation: Simulation, reading: Machine, tape: Tape) -> Explanation:
    """Tell the presentation that has just ended, the last row of `tape`.

    `reading` is a twin taken once the lamps were read and before any motor had turned.
    """
    start_us, end_us = int(tape.start_us[-1]), simulation.now_us
    read_us = start_us + int(simulation.operator.spec[0]["exposure_us"])
    return Explanation(
        presentation=int(simulation.machine.clock[0]["presentations"]),
        start_s=start_us / 1e6,
        read_s=read_us / 1e6,
        end_s=end_us / 1e6,
        slide=int(tape.slide[-1]),
        taught=int(tape.taught[-1]),
        answer=int(nearest_class(tape.meter_v[-1], simulation.parts.code)),
        procedure=Procedure(tape.procedure[-1]).name.lower().replace("_", "-"),
        pulse_ms=(end_us - read_us) / 1000,
        retina=_retina(simulation, reading, tape.slide[-1]),
        a_units=_association(reading),
        r_units=_responses(simulation, reading, tape),
        motors=_motors(simulation, reading, end_us - read_us),
        journal=[entry for entry in simulation.journal if start_us <= entry.time_us <= end_us],
    )


def _retina(simulation: Simulation, reading: Machine, slide: int) -> Retina:
    square, relays = (simulation.parts.board.side,) * 2, reading.s_relays.spec[0]
    return Retina(
        light=simulation.operator.light[slide].reshape(square),
        cell_v=reading.scratch.volts.reshape(square),
        lit=reading.s_relays.closed.reshape(square).astype(np.bool_),
        pull_in_v=float(relays["pull_in_v"]),
        drop_out_v=float(relays["drop_out_v"]),
        on_switches=bool(simulation.operator.on_switches[slide]),
    )


def _association(reading: Machine) -> Association:
    board, relays = reading.board, reading.a_relays
    plugged = board.pulled == 0
    lit = plugged & (reading.s_relays.closed[board.cell] > 0)

    def count(leads: Bools) -> Ints:
        return np.bincount(board.unit[leads], minlength=len(relays.firing))

    return Association(
        excited=count(lit & (board.sign > 0)),
        inhibited=count(lit & (board.sign < 0)),
        leads=count(plugged),
        threshold=relays.threshold,
        stuck=(relays.stuck_on | relays.stuck_off) > 0,
        firing=relays.firing,
    )


def _responses(simulation: Simulation, reading: Machine, tape: Tape) -> Responses:
    firing = reading.a_relays.firing
    return Responses(
        firing=simulation.parts.wired[:, firing].sum(axis=1),
        sum_v=reading.pots.wiper_uv[:, firing].sum(axis=1) / UV_PER_V,
        offset_v=reading.r_units.offset_v,
        meter_v=tape.meter_v[-1],
        lamps=tape.meter_v[-1] > 0,
        wanted=simulation.parts.code[tape.taught[-1]],
        correction=tape.correction[-1],
        margin_v=float(simulation.operator.spec[0]["margin_v"]),
    )


def _motors(simulation: Simulation, reading: Machine, pulse_us: int) -> Motors:
    parts, settings = simulation.parts, simulation.scenario.potentiometers
    before, after, degree_uv = reading.pots, simulation.machine.pots, uv_per_degree(settings)
    a_unit, r_unit = parts.ends
    each = r_unit, a_unit
    drive = before.drive[r_unit, reading.a_relays.firing[a_unit].astype(np.intp)]
    up_deg, down_deg = (
        rated_deg(simulation.scenario, parts, pulse_us, up=up) for up in (True, False)
    )
    return Motors(
        a_unit,
        r_unit,
        asked_deg=drive * np.where(drive > 0, up_deg, down_deg),
        backlash_deg=(after.slack_uv - before.slack_uv)[each] / degree_uv,
        achieved_deg=(after.shaft_uv - before.shaft_uv)[each] / degree_uv,
        seized=(before.seized | after.seized)[each] > 0,
        at_stop=np.abs(after.shaft_uv[each]) == after.spec[0]["stop_uv"],
        before_v=weights_v(reading, parts),
        after_v=weights_v(simulation.machine, parts),
    )
