"""What theory predicts at the points of a sweep, where its assumptions hold."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from marki.common.arrays import Bools, Floats
from marki.experiments.sweep.plan import varied_scenario
from marki.experiments.sweep.results import Results
from marki.experiments.sweep.running import Row
from marki.settings.catalogue import catalogue, imperfections
from marki.settings.data import Data
from marki.settings.scenario import Scenario
from marki.stimuli import load_stimuli
from marki.theory.cover import separable_share
from marki.theory.forced_training import chance_of_lighting
from marki.theory.rosenblatt import AUnit

_MOST_POINTS = 200
_MOST_LEADS = 20


class Theory(NamedTuple):
    name: str
    shares: list[float | None]  # by point


def theory_for(results: Results, measure: str) -> Theory | None:
    generate = results.scenario.data.generate
    if measure == "separable" and generate == "random":
        name, predict = "Cover's theory", _cover
    elif measure in ("test_accuracy", "test_lamp_accuracy") and generate == "bars":
        name, predict = "Approximate theory", _forced
    else:
        return None
    rows = {row["point"]: row for row in results.rows if not row["error"]}
    if len(rows) > _MOST_POINTS:
        return None
    shares = [
        predict(varied_scenario(results.scenario, settings), rows[at]) if at in rows else None
        for at, settings in results.points.items()
    ]
    return Theory(name, shares) if any(share is not None for share in shares) else None


def _cover(scenario: Scenario, row: Row) -> float | None:
    """For the slides themselves, on one R-unit."""
    data = scenario.data
    if data.generate != "random" or not _is_plain(scenario) or row["r_units"] != 1:
        return None
    return separable_share(data.random_slides, row["a_units"])


def _forced(scenario: Scenario, row: Row) -> float | None:
    """For forced training of a flawless machine, wired at random over the whole retina."""
    board, training, side = scenario.patchboard, scenario.training, scenario.camera.side_cells
    flawless = all(catalogue()[k].value_in(scenario) == off for k, off in imperfections().items())
    if not (
        flawless
        and _is_plain(scenario)
        and not (scenario.faults or scenario.sheets or any(dict(scenario.measured).values()))
        and not (training.dial_in or training.trainer_error_share or scenario.sweep.learner)
        and (training.procedure, training.start, board.wiring) == ("forced", "zero", "random")
        and (scenario.data.generate, row["r_units"], side) == ("bars", 1, 20)
        and training.epochs
        and board.window_cells >= side
        and board.excitatory + board.inhibitory <= _MOST_LEADS
    ):
        return None
    three, second = _on_bars(AUnit(board.excitatory, board.inhibitory, board.threshold))
    lights = chance_of_lighting(
        three,
        board.association_units - board.bias,
        np.where(second, 1.0, -(scenario.data.first_class_times or 1)),
        gamma=training.reinforcement == "gamma",
        bias=board.bias,
    )
    return float(np.where(second, lights, 1 - lights).mean())


@lru_cache(_MOST_POINTS)
def _on_bars(unit: AUnit) -> tuple[Floats, Bools]:
    """The unit's chances for every three bars, and which bars are of the second class."""
    slides = load_stimuli(Data(generate="bars"), framing="whole").train
    return unit.triples(slides.light.reshape(len(slides), -1) > 127), slides.labels == 1


def _is_plain(scenario: Scenario) -> bool:
    """Whether the generated stimuli are shown as they are, with none moved or left out."""
    harmless = {"generate", "random_slides", "first_class_times", "seed"}
    return scenario.data.model_dump(exclude_defaults=True).keys() <= harmless
