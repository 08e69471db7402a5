"""The page of a sweep, and its display in a notebook."""

import shlex
from dataclasses import replace
from typing import Any

from marki.experiments.sweep.results import MEASURES, Results
from marki.experiments.sweep.running import Row
from marki.settings.catalogue import catalogue
from marki.settings.scenario import Scenario
from marki.settings.sweep import is_bench_text, spelt
from marki.views.pages import render_page
from marki.views.style import house_style
from marki.views.sweep_plots import sweep_plot
from marki.views.sweep_tables import failure_lines, main_table
from marki.views.sweep_words import conclusion
from marki.views.table import Table

_MOST_ROWS, _MOST_ROWS_IN_A_NOTEBOOK = 500, 60


def sweep_report(results: Results) -> str:
    scenario = results.scenario
    measures = results.measures[:1] if scenario.sweep.ablate else results.measures
    with house_style():
        plots = [sweep_plot(results, [measure]) for measure in measures]
    return render_page(
        "sweep.html",
        title=scenario.title or "Sweep",
        conclusion=conclusion(results),
        scenario=scenario,
        measure=MEASURES[measures[0]].lower(),
        plots=plots,
        figures=_cut_short(main_table(results), _MOST_ROWS),
        failures=failure_lines(results),
        **about_the_runs(scenario, results.rows),
    )


def sweep_display(results: Results) -> str:
    return render_page(
        "sweep_notebook.html",
        title=results.scenario.title or "Sweep",
        conclusion=conclusion(results),
        figure=sweep_plot(results, None),
        table=_cut_short(main_table(results), _MOST_ROWS_IN_A_NOTEBOOK),
    )


def about_the_runs(scenario: Scenario, rows: list[Row]) -> dict[str, Any]:
    """What many_runs.html needs."""
    done = [row for row in reversed(rows) if not row["error"]]
    example = min(done, key=lambda row: len(row["settings"]) or 99)
    settings, of_a_learner = example["settings"], example.get("rule")
    rerun = ["marki", "compare" if of_a_learner else "run", "scenario.toml"]
    rerun += ["--seed", str(example["seed"])]
    for key in (key for key in settings if key != "sweep.learner"):
        rerun += [
            "--set",
            f"{key}={'FILE' if is_bench_text(settings[key]) else spelt(settings[key])}",
        ]
    elsewhere = {"title", "notes", "seed", "sweep", "faults"}
    elsewhere |= set() if of_a_learner or scenario.training.dial_in else {"learners"}
    held = [["Setting", "Value", "Status"]]
    for key, one in catalogue().items():
        if key.split(".")[0] in elsewhere or key in scenario.sweep.vary:
            continue
        if (value := one.value_in(scenario)) not in (None, {}):
            words = "in scenario.toml" if is_bench_text(value) else f"{spelt(value)} {one.unit}"
            held.append([key, words.rstrip(), one.status_in(scenario) or ""])
    for number, fault in enumerate(scenario.faults):
        held.append([f"faults.{number}", spelt(fault.model_dump(exclude_defaults=True)), ""])
    return {"runs": len(rows), "rerun": shlex.join(rerun), "held": held}


def _cut_short(table: Table, most: int) -> Table:
    if len(table.lines) <= most + 1:
        return table
    caption = f"{table.caption} These are the first {most} of {len(table.lines) - 1:,} rows."
    return replace(table, lines=table.lines[: most + 1], caption=caption)
