"""What the diagnosis has to go on: the trained machine, its epochs, and a sample of its slides."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from marki.common.arrays import Bools
from marki.common.random_streams import stream
from marki.training.schedule import pulse_us
from marki.training.scoring import look, unpacked
from marki.training.trainer import Trainer

_MOST_SLIDES, _FEWEST_SLIDES = 600, 16
_SAMPLED_DEVICES = 2**24  # a large machine is shown fewer slides


class Relays(NamedTuple):
    lit: Bools  # (slide, cell)
    firing: Bools  # (slide, A-unit)


class Evidence:
    def __init__(self, trainer: Trainer, summary: Mapping[str, Any]) -> None:
        self.scenario, self.parts, self._simulation = (
            trainer.scenario,
            trainer.parts,
            trainer.simulation,
        )
        self.stimuli, self.summary = trainer.stimuli, summary
        self.epochs = trainer.epochs[trainer.first_epoch :]
        self.machine, now_us = self._simulation.snapshot(), self._simulation.now_us
        self.journal = [entry for entry in self._simulation.journal if entry.time_us <= now_us]
        self.on_switches = self.stimuli.recipe.on_switches
        self.a_units_per_r_unit = int(self.parts.wired.sum(axis=1).min())
        self.devices = len(self.parts.motor_gain) + len(self.parts.board.lead_cell)

        trays = [tray for tray in (self.stimuli.train, self.stimuli.test) if tray]
        most = np.clip(_SAMPLED_DEVICES // self.devices, _FEWEST_SLIDES, _MOST_SLIDES) // len(trays)
        chance = stream(self.scenario.seed, "diagnosis")
        drawn = [(tray, chance.permutation(len(tray))[:most]) for tray in trays]
        self.light = np.concatenate([tray.light[rows] for tray, rows in drawn])
        self.labels = np.concatenate([tray.labels[rows] for tray, rows in drawn])

    @cached_property
    def settled(self) -> Relays:
        """The sample as the machine would see it, given all the time it needs."""
        return self._relays(settled=True)

    @cached_property
    def as_read(self) -> Relays:
        return self._relays(settled=False)

    @cached_property
    def mean_pulse_us(self) -> int:
        """Over all corrections; 0 if there was none."""
        counts = {epoch: row[1] for epoch, row in enumerate(self.epochs) if row[1]}
        total_us = sum(self.pulse_us(epoch) * count for epoch, count in counts.items())
        return total_us // max(sum(counts.values()), 1)

    def pulse_us(self, epoch: int) -> int:
        return pulse_us(self.scenario, self.parts, epoch)

    def _relays(self, *, settled: bool) -> Relays:
        _, lit, firing = look(
            self._simulation, self.light, settled=settled, lit=True, activity=True
        )
        return Relays(
            unpacked(lit, len(self.machine.lit)), unpacked(firing, len(self.machine.firing))
        )
