"""What forced training teaches a randomly wired machine, in the manner of Rosenblatt (1958).

Every slide s turns the weight of each A-unit by y(s) a(s) under alpha, where y is 1 or -1 by its
class and a is 1 if the unit fires. Under gamma it is y(s) (a(s) - Pa) / (1 - Pa). The meter for a
slide t is then a sum over independent units, and so nearly normal. Its mean needs the chance that a
unit fires for two slides, and its variance the chance for three.
"""

import numpy as np
from scipy.special import ndtr

from marki.common.arrays import Floats


def chance_of_lighting(
    three: Floats, units: int, lessons: Floats, *, gamma: bool, bias: bool
) -> Floats:
    """For each slide, the chance over all boards that the lamp lights.

    `three` comes from `AUnit.triples`, and `lessons` sums y over each slide's presentations. The
    `units` do not include the `bias` unit.
    """
    two, pa = np.einsum("tts->ts", three), np.einsum("ttt->t", three)
    shift = pa if gamma else np.zeros_like(pa)
    steps = lessons / (1 - shift)
    # A unit's weight is w = steps @ a - offset, and it adds (a(t) - shift(t)) w to the meter.
    offset = steps @ shift
    mean = two @ steps - pa * offset - shift * (pa @ steps - offset)
    square_if_firing = three @ steps @ steps - 2 * offset * (two @ steps) + offset**2 * pa
    square = steps @ two @ steps - 2 * offset * (pa @ steps) + offset**2
    variance = (1 - 2 * shift) * square_if_firing + shift**2 * square - mean**2
    of_the_bias = (1 - shift) * lessons.sum() if bias else 0.0
    spread = np.sqrt(np.maximum(units * variance, 1e-18))
    return np.asarray(ndtr((units * mean + of_the_bias) / spread))
