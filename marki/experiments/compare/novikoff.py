"""Novikoff's bound for the very inputs that a perceptron met, beside its corrections."""

from typing import Any

import numpy as np

from marki.common.arrays import Floats, Ints
from marki.common.progress import Progress
from marki.learners.examples import Examples
from marki.theory.novikoff import Separation, separation
from marki.training.software import PerceptronRow

_MOST_ROWS, _MOST_BYTES = 2**16, 2**26
_WORK, _WORK_IN_ALL = 5e10, 3e11  # for one R-unit, and for them all: some seconds


class NovikoffCheck:
    """Keeps each distinct example that the perceptron is shown, while there is room.

    Noise and ghosts make one slide many inputs, and the theorem is about all of them.
    """

    def __init__(self, row: PerceptronRow) -> None:
        self.row = row
        self._seen: dict[bytes, None] = {}
        self._last: Examples | None = None
        self._complete = True

    def note(self, examples: Examples) -> None:
        if examples is self._last or not self._complete:
            return
        self._last = examples
        inputs = self.row.prepared(examples)
        record = np.dtype([("label", np.int32), ("row", inputs.rows.dtype, inputs.rows.shape[1:])])
        self._record, self._width = record, inputs.width
        room = max(1, min(_MOST_ROWS, _MOST_BYTES // record.itemsize))
        records = np.empty(min(room, len(inputs)), record)
        records["label"], records["row"] = inputs.labels[:room], inputs.rows[:room]
        distinct = dict.fromkeys(records.view(f"V{record.itemsize}").tolist())
        new = [row for row in distinct if row not in self._seen]
        self._complete = len(inputs) <= room and len(self._seen) + len(new) <= room
        self._seen |= dict.fromkeys(new[: room - len(self._seen)])

    def findings(self, progress: Progress) -> list[dict[str, Any]]:
        """For each R-unit. `separable` is None where it could not be decided."""
        records = np.frombuffer(b"".join(self._seen), self._record)
        seen = Examples(records["row"].copy(), records["label"].copy(), self._width)
        findings, r_units = [], self.row.code.shape[1]
        for r_unit in range(r_units):
            progress("Finding the margins", r_unit, r_units)
            findings.append(self._finding(seen, r_unit))
        return findings

    def _finding(self, seen: Examples, r_unit: int) -> dict[str, Any]:
        learner = self.row.learner
        wired = learner.wired[r_unit]

        def inputs(rows: Ints) -> Floats:
            some = Examples(seen.rows[rows], seen.labels[rows], seen.width)
            blocks = [x if wired.all() else x[:, wired] for x, _ in some.blocks(np.float64)]
            return np.concatenate(blocks)

        work = min(_WORK, _WORK_IN_ALL / len(learner.wired))
        found = separation(inputs, learner.code[seen.labels, r_unit], work)
        # A part of the inputs can prove that they are not separable, but not that they are.
        if found and found.separable and not self._complete:
            found = None
        return {
            "r_unit": r_unit,
            "separable": found.separable if found else None,
            "radius": found.radius if found else None,
            "margin": found.margin if found and found.separable else None,
            **self._bounds(found),
            "corrections": int(learner.corrections_by_neuron[r_unit]),
        }

    def _bounds(self, found: Separation | None) -> dict[str, int | None]:
        row, learner = self.row, self.row.learner
        if not (found and found.separable and row.zero_start):
            return {"bound": None, "widened_bound": None}
        least, greatest = sorted([row.first_rate, learner.learning_rate])
        widened = found.bound(least, greatest, learner.margin)
        plain = least == greatest and not learner.margin
        return {"bound": found.bound(), "widened_bound": None if plain else widened}
