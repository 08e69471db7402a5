"""What the diagnosis has to go on: the trained machine, its log, and a sample of its slides."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from marki.common.random_streams import stream
from marki.records.log import Log
from marki.training.relay_readings import RelayReadings, read_relays
from marki.training.schedule import pulse_us
from marki.training.trainer import Trainer

_MOST_SLIDES, _FEWEST_SLIDES = 600, 16
_SAMPLED_DEVICES = 2**24  # a large machine is shown fewer slides


class Evidence:
    def __init__(self, trainer: Trainer, summary: Mapping[str, Any], logs: Iterable[Log]) -> None:
        self.scenario, self.parts, self.machine = trainer.scenario, trainer.parts, trainer.machine
        self.stimuli, self.summary, self.epochs = trainer.stimuli, summary, trainer.epochs
        now_us = trainer.simulation.now_us
        self.journal = [entry for entry in trainer.simulation.journal if entry.time_us <= now_us]
        self.on_switches = self.stimuli.recipe.on_switches
        self.a_units_per_r_unit = int(self.parts.wired.sum(axis=1).min())
        self._logs = logs

        trays = [tray for tray in (self.stimuli.train, self.stimuli.test) if tray]
        devices = self.parts.wired.size + len(self.parts.board.lead_cell)
        most = np.clip(_SAMPLED_DEVICES // devices, _FEWEST_SLIDES, _MOST_SLIDES) // len(trays)
        chance = stream(self.scenario.seed, "diagnosis")
        drawn = [(tray, chance.permutation(len(tray))[:most]) for tray in trays]
        self.light = np.concatenate([tray.light[rows] for tray, rows in drawn])
        self.labels = np.concatenate([tray.labels[rows] for tray, rows in drawn])

    @cached_property
    def settled(self) -> RelayReadings:
        """The sample as the machine would see it, given all the time it needs."""
        return self._read_relays(settled=True)

    @cached_property
    def as_read(self) -> RelayReadings:
        return self._read_relays(settled=False)

    @cached_property
    def mean_pulse_us(self) -> int:
        """Over all corrections; 0 if there was none."""
        total_us = sum(int(log.pulse_us[log.correction.any(axis=1)].sum()) for log in self._logs)
        return total_us // max(int(self.summary["corrections"]), 1)

    def pulse_us(self, epoch: int) -> int:
        return pulse_us(self.scenario, self.parts, epoch)

    def _read_relays(self, *, settled: bool) -> RelayReadings:
        machine = self.scenario, self.parts, self.machine
        return read_relays(*machine, self.light, on_switches=self.on_switches, settled=settled)
