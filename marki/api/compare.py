"""The hardware beside the software learners."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from marki.api.pairs import Pair, as_source
from marki.api.run import destination, resumable
from marki.api.stored_run import Run
from marki.common.arrays import Array
from marki.common.files import replacing
from marki.common.progress import Progress, unwatched
from marki.common.sheets import write_sheet
from marki.experiments.compare.planes import Plane, Surface
from marki.experiments.compare.together import TrainedTogether
from marki.learners.least_squares import GradientDescent, Lms
from marki.records.destination import claimed, latest, locked, publish
from marki.records.folder import RunFolder
from marki.records.store import Store
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    files_named,
    load_scenario,
    note_tables_of_other_commands,
    overridden,
    scenario_or_data,
)
from marki.settings.unused import refuse, unused_settings
from marki.training.building import build_parts, stimuli_for

if TYPE_CHECKING:
    from marki.views.style import Plot

_COLUMNS = (
    *("name", "rule", "weights", "train_accuracy", "test_accuracy", "train_lamp_accuracy"),
    *("test_lamp_accuracy", "epochs", "presentations", "corrections", "train_wall_s", "stopped"),
    *("pulses", "machine_time_s", "against", "differs", "gain", "gain_low", "gain_high"),
)
_SUMMARY = "comparison.json"  # it lists the files that a comparison adds to its run


class Comparison:
    """What `marki.compare` returns."""

    run: Run  # the hardware's, to trace, explain or classify with

    def __init__(
        self, together: TrainedTogether, folder: RunFolder, progress: Progress = unwatched
    ) -> None:
        """Train everyone. The run's summary is written last, since it marks the folder finished."""
        self._together = together
        hardware = together.train(folder, progress)
        self.summary: dict[str, Any] = together.summary(progress) | {"out": None}
        self.rows = {row["name"]: row for row in self.summary["learners"]}
        self.curves = {one.name: np.array(one.curve).reshape(-1, 2) for one in together.compared}
        if not folder.temporary:
            self._write(folder)
        folder.write_json("summary.json", hardware)

    def _opened(self, folder: RunFolder) -> Self:
        self.run, self.scenario = Run(folder), folder.scenario
        self.summary["out"] = self.run.summary["out"]
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickle takes the results along, and leaves the machines and learners."""
        results = vars(self) | {"traces": self.traces, "_figures": self._figures}
        return {name: value for name, value in results.items() if name != "_together"}

    def __repr__(self) -> str:
        return f"<marki.Comparison of {', '.join(self.rows)}>"

    @cached_property
    def traces(self) -> dict[str, dict[str, Array]]:
        """For each row, its `weights` at some `presentations`."""
        return {row.name: row.trace() for row in self._together.compared}

    def figures(self) -> dict[str, "Plot"]:
        """Every plot that suits the data and the rows, as matplotlib figures by name."""
        return dict(self._figures)

    def write_report(self) -> Path:
        """Write report.html into the folder: the tables and plots, then the hardware's run."""
        from marki.views.comparison_tables import bound_table, machine_table, score_table

        return self.run.write_report(
            comparison={
                "scores": score_table(self.summary["learners"]),
                "machines": machine_table(self.summary["learners"]),
                "bounds": bound_table(self.summary["novikoff"]),
                "figures": self.figures(),
            }
        )

    def save(self, out: str | Path) -> None:
        """Write the hardware's run, the table, the traces and the plots into a new folder."""
        with claimed(Path(out), "comparison", force=False) as place:
            self._write(Store(place))
            self.run.folder.copy_to(place)
        self.summary["out"] = str(Path(out).absolute())

    def _write(self, folder: Store) -> None:
        files = ["learners.csv", "curves.csv"]
        with replacing(folder.path / "learners.csv") as draft:
            write_sheet(draft, _COLUMNS, (map(row.get, _COLUMNS) for row in self.rows.values()))
        with replacing(folder.path / "curves.csv") as draft:
            points = [
                (name, int(n), share)
                for name, curve in self.curves.items()
                for n, share in curve.tolist()
            ]
            write_sheet(draft, ("name", "presentations", "accuracy"), points)
        for name, trace in self.traces.items():
            files.append(f"trace-{name}.npz")
            folder.write_arrays(files[-1], trace)

        from marki.views.style import save_figure

        for name, figure in self._figures:
            files.append(f"{name}.png")
            save_figure(figure, folder.path / files[-1])
        self.summary["files"] = files
        folder.write_json(_SUMMARY, {k: v for k, v in self.summary.items() if k != "out"})

    @cached_property
    def _figures(self) -> list[tuple[str, "Plot"]]:
        return list(self._draw())

    def _draw(self) -> Iterator[tuple[str, "Plot"]]:
        from marki.views import comparison, planes

        together, train = self._together, self._together.stimuli.train
        yield "curves", comparison.learning_curves(together)
        yield "weights", comparison.weight_traces(together.compared, self.traces)

        networks = [one for one in together.software if one.rule == "backprop" and not one.diverged]
        if len(networks) > 1:
            yield "sizes", comparison.weight_sizes({n.name: n.learner.weights for n in networks})

        if train.columns is not None and train.columns.shape[1] == 2:
            plane = Plane(together, train.columns)
            yield "boundaries", planes.final_boundaries(plane)
            for one in together.software:
                if history := plane.history(one):
                    yield f"boundary-{one.name}", planes.moving_boundary(plane, one.name, history)

        code = together.hardware.code
        paths = {
            f"{one.name}, rate {one.learner.learning_rate:.3g}": self.traces[one.name]
            for one in together.software
            if isinstance(one.learner, GradientDescent | Lms)
            and one.learner.weights.shape == (1, 2)
            and not one.standardiser
        }
        if paths and together.raw and train.columns is not None:
            surface = Surface.of(train.columns, np.where(code[train.labels, 0], 1.0, -1.0))
            yield "descent", planes.descent_paths(surface, paths)


def compare(
    scenario: ScenarioSource | Pair,
    overrides: Overrides | None = None,
    *,
    seeds: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Comparison:
    """Train the hardware, and the software learners on the very activity that it saw.

    `scenario` may also be a folder per class, a data set, a table or (X, y).
    """
    with contextlib.ExitStack() as stack:
        source = scenario_or_data(as_source(scenario, stack))
        scenario = load_scenario(source, overrides)
        if seeds is not None:
            scenario = overridden(scenario, {"learners.seeds": seeds})
        note_tables_of_other_commands(overrides, "sweep")
        refuse(
            {k: one for k, one in unused_settings(scenario).items() if k.startswith("learners.")}
        )
        inputs = files_named(source, scenario)
        place = stack.enter_context(destination(out, "comparison", force=force, inputs=inputs))
        stimuli = stimuli_for(scenario, progress)
        parts = build_parts(scenario, stimuli, progress)
        together = TrainedTogether(scenario, stimuli, parts)
        parts = together.hardware.trainer.parts
        folder = RunFolder.create(place, scenario, stimuli, parts, comparison=True)
        with resumable(out):
            comparison = Comparison(together, folder, progress)
    return comparison._opened(folder.published(out))


def resume_comparison(out: Path, progress: Progress = unwatched) -> Comparison:
    """The learners keep no checkpoints, so an interrupted comparison starts again."""
    with locked(out), resumable(out):
        folder = RunFolder(latest(out))
        comparison = Comparison(
            TrainedTogether(folder.scenario, folder.stimuli, folder.parts), folder, progress
        )
        publish(out)
    return comparison._opened(RunFolder(out.absolute()))
