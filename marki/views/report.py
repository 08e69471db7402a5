"""A run as one offline page."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from marki.analysis.diagnosis import Finding
from marki.hardware.parts import Parts
from marki.records.folder import RunFolder
from marki.settings.catalogue import catalogue
from marki.settings.scenario import Scenario
from marki.training.schedule import suited_pulses
from marki.views.learning import plot_learning
from marki.views.pages import render_page
from marki.views.report_pictures import ReportPictures
from marki.views.style import Plot

_NOT_OF_THIS_RUN = ("title", "notes", "faults", "learners", "compare", "sweep")


def overview(
    folder: RunFolder, summary: Mapping[str, Any], findings: Sequence[Finding]
) -> dict[str, Any]:
    """What the report shares with a notebook's view of a run."""
    return {
        "title": summary["title"] or "A run",
        "summary": summary,
        "scenario": folder.scenario,
        "findings": findings,
        "learning": plot_learning(folder, summary) if summary["presentations"] else None,
    }


def report_page(
    folder: RunFolder,
    summary: Mapping[str, Any],
    findings: Sequence[Finding],
    weights: Plot,
    comparison: Mapping[str, Any] | None = None,
) -> str:
    """With `comparison`, the values of compare.html, the software learners open the page."""
    end_us = round(summary["machine_time_s"] * 1e6)
    journal = sorted(folder.journal, key=lambda entry: entry.time_us)
    return render_page(
        "compare.html" if comparison else "run.html",
        comparison=comparison,
        **overview(folder, summary, findings),
        weights=weights,
        instants=len(folder.trace.time_s),
        exhibits=ReportPictures(folder),
        recipe=folder.recipe,
        manifest=folder.manifest,
        journal=[(one.time_us / 1e6, one.words, one.time_us <= end_us) for one in journal],
        settings=list(_settings(folder.scenario, folder.parts)),
    )


def _settings(scenario: Scenario, parts: Parts) -> Iterator[dict[str, Any]]:
    pulses = suited_pulses(scenario, parts.up_curve, parts.down_curve)
    chosen = dict(zip(("training.pulse_ms", "training.final_pulse_share"), pulses, strict=True))
    for key, setting in catalogue().items():
        if key.startswith(_NOT_OF_THIS_RUN):
            continue
        if (value := chosen.get(key, setting.value_in(scenario))) is None:
            continue
        yield {
            "key": key,
            "value": f"{_spelt(value)} {setting.unit}",
            "changed": setting.value_in(scenario) != setting.default,
            "status": setting.status_in(scenario),
            "meaning": setting.meaning.rstrip("."),
        }


def _spelt(value: Any) -> str:
    match value:
        case Path():
            return value.name  # a report gets passed on; its author's folders need not be
        case list():
            return ", ".join(map(_spelt, value))
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
    return str(value)
