"""Showing slides to a machine without teaching it. It is a copy that looks, so nothing changes."""

from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Bools, Bytes, Floats, Ints
from marki.common.random_streams import stream
from marki.hardware.codes import accuracy
from marki.hardware.simulation import Simulation
from marki.hardware.snapshot import Snapshot
from marki.hardware.tape import OWN_SLIDES, new_tape
from marki.training.schedule import learning_rate_v
from marki.training.trainer import Trainer

_VALUES_PER_TAPE = 2**18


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
    twin, parts = _copy_with(simulation, light, settled), simulation.parts
    r_units, a_units = parts.wired.shape
    widths = {"cells": len(parts.cell_gain) if lit else 0, "a_units": a_units if activity else 0}
    readings = Readings(
        np.empty((len(light), r_units)),
        *(np.empty((len(light), -(-width // 8)), np.uint8) for width in widths.values()),
    )
    order = stream(simulation.scenario.seed, "examination").permutation(len(light))
    step = max(_VALUES_PER_TAPE // (r_units + sum(widths.values()) // 64), 64)
    for rows in (order[first : first + step] for first in range(0, len(order), step)):
        twin.play(tape := new_tape(_after_darkness(rows) if settled else rows, r_units, **widths))  # type: ignore[arg-type]
        for name, column in readings._asdict().items():
            column[rows] = getattr(tape, name)[1::2] if settled else getattr(tape, name)
    return readings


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


def score(trainer: Trainer) -> tuple[dict[str, Any], dict[str, Floats]]:
    """A run's summary, and the meters that each training and test slide gave."""
    scenario, parts, simulation = trainer.scenario, trainer.parts, trainer.simulation
    summary: dict[str, Any] = {"title": scenario.title, "classes": trainer.stimuli.recipe.classes}
    meters = {}
    for name, slides in (("train", trainer.stimuli.train), ("test", trainer.stimuli.test)):
        shares: tuple[float | None, ...] = None, None
        if slides:
            meters[name] = look(simulation, slides.light).meter_v
            shares = accuracy(meters[name], parts.code, slides.labels)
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
    }, meters
