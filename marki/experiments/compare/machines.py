"""The machines of a comparison: the scenario's own, and those that differ from it in one thing."""

from dataclasses import replace
from typing import Any

import numpy as np

from marki.common.arrays import Array
from marki.hardware.codes import Answers
from marki.hardware.device import UV_PER_V
from marki.learners.learner import Verdict
from marki.settings.catalogue import imperfections
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.training.building import parts_around
from marki.training.dial_in import scaled
from marki.training.software import ComparedRow, Seen, SoftwareRow
from marki.training.trainer import Trainer

_NEVER_S = 1e11


class MachineRow(ComparedRow):
    def __init__(self, name: str, trainer: Trainer) -> None:
        super().__init__(name, "machine", trainer.parts.code)
        self.trainer = trainer

    def answers(self, seen: Seen) -> Answers:
        return seen.answers

    def trace(self) -> dict[str, Array]:
        rows, parts = self.trainer.simulation.trace(), self.trainer.parts
        return {
            "presentations": rows["presentation"],
            "weights": rows["wiper_uv"] / UV_PER_V,
            "followed": parts.ends[1] * parts.wired.shape[1] + parts.ends[0],
        }

    @property
    def effort(self) -> dict[str, Any]:
        trainer, simulation = self.trainer, self.trainer.simulation
        stopped = str(Verdict.CLEAN_EPOCH if trainer.stopped_clean else Verdict.EPOCH_LIMIT)
        if simulation.dialled_pulses and not trainer.epochs:
            stopped = "dialled in"
        return {
            "weights": len(trainer.parts.motor_gain),
            "epochs": len(trainer.epochs),
            "presentations": simulation.presentations,
            "corrections": simulation.corrections,
            "train_wall_s": trainer.wall_s,
            "stopped": stopped,
            "pulses": simulation.corrections + simulation.dialled_pulses,
            "machine_time_s": simulation.now_us / 1e6,
            "weights_sha256": simulation.weights_sha256,
        }


def other_machines(hardware: Trainer) -> list[MachineRow]:
    """Those that learn for themselves, on the same board and slides. A repeat is left out."""
    scenario, parts = hardware.scenario, hardware.parts
    off = imperfections() | {f"measured.{part}": None for part, _ in scenario.measured}
    tricks = {key: value for key, value in off.items() if key.startswith("training.")}
    perfect: dict[str, Any] = {"faults": []} | {key: off[key] for key in off.keys() - tricks}
    rate = scenario.learners.lms.learning_rate if scenario.learners.inputs == "a-units" else None
    changes: dict[str, dict[str, Any]] = {
        "ideal": perfect | tricks,
        "ideal-tuned": perfect,
        "hardware-lms": {"training": {"procedure": "lms", "lms_rate": rate, "dial_in": None}},
    }
    rows, made = [], [scenario]
    for name in (name for name in changes if name in scenario.learners.rows):
        other = overridden(scenario, changes[name])
        asked = name == "ideal" or scenario.learners.rows == [name]
        if asked or not any(_same_machine(other, one) for one in made):
            made.append(other)
            trainer = Trainer(other, hardware.stimuli, parts_around(other, parts.board, parts.code))
            rows.append(_traced(name, trainer))
    return rows


def dialled_in(hardware: Trainer, learned: SoftwareRow | None) -> MachineRow:
    """A fresh machine with the weights of LMS, and from the start the other's faults."""
    scenario, now_s = hardware.scenario, hardware.simulation.now_us / 1e6
    faults = [
        fault.model_dump(exclude_unset=True, exclude={"for_s"})
        | {"at_s": 0 if 0 <= now_s - fault.at_s < (fault.for_s or _NEVER_S) else _NEVER_S}
        for fault in scenario.faults
    ]
    other = overridden(scenario, {"training": {"epochs": 0, "dial_in": "lms"}, "faults": faults})
    dial_v = scaled(learned, hardware.parts, other) if learned else np.zeros(0)
    parts = replace(hardware.parts, dial_v=dial_v)
    return _traced("dialled-in", Trainer(other, hardware.stimuli, parts))


def _traced(name: str, trainer: Trainer) -> MachineRow:
    trainer.simulation.attach_probe(trainer.scenario.simulation.trace_values)
    return MachineRow(name, trainer)


def _same_machine(one: Scenario, other: Scenario) -> bool:
    return one.model_dump() == other.model_dump()
