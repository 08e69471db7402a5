"""What the S-units will make of the next slides, wherever that cannot depend on the timing.

How long a slide stays up depends on whether a pulse follows, and so on the weights. But after a
full exposure every cell is within a known `slack_v` of where it settles. Most cells are then so far
from their relay's switching points that a slide's level alone decides. The few others are worked
out at both ends of the slack; where those two disagree, the forecast ends, and the retina is
simulated as always. So the patchboard can work on up to 64 slides at once, and no result changes.
"""

import math
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bytes
from marki.common.compiled import lowest_bit
from marki.hardware.device import NOISE_PEAK, device, noise, plain_int, subroutine
from marki.hardware.patchboard import LANES, Patchboard, connect
from marki.hardware.photocells import Photocells, divider_v, siemens_for, target_siemens
from marki.hardware.retina import Changes, catch_up, drop
from marki.hardware.s_units import SWITCHED_ON_ABOVE, SUnits, pulls

_TIME_CONSTANTS_TO_FORGET = 50  # what is left of a step by then is lost in rounding
_ONE = np.uint64(1)


class Forecast(NamedTuple):
    slack_v: float
    memory: int  # slides that it takes a cell to forget; 0 if nothing can be forecast
    open_below: Bytes  # for each cell, the levels that leave no doubt
    closed_above: Bytes

    light: Bytes  # (lane, cell)
    closed: Bytes  # (plane, cell): a bit for each of eight lanes
    doubtful: Bytes


def no_forecast(cells: int) -> Forecast:
    levels = np.array([[SWITCHED_ON_ABOVE + 1], [SWITCHED_ON_ABOVE]], np.uint8).repeat(
        cells, axis=1
    )
    planes = np.zeros((2, LANES // 8, cells), np.uint8)
    return Forecast(
        0.0, 0, levels[0], levels[1], np.zeros((LANES, cells), np.uint8), planes[0], planes[1]
    )


def build_forecast(cells: Photocells, relays: SUnits, exposure_us: int, lag_us: int) -> Forecast:
    """It holds until something happens to the cells or their light."""
    forecast, by_level = no_forecast(len(cells.gain)), cells.siemens_by_level
    slowest_us = max(cells.rise_us, cells.decay_us, 1.0)
    memory = math.ceil(_TIME_CONSTANTS_TO_FORGET * slowest_us / exposure_us)
    if exposure_us <= lag_us or memory > LANES // 2:
        return forecast
    if relays.on_switches:
        return forecast._replace(memory=memory)

    # No step is larger than the greatest conductance, and the divider is steepest at none.
    greatest = max(
        cells.gain.max() * by_level.max(), cells.start_siemens.max(), cells.target_siemens.max()
    )
    left = math.exp((lag_us - exposure_us) / slowest_us)
    slack_v = float(cells.supply_v * (greatest / cells.load_siemens * left + 1e-12))
    margin_v = slack_v + NOISE_PEAK * cells.noise_rms_v
    low, high = siemens_for(
        cells, np.array([relays.drop_out_v - margin_v, relays.pull_in_v + margin_v])
    )
    dimmest, brightest = (
        np.minimum.accumulate(by_level[::-1])[::-1],
        np.maximum.accumulate(by_level),
    )
    open_below = brightest.searchsorted(low / cells.gain)
    closed_from = dimmest.searchsorted(high / cells.gain, "right")
    for broken in np.flatnonzero(cells.dead | cells.stuck_on).tolist():  # the same at every level
        siemens = target_siemens(cells, broken, 0)
        open_below[broken], closed_from[broken] = (
            255 if siemens < low else 0,
            0 if siemens > high else 256,
        )
    forecast.open_below[:], forecast.closed_above[:] = (
        open_below.clip(0, 255),
        (closed_from - 1).clip(0),
    )
    return forecast._replace(slack_v=slack_v, memory=memory)


@device
def _sort_cells(forecast: Forecast, plane: int) -> None:
    """Note for eight slides which S-units are surely closed, and which are in doubt."""
    light, closed, doubtful = (
        forecast.light[8 * plane :],
        forecast.closed[plane],
        forecast.doubtful[plane],
    )
    for cell in range(len(closed)):
        above = not_below = np.uint8(0)
        for lane in range(8):
            above |= np.uint8(light[lane, cell] > forecast.closed_above[cell]) << np.uint8(lane)
            not_below |= np.uint8(light[lane, cell] >= forecast.open_below[cell]) << np.uint8(lane)
        closed[cell], doubtful[cell] = above, above ^ not_below


@subroutine
def foresee(
    forecast: Forecast,
    cells: Photocells,
    relays: SUnits,
    board: Patchboard,
    presentation: int,
    lanes: int,
) -> int:
    """Put the S-units on the patchboard, and return how many lanes are certain.

    Lane 0 is the slide that has just been looked at, and `forecast.light` holds them all.
    """
    for plane in range((lanes + 7) // 8 if lanes > 1 else 0):
        _sort_cells(forecast, plane)
    in_use = ~np.uint64(0) >> np.uint64(LANES - lanes)
    for cell in range(len(relays.closed)):
        closed = _joined(forecast.closed, cell) & ~_ONE | np.uint64(relays.closed[cell])
        doubtful = _joined(forecast.doubtful, cell) & in_use
        while doubtful and lanes > 1:
            lane = plain_int(lowest_bit(doubtful))
            doubtful &= doubtful - _ONE
            before = (closed << _ONE | np.uint64(relays.coil[cell])) >> np.uint64(lane) & _ONE
            low, high = _both_ways(forecast, cells, relays, cell, lane, before != 0, presentation)
            closed |= np.uint64(low) << np.uint64(lane)
            if low != high:
                lanes = min(lanes, max(lane, 1))
        connect(board, cell, closed)
    return lanes


@device
def _both_ways(
    forecast: Forecast,
    cells: Photocells,
    relays: SUnits,
    cell: int,
    lane: int,
    before: bool,
    first: int,
) -> tuple[bool, bool]:
    """A relay with its cell at the low end of the slack, and at the high end."""
    noise_v = noise(cells.noise_key, first + lane, cell, cells.noise_rms_v)
    last = target_siemens(cells, cell, forecast.light[max(lane - 1, 0), cell])
    now = target_siemens(cells, cell, forecast.light[lane, cell])
    lags = (cells.rise_us if now > last else cells.decay_us) > 0
    low = high = before
    for siemens in (last if lags else now, now):  # the new noise comes before the new light tells
        volts = divider_v(cells, siemens) + noise_v
        low = pulls(relays, low, volts - forecast.slack_v)
        high = pulls(relays, high, volts + forecast.slack_v)
    return low, high


@device
def skip_forgotten(
    forecast: Forecast,
    changes: Changes,
    cells: Photocells,
    relays: SUnits,
    board: Patchboard,
    lanes: int,
) -> None:
    """After a forecast's lanes and one more slide, pass over the changes that left no trace."""
    lane = lanes - forecast.memory
    skipped = changes.waiting[0] - (lanes + 1 - lane)
    if 0 < lane < lanes and skipped > 0:
        drop(changes, skipped)
        catch_up(changes, cells, relays, changes.at_us[0])
        for cell in range(len(relays.coil)):
            relays.coil[cell] = board.signals[cell] >> np.uint64(lane) & _ONE


@device
def _joined(planes: Bytes, cell: int) -> np.uint64:
    word = np.uint64(0)
    for plane in range(LANES // 8):
        word |= np.uint64(planes[plane, cell]) << np.uint64(plane * 8)
    return word
