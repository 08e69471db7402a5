"""Any instant of a run, rebuilt exactly by playing its log from the nearest checkpoint."""

import numpy as np

from marki.errors import MarkiError
from marki.hardware.banks import weights_v
from marki.hardware.model import MODEL_VERSION
from marki.hardware.operator import Tape, build_operator
from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.records.log import Log


def replay(folder: RunFolder, presentations: int) -> Simulation:
    """The simulation as it stood after so many presentations; 0 is the start.

    The answers, corrections and weights on the way are checked against the recorded ones.
    """
    trace, scenario, parts = folder.trace, folder.scenario, folder.parts
    if not 0 <= presentations <= trace.presentation[-1]:
        raise MarkiError(f"This run has presentations 1 to {trace.presentation[-1]}.")
    # Another model's checkpoint would hide a difference that came about before it.
    usable = folder.checkpoints(until=-1 if folder.model_changes else presentations)
    machine = next((machine for _, machine in usable), None) or folder.machine(None)
    done = int(machine.clock[0]["presentations"])
    on_switches = folder.recipe.on_switches
    simulation = Simulation(
        scenario,
        parts,
        machine,
        build_operator(scenario.training, parts.code, folder.stimuli.train.light, on_switches),
        journal=folder.journal,
    )
    simulation.fast_forward = True

    nearest = trace.presentation[trace.presentation <= presentations].max()
    for stop in (nearest, presentations):
        for log in folder.logs(done + 1, stop):
            play_again(folder, simulation, log)
        done = max(done, stop)
        recorded = trace.weights_v[trace.time_s == simulation.now_us / 1e6]
        if done and (recorded != weights_v(simulation.machine, parts)).any():
            raise _differs(folder)
    return simulation


def play_again(folder: RunFolder, simulation: Simulation, log: Log) -> Tape:
    """Play the logged presentations that come next, and check that they turn out the same."""
    tape = log.tape(simulation.machine)
    simulation.play(tape)
    replayed = (tape.start_us, tape.meter_v > 0, tape.correction)
    if not all(map(np.array_equal, replayed, (log.start_us, log.lamps, log.correction))):
        raise _differs(folder)
    return tape


def _differs(folder: RunFolder) -> MarkiError:
    cause = (
        f"it ran under hardware model {folder.manifest.model}, and this is {MODEL_VERSION}:"
        f" {'; '.join(folder.model_changes)}"
        if folder.model_changes
        else "its files were changed"
    )
    return MarkiError(
        f"The replay of {folder.path} differs from its record: {cause}. What was recorded, the"
        " summary and the trace, still opens."
    )
