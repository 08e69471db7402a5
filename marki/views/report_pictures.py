"""The report's small pictures, as plain data for its template. Each kind is limited in number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from marki.analysis.outcome import Outcome
from marki.common.arrays import Array, Floats, Ints
from marki.hardware.simulation import Simulation
from marki.records.folder import RunFolder
from marki.stimuli.slides import Slides
from marki.training.scoring import look, unpacked
from marki.views.retinas import lamp_panel
from marki.views.style import SIGNED, full_scale
from marki.views.timeline import evenly

Row = dict[str, Any]

_SLIDES, _MISTAKES, _A_UNITS, _R_UNITS = 12, 12, 12, 32
_LEADS_DRAWN = 256
_CLASSES_TABULATED, _CONFUSIONS = 30, 12
_BOARD_PIXELS = 512


@dataclass
class ReportPictures:
    outcome: Outcome

    @property
    def folder(self) -> RunFolder:
        return self.outcome.folder

    @property
    def simulation(self) -> Simulation:
        return self.outcome.trainer.simulation

    @cached_property
    def leads(self) -> tuple[Ints, Ints, Ints]:
        """The cell, the A-unit and the sign of each lead that is plugged in at the end."""
        machine, board = self.simulation.snapshot(), self.folder.parts.board
        live = ~machine.broken_in("board")
        return machine.lead_cell[live], board.lead_unit[live], board.lead_sign[live]

    def slides(self) -> Iterator[Row]:
        """A slide of each class in turn, and first those whose source picture was kept."""
        tray = self.folder.stimuli.train
        kept = tray.originals.indices if tray.originals else np.arange(0)
        firsts = np.unique(tray.labels, return_index=True)[1]
        chosen = kept if len(kept) else np.union1d(firsts, evenly(len(tray), _SLIDES))
        turn = [np.count_nonzero(tray.labels[chosen[:n]] == tray.labels[slide])
                for n, slide in enumerate(chosen[:1000])]  # fmt: skip
        chosen = chosen[np.argsort(turn, kind="stable")[:_SLIDES]]
        return self._shown(tray, chosen[np.argsort(tray.labels[chosen], kind="stable")])

    def mistakes(self) -> Iterator[Row]:
        """The slides whose meters lay furthest toward a wrong class."""
        tray, answers = self.outcome.slides, self.outcome.answers
        wrong = np.flatnonzero(~self.outcome.right)
        lead_v = self.folder.scores[self.outcome.scored].lead_v[wrong]
        worst = np.argsort(-lead_v, kind="stable")[:_MISTAKES]
        for row, one in zip(self._shown(tray, wrong[worst]), worst, strict=True):
            yield row | {"answer": self._name(answers[wrong[one]]), "lead_v": lead_v[one]}

    def classes(self) -> Iterator[Row]:
        """Each class that has slides or, of many, the weakest; and what it is most taken for."""
        outcome = self.outcome
        chosen = np.flatnonzero(outcome.class_slides)
        if len(chosen) > _CLASSES_TABULATED:
            chosen = chosen[np.argsort(outcome.class_accuracy[chosen], kind="stable")]
        for label in chosen[:_CLASSES_TABULATED]:
            wrong = outcome.answers[(outcome.slides.labels == label) & ~outcome.right]
            yield {
                "name": self._name(label),
                "slides": outcome.class_slides[label],
                "accuracy": outcome.class_accuracy[label],
                "taken_for": self._name(int(np.bincount(wrong).argmax())) if len(wrong) else "",
            }

    def confusion(self) -> Row:
        """The whole matrix as a table while it fits; past that a picture, and the worst pairs."""
        labels, answers = self.outcome.slides.labels, self.outcome.answers.astype(np.int64)
        classes = len(self.folder.recipe.classes)
        side = min(classes, _BOARD_PIXELS)
        counts = _tally(labels * side // classes, answers * side // classes, side, side)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        if classes <= _CLASSES_TABULATED:
            return {"counts": counts.tolist(), "shares": shares.tolist()}
        mixed = (labels.astype(np.int64) * classes + answers)[labels != answers]
        pairs, times = np.unique(mixed, return_counts=True)
        worst = [
            (*map(self._name, divmod(pairs[one], classes)), times[one])
            for one in np.argsort(-times, kind="stable")[:_CONFUSIONS]
        ]
        return {"picture": _signed(np.sqrt(shares) * (1 - 2 * np.eye(side)), 1.6), "pairs": worst}

    def board(self) -> Row:
        """Every lead as a dot, with the A-units in the order of where on the retina they look."""
        units, cells = len(self.folder.parts.board.threshold), self.folder.recipe.side**2
        cell, unit, sign = self.leads
        centre = np.bincount(unit, cell, units) / np.maximum(np.bincount(unit, None, units), 1)
        place = np.argsort(np.argsort(centre, kind="stable"))
        height, width = min(cells, _BOARD_PIXELS), min(units, _BOARD_PIXELS)
        dots = _tally(cell * height // cells, place[unit] * width // units, height, width, sign)
        dots = np.sign(dots)
        for axis in (0, 1) if np.count_nonzero(dots) < dots.size / 20 else ():
            dots = np.where(dots, dots, np.insert(dots, 0, 0, axis)[:height, :width])  # bolder
        load = np.bincount(cell, minlength=cells)
        return {
            "dots": _signed(dots, 1.8),
            "load": _signed(self._square(load), load.max()),
            "fewest": load.min(),
            "most": load.max(),
            "excitatory": np.count_nonzero(sign > 0),
            "inhibitory": np.count_nonzero(sign < 0),
        }

    def a_units(self) -> Iterator[Row]:
        """The A-units with the heaviest weights, each with its leads."""
        (cell, unit, sign), parts = self.leads, self.folder.parts
        a_unit, r_unit = parts.ends
        weight_v = self.simulation.weights_v
        order = np.argsort(-np.abs(weight_v), kind="stable")
        order = order[np.sort(np.unique(a_unit[order], return_index=True)[1])]
        for pot in order[np.isin(a_unit[order], unit)][:_A_UNITS]:
            own = unit == a_unit[pot]
            net = self._square(np.bincount(cell[own], sign[own], parts.board.side**2))
            yield {
                "number": a_unit[pot],
                "r_unit": r_unit[pot],
                "weight_v": weight_v[pot],
                "threshold": parts.board.threshold[a_unit[pot]],
                "leads": [(*at, net[tuple(at)]) for at in np.argwhere(net)[:_LEADS_DRAWN]],
            }

    def r_units(self) -> Iterator[Row]:
        """For each cell, the weights that its leads reach, inhibitory ones counted against."""
        (cell, unit, sign), parts = self.leads, self.folder.parts
        (a_unit, r_unit), weight_v = parts.ends, self.simulation.weights_v
        for r, lit_for in enumerate(parts.code.T[:_R_UNITS]):
            pull = np.bincount(a_unit, weight_v * (r_unit == r))[unit] * sign
            projected = self._square(np.bincount(cell, pull, parts.board.side**2))
            yield {
                "number": r,
                "picture": _signed(projected, full_scale(projected)),
                "classes": [self._name(label) for label in np.flatnonzero(lit_for).tolist()],
            }

    def _shown(self, tray: Slides, chosen: Ints) -> Iterator[Row]:
        if not len(chosen):
            return
        folder, sources = self.folder, dict(zip(*tray.originals or ((), ()), strict=True))
        readings = look(self.simulation, tray.light[chosen], settled=True, lit=True)
        lit = unpacked(readings.lit, folder.recipe.side**2)
        for slide, retina in zip(chosen, lit, strict=True):
            yield {
                "source": Image.fromarray(sources[slide]) if slide in sources else None,
                "light": Image.fromarray(tray.light[slide]),
                "retina": lamp_panel(self._square(retina)),
                "label": self._name(tray.labels[slide]),
                "name": str(tray.names[slide]),
            }

    def _name(self, label: int) -> str:
        return self.folder.recipe.classes[label]

    def _square(self, cells: Array) -> Array:
        return cells.reshape(self.folder.recipe.side, -1)


def _tally(row: Ints, column: Ints, height: int, width: int, weights: Ints | None = None) -> Array:
    return np.bincount(row * width + column, weights, height * width).reshape(height, width)


def _signed(values: Floats, most: float) -> Image.Image:
    return Image.fromarray(SIGNED(0.5 + values / (2 * most or 1), bytes=True)[..., :3])
