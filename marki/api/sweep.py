"""Sweeps: plan, run, tabulate, report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.api.pairs import Pair
from marki.api.sweeping import stored_or_read, sweeping, write_results
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.sweep.learners import learners_named
from marki.experiments.sweep.results import Results
from marki.experiments.sweep.running import run_sweep
from marki.experiments.sweep.tables import tables
from marki.settings.catalogue import catalogue
from marki.settings.ideal import imperfect_keys
from marki.settings.loading import (
    Overrides,
    ScenarioSource,
    by_dotted_key,
    note_tables_of_other_commands,
    overridden,
    read_scenario,
)
from marki.settings.scenario import Scenario
from marki.settings.sweep import flattened

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.figure import Figure

    from marki.views.style import GivenAxes, Size
    from marki.views.table import Table

Grid = Mapping[str, Iterable[Any]]
"""Values by dotted key, such as ``{"potentiometers.backlash_deg": [0, 1, 2]}``."""


@dataclass(frozen=True, repr=False)
class Sweep(Results):
    """A finished sweep: its `conclusion`, `rows`, their `means()`, a `table()` and a `plot()`."""

    out: Path | None

    def __repr__(self) -> str:
        return f"<marki.Sweep {self.scenario.title!r}: {len(self.rows):,} runs>"

    def _repr_html_(self) -> str:
        from marki.views.sweep_report import sweep_display

        return sweep_display(self)

    @cached_property
    def conclusion(self) -> str:
        from marki.views.sweep_words import conclusion

        return " ".join(conclusion(self))

    def table(self) -> "Table":
        """The points, or an ablation's costs. It shows itself, and gives its `latex()`."""
        from marki.views.sweep_tables import main_table

        return main_table(self)

    def plot(
        self,
        measure: str | Sequence[str] | None = None,
        *,
        ax: "GivenAxes | None" = None,
        figsize: "Size | None" = None,
    ) -> "Figure":
        """A panel for each measure. With one Axes of your own as `ax`, only for the first."""
        from marki.views.sweep_plots import sweep_plot

        return sweep_plot(self, [measure] if isinstance(measure, str) else measure, ax, figsize)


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

    def describe(source: ScenarioSource) -> Scenario:
        swept = swept_scenario(
            source, overrides, vary=vary, seeds=seeds, ablate=ablate, keep_runs=keep_runs
        )
        if swept.sweep.kind == "tolerance":
            raise MarkiError("With sweep.tolerated_loss this is a search. Use marki.tolerance.")
        return swept

    with sweeping(scenario, describe, jobs, scheduler, out, force, progress) as (runs, folder):
        rows = run_sweep(runs, progress)
        result = Sweep(runs.plan.scenario, rows, folder.home if folder else None)
        if folder:
            from marki.views.sweep_report import sweep_report

            findings = {"conclusion": result.conclusion}
            write_results(folder, tables(result), result.plot, sweep_report(result), findings)
    return result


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
    base, given = stored_or_read(source), by_dotted_key(overrides or {})
    table: dict[str, Any] = {} if seeds is None else {"seeds": seeds}
    if vary or ablate:
        grid = _with_bench_text(vary or {}, base, given)
        table |= {"vary": grid, "ablate": ablate, "tolerated_loss": None, "only": None}
    if keep_runs:
        table["keep_runs"] = True
    asked = read_scenario({"sweep": table}).sweep
    try:
        scenario = overridden(base, given)
    except MarkiError:  # it may need a varied setting to be whole, as a fault needs its fraction
        firsts = {key: values[0] for key, values in asked.vary.items()}
        scenario = overridden(base, given | firsts)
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
    if not (scenario.sweep.learner or "sweep.learner" in varied):
        match learners_named(varied, scenario):
            case []:
                note_tables_of_other_commands(given, "learners")
            case [one]:
                changes["learner"] = one
            case several:
                changes["vary"] = changes.get("vary", varied) | {"sweep.learner": several}
    return scenario.model_copy(update={"sweep": scenario.sweep.model_copy(update=changes)})


def _with_bench_text(vary: Grid, base: Scenario, given: Overrides) -> Grid:
    """Bench data may be arrays or functions, which the schema turns into text."""
    grid = dict(flattened(vary)) if isinstance(vary, Mapping) else vary
    for key in (key for key in catalogue() if key.startswith("measured.") and key in grid):
        if isinstance(values := grid[key], list | tuple):
            grid[key] = [
                catalogue()[key].value_in(overridden(base, {**given, key: one})) for one in values
            ]
    return grid
