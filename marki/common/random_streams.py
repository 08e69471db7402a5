"""Named random streams, so that drawing more for one purpose never disturbs another."""

import zlib

import numpy as np


def stream(seed: int, name: str, *counters: int) -> np.random.Generator:
    """The generator for one purpose, such as ``stream(seed, "slide order", epoch)``."""
    return np.random.default_rng([seed, zlib.crc32(name.encode()), *counters])
