"""The hardware beside the software learners."""

import contextlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from marki.api.pairs import Pair, as_source
from marki.api.run import destination, resumable
from marki.api.stored_run import Run
from marki.common.arrays import Array
from marki.common.files import refuse_to_replace, replacing
from marki.common.progress import Progress, unwatched
from marki.common.sheets import write_sheet
from marki.errors import MarkiError
from marki.experiments.compare.planes import Plane
from marki.experiments.compare.together import TrainedTogether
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
    from matplotlib.figure import Figure

    from marki.views.charts import Chart
    from marki.views.style import GivenAxes, Size

_COLUMNS = (
    *("name", "rule", "weights", "train_accuracy", "test_accuracy", "train_lamp_accuracy"),
    *("test_lamp_accuracy", "epochs", "presentations", "corrections", "train_wall_s", "stopped"),
    *("pulses", "machine_time_s", "against", "differs", "gain", "gain_low", "gain_high"),
)
_MOST_ANIMATED = 4
_SUMMARY = "comparison.json"  # it lists the files that a comparison adds to its run


class Comparison:
    """What `marki.compare` returns."""

    run: Run  # the hardware's, to trace, explain or classify with

    def __init__(
        self, together: TrainedTogether, folder: RunFolder, progress: Progress = unwatched
    ) -> None:
        """Train everyone. The run's summary is written last, since it marks the folder finished."""
        self._together = together
        hardware = together.train_on_record(folder, progress)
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
        results = vars(self) | {"traces": self.traces, "_charts": self._charts}
        return {name: value for name, value in results.items() if name != "_together"}

    def __repr__(self) -> str:
        return f"<marki.Comparison of {', '.join(self.rows)}>"

    def _repr_html_(self) -> str:
        from marki.views.comparison_report import notebook_view

        return notebook_view(self.summary, self._charts)

    @property
    def conclusion(self) -> str:
        """What the comparison found, a sentence to a line."""
        return str(self.summary["conclusion"])

    @cached_property
    def traces(self) -> dict[str, dict[str, Array]]:
        """For each row, its `weights` at some `presentations`."""
        return {row.name: row.trace() for row in self._together.compared}

    def figures(self) -> dict[str, "Figure"]:
        """Every plot that suits the data and the rows, as matplotlib figures by name."""
        return {name: chart.figure() for name, chart in self._charts.items()}

    def plot(
        self, name: str = "curves", ax: "GivenAxes | None" = None, figsize: "Size | None" = None
    ) -> "Figure":
        """One of the `figures`. `ax` is an axes for each of its panels, or for the first few."""
        if name not in self._charts:
            raise MarkiError(f"There is no plot {name!r}, only {', '.join(self._charts)}.")
        return self._charts[name].figure(ax, figsize)

    def write_gif(self, path: str | Path, *rows: str, force: bool = False) -> None:
        """Animate the boundaries of these learners or, by default, of the first four."""
        from marki.views.boundary_animation import save_boundary_gif

        refuse_to_replace(Path(path), force=force, inputs=self.run.folder.inputs)
        if "_together" not in vars(self):
            raise MarkiError("A pickled comparison has left its learners behind. Compare again.")
        if not (plane := Plane.of(self._together)) or not plane.followed:
            raise MarkiError(
                "Only software that learns from a table of two columns has a boundary to animate."
                ' Name two in data.features, and set learners.inputs = "columns".'
            )
        followed = {row.name: row for row in plane.followed}
        for name in set(rows) - set(followed):
            raise MarkiError(f"{name!r} has no moving boundary; {', '.join(followed)} do.")
        chosen = [followed[name] for name in rows] or plane.followed[:_MOST_ANIMATED]
        save_boundary_gif(plane, chosen, Path(path))

    def write_report(self) -> Path:
        """Write report.html into the folder: the tables and plots, then the hardware's run."""
        from marki.views.comparison_report import page_values

        return self.run.write_report(comparison=page_values(self.summary, self._charts))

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

        from marki.views.style import house_style, save_figure

        for name, chart in self._charts.items():
            files.append(f"{name}.png")
            with house_style():
                save_figure(chart.figure(), folder.path / files[-1])
        self.summary["files"] = files
        folder.write_json(_SUMMARY, {k: v for k, v in self.summary.items() if k != "out"})

    @cached_property
    def _charts(self) -> dict[str, "Chart"]:
        from marki.views.comparison import charts

        return dict(charts(self._together, self.traces))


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
