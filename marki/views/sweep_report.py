"""The report of a sweep."""

import shlex
from typing import Any

from matplotlib.figure import Figure

from marki.experiments.sweep.results import MEASURES, Results
from marki.experiments.sweep.running import Row
from marki.settings.catalogue import catalogue
from marki.settings.scenario import Scenario
from marki.settings.sweep import spelt
from marki.views.pages import render_page
from marki.views.sweep_tables import cost_table, failure_lines, point_table

_MOST_ROWS = 500


def about_the_runs(scenario: Scenario, rows: list[Row]) -> dict[str, Any]:
    """What many_runs.html needs."""
    example = next(row for row in reversed(rows) if not row["error"])
    settings, of_a_learner = example["settings"], example.get("rule")
    rerun = ["marki", "compare" if of_a_learner else "run", "scenario.toml"]
    rerun += ["--seed", str(example["seed"])]
    for key, value in settings.items():
        rerun += ["--set", f"{key}={spelt(value)}"]
    elsewhere = {"title", "notes", "seed", "sweep", "faults"}
    elsewhere |= set() if of_a_learner else {"learners"}
    held = [
        [key, f"{spelt(value)} {one.unit}".rstrip(), one.status_in(scenario) or ""]
        for key, one in catalogue().items()
        if key.split(".")[0] not in elsewhere
        and key not in scenario.sweep.vary
        and (value := one.value_in(scenario)) not in (None, {})
    ]
    for number, fault in enumerate(scenario.faults):
        held.append([f"faults.{number}", spelt(fault.model_dump(exclude_defaults=True)), ""])
    held.insert(0, ["Setting", "Value", "Status"])
    return {"runs": len(rows), "rerun": shlex.join(rerun), "held": held}


def sweep_report(results: Results, plot: Figure) -> str:
    scenario = results.scenario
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
        **about_the_runs(scenario, results.rows),
    )
