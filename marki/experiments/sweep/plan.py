"""From a scenario to its points, each with all that a worker needs, so that none reads a disk."""

import hashlib
import itertools
import json
import logging
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marki import limits
from marki.common.progress import Progress
from marki.common.sheets import sheet_bytes
from marki.errors import MarkiError
from marki.experiments.sweep.ablation import ablation
from marki.experiments.sweep.learners import with_one_learner
from marki.records.bench_motor import fitted_motor
from marki.settings.catalogue import imperfections
from marki.settings.loading import overridden
from marki.settings.scenario import Scenario
from marki.settings.stored import spelled_out
from marki.settings.sweep import Measure, SweepSettings, named
from marki.settings.unused import changed_settings, of_a_run, refuse, unused_settings
from marki.stimuli import Recipe, Stimuli, decode, unvaried
from marki.training.schedule import suited_pulses

# Stored sweeps know their slides by a digest with these. The rest of a recipe shows in the light.
_RECIPE_FIELDS = ("classes", "framing", "side", "size", "white", "features", "low", "high")


@dataclass(frozen=True)
class Point:
    """One combination of settings. With a seed, it is a run."""

    name: str
    settings: dict[str, Any]  # what differs from the scenario
    tables: str = ""  # the whole scenario as JSON, which means the same on any system
    inputs: str = ""  # the digest of its `Inputs`
    design: str | None = None  # for a designed board, the digest of all it depends on but the seed
    digest: str = ""  # changes with anything but the seed that could change a result
    error: str | None = None  # why it cannot be run


@dataclass(frozen=True)
class Inputs:
    """What was read from the user's disk. Many points share one."""

    clean: Stimuli  # decoded, but not yet varied
    files: dict[str, bytes]  # the board and the bench data, by the setting that names each

    @property
    def sha256(self) -> dict[str, str]:
        sums = {key: hashlib.sha256(content).hexdigest() for key, content in self.files.items()}
        return self.clean.sha256 | sums


class Plan:
    """The points of a sweep, checked, and what they need of the user's files, each read once.

    A misspelt key or a value out of range stops the sweep. A point that the machine cannot
    hold, or whose files cannot be read, only fails. A stored sweep was `checked` when it began.
    """

    def __init__(self, scenario: Scenario, progress: Progress, *, checked: bool = False) -> None:
        self.scenario = scenario
        self.seeds = range(scenario.seed, scenario.seed + scenario.sweep.seeds)
        overridden(scenario, {"seed": self.seeds[-1]})  # refuses a last seed that is too large
        self._reader = _Reader(progress)
        self.inputs = self._reader.inputs  # by digest
        named = [(*one, varied_scenario(scenario, one[1])) for one in combinations(scenario)]
        self.points = [self._point(*one) for one in named]
        uses = [
            (varied, self.inputs[point.inputs].clean.recipe)
            for point, (*_, varied) in zip(self.points, named, strict=True)
            if not point.error
        ]
        if failed := [point for point in self.points if point.error]:
            if not uses:
                raise MarkiError(failed[0].error)
            logging.getLogger("marki").info(
                f"{len(failed):,} of {len(self.points):,} points cannot run, and the rest go on."
                f" The first is {failed[0].name}: {failed[0].error}"
            )
        if not checked:
            _refuse_what_never_counts(scenario, uses[:1] if scenario.sweep.ablate else uses)

    def further_point(self, name: str, settings: dict[str, Any]) -> Point:
        """For a sweep that chooses its points as it goes."""
        try:
            return self._point(name, settings, varied_scenario(self.scenario, settings))
        except MarkiError as error:
            return Point(name, settings, error=str(error))

    def _point(self, name: str, settings: dict[str, Any], varied: Scenario) -> Point:
        try:
            varied.check_preset()
            tables, inputs = json.dumps(spelled_out(varied)), self._reader.read(varied)
            digest = point_digest(varied, inputs)
        except MarkiError as error:
            return Point(name, settings, error=str(error))
        return Point(name, settings, tables, inputs, _design(varied), digest)


def combinations(scenario: Scenario) -> list[tuple[str, dict[str, Any]]]:
    """The name and the settings of each point. The last key varies fastest."""
    vary, seeds = scenario.sweep.vary, scenario.sweep.seeds
    count = len(ablation(scenario)) if scenario.sweep.ablate else math.prod(map(len, vary.values()))
    if count > limits.SWEEP_POINTS or count * seeds > limits.SWEEP_RUNS:
        raise MarkiError(
            f"This sweep has {count:,} points and {count * seeds:,} runs, but the limits are"
            f" {limits.SWEEP_POINTS:,} and {limits.SWEEP_RUNS:,}. Use fewer values or seeds."
        )
    if scenario.sweep.ablate:
        return ablation(scenario)
    grid = (dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values()))
    return [(point_name(settings, vary), settings) for settings in grid]


def point_name(settings: dict[str, Any], vary: dict[str, list[Any]]) -> str:
    return " ".join(f"{k}={named(k, value, vary)}" for k, value in settings.items()) or "as it is"


def varied_scenario(scenario: Scenario, settings: dict[str, Any]) -> Scenario:
    """The scenario of one point."""
    asked = scenario.sweep  # of which a worker needs what changes its runs or their figures
    separable: list[Measure] | None = (
        ["separable"] if "separable" in (asked.measures or ()) else None
    )
    alone = SweepSettings(
        learner=asked.learner, fresh_slides=asked.fresh_slides, measures=separable
    )
    single = scenario.model_copy(update={"seed": 0, "notes": "", "sweep": alone})
    return with_one_learner(overridden(single, settings))


def point_digest(varied: Scenario, inputs: str) -> str:
    """The same for every way of writing the same machine."""
    files = {"data": {"train", "test"}}  # known by what they hold, wherever they are
    tables = varied.model_dump(mode="json", exclude={"title": True, **files})
    if not (varied.sweep.learner or varied.training.dial_in):
        del tables["learners"]
    pulses = suited_pulses(varied, *fitted_motor(varied))
    tables["training"] |= dict(zip(("pulse_ms", "final_pulse_share"), pulses, strict=True))
    return _digest(f"{inputs} {json.dumps(tables)}".encode())


def _refuse_what_never_counts(scenario: Scenario, uses: list[tuple[Scenario, Recipe]]) -> None:
    """A setting may be unused at some points of a grid, but not at all where it is changed."""
    complaints, counted = dict[str, str](), set[str]()
    for varied, recipe in uses:
        unused = unused_settings(
            varied, on_switches=recipe.on_switches, classes=len(recipe.classes)
        )
        complaints |= unused
        counted |= changed_settings(varied) - unused.keys()
    unused = {key: one for key, one in complaints.items() if key not in counted}
    refuse(of_a_run(unused) | {key: unused[key] for key in scenario.sweep.vary if key in unused})


def _design(scenario: Scenario) -> str | None:
    """The designer knows nothing of imperfections, nor of what happens behind the patchboard."""
    if scenario.patchboard.wiring != "designed" or scenario.patchboard.file:
        return None
    unknown = {"title", "potentiometers", "measured", "training", "simulation", "faults"}
    unknown |= {"learners", "sweep"}
    flawless = overridden(scenario, imperfections() | {"machine.ideal": False})
    return _digest(flawless.model_dump_json(exclude=unknown).encode())


class _Reader:
    def __init__(self, progress: Progress) -> None:
        self.inputs: dict[str, Inputs] = {}
        self._progress = progress
        self._decoded: dict[str, tuple[str, Stimuli] | MarkiError] = {}
        self._files: dict[Path, bytes] = {}
        self._slide_bytes = 0

    def read(self, scenario: Scenario) -> str:
        """Add the scenario's inputs, and return their digest."""
        files = {key: self._file(path) for key, path in scenario.sheets.items()}
        slides_digest, clean = self._slides(scenario)
        digest = _digest(slides_digest.encode(), *map(str.encode, files), *files.values())
        self.inputs.setdefault(digest, Inputs(clean, files))
        return digest

    def _file(self, path: Path) -> bytes:
        if path not in self._files:
            self._files[path] = sheet_bytes(path)
        return self._files[path]

    def _slides(self, scenario: Scenario) -> tuple[str, Stimuli]:
        data, camera = unvaried(scenario.data), scenario.camera
        key = f"{camera.framing} {camera.side_cells} {data.model_dump_json()}"
        if key not in self._decoded:
            try:
                self._decoded[key] = self._decode(scenario)
            except MarkiError as error:
                self._decoded[key] = error
        if isinstance(found := self._decoded[key], MarkiError):
            raise found
        return found

    def _decode(self, scenario: Scenario) -> tuple[str, Stimuli]:
        if self._slide_bytes > limits.SLIDE_BYTES:
            raise MarkiError(
                f"The slides of the earlier points fill the limit of {limits.SLIDE_BYTES:,} bytes."
                " Split the sweep."
            )
        framing, side = scenario.camera.framing, scenario.camera.side_cells
        clean = decode(scenario.data, framing=framing, side=side, progress=self._progress)
        if not self.inputs:
            logging.getLogger("marki").info("\n".join(clean.notes))
        trays = [tray for tray in (clean.train, clean.test) if tray]
        self._slide_bytes += sum(tray.light.nbytes for tray in trays)
        arrays = [array.tobytes() for tray in trays for array in (tray.light, tray.labels)]
        recipe = {name: getattr(clean.recipe, name) for name in _RECIPE_FIELDS}
        return _digest(json.dumps([recipe, clean.sha256]).encode(), *arrays), clean


def _digest(*pieces: bytes) -> str:
    sums = b"".join(hashlib.sha256(piece).digest() for piece in pieces)
    return hashlib.sha256(sums).hexdigest()[:16]
