"""Checks of the devices: stops, gears, faults and other imperfections."""

import bisect
from collections.abc import Iterator

import numpy as np

from marki.analysis.diagnosis.evidence import Evidence
from marki.analysis.diagnosis.finding import Finding, Remedy, undone
from marki.hardware.journal import FAULTS
from marki.hardware.rules import LONGEST_PULSE_US
from marki.settings.catalogue import catalogue, imperfections
from marki.training.schedule import shortest_pulse_ms, travel_deg

_USUAL_STEP = 0.01  # of the travel from stop to stop: the default motor's, in the default pulse
_TURNS = "potentiometers.wire_turns"


def end_stops(case: Evidence) -> Iterator[Finding]:
    machine = case.machine
    stopped = (np.abs(machine.shaft_v) >= 0.99 * machine.stop_v) & ~machine.broken["open-wiper"]
    if stopped.mean() < 0.1:
        return
    whole_deg = case.scenario.potentiometers.travel_deg
    step_deg = travel_deg(case.parts, case.pulse_us(0))
    rarer = undone(case, "training.procedure", "training.margin_v")
    yield Finding(
        "end-stops",
        f"{stopped.mean():.0%} of the potentiometers stand at an end stop, where they can learn no"
        f" more. A first correction turns a shaft {step_deg:.3g}° of its {whole_deg:g}°.",
        "Turn the shafts less far, or less often.",
        _pulse_for(case, min(step_deg / 4, _USUAL_STEP * whole_deg)) + rarer,
    )


def backlash(case: Evidence) -> Iterator[Finding]:
    pots = case.scenario.potentiometers
    step_deg = travel_deg(case.parts, case.mean_pulse_us)
    if not case.mean_pulse_us or step_deg > pots.backlash_deg:
        return
    remedies = undone(case, "potentiometers.backlash_deg")
    if 4 * pots.backlash_deg < pots.travel_deg / 50:  # a longer step would overshoot every weight
        remedies += _pulse_for(case, max(4 * pots.backlash_deg, _USUAL_STEP * pots.travel_deg))
    yield Finding(
        "backlash",
        f"The average correction, of {case.mean_pulse_us / 1000:.4g} ms, turns a motor"
        f" {step_deg:.2g}°, and the gears have {pots.backlash_deg:g}° of play: after each"
        " reversal, whole steps are lost.",
        "A step must be longer than the play in the gears.",
        remedies,
    )


def dead_pulses(case: Evidence) -> Iterator[Finding]:
    parts = case.parts
    dead_us = 1000 * max(parts.up_curve[0, 0], parts.down_curve[0, 0])
    epochs = range(min(len(case.epochs), case.scenario.training.epochs))
    if (
        first := bisect.bisect_left(epochs, True, key=lambda e: case.pulse_us(e) <= dead_us)
    ) in epochs:
        yield Finding(
            "dead-pulses",
            f"From epoch {first + 1:,} the pulses are {case.pulse_us(first) / 1000:.3g} ms or less,"
            f" and the motor needs over {dead_us / 1000:.3g} ms to turn both ways.",
            "Left unset, the pulses are chosen to suit the motor.",
            undone(case, "training.pulse_ms", "training.final_pulse_share"),
        )


def step_size(case: Evidence) -> Iterator[Finding]:
    whole_deg = case.scenario.potentiometers.travel_deg
    step_deg = travel_deg(case.parts, case.pulse_us(0))
    if not 1 / 3 < (times := step_deg / (_USUAL_STEP * whole_deg)) < 3:
        yield Finding(
            "long-steps" if times > 1 else "short-steps",
            f"A first correction turns a shaft {step_deg:.3g}° of its {whole_deg:g}°.",
            "The weights overshoot."
            if times > 1
            else "The weights hardly rise above the margin, the noise and the play in the gears.",
            _pulse_for(case, _USUAL_STEP * whole_deg)
            + undone(case, "potentiometers.speed_deg_per_s"),
        )


def broken_parts(case: Evidence) -> Iterator[Finding]:
    counts = [
        f"{broken.sum():,} of {len(broken):,} {FAULTS[kind].device}s are {FAULTS[kind].words}"
        for kind, broken in case.machine.broken.items()
        if broken.sum() > 0.05 * len(broken)
    ]
    lamps = [entry for entry in case.journal if entry.kind == "lamp"]
    if lamps and lamps[-1].value < 0.9:
        counts.append(f"the projector is at {lamps[-1].value:.0%}")
    if counts:
        yield Finding(
            "broken-parts",
            f"At the end of the run, {'; '.join(counts)}.",
            "The same run without faults shows what they cost.",
            [{"faults": []}] if case.scenario.faults else [],
        )


def harsh_settings(case: Evidence, found: list[Finding]) -> list[Finding]:
    """Imperfections set over three times as far from perfect as usual, and not yet named."""
    named = {key for finding in found for remedy in finding.remedies for key in remedy}
    perfect = imperfections() | {"training.trainer_error_share": 0}
    harsh = {
        key: value
        for key, one in catalogue().items()
        if key in perfect and key not in named and one.default is not None
        if abs((value := one.value_in(case.scenario)) - perfect[key])
        > 3 * abs(one.default - perfect[key])
    }
    if (turns := case.scenario.potentiometers.wire_turns) < catalogue()[_TURNS].default / 3:
        harsh[_TURNS] = turns
    values = " and ".join(f"{key} is {value:g}" for key, value in harsh.items())
    singly = [remedy for key in harsh for remedy in undone(case, key)] if len(harsh) > 1 else []
    advice = "marki sweep measures what each value of a setting costs."
    remedies = undone(case, *harsh) + singly[:3]
    return [Finding("harsh-settings", f"Far beyond the usual, {values}.", advice, remedies)]


def _pulse_for(case: Evidence, step_deg: float) -> list[Remedy]:
    """The remedy, if there is one, of a first pulse that turns this motor so far."""
    parts = case.parts
    shortest_us = round(1000 * shortest_pulse_ms(parts.up_curve, parts.down_curve)) + 1
    pulses_us = range(shortest_us, LONGEST_PULSE_US)
    found = bisect.bisect_left(pulses_us, step_deg, key=lambda us: travel_deg(parts, us))
    return [{"training.pulse_ms": float(f"{us / 1000:.2g}")} for us in pulses_us[found : found + 1]]
