"""Waveforms as a Value Change Dump (IEEE 1364), with a layout for GTKWave."""

import logging
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from vcd import VCDWriter
from vcd.gtkw import GTKWFlag, GTKWSave

from marki import limits
from marki.common.arrays import Array, Ints
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.hardware.parts import Parts

Change = tuple[int, str, Any]
"""An instant in microseconds, the name of a signal, and the new values of its whole bank."""

_FOLLOWS = {"cell_v": "s_relay", "drive": "wiper_v"} | dict.fromkeys(
    ("sum_v", "meter_v", "lamp"), "forced"
)
_SHOWN = 2  # of each bank, in the layout
_ANALOG = GTKWFlag.analog_step | GTKWFlag.analog_fullscale


@dataclass
class _Bank:
    """Signals of one kind. `chosen` picks them out of the machine's array."""

    scope: str
    kind: str
    names: list[str]
    chosen: Any = ...
    variables: list[Any] = field(default_factory=list)
    last: Array | None = None
    changes: Ints = field(init=False)

    def register(self, writer: VCDWriter) -> None:
        size = {"wire": 1}.get(self.kind)
        self.changes = np.zeros(len(self.names), np.int64)
        for name in self.names:
            self.variables.append(writer.register_var(f"mark1.{self.scope}", name, self.kind, size))

    def write(self, writer: VCDWriter, at_us: int, values: Any) -> None:
        if self.kind == "string":
            values = re.sub(r"[^\w.+%-]", "_", values)[:60]  # a value ends at the first space
        values = np.atleast_1d(values)[self.chosen]
        changed = np.flatnonzero(values != self.last)
        self.changes[changed] += 1
        for index, value in zip(changed.tolist(), values[changed].tolist(), strict=True):
            writer.change(self.variables[index], at_us, value)
        self.last = values


def _banks(parts: Parts, potentiometers: Ints) -> dict[str, _Bank]:
    side = parts.board.side
    cells = [f"r{row}c{column}" for row in range(side) for column in range(side)]
    a_unit, r_unit = (ends[potentiometers] for ends in parts.ends)
    pots, a_units = [f"A{a}_R{r}" for a, r in zip(a_unit, r_unit, strict=True)], np.unique(a_unit)
    r_units = [f"R{r}" for r in range(len(parts.offset_v))]
    return {
        **{
            name: _Bank("operator", "integer", [name])
            for name in ("presentation", "slide", "entries")
        },
        **{
            name: _Bank("operator", "string", [name])
            for name in ("taught", "procedure", "phase", "journal")
        },
        "cell_v": _Bank("cell_v", "real", cells),
        "s_relay": _Bank("s_relay", "wire", cells),
        "a_relay": _Bank("a_relay", "wire", [f"A{a}" for a in a_units], a_units),
        "drive": _Bank("drive", "real", pots, potentiometers),
        "wiper_v": _Bank("wiper_v", "real", pots, potentiometers),
        "sum_v": _Bank("sum_v", "real", r_units),
        "meter_v": _Bank("meter_v", "real", r_units),
        "lamp": _Bank("lamp", "wire", r_units),
        "forced": _Bank("forced", "real", r_units),
    }


def check_size(parts: Parts, potentiometers: Ints, presentations: int) -> Ints:
    """The potentiometers that fit in a dump. Too many presentations are refused."""
    kept = potentiometers[: limits.VCD_POTENTIOMETERS]
    signals = 2 * parts.board.side**2 + 3 * len(kept)
    if presentations > (most := limits.VCD_SIGNALS_TIMES_PRESENTATIONS // signals):
        raise MarkiError(
            f"A dump of about {signals:,} signals holds at most {most:,} presentations, not"
            f" {presentations:,}. Choose fewer with --at, or fewer signals with --unit."
        )
    if len(kept) < len(potentiometers):
        logging.getLogger("marki").warning(
            f"The dump holds the first {len(kept):,} of {len(potentiometers):,} potentiometers."
            " Choose others with --unit and --r-unit."
        )
    return kept


def layout_path(path: Path) -> Path:
    return path.with_name(f"{path.name.removesuffix('.vcd')}.gtkw")


def write_vcd(
    path: Path,
    changes: Iterable[Change],
    span_us: tuple[int, int],
    parts: Parts,
    potentiometers: Ints,
) -> None:
    """Write the dump, with these potentiometers and their A-units, and the layout beside it."""
    banks = _banks(parts, potentiometers)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        writer = VCDWriter(file, "1 us", date="", version="marki", init_timestamp=span_us[0])
        for bank in banks.values():
            bank.register(writer)
        for at_us, signal, values in changes:
            banks[signal].write(writer, at_us, values)
        writer.close(span_us[1])
    with replacing(layout_path(path)) as draft, draft.open("w", encoding="utf-8") as file:
        _write_layout(GTKWSave(file), path.name, span_us, banks)


def _write_layout(
    layout: GTKWSave, dump: str, span_us: tuple[int, int], banks: dict[str, _Bank]
) -> None:
    """The signals in the order of the cabinets; of each bank, the busiest few."""
    layout.dumpfile(dump, abspath=False)
    layout.size(1500, 1000)
    layout.timestart(span_us[0])
    layout.zoom_markers(-math.log2(max(span_us[1] - span_us[0], 1000) / 5.5))
    layout.signals_width(230)
    layout.sst_expanded(False)
    for signal, bank in banks.items():
        # The same cell, potentiometer or R-unit is followed through all of its signals.
        changes = banks[_FOLLOWS.get(signal, signal)].changes
        analog = bank.kind == "real"
        for index in np.sort(np.argsort(-changes, kind="stable")[:_SHOWN]):
            name = bank.names[index]
            layout.trace(
                f"mark1.{bank.scope}.{name}",
                alias=name if name == signal else f"{signal} {name}",
                datafmt={"real": "real", "wire": "bin"}.get(bank.kind, "dec"),
                extraflags=_ANALOG if analog else GTKWFlag.none,
            )
            if signal.endswith("_v"):
                layout.blank(analog_extend=True)
