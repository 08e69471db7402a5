"""The cabinets joined into one machine.

Both banks of relays are pure delays, so the A-units at any instant answer to the retina of one
fixed lag earlier. The retina is therefore simulated that far behind the clock, and slide changes
wait in transit until it reaches them.
"""

import copy
import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.hardware.device import UV_PER_V, copy_into, device, draw_noise, microseconds, record
from marki.hardware.parts import Parts
from marki.hardware.patchboard import Patchboard, build_patchboard, conduct, replug
from marki.hardware.photocells import Photocells, build_photocells, relax, retarget
from marki.hardware.potentiometers import Potentiometers, build_potentiometers, read_all_wipers
from marki.hardware.r_units import RUnits, build_r_units, read_meters
from marki.hardware.relays import ARelays, SRelays, build_a_relays, build_s_relays, fire, trip
from marki.settings.scenario import Scenario


class Transit(NamedTuple):
    """A ring of the slide changes that the A-units have yet to feel."""

    spec: Array
    at_us: Ints
    presentation: Ints
    on_switches: Bools
    light: Bytes


class Scratch(NamedTuple):
    """The retina as it was last looked at."""

    siemens: Floats
    volts: Floats
    coil: Bytes


class Machine(NamedTuple):
    clock: Array
    transit: Transit
    cells: Photocells
    s_relays: SRelays
    board: Patchboard
    a_relays: ARelays
    pots: Potentiometers
    r_units: RUnits
    scratch: Scratch


def assemble(scenario: Scenario, parts: Parts) -> Machine:
    """A machine at time zero, in the dark."""
    s_relays, a_relays = build_s_relays(scenario, parts), build_a_relays(scenario, parts)
    lag_us = int(s_relays.spec[0]["delay_us"] + a_relays.spec[0]["delay_us"])
    ring, cells = lag_us // microseconds(scenario.training.exposure_ms) + 2, len(parts.cell_gain)
    machine = Machine(
        record(now_us=0, presentations=0, corrections=0),
        Transit(
            record(lag_us=lag_us, shown=0, felt=0),
            at_us=np.zeros(ring, np.int64),
            presentation=np.zeros(ring, np.int64),
            on_switches=np.zeros(ring, np.bool_),
            light=np.zeros((ring, cells), np.uint8),
        ),
        build_photocells(scenario.camera, parts),
        s_relays,
        build_patchboard(parts.board),
        a_relays,
        build_potentiometers(scenario.potentiometers, parts),
        build_r_units(scenario, parts),
        Scratch(np.zeros(cells), np.zeros(cells), np.zeros(cells, np.uint8)),
    )
    _refresh(machine)
    return machine


@device
def show(transit: Transit, clock: Array, light: Bytes, on_switches: bool) -> None:
    """Change the slide now, or set it on the stimulus switches with the lens capped."""
    place = transit.spec[0].shown % len(transit.at_us)
    transit.spec[0].shown += 1
    transit.at_us[place] = clock[0].now_us
    transit.presentation[place] = clock[0].presentations
    transit.on_switches[place] = on_switches
    copy_into(transit.light[place], light)


@device
def read(machine: Machine) -> None:
    """Latch the A-units as they stand now, and read the meters."""
    clock = machine.clock[0]
    seen_us = clock.now_us - machine.transit.spec[0].lag_us
    catch_up(machine, seen_us)
    look(machine, seen_us)
    copy_into(machine.s_relays.closed, machine.scratch.coil)
    conduct(machine.board, machine.s_relays.closed)
    fire(machine.a_relays, machine.board.excitation)
    read_meters(machine.r_units, machine.pots, machine.a_relays.firing, clock.presentations)


@device
def catch_up(machine: Machine, until_us: int) -> None:
    """Let the retina feel the slide changes up to an instant."""
    transit, cells, relays = machine.transit, machine.cells, machine.s_relays
    ring = transit.spec[0]
    while ring.felt < ring.shown:
        place = ring.felt % len(transit.at_us)
        if transit.at_us[place] > until_us:
            break
        ring.felt += 1
        look(machine, transit.at_us[place])
        capped, light = transit.on_switches[place], transit.light[place]
        relays.spec[0].on_switches = capped
        for cell in range(len(light)):
            relays.switches[cell] = light[cell] > 127
            cells.light[cell] = 0 if capped else light[cell]
        spec = cells.spec[0]
        draw_noise(spec.noise_key, transit.presentation[place], spec.noise_v, cells.noise_v)
        begin_segment(machine, transit.at_us[place])


@device
def look(machine: Machine, at_us: int) -> None:
    """Fill `scratch` with the retina at an instant of its present segment. Nothing else changes."""
    siemens, volts, coil = machine.scratch
    relax(machine.cells, at_us, siemens, volts)
    copy_into(coil, machine.s_relays.coil)
    trip(machine.s_relays, volts, coil)


@device
def begin_segment(machine: Machine, at_us: int) -> None:
    """Go on from the last `look`, at the same instant, with the light or the cells changed."""
    siemens, volts, coil = machine.scratch
    retarget(machine.cells, at_us, siemens)
    relax(machine.cells, at_us, siemens, volts)  # a cell without lag is there at once
    trip(machine.s_relays, volts, coil)
    copy_into(machine.s_relays.coil, coil)


def weights_v(machine: Machine, parts: Parts) -> Floats:
    """The voltage at each potentiometer's wiper."""
    a_unit, r_unit = parts.ends
    return machine.pots.wiper_uv[r_unit, a_unit] / UV_PER_V


def weights_sha256(machine: Machine, parts: Parts) -> str:
    """Of the wipers in microvolts, as little-endian int64, in the potentiometers' order."""
    a_unit, r_unit = parts.ends
    return hashlib.sha256(machine.pots.wiper_uv[r_unit, a_unit].astype("<i8").data).hexdigest()


def twin(machine: Machine) -> Machine:
    """An exact copy, to try things on."""
    return copy.deepcopy(machine)


# All that can differ from a newly assembled machine and cannot be derived.
_STATE = {
    "transit": ("spec", "at_us", "presentation", "on_switches", "light"),
    "cells": tuple(name for name in Photocells._fields if name != "gain"),
    "s_relays": ("spec", "switches", "coil", "closed"),
    "board": ("cell", "pulled"),
    "a_relays": ("stuck_on", "stuck_off", "firing"),
    "pots": ("spec", "seized", "disconnected", "slack_uv", "shaft_uv"),
    "r_units": ("meter_v",),
}


def state(machine: Machine) -> dict[str, Array]:
    """The arrays, not copies, that hold a machine's state between presentations."""
    return {"clock": machine.clock} | {
        f"{bank}.{name}": getattr(getattr(machine, bank), name)
        for bank, names in _STATE.items()
        for name in names
    }


def restore(machine: Machine, saved: Mapping[str, Array]) -> None:
    for name, array in state(machine).items():
        array[...] = saved[name]
    _refresh(machine)


def _refresh(machine: Machine) -> None:
    replug(machine.board, machine.s_relays.closed)
    moved = machine.pots.spec[0]["moved"]
    read_all_wipers(machine.pots)
    machine.pots.spec[0]["moved"] = moved
