"""Columns of numbers from the bench, which remember their lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from marki.common.arrays import Bools, Floats, Ints
from marki.common.sheets import Row, Sheet, heading_key, read_sheet
from marki.errors import MarkiError
from marki.settings.bench_data import COLUMNS

JITTER = 0.02  # of a reading or of its full scale: no more than this is scatter, and no mistake
_SAME_POINT = 1.5 * JITTER
_LARGEST = 1e9


@dataclass(frozen=True)
class BenchColumns:
    sheet: Sheet
    lines: list[int]
    columns: dict[str, Floats]

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        required: Sequence[str],
        optional: Sequence[str] = (),
        gaps: Sequence[str] = (),
    ) -> Self:
        """An empty cell among the `gaps` is NaN. A further column could hold a condition, so it
        is refused."""
        records, names = sheet.records(required, optional), (*required, *optional)
        header, known = sheet.rows[-len(records) - 1], set(map(heading_key, ("", *names)))
        for heading in (cell for cell in header.cells if heading_key(cell) not in known):
            raise sheet.error(
                header.line,
                f"marki would ignore the column {heading}. It reads {', '.join(names)}: delete the"
                " others, and keep the rows that hold for this part.",
            )
        if not records:
            raise sheet.error(header.line, "no row follows the header. Add the readings.")
        columns = {}
        for name in records[0][1]:
            cells = ((row[name], line) for line, row in records)
            columns[name] = np.array(
                [sheet.number(*at, name) if at[0] or name not in gaps else np.nan for at in cells]
            )
        readings = cls(sheet, [line for line, _ in records], columns)
        for name, values in columns.items():
            readings.refuse(abs(values) > _LARGEST, name, "no value may be above 1e9.")
        return readings

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]

    @property
    def name(self) -> Path:
        return self.sheet.path

    def refuse(self, wrong: Bools, column: str, rule: str) -> None:
        """Name the first row that is wrong, if any is."""
        for row in np.flatnonzero(wrong):
            raise self.sheet.error(self.lines[row], f"{self[column][row]:g}, but {rule}", column)

    def numbers(self, column: str, count: int) -> Ints:
        """A column that names devices."""
        numbers, repeated = self[column], np.ones(len(self.lines), np.bool_)
        repeated[np.unique(numbers, return_index=True)[1]] = False
        wrong = repeated | (numbers % 1 != 0) | (numbers < 0) | (numbers >= count)
        self.refuse(wrong, column, f"each of 0 to {count - 1} may be listed once.")
        return numbers.astype(np.int64)

    def curve(self, across: str, up: str, near: float | None = None) -> Floats:
        curve = averaged(self[across], self[up], near)
        if curve.shape[1] < 2:
            raise MarkiError(
                f"{self.name}: a curve needs at least two different values of {across}."
            )
        return curve


def read_bench(
    part: str, source: Path | str, *optional: str, gaps: Sequence[str] = ()
) -> BenchColumns:
    if isinstance(source, Path):
        return BenchColumns.of(read_sheet(source), COLUMNS[part], optional, gaps)
    rows = [Row(row, text.split(",")) for row, text in enumerate(source.strip().splitlines())]
    sheet = Sheet(Path(f"measured.{part}"), rows, counted_in="row")
    return BenchColumns.of(sheet, COLUMNS[part], optional, gaps)


def same_points(values: Floats, near: float | None = None) -> Ints:
    """Number the points in rising order. Readings that only jitter apart are of one point.

    That is `near`, or else a few percent. A fine sweep is no jitter, since it goes further.
    """
    points, which = np.unique(values, return_inverse=True)
    reach = np.full(len(points), near) if near else _SAME_POINT * abs(points)
    firsts = np.flatnonzero(np.append(True, np.diff(points) > reach[1:]))
    lasts = np.append(firsts[1:], len(points)) - 1
    begins = np.repeat(points[lasts] - points[firsts] > 2 * reach[lasts], lasts - firsts + 1)
    begins[firsts] = True
    return np.asarray(begins.cumsum()[which] - 1)


def averaged(x: Floats, y: Floats, near: float | None = None) -> Floats:
    """A curve with one point for all the readings of each."""
    point = same_points(x, near)
    first = x[np.unique(point, return_index=True)[1]]  # so that equal readings stay exactly so
    count = np.bincount(point)
    return np.array(
        [first + np.bincount(point, x - first[point]) / count, np.bincount(point, y) / count]
    )
