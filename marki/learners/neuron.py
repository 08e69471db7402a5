"""One linear neuron: its induced local field, and a correction of its weights."""

from marki.common.arrays import Bools, Floats
from marki.common.compiled import compiled


@compiled(reorder_sums=True, allocates=False)
def field(w: Floats, x: Floats) -> float:
    """v = w . x"""
    v: float = w.dtype.type(0)  # type: ignore[assignment]
    for i in range(len(w)):
        v += w[i] * x[i]
    return v


@compiled(reorder_sums=True, allocates=False)
def correct(w: Floats, step: float, x: Floats, wired: Bools) -> None:
    """w += step x, where there is a wire."""
    narrow = w.dtype.type(step)
    for i in range(len(w)):
        w[i] += narrow * x[i] * w.dtype.type(wired[i])
