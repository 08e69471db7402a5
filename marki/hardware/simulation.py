"""The machine on SimPy's clock, in whole microseconds. Nothing outside reaches behind this."""

import copy
import hashlib
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import simpy

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints, expect
from marki.common.compiled import bound
from marki.hardware.banks import assemble, copy_of, restore, state_of
from marki.hardware.device import UV_PER_V, constant, microseconds
from marki.hardware.dialling import dial
from marki.hardware.forecast import build_forecast
from marki.hardware.journal import KINDS, DialIn, Entry, apply, check_entry, effective_us
from marki.hardware.motors import turn
from marki.hardware.operator import STOPPED, Phase, build_operator, slide_light, work
from marki.hardware.parts import Parts
from marki.hardware.probe import build_probe, recorded, reload, sample
from marki.hardware.retina import catch_up
from marki.hardware.snapshot import Snapshot
from marki.hardware.tape import OWN_SLIDES, UNDECIDED, Tape
from marki.settings.scenario import Scenario

Steps = Generator[simpy.Event, Any, None]
"""The body of a SimPy process."""

# At one instant the journal goes first, then other processes, and then the operator, at any pace.
_JOURNAL, _OPERATOR, _LAST = -1, 3, 4
BEFORE_OPERATOR = 2
_NEVER_US = 2**63 - 1
_FRESH_NOISE = 2**40  # a presentation number that no training reaches
_LONG_LOOK_US = 10**11  # a thousand times the slowest cell's lag


class _Instant(simpy.Event):
    """A timeout that has its own place among the events of its instant."""

    def __init__(self, env: simpy.Environment, at_us: int, priority: Any) -> None:
        self.env, self.callbacks, self._ok, self._value = env, [], True, None
        env.schedule(self, priority, at_us - env.now)


class Simulation:
    """The banks, their operator and their journal. Any other process may run in `env` too.

    From a stored `state`, the entries of the journal that have had their effect are passed over.
    """

    def __init__(
        self,
        scenario: Scenario,
        parts: Parts,
        *,
        on_switches: bool = False,
        state: Mapping[str, Array] | None = None,
        journal: Iterable[Entry] = (),
    ) -> None:
        self.scenario, self.parts, self.on_switches = scenario, parts, on_switches
        self.banks = assemble(scenario, parts, on_switches)
        if state:
            restore(self.banks, state)
        self.operator = build_operator(scenario.training, parts.code, self.banks)
        self.fast_forward = scenario.simulation.fast_forward
        self._set_clock(journal, self.banks.clock.now_us[0] if state else -1)

    def _set_clock(self, journal: Iterable[Entry], applied_until_us: int) -> None:
        self.env = simpy.Environment(int(self.banks.clock.now_us[0]))
        self.on_entry: Callable[[Entry], None] = lambda entry: None  # told after each is applied
        self._work: Callable[[int], int] | None = None
        self._dialling: simpy.Process | None = None
        self.dialled_pulses = 0
        self.tape: Tape | None = None  # the one that is playing
        self.probe = build_probe(np.arange(1), 0)
        self.journal = list(journal)
        for entry in self.journal:
            if self.effective_us(entry) > applied_until_us:
                self._schedule(entry)

    def load(self, tray: Bytes, code: Bools | None = None, own: Bytes | None = None) -> None:
        """Hand the operator the slides, and perhaps another lamp code or a user's own slides."""
        cells, code = len(self.parts.cell_gain), self.operator.code if code is None else code
        expect("the lamp code", code, "b", (None, len(self.parts.offset_v)))
        trays = {"tray": tray, "own_slides": self.operator.own_slides if own is None else own}
        for name, light in trays.items():
            if light.dtype != np.uint8 or math.prod(light.shape[1:]) != cells:
                raise ValueError(f"a slide is {cells} bytes, not {light.dtype} {light.shape[1:]}")
            trays[name] = constant(light.reshape(-1, cells))
        self.operator = self.operator._replace(code=constant(code), **trays)  # type: ignore[arg-type]
        self._work = None

    # What there is to see. Looking changes nothing.

    @property
    def now_us(self) -> int:
        return math.ceil(self.env.now)

    @property
    def presentations(self) -> int:
        return int(self.banks.clock.presentations[0])

    @property
    def corrections(self) -> int:
        return int(self.banks.clock.corrections[0])

    @property
    def phase(self) -> Phase:
        return Phase(self.operator.place.phase[0])

    @property
    def wiper_uv(self) -> Ints:
        turn(self.banks.motors, self.banks.pots, self.now_us)
        return self.banks.pots.wiper_uv[: len(self.parts.motor_gain)]

    @property
    def weights_v(self) -> Floats:
        return self.wiper_uv / UV_PER_V

    @property
    def weights_sha256(self) -> str:
        return hashlib.sha256(self.wiper_uv.astype("<i8").data).hexdigest()

    @property
    def last_meter_v(self) -> Floats:
        return self.banks.r_units.meter_v.copy()

    @property
    def forced(self) -> Floats:
        """How hard the operator is driving each R-unit."""
        if self.tape is None or self.phase != Phase.PULSE:
            return np.zeros(len(self.parts.offset_v))
        return np.array(self.tape.drive[self.operator.place.row[0]])

    @property
    def motor_drive(self) -> Floats:
        motors, drive = self.banks.motors, np.zeros(len(self.parts.motor_gain))
        running = slice(motors.pulse.motors[0])
        drive[motors.running[running]] = motors.drive[running]
        return drive

    def light_of(self, slide: int) -> Bytes:
        return slide_light(self.operator, slide).reshape(self.parts.board.side, -1)

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.copy().banks)

    def state(self) -> dict[str, Array]:
        """A copy of all that a later `Simulation` needs, taken between presentations."""
        banks = self.copy().banks
        catch_up(banks.changes, banks.cells, banks.s_units, self.now_us - banks.changes.lag_us - 1)
        return state_of(banks)

    def copy(self, journal: Iterable[Entry] = ()) -> Self:
        """The machine as it stands, on a clock of its own, with the operator at rest."""
        twin = copy.copy(self)
        twin.banks, twin.operator = copy_of(self.banks), copy_of(self.operator)
        turn(twin.banks.motors, twin.banks.pots, self.now_us)
        twin.banks.motors.pulse.motors[0] = twin.operator.place.phase[0] = 0
        twin.banks.clock.now_us[0], twin.fast_forward = self.now_us, True
        twin._forget_forecast()
        twin._set_clock(journal, self.now_us)
        return twin

    def copy_to_test(self, *, settled: bool) -> Self:
        """Its weights stay as they stand. A `settled` one waits until lag and noise are gone."""
        twin = self.copy()
        banks = twin.banks._replace(pots=twin.banks.pots._replace(decay_per_us=0.0))
        banks.clock.presentations[0] = _FRESH_NOISE
        if settled:
            cells, r_units = (one._replace(noise_rms_v=0.0) for one in (banks.cells, banks.r_units))
            banks = banks._replace(cells=cells, r_units=r_units)  # type: ignore[arg-type]
            twin.operator = twin.operator._replace(exposure_us=_LONG_LOOK_US)
        twin.banks = banks
        twin._renew_forecast()
        return twin

    def attach_probe(
        self, values: int, only: Ints | None = None, stored: Mapping[str, Array] | None = None
    ) -> None:
        """Follow the weights from now, or go on with a `stored` trace."""
        followed = np.arange(len(self.parts.motor_gain)) if only is None else only
        self.probe = build_probe(followed, values)
        if not stored:
            stored, self.banks.pots.moved[0] = self._trace_row() | {"stride": np.array(1)}, False
        reload(self.probe, stored, self.now_us)

    def trace(self, *, to_now: bool = True, only: int | slice = slice(None)) -> dict[str, Array]:
        """`time_us`, `presentation` and `wiper_uv`, with a last row for this instant."""
        rows, now = recorded(self.probe), self._trace_row()
        for table in (rows, now):
            table["wiper_uv"] = table["wiper_uv"][:, only]
        if to_now and rows["time_us"][-1] < self.now_us:
            rows |= {key: np.concatenate([rows[key], now[key]]) for key in now}
        return rows

    def _trace_row(self) -> dict[str, Array]:
        now = self.now_us, self.presentations, self.wiper_uv[self.probe.followed]
        names = "time_us", "presentation", "wiper_uv"
        return {name: np.array([value]) for name, value in zip(names, now, strict=True)}

    # Making things happen.

    def play(self, tape: Tape) -> None:
        """Have the operator work through a tape."""
        self.env.run(self.env.process(self.playing(tape)))

    def playing(self, tape: Tape) -> Steps:
        """The same, as the steps of a process."""
        self.begin(tape)
        yield from self.go_on()
        self.tape = None

    def begin(self, tape: Tape) -> None:
        self._check(tape)
        self.tape, self.operator.place.row[0], self._work = tape, 0, None
        if len(tape.slide) > 1 and not self.operator.forecast.memory:
            self._renew_forecast()

    def _forget_forecast(self) -> None:
        self.operator.place.lanes[0] = 0

    def _renew_forecast(self) -> None:
        banks, exposure_us = self.banks, self.operator.exposure_us
        forecast = build_forecast(banks.cells, banks.s_units, exposure_us, banks.changes.lag_us)
        self.operator, self._work = self.operator._replace(forecast=forecast), None

    def ready(self) -> Steps:
        """Until it is the operator's turn, and no weights are being dialled in."""
        yield _Instant(self.env, self.now_us, _OPERATOR)
        if self._dialling and self._dialling.is_alive:
            yield self._dialling
            yield from self.ready()

    def _dial(self, entry: DialIn) -> Steps:
        pulse_us, reading_us = microseconds(entry.value), self.operator.exposure_us
        for wait_us, pulsed in dial(self.banks, entry.wanted_uv, pulse_us, reading_us, self.now_us):
            if self.now_us > entry.time_us:
                sample(self.probe, self.banks.pots, self.now_us, self.presentations)
            self.dialled_pulses += pulsed
            yield _Instant(self.env, self.now_us + wait_us, _OPERATOR)

    def go_on(self) -> Steps:
        """Until the tape ends, or something on it is `UNDECIDED`."""
        yield from self.ready()
        self.banks.clock.now_us[0] = self.now_us
        while (until_us := self._go(self._horizon_us() if self.fast_forward else 0)) != STOPPED:
            yield _Instant(self.env, until_us, _OPERATOR)
        # The operator has acted already, and nothing else was due by then.
        yield _Instant(self.env, int(self.banks.clock.now_us[0]), _JOURNAL)

    def end_presentation(self) -> None:
        """After a pause that has just been decided, and no pulse."""
        self.banks.clock.now_us[0] = self.now_us
        self._go(0)

    def _go(self, horizon_us: int) -> int:
        self._work = self._work or bound(work, self.operator, self.banks, self.tape, self.probe)
        return self._work(horizon_us)

    def _horizon_us(self) -> int:
        return math.ceil(min(self.env.peek(), _NEVER_US))

    def advance(self, until_us: int, priority: int = _LAST) -> None:
        """Let time pass, up to and including an instant."""
        instant = _Instant(self.env, max(until_us, self.now_us), priority)
        while not instant.processed:
            self.env.step()

    def events(self, until_us: float = math.inf) -> Iterator[None]:
        """Let everything happen that is due by then, and pause after each event."""
        while (due_us := self.env.peek()) <= until_us and due_us < math.inf:
            self.env.step()
            yield

    def enter(self, entry: Entry) -> simpy.Event:
        """Add to the journal. The operator may have acted by now, so the entry must be later."""
        check_entry(entry, self.parts)
        if entry.time_us <= self.now_us:
            raise ValueError("the journal cannot change the past")
        self.journal.append(entry)
        return self._schedule(entry)

    def effective_us(self, entry: Entry) -> int:
        return effective_us(entry, self.banks)

    def _schedule(self, entry: Entry) -> simpy.Event:
        def take_effect(event: simpy.Event) -> None:
            apply(entry, self.banks, self.parts, self.scenario)
            if (bank := KINDS[entry.kind].bank) != "pots":
                self._forget_forecast()
            if bank == "cells":
                self._renew_forecast()
            if isinstance(entry, DialIn):
                self._dialling = self.env.process(self._dial(entry))
            self.on_entry(entry)

        due = _Instant(self.env, self.effective_us(entry), _JOURNAL)
        due.callbacks.append(take_effect)
        return due

    def _check(self, tape: Tape) -> None:
        """Compiled code checks no index, and this is the way in."""
        if self.tape is not None:
            raise ValueError("the operator is in the middle of a presentation")
        operator, own = self.operator, tape.slide >= OWN_SLIDES
        expect("slide", tape.slide[~own], "i", (None,), UNDECIDED, len(operator.tray) - 1)
        expect("slide", tape.slide[own] - OWN_SLIDES, "i", (None,), 0, len(operator.own_slides) - 1)
        if not tape.decided:
            expect("taught", tape.taught, "i", (len(tape.slide),), 0, len(operator.code) - 1)
        if tape.drive.shape != (len(tape.slide), len(self.parts.offset_v)):
            raise ValueError("the tape is another machine's")
