"""How well a machine does. It is always a twin that is tested, so testing changes nothing."""

from typing import Any

import numpy as np

from marki.common.arrays import Bytes, Floats, Ints
from marki.common.random_streams import stream
from marki.hardware.banks import Machine, twin, weights_sha256
from marki.hardware.codes import lamps_right, nearest_class
from marki.hardware.journal import effective_us
from marki.hardware.operator import Tape, build_operator, new_tape
from marki.hardware.parts import Parts
from marki.hardware.simulation import Simulation
from marki.settings.scenario import Scenario
from marki.training.schedule import learning_rate_v
from marki.training.trainer import Trainer

_FRESH_NOISE = 2**40  # a presentation number that no training reaches
LONG_LOOK_US = 10**11  # a thousand times the slowest cell's lag


def examine(
    scenario: Scenario,
    parts: Parts,
    machine: Machine,
    light: Bytes,
    *,
    on_switches: bool,
    keep_activity: bool = False,
) -> Tape:
    """Show each slide once at the training exposure, and return the rows in the slides' order.

    They are shown shuffled: in a tray sorted by class, the ghost of the last slide would help.
    """
    order = stream(scenario.seed, "examination").permutation(len(light))
    simulation = copy_to_look(scenario, parts, machine, light, on_switches)
    tape = _look(simulation, order, keep_activity)
    back = np.argsort(order)
    return Tape._make(column[back] for column in tape)


def settled_look(
    scenario: Scenario, parts: Parts, machine: Machine, light: Bytes, *, on_switches: bool
) -> Machine:
    """A twin that has had darkness and then one slide for as long as it needs.

    So long a look averages the noise away, and forgets all that was shown before.
    """
    return _settle(scenario, parts, machine, light[None], on_switches)[0]


def settled_readings(
    scenario: Scenario,
    parts: Parts,
    machine: Machine,
    light: Bytes,
    *,
    on_switches: bool,
    keep_activity: bool = False,
) -> Tape:
    """A row for a `settled_look` at each slide."""
    tape = _settle(scenario, parts, machine, light, on_switches, keep_activity)[1]
    return Tape._make(column[1::2] for column in tape)


def _settle(
    scenario: Scenario,
    parts: Parts,
    machine: Machine,
    light: Bytes,
    on_switches: bool,
    keep_activity: bool = False,
) -> tuple[Machine, Tape]:
    tray = np.concatenate([np.zeros((1, *light.shape[1:]), np.uint8), light])
    simulation = copy_to_look(scenario, parts, machine, tray, on_switches)
    simulation.operator.spec[0]["exposure_us"] = LONG_LOOK_US
    machine = simulation.machine
    machine.cells.spec[0]["noise_v"] = machine.r_units.spec[0]["noise_v"] = 0
    darkness_first = np.outer(np.arange(1, len(tray)), [0, 1]).ravel()
    return machine, _look(simulation, darkness_first, keep_activity)


def copy_to_look(
    scenario: Scenario, parts: Parts, machine: Machine, light: Bytes, on_switches: bool
) -> Simulation:
    machine = twin(machine)
    machine.clock[0]["presentations"] = _FRESH_NOISE
    machine.pots.spec[0]["decay_per_us"] = 0  # the score is of the weights as they stand
    operator = build_operator(scenario.training, parts.code, light, on_switches)
    simulation = Simulation(scenario, parts, machine, operator)
    simulation.fast_forward = True
    return simulation


def _look(simulation: Simulation, order: Ints, keep_activity: bool = False) -> Tape:
    tape = new_tape(simulation.machine, order, keep_activity=keep_activity)
    simulation.play(tape)
    return tape


def score(trainer: Trainer) -> tuple[dict[str, Any], dict[str, Floats]]:
    """A run's summary, and the meters that each training and test slide gave."""
    scenario, parts, machine = trainer.scenario, trainer.parts, trainer.machine
    stimuli, clock = trainer.stimuli, trainer.machine.clock[0]
    on_switches = stimuli.recipe.on_switches
    summary: dict[str, Any] = {"title": scenario.title, "classes": stimuli.recipe.classes}
    meters = {}
    for name, slides in (("train", stimuli.train), ("test", stimuli.test)):
        by_meters = by_lamps = None
        if slides:
            meter_v = examine(
                scenario, parts, machine, slides.light, on_switches=on_switches
            ).meter_v
            by_meters = float((nearest_class(meter_v, parts.code) == slides.labels).mean())
            by_lamps = float(lamps_right(meter_v, parts.code[slides.labels]).mean())
            meters[name] = meter_v
        summary |= {f"{name}_accuracy": by_meters, f"{name}_lamp_accuracy": by_lamps}
    journal = trainer.simulation.journal
    return summary | {
        "epochs": len(trainer.epochs),
        "presentations": int(clock["presentations"]),
        "corrections": int(clock["corrections"]),
        "machine_time_s": int(clock["now_us"]) / 1e6,
        "train_wall_s": trainer.wall_s,
        "learning_rate": learning_rate_v(scenario, parts),
        "a_units": len(parts.board.threshold),
        "r_units": parts.code.shape[1],
        "potentiometers": len(parts.motor_gain),
        "journal_entries_not_reached": sum(
            effective_us(entry, machine) > int(clock["now_us"]) for entry in journal
        ),
        "weights_sha256": weights_sha256(machine, parts),
    }, meters
