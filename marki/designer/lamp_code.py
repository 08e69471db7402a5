"""A lamp code that is easy to learn.

Words that lie far apart let the meters outvote a wrong lamp. But every lamp that tells two
classes apart has to learn their difference with its own few A-units, and that is hardest for
classes that look alike. Simulated annealing settles between the two.
"""

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.common.compiled import compiled
from marki.stimuli.slides import Slides

_MOVES = 200_000


def easy_code(code: Bools, slides: Slides, chance: np.random.Generator) -> Bools:
    """Other words for the same classes and lamps, all distinct if those of `code` are."""
    classes, lamps = code.shape
    bits = 1 << np.arange(lamps)
    words = code @ bits
    flips = np.bitwise_xor.reduce(chance.choice([0, *bits], (3, _MOVES)))
    leeway = np.geomspace(2, 0.02, _MOVES) * classes**0.5 * chance.exponential(size=_MOVES)
    distance = np.bitwise_count(np.arange(2**lamps)).astype(np.float64)
    crowding = 10 ** (2 - distance)
    movers = chance.integers(classes, size=_MOVES)
    _anneal(words, _likeness(slides, classes), distance, crowding, movers, flips, leeway)
    easy = words[:, None] & bits > 0
    return np.asarray(easy ^ (easy.mean(axis=0) > 0.5))  # lamps are mostly dark


def _likeness(slides: Slides, classes: int) -> Floats:
    """(class, class): how alike their average slides are; 1 for an average pair."""
    trays = (slides.light[slides.labels == label] for label in range(classes))
    means = np.array([tray.sum(axis=0).ravel() / max(len(tray), 1) for tray in trays])
    products = means @ means.T
    apart = products.diagonal() + products.diagonal()[:, None] - 2 * products
    pairs = ~np.eye(classes, dtype=np.bool_)
    likeness = np.exp(-apart / (apart[pairs].mean() + 1e-9))
    return np.asarray(likeness / likeness[pairs].mean())


@compiled(allocates=False)
def _anneal(
    words: Ints,
    likeness: Floats,
    distance: Floats,
    crowding: Floats,
    movers: Ints,
    flips: Ints,
    leeway: Floats,
) -> None:
    """A move flips some lamps of one class. Any class that had the new word takes the old one."""
    for move in range(len(movers)):
        mover = partner = movers[move]
        old, new = words[mover], words[mover] ^ flips[move]
        for other in range(len(words)):
            if words[other] == new:
                partner = other
        dearer = 0.0
        for other in range(len(words)):
            if other != mover and other != partner:
                before, after = words[other] ^ old, words[other] ^ new
                further = distance[after] - distance[before]
                dearer += likeness[mover, other] * further
                if partner == mover:
                    dearer += crowding[after] - crowding[before]
                else:
                    dearer -= likeness[partner, other] * further
        if dearer < leeway[move]:
            words[partner], words[mover] = old, new
