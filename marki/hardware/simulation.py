"""SimPy keeps the clock, in whole microseconds, for the operator and the journal."""

import bisect
from collections.abc import Callable, Generator, Iterable

import simpy

from marki.common.arrays import expect
from marki.common.compiled import repeatedly
from marki.hardware.banks import Machine
from marki.hardware.journal import Entry, apply, effective_us
from marki.hardware.operator import TAPE_ENDED, Operator, Tape, work
from marki.hardware.parts import Parts
from marki.hardware.probe import Probe, attach_probe
from marki.settings.scenario import Scenario

Process = Generator[simpy.Event, None, None]
_NEVER_US = 2**63 - 1


class Simulation:
    """A machine, its operator and its journal, on one clock.

    The machine may be new or restored; entries that it has already felt are not applied again.
    """

    def __init__(
        self,
        scenario: Scenario,
        parts: Parts,
        machine: Machine,
        operator: Operator,
        *,
        journal: Iterable[Entry] = (),
        probe: Probe | None = None,
    ) -> None:
        self.scenario, self.parts, self.machine, self.operator = scenario, parts, machine, operator
        self.probe = probe or attach_probe(machine, parts, values=0)
        self.fast_forward = scenario.simulation.fast_forward
        self.on_entry: Callable[[Entry], None] = lambda entry: None  # told after each is applied
        self.env = simpy.Environment(int(machine.clock[0]["now_us"]))
        self.journal = list(journal)
        self._due_us: list[int] = []
        for entry in self.journal:
            if not self.now_us or effective_us(entry, machine) > self.now_us:
                self._schedule(entry)

    @property
    def now_us(self) -> int:
        return int(self.env.now)

    def play(self, tape: Tape) -> None:
        """Have the operator work through a tape."""
        self.env.run(self.start(tape))

    def start(self, tape: Tape) -> simpy.Process:
        """Like `play`, for a caller who then steps `env` itself."""
        self._check(tape)
        return self.env.process(self._operate(tape))

    def enter(self, entry: Entry) -> None:
        """Add to the journal. The operator has acted by now, so the entry must be later."""
        if entry.time_us <= self.now_us:
            raise ValueError("the journal cannot change the past")
        self.journal.append(entry)
        self._schedule(entry)

    def idle(self, until_us: int) -> None:
        """Let time pass between tapes, up to and including an instant."""
        self.env.run(self.env.process(self._reach(until_us)))
        self.machine.clock[0]["now_us"] = until_us

    def _check(self, tape: Tape) -> None:
        """Compiled code checks no index, and this is the way in."""
        light, code = self.operator.light, self.operator.code
        expect("the slides", light, "u", (None, len(self.parts.cell_gain)))
        expect("the lamp code", code, "b", (None, len(self.parts.offset_v)))
        expect("slide", tape.slide, "i", (None,), 0, len(light) - 1)
        expect("taught", tape.taught, "i", (len(tape.slide),), 0, len(code) - 1)

    def _schedule(self, entry: Entry) -> None:
        due_us = effective_us(entry, self.machine)
        bisect.insort(self._due_us, due_us)
        self.env.process(self._apply_when_due(entry, due_us))

    def _apply_when_due(self, entry: Entry, due_us: int) -> Process:
        yield self.env.timeout(due_us - self.now_us)
        del self._due_us[0]
        apply(entry, self.machine, self.parts, self.scenario.camera)
        self.on_entry(entry)

    def _operate(self, tape: Tape) -> Process:
        env, due_us = self.env, self._due_us
        yield from self._reach(self.now_us)
        self.operator.spec[0]["row"] = 0
        for until_us in repeatedly(work, self.operator, self.machine, tape, self.probe):
            if until_us == TAPE_ENDED:
                break
            yield env.timeout(until_us - env.now)
            if self.fast_forward or (due_us and due_us[0] == until_us):
                yield from self._reach(until_us)
        yield from self._reach(int(self.machine.clock[0]["now_us"]))

    def _reach(self, until_us: int) -> Process:
        """Wait for an instant, let the journal go first, and tell the operator what is due next."""
        yield self.env.timeout(until_us - self.now_us)
        while self._due_us and self._due_us[0] <= until_us:
            yield self.env.timeout(0)
        horizon_us = self._due_us[0] if self._due_us else _NEVER_US
        self.operator.spec[0]["horizon_us"] = horizon_us if self.fast_forward else 0
