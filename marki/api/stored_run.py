"""A finished run, as Python programs see it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from marki import limits
from marki.analysis import spans
from marki.analysis.conclusion import conclusion
from marki.analysis.diagnosis import Finding as Finding
from marki.analysis.explanation import Explanation, explain, read_again
from marki.analysis.outcome import Outcome
from marki.analysis.replay import replay
from marki.api.classify import Classifier
from marki.api.trace import WeightTrace
from marki.common.arrays import Bools, Floats
from marki.common.files import refuse_to_replace
from marki.errors import MarkiError
from marki.records.destination import claimed, is_page
from marki.records.folder import RunFolder
from marki.records.log import Log
from marki.records.netlist import write_netlist
from marki.records.trace import Units
from marki.training.scoring import look, unpacked
from marki.views.notebook import NamedExplanation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from marki.views.style import GivenAxes, Size


class Run(Classifier):
    """A run folder, opened. `marki.run` and `marki.load_run` both return one."""

    def __init__(self, folder: RunFolder) -> None:
        super().__init__(folder)
        if not folder.finished:
            raise MarkiError(f"{folder.path} is unfinished. Go on with: marki resume {folder.path}")
        folder.pin()
        self.summary: dict[str, Any] = folder.summary | {
            "out": None if folder.temporary else str(folder.path)
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.folder,)

    def __repr__(self) -> str:
        return f"<marki.Run {self.summary['title']!r} in {self.folder.path}>"

    def _repr_html_(self) -> str:
        from marki.views.report import notebook_view

        return notebook_view(self.outcome, self.diagnosis)

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self.folder)

    @property
    def conclusion(self) -> str:
        """What the run found, in sentences."""
        return " ".join(conclusion(self.outcome))

    @property
    def class_accuracy(self) -> dict[str, float | None]:
        """By meters, on the test set or, without one, the training set."""
        shares = zip(self.classes, self.outcome.class_accuracy.tolist(), strict=True)
        return {name: None if np.isnan(share) else share for name, share in shares}

    def activity(self, slides: Literal["train", "test"] = "train") -> Bools:
        """(slide, A-unit): which fire on the trained machine, as it was scored."""
        if slides not in self.folder.scores:
            raise MarkiError(f"This run has no slides {slides!r}, only {list(self.folder.scores)}.")
        light, a_units = getattr(self.folder.stimuli, slides).light, self.summary["a_units"]
        if len(light) * a_units > limits.ACTIVITY_BYTES:
            raise MarkiError(
                f"The activity of {a_units:,} A-units on {len(light):,} slides takes more than"
                f" {limits.ACTIVITY_BYTES:,} bytes. Make the run with fewer of either."
            )
        return unpacked(look(self._machine, light, activity=True).activity, a_units)

    def plot(self, ax: "GivenAxes | None" = None, figsize: "Size | None" = None) -> "Figure":
        """The learning curve, as a matplotlib figure."""
        from marki.views.learning import draw_learning
        from marki.views.style import new_panels

        spans.check_span(self.folder, 1, 1)
        with new_panels(1, ax, figsize, panel_in=(7, 4.5)) as (figure, (axes,)):
            draw_learning(axes, self.outcome)
        return figure

    @property
    def diagnosis(self) -> list[Finding]:
        """What held the run back; empty if it was healthy."""
        return [Finding(**row) for row in self.summary["diagnosis"]]

    @cached_property
    def trace(self) -> WeightTrace:
        return WeightTrace.of(self.folder.trace, self.folder)

    def trace_between(
        self, first: int, last: int, unit: Units = None, r_unit: Units = None
    ) -> WeightTrace:
        """The weights after presentations `first` to `last`, replayed afresh."""
        trace = spans.retrace(self.folder, first, last, self.trace.find(unit, r_unit))
        return WeightTrace.of(trace, self.folder)

    def presentations_between(self, from_s: float, to_s: float) -> tuple[int, int]:
        """The first and the last presentation of a stretch of machine time."""
        return spans.span_of_time(self.folder, from_s, to_s)

    def log(self, first: int = 1, last: float = np.inf) -> Log:
        """A row for each presentation from `first` to `last`."""
        if not (pieces := list(self.folder.logs(first, last))):
            raise MarkiError(f"This run has presentations 1 to {self.summary['presentations']}.")
        return Log.joined(pieces)

    def weights_at(self, presentation: int) -> Floats:
        """The exact wiper voltages after any presentation, whether the trace kept it or not."""
        spans.check_span(self.folder, presentation, presentation, lowest=0)
        return replay(self.folder, presentation).weights_v

    def explain(self, presentation: int) -> Explanation:
        """One presentation in numbers, from the cells to the shafts."""
        simulation, log = spans.ready_for(self.folder, presentation, presentation)
        return NamedExplanation(**vars(explain(simulation, log.tape())), classes=self.classes)

    def plot_device(self, ax: "GivenAxes | None" = None, figsize: "Size | None" = None) -> "Figure":
        """The fitted motor under a train of pulses up and down, with any measured points."""
        from marki.views.device import plot_device

        return plot_device(self.scenario, self.folder.parts, ax, figsize)

    @property
    def has_report(self) -> bool:
        return is_page(self.folder.path / "report.html")

    def write_report(
        self,
        path: str | Path | None = None,
        *,
        force: bool = False,
        comparison: dict[str, Any] | None = None,
    ) -> Path:
        """Write the run as one offline page; by default, as report.html in its own folder."""
        from marki.views.pages import write_page
        from marki.views.report import report_page

        if path is not None:
            refuse_to_replace(Path(path), force=force, inputs=self.folder.inputs)
        elif (path := self.folder.path / "report.html").exists() and not is_page(path):
            raise MarkiError(f"{path} is your own, so marki has not written its report there.")
        path = Path(path)
        write_page(path, report_page(self.outcome, self.diagnosis, self.trace.at_stops, comparison))
        return path

    def write_gif(
        self,
        path: str | Path,
        first: int = 1,
        last: int | None = None,
        *,
        unit: Units = None,
        r_unit: Units = None,
        force: bool = False,
    ) -> None:
        """Animate the slide, the knobs and the learning curve during these presentations."""
        from marki.views.run_animation import save_run_gif

        refuse_to_replace(Path(path), force=force, inputs=self.folder.inputs)
        last = self.summary["presentations"] if last is None else last
        spans.check_span(self.folder, first, last)
        save_run_gif(self.outcome, first, last, self.trace.find(unit, r_unit), Path(path))

    def write_vcd(
        self,
        path: str | Path,
        first: int,
        last: int,
        *,
        unit: Units = None,
        r_unit: Units = None,
        force: bool = False,
    ) -> None:
        """Every signal during these presentations, and a GTKWave layout beside it."""
        from marki.analysis.waveforms import waveforms
        from marki.records.vcd import check_size, layout_path, write_vcd

        for file in (Path(path), layout_path(Path(path))):
            refuse_to_replace(file, force=force, inputs=self.folder.inputs)
        spans.check_span(self.folder, first, last)
        parts = self.folder.parts
        pots = check_size(parts, self.trace.find(unit, r_unit), last - first + 1)
        waves = waveforms(self.folder, first, last)
        write_vcd(Path(path), waves, (waves.start_us, waves.end_us), parts, pots)

    def write_spice(
        self, path: str | Path, presentation: int, *, r_unit: Units = None, force: bool = False
    ) -> None:
        """The analog path as the lamps of this presentation are read, as a SPICE netlist."""
        refuse_to_replace(Path(path), force=force, inputs=self.folder.inputs)
        r_units = np.unique(self.trace.r_unit[self.trace.find(r_unit=r_unit)])
        simulation, log = spans.ready_for(self.folder, presentation, presentation)
        reading = read_again(simulation, log.tape())
        write_netlist(Path(path), simulation.scenario, simulation.parts, reading, r_units)

    def save(self, out: str | Path) -> None:
        """Copy the run to a new folder."""
        with claimed(Path(out), "run", force=False) as place:
            self.folder.copy_to(place)
