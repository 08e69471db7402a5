"""The paper on the desk, as JSON: the learning curve, one weight's trace and the logbook."""

from typing import Any

import numpy as np

from marki.api.build import Explanation
from marki.common.wording import counted
from marki.console.console import Console

_TRACE_POINTS = 400
_RULE = (
    "None yet. The rule: where a meter is on the wrong side of zero, or too near it, the motor of"
    " each firing A-unit in that bank runs for one pulse, up if the lamp should be lit and down if"
    " not."
)


def charts(console: Console) -> dict[str, Any]:
    session, software = console.session, console.software_curves
    return {
        "latest": session.machine.presentations,
        "curve": session.curve.points,
        "marks": session.curve.marks,
        "software_curves": software and {name: list(one) for name, one in software.curves.items()},
        "trace": _trace(console),
        "logbook": _logbook(console),
    }


def _trace(console: Console) -> list[list[float]]:
    rows = console.session.machine.simulation.trace(only=console.selected)
    points = np.c_[rows["presentation"], rows["wiper_uv"] / 1e6]
    return [*points[: -1 : 1 + len(points) // _TRACE_POINTS].tolist(), points[-1].tolist()]


def _logbook(console: Console) -> dict[str, Any]:
    session = console.session
    if not (moment := console.past or session.last_correction) or not moment.explanation:
        return {"story": _why_there_is_none(console), "rows": []}
    told, tray = moment.explanation, session.tray
    words = map(tray.class_of, moment.simulation.parts.code)
    names = {label: tray.names[word] for label, word in enumerate(words) if word is not None}
    taught = names.get(told.taught) if told.is_taught else None  # a removed class leaves no record
    story = [*_reading(told, taught, names.get(told.answer)), *_correction(told, console.selected)]
    return {"story": " ".join(story), "rows": _rows(told, with_goals=taught is not None)}


def _why_there_is_none(console: Console) -> str:
    session = console.session
    if console.past:
        return "No slide has been shown yet."
    if session.finding_correction:
        return "Playing the run's log again…"
    if session.machine.corrections and not session.machine.busy:
        return "This run's log cannot be played again. History says why."
    return _RULE if session.scenario.training.procedure == "error-correction" else "None yet."


def _reading(told: Explanation, taught: str | None, answer: str | None) -> list[str]:
    lesson = "" if taught is None else f", taught as “{taught}”,"
    sentences = [
        f"No. {told.presentation:,}{lesson} closed {counted(told.retina.lit.sum(), 'S-relay')} and"
        f" fired {counted(told.a_units.firing.sum(), 'A-unit')}."
    ]
    if answer is None:
        sentences.append("The machine named a class since removed.")
    elif answer != taught:
        sentences.append(f"The machine said “{answer}”.")
    if told.procedure == "spontaneous":
        sentences.append("Nobody said what was right.")
    return sentences


def _correction(told: Explanation, selected: int) -> list[str]:
    """The example is the selected knob if its motor was driven, or the one that turned most."""
    motors = told.motors
    if not (driven := np.flatnonzero(motors.asked_deg)).size:
        return ["No motor ran."]
    sentences = [f"{counted(len(driven), 'motor')} had a pulse of {told.pulse_ms:,.0f}\xa0ms."]
    if seized := motors.seized[driven].sum():
        sentences.append(f"Seized: {seized:,} of them.")
    knob = selected if selected in driven else driven[abs(motors.achieved_deg[driven]).argmax()]
    sentences.append(
        f"That of A-unit {motors.a_unit[knob]}{', seized,' if motors.seized[knob] else ''} was"
        f" asked for {_signed(motors.asked_deg[knob], 1)}° and made"
        f" {_signed(motors.achieved_deg[knob], 1)}°: from {_signed(motors.before_v[knob])} to"
        f" {_signed(motors.after_v[knob])}\xa0V."
    )
    if by_hand_v := motors.by_hand_v[knob]:
        sentences.append(f"A hand on the knob made {_signed(by_hand_v)}\xa0V of that.")
    return sentences


def _rows(told: Explanation, *, with_goals: bool) -> list[list[str]]:
    """For each R-unit: its name, firing A-units, meter, goal, motors and what they changed."""
    units, motors = told.r_units, told.motors
    by_motors_v = motors.after_v - motors.before_v - motors.by_hand_v
    change_v = np.bincount(
        motors.r_unit, by_motors_v * told.a_units.firing[motors.a_unit], len(units.meter_v)
    )
    return [
        [
            *(f"R{r}", str(units.firing[r]), _signed(units.meter_v[r])),
            _wanted(told, r) if with_goals else "",
            ("down", "-", "up")[way + 1],
            _signed(change_v[r]) if way else "-",
        ]
        for r, way in enumerate(units.correction)
    ]


def _wanted(told: Explanation, r: int) -> str:
    if (wanted := told.r_units.wanted) is None:
        return ""
    if told.procedure != "error-correction":
        return "lit" if wanted[r] else "dark"
    margin_v = told.r_units.margin_v
    return f"> {_signed(margin_v)}" if wanted[r] else f"< {_signed(-margin_v)}"


def _signed(number: float, places: int = 2) -> str:
    sign = "+" if round(number, places) else ""
    return f"{number:{sign}z.{places}f}".replace("-", "\N{MINUS SIGN}")
