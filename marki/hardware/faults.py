"""A scenario's faults, spelled out as journal entries."""

import math

from marki.common.random_streams import stream
from marki.errors import MarkiError
from marki.hardware.journal import Entry, Units, device_count
from marki.hardware.parts import Parts
from marki.settings.operation import Fault
from marki.settings.scenario import Scenario


def timed_faults(scenario: Scenario, parts: Parts) -> list[Entry]:
    """Every fault and repair that has a set time, in order."""
    entries = []
    for number, fault in enumerate(scenario.faults):
        broken = _broken_units(scenario, number, parts)  # refuses a bad one before the run starts
        if not fault.after_training:
            for time_us, change in zip(_span_us(fault), (+1, -1), strict=True):
                if math.isfinite(time_us):
                    entries.append(_entry(scenario, fault, broken, int(time_us), change))
    return sorted(entries, key=lambda entry: entry.time_us)


def late_faults(scenario: Scenario, parts: Parts, now_us: int) -> list[Entry]:
    """The ageing and the faults that wait for the end of training."""
    seconds = scenario.potentiometers.ageing_s
    return ([Entry(now_us, "ageing", Units.of([]), seconds)] if seconds else []) + [
        _entry(scenario, fault, _broken_units(scenario, number, parts), now_us, +1)
        for number, fault in enumerate(scenario.faults)
        if fault.after_training
    ]


def _entry(scenario: Scenario, fault: Fault, units: Units, time_us: int, change: int) -> Entry:
    if fault.kind != "dimming-lamp":
        return Entry(time_us, _kind(fault), units, change)
    brightness = math.prod(
        other.brightness
        for other in scenario.faults
        if other.kind == "dimming-lamp"
        and (fault.after_training or not other.after_training)
        and _span_us(other)[0] <= time_us < _span_us(other)[1]
    )
    return Entry(time_us, "lamp", units, brightness)


def _kind(fault: Fault) -> str:
    names = {"stuck-relay": f"stuck-{fault.stuck}-relay", "dimming-lamp": "lamp"}
    return names.get(fault.kind, fault.kind)


def _span_us(fault: Fault) -> tuple[float, float]:
    start_us = round(fault.at_s * 1e6)
    return start_us, math.inf if fault.for_s is None else start_us + round(fault.for_s * 1e6)


def _broken_units(scenario: Scenario, number: int, parts: Parts) -> Units:
    fault = scenario.faults[number]
    count = device_count(_kind(fault), parts)
    if fault.fraction is not None:
        # A larger share breaks the same units and more, so that a sweep over it is paired.
        order = stream(scenario.seed, "faults", number).permutation(count)
        return Units.of(order[: round(fault.fraction * count)])
    if fault.units and max(fault.units) >= count:
        raise MarkiError(
            f"faults.{number}.units names {max(fault.units)}, but for a {fault.kind} fault"
            f" this machine has units 0 to {count - 1}."
        )
    return Units.of(fault.units or ())
