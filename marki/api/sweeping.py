"""Sweeps: plan, run, tabulate, report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.errors import MarkiError
from marki.experiments.sweep.plan import plan_sweep
from marki.experiments.sweep.results import Results
from marki.experiments.sweep.running import run_sweep
from marki.experiments.sweep.tables import tables
from marki.experiments.sweep.workers import hire
from marki.files import replacing
from marki.progress import Progress, unwatched
from marki.records.sweep_folder import SweepFolder
from marki.settings.loading import Overrides, ScenarioSource, load_scenario, scenario_or_data
from marki.settings.scenario import Scenario
from marki.sheets import write_sheet

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.figure import Figure

Grid = Mapping[str, Iterable[Any]]
"""Values by dotted key, such as ``{"potentiometers.backlash_deg": [0, 1, 2]}``."""


@dataclass(frozen=True, repr=False)
class Sweep(Results):
    """A finished sweep: `rows`, their `means()`, `changes()` and `costs()`, and a `plot()`."""

    out: Path | None

    def __repr__(self) -> str:
        return f"<marki.Sweep {self.scenario.title!r}: {len(self.rows):,} runs>"

    def plot(self) -> "Figure":
        from marki.views.sweep_plots import sweep_plot

        return sweep_plot(self)


def sweep(
    scenario: ScenarioSource,
    overrides: Overrides | None = None,
    *,
    vary: Grid | None = None,
    seeds: int | None = None,
    ablate: bool = False,
    jobs: int | None = None,
    scheduler: "str | Client | None" = None,
    out: str | Path | None = None,
    keep_runs: bool = False,
    force: bool = False,
    progress: Progress = unwatched,
) -> Sweep:
    """Run a scenario, or DATA, at every point of a grid and with several seeds.

    `vary`, `seeds`, `ablate` and `keep_runs` take the place of those in the [sweep] table. The
    work goes to `jobs` processes (by default one for each core) or to a Dask `scheduler`.
    Files are written only to `out`; a sweep that is already there is continued.
    """
    out = folder_of(scenario) if out is None else Path(out)
    scenario = swept_scenario(
        scenario, overrides, vary=vary, seeds=seeds, ablate=ablate, keep_runs=keep_runs
    )
    folder = SweepFolder(out.absolute()) if out else None
    if folder:
        folder.claim(force=force)
    elif scenario.sweep.keep_runs:
        raise MarkiError("keep_runs needs somewhere to keep them. Give out as well.")
    with hire(jobs, scheduler) as workers:
        plan = plan_sweep(scenario, progress)
        rows = run_sweep(plan, workers, folder, force=force, progress=progress)
    result = Sweep(scenario, rows, folder.path if folder else None)
    if folder:
        _publish(result, folder.path)
    return result


def folder_of(source: ScenarioSource) -> Path | None:
    """A sweep's own folder may stand for its scenario."""
    is_sweep = isinstance(source, str | Path) and SweepFolder(Path(source)).exists
    return Path(str(source)) if is_sweep else None


def swept_scenario(
    source: ScenarioSource,
    overrides: Overrides | None = None,
    *,
    vary: Grid | None = None,
    seeds: int | None = None,
    ablate: bool = False,
    keep_runs: bool = False,
) -> Scenario:
    """The scenario, with all that is asked of the sweep written into its [sweep] table."""
    if folder := folder_of(source):
        source = SweepFolder(folder).scenario
    # Single events would give the same rows, only later.
    paced = {} if isinstance(source, Scenario) else {"simulation.fast_forward": True}
    overrides = {**paced, **(overrides or {})}
    table: dict[str, Any] = {} if seeds is None else {"seeds": seeds}
    if vary or ablate:
        table |= {"vary": vary or {}, "ablate": ablate}
    if keep_runs:
        table["keep_runs"] = True
    asked = load_scenario({"sweep": table}).sweep
    try:
        scenario = scenario_or_data(source, overrides)
    except MarkiError:  # it may need a varied setting to be whole, as a fault needs its fraction
        firsts = {key: values[0] for key, values in asked.vary.items()}
        scenario = scenario_or_data(source, overrides | firsts)
    changed = scenario.sweep.model_copy(update={name: getattr(asked, name) for name in table})
    return scenario.model_copy(update={"sweep": changed})


def _publish(result: Sweep, out: Path) -> None:
    from marki.views.pages import write_page
    from marki.views.style import save_figure
    from marki.views.sweep_report import sweep_report

    for name, (header, rows) in tables(result).items():
        with replacing(out / name) as draft:
            write_sheet(draft, header, rows)
    save_figure(plot := result.plot(), out / "plot.png")
    write_page(out / "report.html", sweep_report(result, plot))
