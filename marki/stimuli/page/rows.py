"""Reading order, on a page that may be tilted and whose rows may wander."""

from collections.abc import Sequence

import numpy as np

from marki.stimuli.page.marks import Mark

_MOST_TILT_DEG = 25
_ROW = 0.6  # of their height: neighbours in a row are level to within this,
_WANDER = 0.12  # and this share of the way between them
_STEP_COST = 4  # the next figure is the nearest, if a step up or down counts so many times


def tilt(figures: Sequence[Mark]) -> float:
    """The angle, in radians and clockwise, at which neighbours in rows and columns line up best."""
    middles = np.array([figure.middle for figure in figures], np.complex64)
    steps = middles[:, None] - middles
    steps = np.take_along_axis(steps, np.abs(steps).argsort(axis=1)[:, 1:9], axis=1).ravel()
    angles = np.radians(sorted(range(-_MOST_TILT_DEG, _MOST_TILT_DEG + 1), key=abs))
    turned = steps * np.exp(-1j * angles)[:, None]
    near = 0.3 * np.median([figure.size for figure in figures])
    level, upright = (np.exp(-np.square(x / near)).sum(axis=1) for x in (turned.imag, turned.real))
    return float(angles[np.argmax(level + upright / 2)])


def in_rows(figures: Sequence[Mark], angle: float) -> list[list[Mark]]:
    """Each figure is linked to its right-hand neighbour, the surest links first."""
    middles = np.array([figure.middle for figure in figures]) * np.exp(-1j * angle)
    heights = np.maximum([f.height for f in figures], np.median([f.size for f in figures]) * 0.8)
    steps = (middles - middles[:, None]).astype(np.complex64)
    slack = _ROW * np.maximum.outer(heights, heights)
    slack += np.minimum(_WANDER * steps.real, slack)
    pairs = np.argwhere((steps.real > 0) & (np.abs(steps.imag) < slack))
    costs = (steps.real + _STEP_COST * np.abs(steps.imag))[tuple(pairs.T)]
    after: dict[int, int] = {}
    first = set(range(len(figures)))
    for left, right in pairs[costs.argsort()].tolist():
        if left not in after and right in first:
            after[left] = right
            first.remove(right)
    rows = [[index] for index in sorted(first)]
    for row in rows:
        while row[-1] in after:
            row.append(after[row[-1]])
    rows.sort(key=lambda row: middles[row].imag.mean())
    # A link may have passed over a figure that stands a little high or low.
    merged = [rows[0]]
    for row in rows[1:]:
        if middles[row].imag.mean() - middles[merged[-1]].imag.mean() < _ROW * np.median(heights):
            merged[-1] += row
        else:
            merged.append(row)
    return [[figures[i] for i in sorted(row, key=lambda i: middles[i].real)] for row in merged]
