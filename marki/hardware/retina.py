"""The photocells and the S-units together, one relay lag behind the clock.

Both banks of relays are pure delays, so the A-units at any instant answer to the retina of one
fixed lag earlier. Slide changes wait in a queue until the retina reaches them.
"""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes, Ints
from marki.hardware.device import State, copy_into, device, noise, subroutine
from marki.hardware.photocells import Photocells, relax, retarget
from marki.hardware.s_units import SWITCHED_ON_ABOVE, SUnits, pulls


class Changes(NamedTuple):
    """The slide changes that the retina has yet to reach, the earliest first."""

    lag_us: int

    waiting: State[Ints]
    at_us: State[Ints]
    presentation: State[Ints]
    light: State[Bytes]


def build_changes(lag_us: int, room: int, cells: int) -> Changes:
    counts = (np.zeros(length, np.int64) for length in (1, room, room))
    return Changes(lag_us, next(counts), next(counts), next(counts), np.zeros((room, cells), "u1"))


@device
def show(changes: Changes, light: Bytes, at_us: int, presentation: int) -> None:
    place = changes.waiting[0]
    changes.waiting[0] += 1
    changes.at_us[place], changes.presentation[place] = at_us, presentation
    copy_into(changes.light[place], light)


@device
def drop(changes: Changes, count: int) -> None:
    waiting, changes.waiting[0] = changes.waiting[0], 0
    for place in range(count, waiting):
        show(changes, changes.light[place], changes.at_us[place], changes.presentation[place])


@subroutine
def catch_up(changes: Changes, cells: Photocells, relays: SUnits, until_us: int) -> None:
    """Go through the slide changes up to and including an instant."""
    done = 0
    while done < changes.waiting[0] and changes.at_us[done] <= until_us:
        light, presentation = changes.light[done], changes.presentation[done]
        observe(cells, relays, changes.at_us[done])
        copy_into(relays.switches if relays.on_switches else cells.light, light)
        for cell in range(len(light)):
            cells.noise_v[cell] = noise(cells.noise_key, presentation, cell, cells.noise_rms_v)
        begin_segment(cells, relays, changes.at_us[done])
        done += 1
    drop(changes, done)


@subroutine
def observe(cells: Photocells, relays: SUnits, at_us: int) -> None:
    """Work out the retina at an instant of its present segment. Its state does not change."""
    relax(cells, at_us)
    if relays.on_switches:
        for cell in range(len(relays.closed)):
            relays.closed[cell] = relays.switches[cell] > SWITCHED_ON_ABOVE
    else:
        for cell in range(len(relays.closed)):
            relays.closed[cell] = pulls(relays, relays.coil[cell] != 0, cells.volts[cell])


@subroutine
def begin_segment(cells: Photocells, relays: SUnits, at_us: int) -> None:
    """Go on from the last `observe`, at the same instant, with the light or the cells changed."""
    copy_into(relays.coil, relays.closed)
    retarget(cells, at_us)
    observe(cells, relays, at_us)  # the noise is new, and a cell without lag is there at once
    copy_into(relays.coil, relays.closed)
