"""What sweeps and tolerances share: their folder, their workers, and the files that they leave."""

import contextlib
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.api.pairs import Pair, as_source
from marki.common.files import replacing
from marki.common.progress import Progress
from marki.common.sheets import write_sheet
from marki.errors import MarkiError
from marki.experiments.sweep.plan import Plan
from marki.experiments.sweep.running import Runs
from marki.experiments.sweep.tables import Table
from marki.experiments.sweep.workers import start_workers
from marki.records.destination import discard_draft, locked, publish, room_in
from marki.records.sweep_folder import SweepFolder
from marki.settings.loading import (
    ScenarioSource,
    files_named,
    overridden,
    read_scenario,
    scenario_or_data,
)
from marki.settings.scenario import Scenario

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.figure import Figure


@contextlib.contextmanager
def sweeping(
    given: ScenarioSource | Pair,
    describe: Callable[[ScenarioSource], Scenario],
    jobs: int | None,
    scheduler: "str | Client | None",
    out: str | Path | None,
    force: bool,
    progress: Progress,
) -> Iterator[tuple[Runs, SweepFolder | None]]:
    """Plan the scenario that `describe` makes of the source, and be ready to run it."""
    with contextlib.ExitStack() as stack:
        source = as_source(given, stack)
        scenario, stored = describe(source), folder_of(source)
        out = stored if out is None else Path(out)
        if scenario.sweep.keep_runs and not out:
            raise MarkiError("keep_runs needs somewhere to keep them. Give out as well.")
        # Going on from a sweep's own scenario.toml loses nothing.
        inputs = files_named(source if force and not stored else scenario, scenario)
        checked = bool(stored) and _points_of(scenario) == _points_of(stored_or_read(source))
        with _folder(out, force, inputs) as folder, start_workers(jobs, scheduler) as workers:
            try:
                yield Runs(Plan(scenario, progress, checked=checked), workers, folder), folder
            except BaseException as interruption:
                if folder and folder.begun and folder.finished():
                    command = "tolerance" if scenario.sweep.kind == "tolerance" else "sweep"
                    interruption.add_note(
                        f"Finished runs are kept. Go on with: marki {command} {folder.home}"
                    )
                raise
        weakref.finalize(scenario, stack.pop_all().close)  # it names the pair's file


def folder_of(source: ScenarioSource) -> Path | None:
    """A sweep's own folder may stand for its scenario."""
    is_sweep = isinstance(source, str | Path) and SweepFolder.at(Path(source)).exists
    return Path(str(source)) if is_sweep else None


def stored_or_read(source: ScenarioSource) -> Scenario:
    if folder := folder_of(source):
        return SweepFolder.at(folder).scenario
    if isinstance(source, Scenario):
        return source
    # Single events would give the same rows, only later.
    return overridden(read_scenario(scenario_or_data(source)), {"simulation.fast_forward": True})


def write_results(
    folder: SweepFolder,
    tables: Mapping[str, Table],
    plot: Callable[[], "Figure"],
    page: str,
    findings: Mapping[str, Any],
) -> None:
    from marki.views.pages import write_page
    from marki.views.style import house_style, save_figure

    for name, (header, rows) in tables.items():
        with replacing(folder.path / name) as draft:
            write_sheet(draft, header, rows)
    with house_style():
        save_figure(plot(), folder.path / "plot.png")
    write_page(folder.path / "report.html", page)
    folder.mark_ended(findings)


def _points_of(scenario: Scenario) -> dict[str, Any]:
    return scenario.model_dump(exclude={"sweep": {"seeds", "keep_runs"}})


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
