"""What every bank of devices shares: a record of scalars, and noise."""

from typing import Any

import numpy as np

from marki.common.arrays import Array, Floats
from marki.common.compiled import inlined
from marki.common.random_streams import stream

device = inlined
"""Device functions work in their bank's arrays and create none. They become part of whichever
compiled function calls them."""

UV_PER_V = 1_000_000


def record(**scalars: float) -> Array:
    """One record that compiled code can change in place. Floats stay floats, the rest are int64."""
    kinds: Any = [(name, "f8" if isinstance(x, float) else "i8") for name, x in scalars.items()]
    return np.array([tuple(scalars.values())], np.dtype(kinds, align=True))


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
def draw_noise(key: int, presentation: int, rms: float, out: Floats) -> None:
    """Fill `out` with noise that is a pure function of (key, presentation, unit).

    Each value is the sum of the four quarters of a SplitMix64 hash: bell-shaped, and bounded
    at 3.46 times its rms.
    """
    base = _mix(np.uint64(key) + np.uint64(presentation))
    scale = rms * np.sqrt(3.0) / 2**16
    for unit in range(len(out)):
        bits = _mix(base + np.uint64(unit) * np.uint64(0x9E3779B97F4A7C15))
        every_other = np.uint64(0x0000FFFF0000FFFF)
        halves = (bits & every_other) + ((bits >> np.uint64(16)) & every_other)
        total = np.int32((halves + (halves >> np.uint64(32))) & np.uint64(0x3FFFF))
        out[unit] = (total - 2 * 0xFFFF) * scale


@device
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
