"""Rosenblatt's predictions, beside what the simulated machine's A-units do."""

from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools
from marki.hardware.simulation import Simulation
from marki.hardware.wiring import random_board
from marki.settings.loading import load_scenario
from marki.theory.rosenblatt import AUnit
from marki.training.building import parts_around
from marki.training.scoring import look, unpacked

_ROW, _COLUMN = np.indices((20, 20))
_TOP, _BOTTOM, _LEFT, _BAR = _ROW < 10, _ROW >= 10, _COLUMN < 10, _ROW < 4


class Check(NamedTuple):
    case: str
    unit: AUnit
    predicted: float
    simulated: float
    standard_error: float  # of the simulated share, if the prediction is right


def check_theory(machines: int = 100) -> list[Check]:
    """The cases of the 1958 paper's figures 4 to 6, and bars, each on so many Mark Is."""
    figure_4 = [(7, 3, 1), (5, 5, 1), (3, 7, 1), (10, 0, 3), (10, 0, 5), (10, 0, 7)]
    bars = {
        "Pa, a bar": _BAR,
        **{f"Both, parallel bars {n} apart": np.roll(_BAR, n, axis=0) for n in (1, 2, 3, 4)},
        "Both, crossed bars": _BAR.T,
    }
    trials = [
        *((AUnit(*unit), _TOP, {"Pa, half lit": _TOP}) for unit in figure_4),
        *((AUnit(7, 3, theta), _TOP, {"Pc, disjoint halves": _BOTTOM}) for theta in (1, 2)),
        (AUnit(10, 0, 5), _TOP, {"Pc, halves that overlap by half": _LEFT}),
        (AUnit(3, 1, 2), _BAR, bars),
    ]
    return [check for trial in trials for check in _checks(*trial, machines)]


def _checks(unit: AUnit, first: Bools, seconds: dict[str, Bools], machines: int) -> list[Check]:
    slides = np.array([first, *seconds.values()])
    fired, *again = np.hstack([_firing(unit, slides, seed) for seed in range(machines)])
    checks = []
    for (case, second), both in zip(seconds.items(), fired & again, strict=True):
        predict, sample = (unit.pc, both[fired]) if case.startswith("Pc") else (unit.both, both)
        share = predict(first.mean(), lost=1 - second[first].mean(), gained=second[~first].mean())
        error = (share * (1 - share) / len(sample)) ** 0.5
        checks.append(Check(case, unit, share, float(sample.mean()), error))
    return checks


def _firing(unit: AUnit, slides: Bools, seed: int) -> Bools:
    """(slide, A-unit), through the photocells and relays of a machine with all its flaws."""
    patchboard = vars(unit) | {"window_cells": 20, "bias": False}
    scenario = load_scenario({"seed": seed, "patchboard": patchboard})
    parts = parts_around(scenario, random_board(scenario, 1), np.ones((1, 1), np.bool_))
    activity = look(Simulation(scenario, parts), slides * np.uint8(255), activity=True).activity
    return unpacked(activity, len(parts.board.threshold))
