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
def fields(weights: Floats, x: Floats, v: Floats) -> None:
    """The same for every neuron; five at a time, so that each input is fetched less often."""
    for k in range(0, len(v) - 4, 5):
        w, a = weights[k:], weights.dtype.type(0)
        b = c = d = e = a
        for i in range(len(x)):
            a, b, c = a + w[0, i] * x[i], b + w[1, i] * x[i], c + w[2, i] * x[i]
            d, e = d + w[3, i] * x[i], e + w[4, i] * x[i]
        v[k], v[k + 1], v[k + 2], v[k + 3], v[k + 4] = a, b, c, d, e
    for k in range(len(v) - len(v) % 5, len(v)):
        v[k] = field(weights[k], x)


@compiled(reorder_sums=True, allocates=False)
def correct(w: Floats, step: float, x: Floats, wired: Bools) -> None:
    """w += step x, where there is a wire. An empty `wired` means everywhere."""
    narrow = w.dtype.type(step)
    for i in range(len(w)):
        w[i] += narrow * (x[i] * w.dtype.type(wired[i]) if len(wired) else x[i])


def mask(wired: Bools) -> Bools:
    """The (neuron, input) wires as `correct` takes them fastest."""
    return wired[:, :0].copy() if wired.all() else wired
