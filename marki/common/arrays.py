"""Short names for array types, and a check of arrays that come from outside."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def narrowed(numbers: Ints) -> Ints:
    """The same whole numbers in the smallest type that holds them."""
    low, high = int(numbers.min(initial=0)), int(numbers.max(initial=0))
    return numbers.astype(np.min_scalar_type(min(low, -high - 1) if low else high))


def expect(
    name: str,
    array: Array,
    kinds: str,
    shape: tuple[int | None, ...],
    low: float = -(2**63),
    high: float = 2**63,
) -> None:
    """`kinds` are numpy's letters, such as "iu" for whole numbers. None stands for any length."""
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} holds values of type {array.dtype}")
    lengths = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(want not in (None, has) for want, has in lengths):
        raise ValueError(f"{name} has the wrong shape, {array.shape}")
    if array.size and array.dtype.kind in "iuf":
        for value in (array.min().item(), array.max().item()):
            if not low <= value <= high:
                raise ValueError(f"{name} holds {value}, which is out of range")
