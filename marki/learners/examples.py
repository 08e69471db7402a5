"""Labelled inputs, handed to the rules a cache-sized block at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.common.compiled import compiled

Precision = type[np.floating[Any]]

_BLOCK_VALUES = 2**17
_LEAST_BLOCK_ROWS = 16
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def aligned(shape: tuple[int, ...], precision: Precision) -> Floats:
    """An unfilled array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(precision).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(precision).reshape(shape)


def zeros(shape: tuple[int, ...], precision: Precision) -> Floats:
    array = aligned(shape, precision)
    array.fill(0)
    return array


class Energy(NamedTuple):
    """Of |x|^2, which sets how long a step is stable."""

    greatest: float
    mean: float


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of real numbers, or of bits packed into bytes in little bit order."""

    rows: Array
    labels: Ints
    width: int  # inputs per row
    _energies: dict[bytes, Energy] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_columns(cls, columns: Array, labels: Ints) -> Self:
        precision = np.float32 if columns.dtype == np.float32 else np.float64
        return cls(np.ascontiguousarray(columns, precision), labels, columns.shape[1])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def packed(self) -> bool:
        return bool(self.rows.dtype == np.uint8)

    @property
    def precision(self) -> Precision:
        return np.float32 if self.packed else self.rows.dtype.type

    def with_bias(self) -> Self:
        """The same columns after a first one fixed at 1, whose weight is the bias w0."""
        return replace(self, rows=np.insert(self.rows, 0, 1, axis=1), width=self.width + 1)

    def parts(self, rows: int) -> Iterator[Self]:
        for part in (slice(first, first + rows) for first in range(0, len(self), rows)):
            yield replace(self, rows=self.rows[part], labels=self.labels[part])

    def blocks(
        self, precision: Precision, order: Ints | None = None
    ) -> Iterator[tuple[Floats, Ints]]:
        """Fresh (inputs, labels) arrays that together hold every row, in `order` if given."""
        order = np.arange(len(self)) if order is None else order
        step = max(_LEAST_BLOCK_ROWS, _BLOCK_VALUES // self.width)
        labels = self.labels.take(order).astype(np.intp, copy=False)
        bits_of_byte = _BITS_OF_BYTE.astype(precision)
        for start in range(0, len(order), step):
            rows = self.rows.take(order[start : start + step], axis=0)
            if self.packed:
                inputs = aligned((len(rows), self.width), precision)
                _unpack(rows, bits_of_byte, inputs)
            else:
                inputs = rows.astype(precision, copy=False)
            yield inputs, labels[start : start + step]

    def energy(self, wired: Bools) -> Energy:
        """How long the rows are, over the wires of the neuron for which they are longest."""
        if (key := wired.tobytes()) not in self._energies:
            masks = np.array(list({row.tobytes(): row for row in wired}.values()), self.precision)
            greatest, total = 0.0, np.zeros(len(masks))
            for x, _ in self.blocks(self.precision):
                squared = (x if self.packed else x * x) @ masks.T
                greatest = max(greatest, float(squared.max()))
                total += squared.sum(axis=0)
            self._energies[key] = Energy(greatest, float(total.max()) / len(self))
        return self._energies[key]


@compiled(allocates=False)
def _unpack(rows: Bytes, bits_of_byte: Floats, inputs: Floats) -> None:
    width = inputs.shape[1]
    for n in range(len(rows)):
        for byte in range(width // 8):
            bits = bits_of_byte[rows[n, byte]]
            # Reading all eight before writing lets them move as one vector.
            eight = bits[0], bits[1], bits[2], bits[3], bits[4], bits[5], bits[6], bits[7]
            for bit in range(8):
                inputs[n, 8 * byte + bit] = eight[bit]
        for i in range(width - width % 8, width):
            inputs[n, i] = bits_of_byte[rows[n, i // 8], i % 8]
