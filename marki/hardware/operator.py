"""The operator: shows a slide, reads the lamps, forces the right answer and runs the motors."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Bools, Bytes, Ints
from marki.common.compiled import substituted
from marki.hardware.a_units import fire, firing_in
from marki.hardware.banks import Banks
from marki.hardware.device import (
    constant,
    copy_into,
    device,
    microseconds,
    plain_int,
    record,
    subroutine,
)
from marki.hardware.forecast import Forecast, foresee, no_forecast, skip_forgotten
from marki.hardware.motors import begin_pulse, end_pulse
from marki.hardware.patchboard import LANES
from marki.hardware.potentiometers import decay
from marki.hardware.probe import Probe, sample
from marki.hardware.r_units import read_meters
from marki.hardware.retina import catch_up, observe, show
from marki.hardware.rules import Procedure, alpha, drive_for, gamma, widrow_hoff
from marki.hardware.tape import OWN_SLIDES, UNDECIDED, Tape
from marki.settings.operation import Training

STOPPED = -1


class Phase(IntEnum):
    """What the operator is waiting for."""

    IDLE = 0
    EXPOSURE = 1
    PAUSE = 2
    PULSE = 3


class Operator(NamedTuple):
    exposure_us: int
    margin_v: float
    conserves: bool  # gamma reinforcement, and not alpha
    code: Bools  # (class, R-unit)
    tray: Bytes  # (slide, cell)
    own_slides: Bytes
    forecast: Forecast

    place: Any  # how far the tape has got, and the forecast


def build_operator(training: Training, code: Bools, banks: Banks) -> Operator:
    """With an empty tray."""
    exposure_us, conserves = microseconds(training.exposure_ms), training.reinforcement == "gamma"
    empty, place = (
        constant(np.zeros((0, len(banks.cells.gain)), np.uint8)),
        record(row=0, phase=0, lane=0, lanes=0, reach=LANES),
    )
    return Operator(
        exposure_us,
        training.margin_v,
        conserves,
        constant(code),
        empty,
        empty,
        no_forecast(len(banks.cells.gain)),
        place,
    )


@subroutine
def work(operator: Operator, banks: Banks, tape: Tape, probe: Probe, horizon_us: int) -> int:
    """Go on with a tape, and return the instant that the simulation's clock must reach first.

    With the horizon at 0 that is every event. With the horizon at the next thing due, the
    operator runs ahead until then: fast-forward is this same story, told with fewer pauses.
    """
    clock, place = banks.clock[0], operator.place[0]
    while place.row < len(tape.slide) and tape.slide[place.row] != UNDECIDED:
        row = place.row

        if place.phase == Phase.IDLE:
            if _must_wait(clock, tape.start_us[row] - clock.now_us, horizon_us):
                return int(clock.now_us)
            tape.start_us[row] = clock.now_us
            light = slide_light(operator, tape.slide[row])
            show(banks.changes, light, clock.now_us, clock.presentations)
            place.phase = Phase.EXPOSURE.value
            if _must_wait(clock, operator.exposure_us, horizon_us):
                return int(clock.now_us)

        if place.phase == Phase.EXPOSURE:
            _latch(operator, banks, tape)
            firing = firing_in(banks.a_units, place.lane)
            read_meters(banks.r_units, banks.pots, firing, clock.presentations)
            _write_down(banks, firing, place.lane, tape, row)
            if not tape.decided:
                _decide(operator, tape, row)
            place.phase = Phase.PAUSE.value
            if tape.pause_us[row] == UNDECIDED:
                return STOPPED
            if _must_wait(clock, tape.pause_us[row], horizon_us):
                return int(clock.now_us)

        if place.phase == Phase.PAUSE and _is_driven(tape, row):
            firing, drive = firing_in(banks.a_units, place.lane), tape.drive[row]
            if operator.conserves:
                motors = gamma(banks.motors, banks.pots, firing, drive)
            else:
                motors = alpha(banks.motors, banks.pots, firing, drive)
            begin_pulse(banks.motors, banks.pots, motors, clock.now_us, clock.presentations)
            clock.corrections += 1
            place.phase = Phase.PULSE.value
            if _must_wait(clock, tape.pulse_us[row], horizon_us):
                return int(clock.now_us)

        if place.phase == Phase.PULSE:
            end_pulse(banks.motors, banks.pots, clock.now_us)
        if banks.pots.decay_per_us:
            decay(banks.pots, clock.now_us - tape.start_us[row], clock.presentations)
        clock.presentations += 1
        sample(probe, banks.pots, clock.now_us, clock.presentations)
        place.phase, place.row = Phase.IDLE.value, row + 1
    return STOPPED


@substituted
def slide_light(operator: Operator, slide: int) -> Bytes:
    trays = operator.tray, operator.own_slides
    light: Bytes = trays[slide // OWN_SLIDES][slide % OWN_SLIDES]
    return light


@device
def _must_wait(clock: Any, duration_us: int, horizon_us: int) -> bool:
    """Let the time pass, and say whether something else may happen in it."""
    clock.now_us += max(duration_us, 0)
    return bool(duration_us > 0 and clock.now_us >= horizon_us)


@device
def _latch(operator: Operator, banks: Banks, tape: Tape) -> None:
    """Find the A-units as they stand now, and with them those of the next slides, if possible."""
    place, forecast, (_, changes, cells, s_units, board, a_units, _, _, _) = (
        operator.place[0],
        operator.forecast,
        banks,
    )
    place.lane += 1
    if place.lane < place.lanes:
        return
    skip_forgotten(forecast, changes, cells, s_units, board, place.lanes)
    seen_us = banks.clock[0].now_us - changes.lag_us
    catch_up(changes, cells, s_units, seen_us)
    observe(cells, s_units, seen_us)

    # A forecast starts only from a slide during which nothing happened to the cells.
    undisturbed = forecast.memory > 0 and cells.since_us[0] == tape.start_us[place.row]
    lanes = plain_int(0)
    for slide in tape.slide[place.row : place.row + (place.reach if undisturbed else 1)]:
        if slide == UNDECIDED:
            break
        copy_into(forecast.light[lanes], slide_light(operator, slide))
        lanes += 1
    certain = foresee(forecast, cells, s_units, board, banks.clock[0].presentations, lanes)
    fire(a_units, board, certain)
    place.reach = min(2 * (certain if certain < lanes else place.reach), LANES)
    place.lane, place.lanes = 0, certain


@device
def _write_down(banks: Banks, firing: Ints, lane: int, tape: Tape, row: int) -> None:
    for r in range(len(banks.r_units.meter_v)):
        tape.meter_v[row, r] = banks.r_units.meter_v[r]
    if tape.lit.shape[1]:
        for cell in range(len(banks.s_units.closed)):
            closed = banks.board.signals[cell] >> np.uint64(lane) & np.uint64(1)
            tape.lit[row, cell >> 3] |= np.uint8(closed) << (cell & 7)
    if tape.activity.shape[1]:
        for unit in firing:
            tape.activity[row, unit >> 3] |= np.uint8(1 << (unit & 7))


@device
def _decide(operator: Operator, tape: Tape, row: int) -> None:
    procedure, wanted = tape.procedure[row], operator.code[tape.taught[row]]
    meter_v, drive = tape.meter_v[row], tape.drive[row]
    if procedure == Procedure.LMS:
        tape.pulse_us[row] = widrow_hoff(tape.lms, meter_v, wanted, tape.pulse_us[row], drive)
    else:
        for r in range(len(wanted)):
            drive[r] = drive_for(procedure, meter_v[r], wanted[r], operator.margin_v)


@device
def _is_driven(tape: Tape, row: int) -> bool:
    driven = False
    for drive in tape.drive[row]:
        driven |= drive != 0
    return driven
