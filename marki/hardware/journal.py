"""The journal: everything that happens to the machine apart from the operator's presentations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.hardware.banks import Banks
from marki.hardware.device import UV_PER_V
from marki.hardware.motors import turn
from marki.hardware.parts import Parts
from marki.hardware.patchboard import replug
from marki.hardware.photocells import LEVELS, settled_siemens
from marki.hardware.potentiometers import decay, drift, read_wipers
from marki.hardware.retina import begin_segment, catch_up, observe
from marki.settings.operation import LONGEST_PULSE_MS
from marki.settings.scenario import Scenario


class Kind(NamedTuple):
    bank: str
    counts: str | None  # of a fault, the bank's array that counts it
    device: str
    words: str


KINDS = {
    "dead-photocell": Kind("cells", "dead", "cell", "dead"),
    "stuck-on-photocell": Kind("cells", "stuck_on", "cell", "stuck on"),
    "pulled-lead": Kind("board", "pulled", "lead", "pulled"),
    "stuck-on-relay": Kind("a_units", "stuck_on", "A-unit", "stuck on"),
    "stuck-off-relay": Kind("a_units", "stuck_off", "A-unit", "stuck off"),
    "seized-motor": Kind("pots", "seized", "motor", "seized"),
    "open-wiper": Kind("pots", "disconnected", "wiper", "open"),
    "lamp": Kind("cells", None, "", "the projector at {:.0%}"),
    "moved-lead": Kind("board", None, "lead", "moved to cell {:.0f}"),
    "turned-knob": Kind("pots", None, "knob", "turned to {:+.3g} V"),
    "rest": Kind("pots", None, "", "a rest of {:,.6g} s"),
    "ageing": Kind("pots", None, "", "{:,.10g} s on the shelf"),
    "dial-in": Kind("pots", None, "", "weights dialled in"),
}
FAULTS = {name: kind for name, kind in KINDS.items() if kind.counts}


@dataclass(frozen=True)
class Units:
    """A set of devices, at a bit each from the first of them, since half of all may break."""

    first: int
    bits: bytes

    @classmethod
    def of(cls, numbers: Any) -> Self:
        numbers = np.asarray(numbers, np.int64)
        first = int(numbers.min()) if numbers.size else 0
        return cls(first, np.packbits(np.bincount(numbers - first) > 0).tobytes())

    @property
    def numbers(self) -> Ints:
        return self.first + np.flatnonzero(np.unpackbits(np.frombuffer(self.bits, np.uint8)))

    def __iter__(self) -> Iterator[int]:
        return map(int, self.numbers)

    def __len__(self) -> int:
        return int.from_bytes(self.bits).bit_count()


@dataclass(frozen=True)
class Entry:
    """One row of the journal.

    `value` is +1 when a fault begins and -1 when it is repaired. Otherwise it is the projector's
    brightness, a lead's new cell, a knob's new place in volts, the seconds of a rest or of ageing,
    or the milliseconds of each pulse that dials weights in.
    """

    time_us: int
    kind: str
    units: Units
    value: float

    @property
    def words(self) -> str:
        """Such as "128 motors seized" or "knob 7 turned to +2.5 V"."""
        kind, count = KINDS[self.kind], len(self.units)
        what = "repaired" if kind.counts and self.value < 0 else kind.words.format(self.value)
        which = f"{kind.device} {self.units.first}" if count == 1 else f"{count:,} {kind.device}s"
        return f"{which} {what}" if kind.device else what


@dataclass(frozen=True)
class DialIn(Entry):
    weights: bytes  # for every wiper, in microvolts, as little-endian 32-bit integers

    @classmethod
    def of(cls, time_us: int, weights_v: Floats, pulse_us: int) -> Self:
        weights = np.rint(weights_v * UV_PER_V).astype("<i4").tobytes()
        return cls(time_us, "dial-in", Units.of([]), pulse_us / 1000, weights)

    @property
    def wanted_uv(self) -> Ints:
        return np.frombuffer(self.weights, "<i4")

    def fits(self, potentiometers: int) -> bool:
        return len(self.weights) == 4 * potentiometers


def device_count(kind: str, parts: Parts) -> int:
    """How many devices there are for an entry of this kind to name."""
    board = parts.board
    devices = {"cells": parts.cell_gain, "board": board.lead_cell, "a_units": board.threshold}
    return len(devices.get(KINDS[kind].bank, parts.motor_gain))


def check_entry(entry: Entry, parts: Parts) -> None:
    """Raises ValueError for one that cannot be applied."""
    if entry.kind not in KINDS:
        raise ValueError(f"{entry.kind!r} is none of: {', '.join(KINDS)}")
    count, numbers, value = device_count(entry.kind, parts), entry.units.numbers, entry.value
    if len(numbers) and not 0 <= numbers[0] <= numbers[-1] < count:
        raise ValueError(f"for {entry.kind}, this machine has units 0 to {count - 1}")
    allowed = {
        "lamp": 0 <= value <= 1,
        "moved-lead": value in range(len(parts.cell_gain)),
        "turned-knob": abs(value) < 1e9,
        "rest": 0 <= value < 1e12,
        "ageing": 0 <= value < 1e12,
        "dial-in": 0.001 <= value <= LONGEST_PULSE_MS
        and isinstance(entry, DialIn)
        and entry.fits(count),
    }
    if not (allowed.get(entry.kind, abs(value) == 1) and 0 <= entry.time_us < 2**62):
        raise ValueError(f"{entry.kind} cannot be {value} at {entry.time_us} microseconds")


def effective_us(entry: Entry, banks: Banks) -> int:
    """When an entry has come through the relays to the A-units' contacts, and so is applied."""
    delays_us = {"cells": banks.changes.lag_us, "board": banks.a_units.delay_us}
    return entry.time_us + delays_us.get(KINDS[entry.kind].bank, 0)


def apply(entry: Entry, banks: Banks, parts: Parts, scenario: Scenario) -> None:
    """Bring the entry's bank up to its instant, change it, and work out what follows."""
    bank, at_us = KINDS[entry.kind].bank, entry.time_us
    if bank == "cells":
        catch_up(banks.changes, banks.cells, banks.s_units, at_us - 1)  # the journal goes first
        observe(banks.cells, banks.s_units, at_us)
    elif bank == "pots":
        turn(banks.motors, banks.pots, at_us)
    _change(entry, banks, parts, scenario)
    if bank == "cells":
        begin_segment(banks.cells, banks.s_units, at_us)
    elif bank == "board":
        replug(banks.board)
    elif bank == "pots":
        read_wipers(banks.pots)
        banks.pots.moved[0] = True


def _change(entry: Entry, banks: Banks, parts: Parts, scenario: Scenario) -> None:
    kind, units, value = KINDS[entry.kind], entry.units.numbers, entry.value
    if kind.counts:
        getattr(getattr(banks, kind.bank), kind.counts)[units] += int(value)
    elif entry.kind == "lamp":
        light = np.linspace(0, value, LEVELS)
        banks.cells.siemens_by_level[:] = settled_siemens(scenario.camera, parts, light)
    elif entry.kind == "moved-lead":
        banks.board.cell[units] = int(value)
    elif entry.kind == "turned-knob":
        stop_uv = banks.pots.stop_uv
        banks.pots.shaft_uv[units] = np.clip(round(value * UV_PER_V), -stop_uv, stop_uv)
    elif entry.kind in ("rest", "ageing"):
        decay(banks.pots, round(value * 1e6), entry.time_us)
    if entry.kind == "ageing":
        pots, key = scenario.potentiometers, parts.noise_key("drift")
        drift(banks.pots, value, pots.drift_exponent, pots.drift_spread, key)
