"""Classes as patterns of lamps, and meters read back as classes."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.errors import MarkiError
from marki.settings.scenario import Scenario

_VALUES_AT_ONCE = 2**20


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
    rows, step = np.atleast_2d(meter_v), max(_VALUES_AT_ONCE // len(code), 1)
    pieces = [rows[first : first + step] for first in range(0, max(len(rows), 1), step)]
    nearest = np.concatenate([nearness(piece, code).argmax(axis=1) for piece in pieces])
    return nearest.reshape(meter_v.shape[:-1])


def rightness(answers: Ints, lamps: Bools, code: Bools, labels: Ints) -> tuple[Bools, Bools]:
    """Which rows are right by meters, and which have every lamp right."""
    words = np.dtype((np.void, code.shape[1]))  # whole words compare faster than their lamps
    shown, wanted = (np.ascontiguousarray(one).view(words)[:, 0] for one in (lamps, code))
    return answers == labels, shown == wanted[labels]


class Answers(NamedTuple):
    """What a machine made of each slide."""

    answer: Ints  # the class nearest the meters
    lamps_right: Bools
    lead_v: Floats  # how much nearer than the right class that is

    @classmethod
    def of(cls, meter_v: Floats, code: Bools, labels: Ints) -> Self:
        answer = nearest_class(meter_v, code)
        lead_v = np.einsum("ij,ij->i", meter_v, code[answer].astype(np.int8) - code[labels])
        return cls(answer, rightness(answer, meter_v > 0, code, labels)[1], lead_v)

    @classmethod
    def joined(cls, pieces: Iterable[Self], order: Ints | slice = slice(None)) -> Self:
        return cls(*(np.concatenate(column)[order] for column in zip(*pieces, strict=True)))

    def accuracies(self, labels: Ints) -> tuple[float, float]:
        """By meters and by lamps."""
        return float(np.mean(self.answer == labels)), float(self.lamps_right.mean())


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
