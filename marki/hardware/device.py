"""What every bank of devices shares.

A bank is a `NamedTuple`. Its constants come first: plain numbers and read-only arrays. Then comes
its state, which a run folder stores by name, and last what is worked out from the two.
"""

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import numpy as np

from marki.common.arrays import Array
from marki.common.compiled import compiled, inlined
from marki.common.random_streams import stream

T = TypeVar("T")
State = Annotated[T, "state"]

device = inlined
"""Device functions work in their bank's arrays and create none. They become part of whichever
compiled function calls them."""

subroutine = compiled(allocates=False)
"""The same for one that is called from several places, or from Python."""

plain_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""numba would compile a callee again for a literal, and make a float of mixed signs."""

UV_PER_V = 1_000_000
NOISE_PEAK = 2 * math.sqrt(3)  # in units of its rms


def constant(values: Any, dtype: Any = None) -> Array:
    """A read-only array, which copies of the machine share."""
    array = np.asarray(values, dtype, order="C").view()
    array.flags.writeable = False
    return array


def record(**counts: int) -> Any:
    """Whole numbers that compiled code can change in place, as fields of element 0."""
    return np.rec.array(
        [tuple(counts.values())], np.dtype([(name, np.int64) for name in counts], align=True)
    )


def microseconds(milliseconds: float) -> int:
    return round(milliseconds * 1000)


def noise_key(seed: int, name: str) -> int:
    return int(stream(seed, name).bit_generator.random_raw()) >> 1  # numpy promises the raw stream


@device
def copy_into(target: Array, source: Array) -> None:
    """`target[:] = source`, without numba's allocating check for overlap."""
    for index in range(len(source)):
        target[index] = source[index]


@device
def noise(key: int, presentation: int, unit: int, rms: float) -> float:
    """The sum of the four quarters of a SplitMix64 hash: bell-shaped, and within `NOISE_PEAK`."""
    bits, every_other = _hashed(key, presentation, unit), np.uint64(0x0000FFFF0000FFFF)
    halves = (bits & every_other) + ((bits >> np.uint64(16)) & every_other)
    total = np.int32((halves + (halves >> np.uint64(32))) & np.uint64(0x3FFFF))
    return float(total - 2 * 0xFFFF) * (rms * math.sqrt(3.0) / 2**16)


@device
def gaussian(key: int, presentation: int, unit: int, rms: float) -> float:
    """The same with true tails, for an exponent, by Box and Muller. It takes far longer."""
    bits = _hashed(key, presentation, unit)
    radius = math.sqrt(-2 * math.log((float(bits >> np.uint64(32)) + 0.5) / 2**32))
    return rms * radius * math.cos(float(bits & np.uint64(0xFFFFFFFF)) * (2 * math.pi / 2**32))


@device
def _hashed(key: int, presentation: int, unit: int) -> np.uint64:
    base = _mix(np.uint64(key) + np.uint64(presentation))
    return _mix(base + np.uint64(unit) * np.uint64(0x9E3779B97F4A7C15))


@device
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
