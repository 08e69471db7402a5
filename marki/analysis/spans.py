"""Going back into a finished run, for more than was recorded."""

import numpy as np

from marki.analysis.replay import play_again, replay
from marki.common.arrays import Ints
from marki.errors import MarkiError
from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.records.trace import Trace


def check_span(folder: RunFolder, first: int, last: int, *, lowest: int = 1) -> None:
    total = int(folder.trace.presentation[-1])
    if first % 1 or last % 1:
        raise MarkiError("Presentations are counted in whole numbers.")
    if lowest > total:
        raise MarkiError(f"{folder.path} has no presentations: no slide was ever shown.")
    if not lowest <= first <= last <= total:
        asked = f"presentation {first}" if first == last else f"presentations {first} to {last}"
        raise MarkiError(
            f"{folder.path} has {total:,} presentations, counted from 1, so there is nothing to"
            f" show for {asked}."
        )


def span_of_time(folder: RunFolder, from_s: float, to_s: float) -> tuple[int, int]:
    """The presentations under way at the two instants; 0 before the first."""
    end_s = folder.trace.time_s[-1]
    if not 0 <= from_s <= min(to_s, end_s):
        raise MarkiError(
            f"{folder.path} runs from 0 s to {end_s:g} s, so there is nothing to show from"
            f" {from_s:g} s to {to_s:g} s."
        )
    begun = (np.searchsorted(log.start_us / 1e6, (from_s, to_s), "right") for log in folder.logs())
    first, last = sum(begun, np.zeros(2, np.int64)).tolist()
    return first, last


def retrace(folder: RunFolder, first: int, last: int, potentiometers: Ints) -> Trace:
    """Some weights after presentations `first` to `last`. The fewer, the more instants fit."""
    check_span(folder, first, last, lowest=0)
    simulation = replay(folder, first)
    simulation.attach_probe(folder.scenario.simulation.trace_values, only=potentiometers)
    for log in folder.logs(first + 1, last):
        play_again(folder, simulation, log)
    return Trace.of_probe(simulation.trace(), *(ends[potentiometers] for ends in folder.parts.ends))


def ready_for(folder: RunFolder, first: int, last: int) -> tuple[Simulation, Log]:
    """The simulation just before these presentations, and their log."""
    check_span(folder, first, last)
    replay(folder, last)  # refuses a record that this model would not reproduce
    return replay(folder, first - 1), Log.joined(list(folder.logs(first, last)))
