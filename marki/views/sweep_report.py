"""The report of a sweep."""

import shlex

from matplotlib.figure import Figure

from marki.experiments.sweep.results import MEASURES, Results
from marki.settings.catalogue import catalogue
from marki.settings.sweep import spelt
from marki.views.pages import render_page
from marki.views.sweep_tables import cost_table, failure_lines, point_table

_MOST_ROWS = 500


def sweep_report(results: Results, plot: Figure) -> str:
    scenario = results.scenario
    example = next(row for row in reversed(results.rows) if not row["error"])
    rerun = ["marki", "run", "scenario.toml", "--seed", str(example["seed"])]
    for key, value in example["settings"].items():
        rerun += ["--set", f"{key}={spelt(value)}"]
    held = [
        (key, spelt(value), one.unit, one.status_in(scenario) or "")
        for key, one in catalogue().items()
        if key.split(".")[0] not in ("title", "notes", "seed", "sweep", "learners", "faults")
        and key not in scenario.sweep.vary
        and (value := one.value_in(scenario)) is not None
    ]
    return render_page(
        "sweep.html",
        title=scenario.title or "Sweep",
        results=results,
        scenario=scenario,
        measure=MEASURES[results.measures[0]].lower(),
        plot=plot,
        points=point_table(results),
        costs=cost_table(results) if scenario.sweep.ablate else None,
        failures=failure_lines(results),
        most=_MOST_ROWS,
        rerun=shlex.join(rerun),
        held=held,
        faults=[spelt(fault.model_dump(exclude_defaults=True)) for fault in scenario.faults],
    )
