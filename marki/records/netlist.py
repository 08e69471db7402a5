"""The analog path at one reading, as a SPICE netlist of its components."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from marki import limits
from marki.common.arrays import Floats, Ints
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.hardware.parts import Parts
from marki.hardware.snapshot import Snapshot
from marki.settings.scenario import Scenario

_AMPLIFIER_GAIN = 1e10
_SHORT_OHM = 1e-6  # SPICE has no resistor of zero ohms


def write_netlist(
    path: Path, scenario: Scenario, parts: Parts, reading: Snapshot, r_units: Ints
) -> None:
    """`reading` is the machine as its lamps were read."""
    if (count := parts.wired[r_units].sum()) > limits.SPICE_POTENTIOMETERS:
        raise MarkiError(
            f"A netlist holds at most {limits.SPICE_POTENTIOMETERS:,} potentiometers, not"
            f" {count:,}. Choose fewer R-units with --r-unit."
        )
    lines = (
        "Mark I Perceptron: the analog path as the lamps are read",
        "* Solve with: ngspice -b FILE. Noise is left out; the relays are set, not solved.",
        *_cells(scenario, parts, reading),
        "",
        f"Vplus plus 0 {scenario.potentiometers.range_v:.12g}",
        f"Vminus minus 0 {-scenario.potentiometers.range_v:.12g}",
        *(line for r in r_units.tolist() for line in _r_unit(scenario, parts, reading, r)),
        "",
        ".op",
        ".end",
    )
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _cells(scenario: Scenario, parts: Parts, reading: Snapshot) -> Iterator[str]:
    yield "\n* Each photocell, at the resistance it has reached, over its load resistor."
    yield f"Vsupply supply 0 {scenario.camera.supply_v:.12g}"
    for cell, siemens in enumerate(reading.cell_siemens):
        node = "cell_r{}c{}".format(*divmod(cell, parts.board.side))
        yield f"R{node} supply {node} {1 / max(siemens, 1e-15):.12g}"
        yield f"Rload_{node} {node} 0 {scenario.camera.load_kohm:.12g}k"


def _r_unit(scenario: Scenario, parts: Parts, reading: Snapshot, r: int) -> Iterator[str]:
    settings, (a_unit, r_unit) = scenario.potentiometers, parts.ends
    summing, track_ohm = f"{settings.summing_kohm:.12g}k", 1000 * parts.track_curve[1, -1]
    yield f"\n* R-unit {r}. A firing A-unit switches its summing resistor from ground to sum{r}."
    pots = np.flatnonzero(r_unit == r)
    angle_deg = _wiper_angle_deg(scenario, reading.shaft_v[pots], reading.stop_v)
    lower_ohm = 1000 * np.interp(angle_deg, *parts.track_curve)
    for pot, a, angle, lower in zip(pots, a_unit[pots], angle_deg, lower_ohm, strict=True):
        wiper = f"a{a}_r{r}"
        if -1e-9 <= angle <= settings.travel_deg + 1e-9:
            yield f"Rupper_{wiper} plus {wiper} {max(track_ohm - lower, _SHORT_OHM):.12g}"
            yield f"Rlower_{wiper} {wiper} minus {max(lower, _SHORT_OHM):.12g}"
        else:
            yield "* With no end stop this shaft has left its track, so a source stands in."
            yield f"V{wiper} {wiper} 0 {reading.weights_v[pot]:.12g}"
        if reading.broken["open-wiper"][pot]:
            yield f"* The wiper of {wiper} is open."
            continue
        output = wiper if settings.wiper_loading else f"{wiper}_buffered"
        if not settings.wiper_loading:
            yield f"E{wiper} {output} 0 {wiper} 0 1"
        yield f"Rsum_{wiper} {output} {f'sum{r}' if reading.firing[a] else 0} {summing}"
    yield f"* The summing amplifier with its offset, and an inverter that drives meter{r}."
    yield f"Voffset{r} offset{r} 0 {parts.offset_v[r]:.12g}"
    yield f"Roffset{r} offset{r} sum{r} {summing}"
    yield f"Rfeedback{r} sum{r} inverted{r} {summing}"
    yield f"Eamplifier{r} inverted{r} 0 0 sum{r} {_AMPLIFIER_GAIN:g}"
    yield f"Einverter{r} meter{r} 0 0 inverted{r} 1"


def _wiper_angle_deg(scenario: Scenario, shaft_v: Floats, stop_v: float) -> Floats:
    """From the lower stop to where each wiper touches: the nearest turn of wire."""
    settings = scenario.potentiometers
    from_centre = shaft_v / (2 * settings.range_v)
    if settings.wire_wound:
        on_wire = np.rint(from_centre * settings.wire_turns) / settings.wire_turns
        from_centre = np.where(np.abs(shaft_v) == stop_v, from_centre, on_wire)
    return (from_centre + 0.5) * settings.travel_deg
