"""The paper on the desk, as JSON: the learning curve, one weight's trace and the logbook."""

from typing import Any

import numpy as np

from marki.analysis.explanation import Explanation
from marki.console.console import Console
from marki.hardware.device import UV_PER_V

_TRACE_POINTS = 400
_MARKS = 100


def charts(console: Console) -> dict[str, Any]:
    session, software_curves = console.session, console.software_curves
    explanation = console.past.explanation if console.past else session.last_correction()
    return {
        "layout": console.layout_serial,
        "latest": session.presentations,
        "curve": session.curve.points,
        "marks": session.changed_at[-_MARKS:],
        "software_curves": software_curves
        and {name: list(curve) for name, curve in software_curves.curves.items()},
        "trace": _trace(console),
        "explanation": explanation and _told(explanation, console.selected),
    }


def _trace(console: Console) -> list[list[float]]:
    session, knob = console.session, console.selected
    probe = session.simulation.probe
    rows = np.arange(probe.spec[0]["rows"])
    rows = rows[:: 1 + len(rows) // _TRACE_POINTS]
    now_uv = session.machine.pots.wiper_uv[probe.r_unit[knob], probe.a_unit[knob]]
    presentations = np.append(probe.presentation[rows], session.presentations)
    volts = np.append(probe.wiper_uv[rows, knob], now_uv) / UV_PER_V
    return np.c_[presentations, volts].tolist()  # type: ignore[no-any-return]


def _told(explanation: Explanation, selected: int) -> dict[str, Any]:
    """The example is the selected knob if its motor ran, or else the one that turned most."""
    r_units, motors = explanation.r_units, explanation.motors
    driven = np.flatnonzero(motors.asked_deg)
    firing = explanation.a_units.firing[motors.a_unit]
    change_v = np.bincount(
        motors.r_unit, (motors.after_v - motors.before_v) * firing, len(r_units.meter_v)
    )
    columns = r_units.firing, r_units.meter_v, r_units.wanted, r_units.correction, change_v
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
