"""Dotted and dashed outlines."""

from collections.abc import Iterator

import numpy as np

from marki.common.arrays import Bools
from marki.stimuli.page.marks import DOT_AREA, Mark

_LEAST_DOTS = 6
_MANY_CURVED, _SMALLER = 0.1, 0.62  # beside so many curved marks, a dot is smaller than they are
_DOT_GAP = 8  # pen widths, or its own length: the next dot is no further
_DOT_SIZES = 3  # nor does it differ in size by more than this factor
_DOT_REACH = 1.7  # times the usual step from a dot to the nearest: the other is no further
_CHAIN_NEIGHBOURS = 2.7  # a dot in a chain has fewer on average, and one in a grid has more
_ONE_DIRECTION = 0.75  # steps that agree as well as this make a row and no outline


def join_dots(marks: list[Mark]) -> list[Mark]:
    """Dots or dashes that follow each other round a bend are one mark."""
    simple = np.array([mark.is_simple for mark in marks])
    sizes = np.array([mark.size for mark in marks], np.float32)
    pens = np.array([mark.pen for mark in marks])
    curved = np.array([mark.is_curved for mark in marks])
    if curved.mean() > _MANY_CURVED:  # so a bold or a straight digit is no dot
        simple &= sizes < _SMALLER * np.median(sizes[curved])
    if curved.any():  # nor is dust, or the pattern of dotted paper
        areas = np.array([len(mark.points) for mark in marks])
        simple &= areas > DOT_AREA * np.median(pens[curved]) ** 2
    if simple.sum() < _LEAST_DOTS:
        return marks
    middles = np.array([mark.middle for mark in marks], np.complex64)
    steps = middles[:, None] - middles
    np.fill_diagonal(steps, np.inf)
    lengths = np.abs(steps)
    nearest = lengths.min(axis=1)
    dots = simple & simple[lengths.argmin(axis=1)]
    dots &= nearest - sizes < np.maximum(sizes, _DOT_GAP * pens)
    if not dots.any():
        return marks
    linked = np.outer(dots, dots) & (lengths < _DOT_REACH * np.median(nearest[dots]))
    linked &= np.maximum.outer(sizes, sizes) < _DOT_SIZES * np.minimum.outer(sizes, sizes)
    # Only a dot's two nearest carry a chain on, so that it does not jump to the next outline.
    next_two = lengths <= np.partition(lengths, 1, axis=1)[:, 1:2]
    joined = []
    for chain in _connected(linked & (next_two | next_two.T)):
        links = steps[np.ix_(chain, chain)][linked[np.ix_(chain, chain)]]
        is_outline = (
            len(chain) >= _LEAST_DOTS
            and len(links) < _CHAIN_NEIGHBOURS * len(chain)
            and abs(np.mean(np.exp(2j * np.angle(links)))) < _ONE_DIRECTION
        )
        parts = [marks[index] for index in chain]
        joined += [Mark.joined(parts)] if is_outline else parts
    return joined


def _connected(linked: Bools) -> Iterator[list[int]]:
    unseen = set(range(len(linked)))
    while unseen:
        chain = [unseen.pop()]
        for index in chain:
            found = unseen.intersection(np.flatnonzero(linked[index]).tolist())
            unseen -= found
            chain += sorted(found)
        yield chain
