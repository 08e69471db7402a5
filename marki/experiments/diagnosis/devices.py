"""Checks of the devices: stops, gears, faults and other imperfections."""

from collections.abc import Iterator

import numpy as np

from marki.experiments.diagnosis.evidence import Evidence
from marki.experiments.diagnosis.finding import GOOD, Finding, undone
from marki.settings.catalogue import catalogue, imperfections


def end_stops(case: Evidence) -> Iterator[Finding]:
    pots, training = case.machine.pots, case.scenario.training
    at_stop = np.abs(pots.shaft_uv) >= 0.99 * pots.spec[0]["stop_uv"]
    stopped = (at_stop & (pots.disconnected == 0))[case.parts.wired]
    if stopped.mean() < 0.1:
        return
    travel_deg = case.scenario.potentiometers.travel_deg
    step_deg = case.travel_deg(round(1000 * training.pulse_ms))
    percent = 100 * step_deg / travel_deg
    shorter = [{"training.pulse_ms": _rounded(training.pulse_ms / max(percent, 4))}]
    rarer = undone(case, "training.procedure", "training.margin_v")
    yield Finding(
        "end-stops",
        f"{stopped.mean():.0%} of the potentiometers stand at an end stop, where they can learn no"
        f" more. A first correction turns a shaft {step_deg:.3g}° of its {travel_deg:g}°.",
        "Turn the shafts less far, or less often.",
        shorter + rarer if percent > 2 else rarer or shorter,
    )


def backlash(case: Evidence) -> Iterator[Finding]:
    pots = case.scenario.potentiometers
    step_deg = case.travel_deg(case.mean_pulse_us)
    if not case.summary["corrections"] or step_deg > pots.backlash_deg:
        return
    remedies = undone(case, "potentiometers.backlash_deg", "potentiometers.start_lag_ms")
    # A pulse long enough to clear wide play would overshoot every weight.
    for pulse_ms in np.geomspace(case.scenario.training.pulse_ms, 6e5, 60):
        if 4 * pots.backlash_deg < case.travel_deg(round(1000 * pulse_ms)) < pots.travel_deg / 50:
            longer = {"training.pulse_ms": _rounded(pulse_ms), "training.final_pulse_share": 1}
            remedies.append(longer)
            break
    yield Finding(
        "backlash",
        f"The average correction, of {case.mean_pulse_us / 1000:.4g} ms, turns a motor"
        f" {step_deg:.2g}°, and the gears have {pots.backlash_deg:g}° of play: after each"
        " reversal, whole steps are lost.",
        "A step must be longer than the play in the gears.",
        remedies,
    )


def broken_parts(case: Evidence) -> Iterator[Finding]:
    machine, wired = case.machine, case.parts.wired
    devices = {
        "photocells are dead or stuck on": machine.cells.dead | machine.cells.stuck_on,
        "leads are pulled": machine.board.pulled,
        "A-unit relays are stuck": machine.a_relays.stuck_on | machine.a_relays.stuck_off,
        "motors have seized": machine.pots.seized[wired],
        "wipers are open": machine.pots.disconnected[wired],
    }
    counts = [
        f"{np.count_nonzero(broken):,} of {len(broken):,} {state}"
        for state, broken in devices.items()
        if np.count_nonzero(broken) > 0.05 * len(broken)
    ]
    lamps = [entry for entry in case.journal if entry.kind == "lamp"]
    if lamps and lamps[-1].value < 0.9:
        counts.append(f"the lamp is at {lamps[-1].value:.0%}")
    if counts:
        yield Finding(
            "broken-parts",
            f"At the end of the run, {'; '.join(counts)}.",
            "The same run without faults shows what they cost.",
            [{"faults": []}] * bool(case.scenario.faults),
        )


def harsh_settings(case: Evidence, found: list[Finding]) -> list[Finding]:
    """Imperfections set over three times as far from perfect as usual, and not yet named."""
    named = {key for finding in found for remedy in finding.remedies for key in remedy}
    perfect = imperfections() | {"training.trainer_error_share": 0}
    harmless = ("rise_ms", "decay_ms", "delay_ms", "margin_v")  # unless another check objects
    harsh = {
        key: one
        for key, one in catalogue().items()
        if key in perfect and key not in named and not key.endswith(harmless)
        if abs(one.value_in(case.scenario) - perfect[key]) > 3 * abs(one.default - perfect[key])
    }
    untaught = case.scenario.training.procedure == "spontaneous"  # its accuracy says nothing
    if not harsh or untaught or case.summary["train_accuracy"] >= GOOD:
        return []
    values = (f"{key} is {one.value_in(case.scenario):g}" for key, one in harsh.items())
    finding = Finding(
        "harsh-settings",
        f"Far beyond the usual, {' and '.join(values)}.",
        "That makes a suspect, not a proof; marki sweep measures what a setting costs.",
        undone(case, *harsh),
    )
    return [finding]


def _rounded(milliseconds: float) -> float:
    return max(float(f"{milliseconds:.2g}"), 0.001)
