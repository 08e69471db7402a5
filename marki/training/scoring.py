"""Showing slides to a machine without teaching it. It is a copy that looks, so nothing changes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from marki.common.arrays import Array, Bools, Bytes, Floats, Ints
from marki.common.random_streams import stream
from marki.hardware.codes import Answers
from marki.hardware.simulation import Simulation
from marki.hardware.snapshot import Snapshot
from marki.hardware.tape import OWN_SLIDES, new_tape
from marki.stimuli.slides import Slides
from marki.training.schedule import learning_rate_v

if TYPE_CHECKING:
    from marki.training.trainer import Trainer

_VALUES_PER_TAPE = 2**18
_METERS_KEPT = 2**24


class Readings(NamedTuple):
    """A row for each slide. The patterns are packed low bit first, and empty unless asked for."""

    meter_v: Floats
    lit: Bytes
    activity: Bytes


def look(
    simulation: Simulation,
    light: Bytes,
    *,
    settled: bool = False,
    lit: bool = False,
    activity: bool = False,
) -> Readings:
    """Show each slide once, at the training exposure or until all has `settled`.

    The first way they are shuffled: in a tray sorted by class, the ghost of the last slide would
    help. The second way each follows darkness, so that it does not depend on the others.
    """
    r_units, a_units = simulation.parts.wired.shape
    widths = len(simulation.parts.cell_gain) if lit else 0, a_units if activity else 0
    patterns = (np.empty((len(light), -(-width // 8)), np.uint8) for width in widths)
    readings = Readings(np.empty((len(light), r_units)), *patterns)
    for rows, piece in pieces(simulation, light, settled, *widths):
        for column, part in zip(readings, piece, strict=True):
            column[rows] = part
    return readings


def pieces(
    simulation: Simulation, light: Bytes, settled: bool = False, cells: int = 0, a_units: int = 0
) -> Iterator[tuple[Ints, Readings]]:
    """The same a few slides at a time, with their numbers, so that memory stays flat."""
    twin, r_units = _copy_with(simulation, light, settled), len(simulation.parts.offset_v)
    order = stream(simulation.scenario.seed, "examination").permutation(len(light))
    step = max(_VALUES_PER_TAPE // (r_units + (cells + a_units) // 64), 64)
    for rows in (order[first : first + step] for first in range(0, len(order), step)):
        slides, read = (_after_darkness(rows), np.s_[1::2]) if settled else (rows, np.s_[:])
        twin.play(tape := new_tape(slides, r_units, cells=cells, a_units=a_units))
        yield rows, Readings(tape.meter_v[read], tape.lit[read], tape.activity[read])


def examine(
    simulation: Simulation,
    slides: Slides,
    *,
    meter_v: Floats | None = None,
    activity: Bytes | None = None,
) -> Answers:
    """The machine's answers at the training exposure. Any array that is given is filled in too."""
    order, answers = [], []
    a_units = 0 if activity is None else len(simulation.parts.board.threshold)
    for rows, piece in pieces(simulation, slides.light, a_units=a_units):
        order.append(rows)
        answers.append(Answers.of(piece.meter_v, simulation.parts.code, slides.labels[rows]))
        for whole, part in ((meter_v, piece.meter_v), (activity, piece.activity)):
            if whole is not None:
                whole[rows] = part
    return Answers.joined(answers, np.concatenate(order).argsort())


def settled_snapshot(simulation: Simulation, light: Bytes) -> Snapshot:
    """Every device, after a settled look at one slide."""
    twin = _copy_with(simulation, light[None], settled=True)
    twin.play(new_tape(_after_darkness(np.arange(1)), len(twin.parts.offset_v)))
    return twin.snapshot()


def unpacked(patterns: Bytes, count: int) -> Bools:
    return np.unpackbits(patterns, axis=-1, count=count, bitorder="little").view(np.bool_)


def _copy_with(simulation: Simulation, light: Bytes, settled: bool) -> Simulation:
    twin = simulation.copy_to_test(settled=settled)
    twin.load(light, own=np.zeros((1, len(twin.parts.cell_gain)), np.uint8))
    return twin


def _after_darkness(slides: Ints) -> Ints:
    return np.column_stack([np.full(len(slides), OWN_SLIDES), slides]).ravel()


def score(trainer: "Trainer") -> tuple[dict[str, Any], dict[str, Array]]:
    """A run's summary, and the arrays of scores.npz."""
    scenario, parts, simulation = trainer.scenario, trainer.parts, trainer.simulation
    summary: dict[str, Any] = {"title": scenario.title, "classes": trainer.stimuli.recipe.classes}
    scores: dict[str, Array] = {}
    for name, slides in (("train", trainer.stimuli.train), ("test", trainer.stimuli.test)):
        shares: tuple[float | None, ...] = None, None
        if slides:
            if len(slides) * len(parts.offset_v) <= _METERS_KEPT:
                scores[name] = np.empty((len(slides), len(parts.offset_v)), np.float32)
            answers = examine(simulation, slides, meter_v=scores.get(name))
            scores |= {f"{name}_{of}": column for of, column in answers._asdict().items()}
            shares = answers.accuracies(slides.labels)
        summary[f"{name}_accuracy"], summary[f"{name}_lamp_accuracy"] = shares
    to_come = [simulation.effective_us(entry) > simulation.now_us for entry in simulation.journal]
    to_come += [fault.after_training and not trainer.has_ended for fault in scenario.faults]
    return summary | {
        "epochs": len(trainer.epochs),
        "presentations": simulation.presentations,
        "corrections": simulation.corrections,
        "machine_time_s": simulation.now_us / 1e6,
        "train_wall_s": trainer.wall_s,
        "learning_rate": learning_rate_v(scenario, parts),
        "a_units": len(parts.board.threshold),
        "r_units": parts.code.shape[1],
        "potentiometers": len(parts.motor_gain),
        "journal_entries_not_reached": sum(to_come),
        "weights_sha256": simulation.weights_sha256,
    }, scores
