"""Any instant of a run, rebuilt exactly by playing its log from the nearest checkpoint."""

import contextlib

import numpy as np

from marki.errors import MarkiError
from marki.hardware.model import MODEL_VERSION
from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.records.log import Log


def replay(folder: RunFolder, presentations: int) -> Simulation:
    """The simulation as it stood after so many presentations; 0 is the start.

    The corrections are taken from the log. The lamps and weights on the way are checked.
    """
    trace, simulation = folder.trace, _from_checkpoint(folder, presentations)
    simulation.load(folder.stimuli.train.light, own=folder.own_slides)
    simulation.fast_forward = True
    nearest = trace.presentation[trace.presentation <= presentations].max()
    for stop in (nearest, presentations):
        for log in folder.logs(simulation.presentations + 1, stop):
            play_again(folder, simulation, log)
        recorded = trace.weights_v[trace.time_s == simulation.now_us / 1e6]
        if simulation.presentations and (recorded != simulation.weights_v).any():
            raise _differs(folder)
    return simulation


def _from_checkpoint(folder: RunFolder, presentations: int) -> Simulation:
    # Another model's checkpoint would hide a difference that came about before it.
    journal = folder.journal
    for done, name in folder.checkpoints(until=-1 if folder.model_changes else presentations):
        with contextlib.suppress(MarkiError):  # it is damaged, and an earlier one will do
            if (simulation := folder.simulation(name, journal)).presentations == done:
                return simulation
    return folder.simulation(None, journal)


def play_again(folder: RunFolder, simulation: Simulation, log: Log) -> None:
    """Play the logged presentations that come next, and check that they turn out the same."""
    simulation.play(tape := log.tape())
    replayed = tape.start_us, tape.meter_v > 0
    if not all(map(np.array_equal, replayed, (log.start_us, log.lamps))):
        raise _differs(folder)


def _differs(folder: RunFolder) -> MarkiError:
    cause = (
        f"it ran under hardware model {folder.manifest.model}, and this is {MODEL_VERSION}:"
        f" {'; '.join(folder.model_changes)}"
        if folder.model_changes
        else "its files were changed"
    )
    return MarkiError(
        f"This run's replay differs from its record: {cause}. What was recorded, the summary and"
        " the trace, still opens."
    )
