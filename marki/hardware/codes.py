"""Classes as patterns of lamps, and meters read back as classes."""

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.errors import MarkiError
from marki.settings.scenario import Scenario


def choose_code(scenario: Scenario, classes: int) -> Bools:
    """(class, R-unit): which lamps name each class."""
    style, lamps = scenario.code_style(classes), scenario.response.separated_lamps
    if style == "binary":
        return _bits(np.arange(classes), max((classes - 1).bit_length(), 1))
    if style == "one-per-class":
        return np.eye(classes, dtype=np.bool_)
    if classes > 2**lamps:
        raise MarkiError(
            f"{lamps} lamps can name {2**lamps} classes, not {classes}. Use fewer classes, or raise"
            ' response.separated_lamps, with machine.preset = "crossbar" for more than 8.'
        )
    return _separated(classes, lamps)


def nearness(meter_v: Floats, code: Bools) -> Floats:
    """How strongly each row of meter readings favours each class's word."""
    return np.asarray(meter_v @ np.where(code, 1.0, -1.0).T)


def nearest_class(meter_v: Floats, code: Bools) -> Ints:
    """The class whose word lies nearest each row of meter readings."""
    nearest: Ints = nearness(meter_v, code).argmax(axis=-1)
    return nearest


def lamps_right(meter_v: Floats, words: Bools) -> Bools:
    """Whether every lamp shows the wanted word, for each row of meter readings."""
    return np.asarray(((meter_v > 0) == words).all(axis=-1))


def _separated(classes: int, lamps: int) -> Bools:
    # Words repel each other; each new one goes where the crowding is least.
    words = np.arange(2**lamps)
    crowding, chosen = np.zeros(len(words)), []
    for _ in range(classes):
        chosen.append(word := int(crowding.argmin()))
        crowding += 0.125 ** np.bitwise_count(words ^ word).astype(np.float64)
        crowding[word] = np.inf
    return _bits(np.array(chosen), lamps)


def _bits(words: Ints, lamps: int) -> Bools:
    return (words[:, None] >> np.arange(lamps)[::-1] & 1).astype(np.bool_)
