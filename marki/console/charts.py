"""The paper on the desk, as JSON: the learning curve, one weight's trace and the logbook."""

from typing import Any

import numpy as np

from marki.api.build import Explanation
from marki.console.console import Console

_TRACE_POINTS = 400
_MARKS = 100


def charts(console: Console) -> dict[str, Any]:
    session, software_curves = console.session, console.software_curves
    explanation = (
        console.past.explanation if console.past else session.machine.history.last_correction()
    )
    return {
        "layout": console.layout_serial,
        "latest": session.machine.presentations,
        "curve": session.curve.points,
        "marks": session.changed_at[-_MARKS:],
        "software_curves": software_curves
        and {name: list(curve) for name, curve in software_curves.curves.items()},
        "trace": _trace(console),
        "explanation": explanation and _told(explanation, console.selected),
    }


def _trace(console: Console) -> list[list[float]]:
    rows = console.session.machine.simulation.trace(only=console.selected)
    points = np.c_[rows["presentation"], rows["wiper_uv"] / 1e6]
    return [*points[: -1 : 1 + len(points) // _TRACE_POINTS].tolist(), points[-1].tolist()]


def _told(explanation: Explanation, selected: int) -> dict[str, Any]:
    """The example is the selected knob if its motor ran, or else the one that turned most."""
    r_units, motors = explanation.r_units, explanation.motors
    driven = np.flatnonzero(motors.asked_deg)
    firing = explanation.a_units.firing[motors.a_unit]
    change_v = np.bincount(
        motors.r_unit, (motors.after_v - motors.before_v) * firing, len(r_units.meter_v)
    )
    columns = (
        r_units.firing,
        r_units.meter_v,
        r_units.lamps if r_units.wanted is None else r_units.wanted,
        r_units.correction,
        change_v,
    )
    example = None
    if len(driven):
        knob = (
            selected if selected in driven else driven[np.abs(motors.achieved_deg[driven]).argmax()]
        )
        example = {name: column[knob].item() for name, column in vars(motors).items()}
    return {
        "presentation": explanation.presentation,
        "taught": explanation.taught,
        "answer": explanation.answer,
        "lit": int(explanation.retina.lit.sum()),
        "firing": int(explanation.a_units.firing.sum()),
        "margin_v": r_units.margin_v,
        "pulse_ms": explanation.pulse_ms,
        "r_units": np.column_stack(columns).tolist(),
        "motors": len(driven),
        "example": example,
    }
