"""Sweeps: plan, run, tabulate, report."""

import contextlib
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.api.pairs import Pair, as_source
from marki.common.files import replacing
from marki.common.progress import Progress, unwatched
from marki.common.sheets import write_sheet
from marki.errors import MarkiError
from marki.experiments.sweep.plan import plan_sweep
from marki.experiments.sweep.results import Results
from marki.experiments.sweep.running import run_sweep
from marki.experiments.sweep.tables import tables
from marki.experiments.sweep.workers import start_workers
from marki.records.destination import discard_draft, locked, publish, room_in
from marki.records.sweep_folder import SweepFolder
from marki.settings.catalogue import catalogue
from marki.settings.ideal import imperfect_keys
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    by_dotted_key,
    files_named,
    note_tables_of_other_commands,
    overridden,
    read_scenario,
    scenario_or_data,
)
from marki.settings.scenario import Scenario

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
    scenario: ScenarioSource | Pair,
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
    """Run a scenario, DATA or (X, y) at every point of a grid and with several seeds.

    `vary`, `seeds`, `ablate` and `keep_runs` take the place of those in the [sweep] table. The
    work goes to `jobs` processes (by default one for each core) or to a Dask `scheduler`.
    Files are written only to `out`; a sweep that is already there is continued.
    """
    with contextlib.ExitStack() as stack:
        source = as_source(scenario, stack)
        out = folder_of(source) if out is None else Path(out)
        scenario = swept_scenario(
            source, overrides, vary=vary, seeds=seeds, ablate=ablate, keep_runs=keep_runs
        )
        if scenario.sweep.keep_runs and not out:
            raise MarkiError("keep_runs needs somewhere to keep them. Give out as well.")
        # Going on from a sweep's own scenario.toml loses nothing.
        inputs = files_named(source if force and not folder_of(source) else scenario, scenario)
        as_stored = bool(folder_of(source)) and not (overrides or vary)
        with _folder(out, force, inputs) as folder, start_workers(jobs, scheduler) as workers:
            rows = run_sweep(
                plan_sweep(scenario, progress, checked=as_stored), workers, folder, progress
            )
            result = Sweep(scenario, rows, folder.home if folder else None)
            if folder:
                _write_results(result, folder.path)
                folder.mark_ended()
        weakref.finalize(result, stack.pop_all().close)  # its scenario names the pair's file
    return result


@contextlib.contextmanager
def _folder(out: Path | None, force: bool, inputs: list[Path]) -> Iterator[SweepFolder | None]:
    """The sweep to go on with, or else a place for a new one."""
    if not out:
        yield None
        return
    with locked(home := out.absolute()):
        folder = SweepFolder.at(home)
        if force or not folder.exists:
            folder = SweepFolder(room_in(out, "sweep", force=force, inputs=inputs).absolute(), home)
        try:
            yield folder
        except MarkiError:
            if folder.path != home and not folder.finished():
                discard_draft(home)
            raise
        publish(home)


def folder_of(source: ScenarioSource) -> Path | None:
    """A sweep's own folder may stand for its scenario."""
    is_sweep = isinstance(source, str | Path) and SweepFolder.at(Path(source)).exists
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
        source = SweepFolder.at(folder).scenario
    given = by_dotted_key(overrides or {})
    note_tables_of_other_commands(given, "learners")
    table: dict[str, Any] = {} if seeds is None else {"seeds": seeds}
    if vary or ablate:
        table |= {"vary": vary or {}, "ablate": ablate}
    if keep_runs:
        table["keep_runs"] = True
    asked = read_scenario({"sweep": table}).sweep
    # Single events would give the same rows, only later.
    paced = {} if isinstance(source, Scenario) else {"simulation.fast_forward": True}
    base = read_scenario(scenario_or_data(source))
    try:
        scenario = overridden(base, paced | given)
    except MarkiError:  # it may need a varied setting to be whole, as a fault needs its fraction
        firsts = {key: values[0] for key, values in asked.vary.items()}
        scenario = overridden(base, paced | given | firsts)
    changes = {name: getattr(asked, name) for name in table}
    varied = changes.get("vary", scenario.sweep.vary)
    for key in given.keys() & varied.keys():
        raise MarkiError(
            f"{key} is set, but the sweep varies it. Leave it out, or say with --vary which"
            " settings and values the sweep is to try."
        )
    if "machine.ideal" in varied:  # what is set beside it must come through each point's switch
        beside = [key for key in imperfect_keys() if key in given]
        values = {key: [catalogue()[key].value_in(scenario)] for key in beside}
        changes["vary"] = varied | read_scenario({"sweep": {"vary": values}}).sweep.vary
    return scenario.model_copy(update={"sweep": scenario.sweep.model_copy(update=changes)})


def _write_results(result: Sweep, out: Path) -> None:
    from marki.views.pages import write_page
    from marki.views.style import save_figure
    from marki.views.sweep_report import sweep_report

    for name, (header, rows) in tables(result).items():
        with replacing(out / name) as draft:
            write_sheet(draft, header, rows)
    save_figure(plot := result.plot(), out / "plot.png")
    write_page(out / "report.html", sweep_report(result, plot))
