"""Bench data from Python. Arrays and functions become CSV text, which any run folder can hold."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import Field

from marki.settings.fields import Location

BenchData = Annotated[
    Annotated[str, Field(pattern=r"\n(?s:.)*,")] | Location, Field(union_mode="left_to_right")
]
"""A CSV file, or the text of one."""

COLUMNS = {
    "motor_travel": ("pulse_ms", "up_deg", "down_deg"),
    "track": ("angle_deg", "kohm"),
    "photocell": ("lux", "kohm"),
    "cell_gains": ("cell", "gain"),
    "motor_gains": ("potentiometer", "gain"),
    "r_offsets": ("r_unit", "offset_v"),
}
PARTLY_MEASURED = ("cell_gains", "motor_gains", "r_offsets")
"""Devices that these files leave out are still drawn, so their spread may still count."""

_SAMPLED_ANGLES = 61
_SAMPLED_MS = [
    round(step * 10.0**decade, 4)
    for decade in range(-3, 4)
    for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
]


def as_text(part: str, given: Any, travel_deg: float) -> Any:
    """Columns by name, an array or a function. Anything else is left for the schema to judge."""
    if callable(given) and part == "motor_travel":
        given = _sampled(given, travel_deg)
    if isinstance(given, list) and part in COLUMNS:
        given = _named(part, given)
    if not isinstance(given, Mapping):
        return given
    columns = list(given.values())
    if not all(isinstance(one, list) and len(one) == len(columns[0]) for one in columns):
        raise ValueError(f"the columns of {part} must be arrays of one length")
    lines = [given, *zip(*columns, strict=True)]
    return "".join(",".join(map(_cell, line)) + "\n" for line in lines)


def _cell(value: Any) -> str:
    return "" if value is None or value != value else str(value).replace(",", " ")


def _named(part: str, array: list[Any]) -> dict[str, list[Any]]:
    names = COLUMNS[part]
    widths = {len(row) if isinstance(row, list) else None for row in array}
    if widths == {None} and part in PARTLY_MEASURED:
        return dict(zip(names, (list(range(len(array))), array), strict=True))
    as_rows, as_columns = widths == {len(names)}, len(array) == len(names)
    if as_rows == as_columns or None in widths:
        example = ", ".join(f'"{name}": [...]' for name in names)
        raise ValueError(f"name the columns of {part}, as in {{{example}}}")
    columns = list(map(list, zip(*array, strict=True))) if as_rows else array
    return dict(zip(names, columns, strict=True))


def _sampled(law: Callable[[float, float, bool], float], travel_deg: float) -> dict[str, Any]:
    def moved(angle_deg: float, pulse_ms: float, up: bool) -> float:
        if not 0 <= (degrees := float(law(angle_deg, pulse_ms, up))) < math.inf:
            raise ValueError(
                f"the function gives {degrees} for ({angle_deg:g}, {pulse_ms:g}, {up}), but must"
                " give the degrees moved, which are never negative, even downward"
            )
        return float(f"{degrees:.9g}")

    angles = [travel_deg * step / (_SAMPLED_ANGLES - 1) for step in range(_SAMPLED_ANGLES)]
    points = [(angle_deg, pulse_ms) for angle_deg in angles for pulse_ms in _SAMPLED_MS]
    return {
        "angle_deg": [angle_deg for angle_deg, _ in points],
        "pulse_ms": [pulse_ms for _, pulse_ms in points],
        "up_deg": [moved(*point, True) for point in points],
        "down_deg": [moved(*point, False) for point in points],
    }
