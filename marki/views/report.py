"""A run as one offline page, and as a notebook shows it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from marki.analysis.conclusion import conclusion
from marki.analysis.diagnosis import Finding
from marki.analysis.epochs import learning_curve as epoch_rows
from marki.analysis.outcome import Outcome
from marki.common.arrays import Floats
from marki.hardware.parts import Parts
from marki.settings.catalogue import Setting, catalogue
from marki.settings.scenario import Scenario
from marki.training.schedule import suited_pulses
from marki.views.device import is_special, plot_device
from marki.views.learning import draw_learning
from marki.views.notebook import fragment
from marki.views.pages import render_page
from marki.views.report_pictures import ReportPictures
from marki.views.style import Plot, house_style, new_figure
from marki.views.timeline import evenly
from marki.views.weights import PANELS, draw_weights

_NOT_OF_THIS_RUN = ("title", "notes", "faults", "learners", "compare", "sweep")
_MOST_EPOCHS = 30


def notebook_view(outcome: Outcome, findings: Sequence[Finding]) -> str:
    return fragment("run", _overview(outcome, findings))


def report_page(
    outcome: Outcome,
    findings: Sequence[Finding],
    at_stops: Floats,
    comparison: Mapping[str, Any] | None = None,
) -> str:
    """With `comparison`, the values of compare.html, the software learners open the page."""
    folder = outcome.folder
    with house_style():
        values = _overview(outcome, findings)
        weights = {panel: _weight_panel(outcome, panel, at_stops) for panel in PANELS}
        device = plot_device(folder.scenario, folder.parts) if is_special(folder.scenario) else None
    if comparison:
        values |= {"run_conclusion": values["conclusion"]}
        values |= {key: comparison[key] for key in ("title", "conclusion")}
    return render_page(
        "compare.html" if comparison else "run.html",
        comparison=comparison,
        **values,
        outcome=outcome,
        epochs=_epoch_table(outcome),
        weights=weights,
        device=device,
        exhibits=ReportPictures(outcome),
        recipe=folder.recipe,
        manifest=folder.manifest,
        journal=sorted(folder.journal, key=lambda entry: entry.time_us),
        settings=[*_faults(folder.scenario), *_settings(folder.scenario, folder.parts)],
    )


def _overview(outcome: Outcome, findings: Sequence[Finding]) -> dict[str, Any]:
    summary, learning = outcome.folder.summary, None
    if summary["presentations"]:
        with new_figure() as learning:
            draw_learning(learning.subplots(), outcome)
    return {
        "title": summary["title"] or "A run",
        "conclusion": conclusion(outcome),
        "summary": summary,
        "scenario": outcome.folder.scenario,
        "findings": findings,
        "learning": learning,
    }


def _weight_panel(outcome: Outcome, panel: str, at_stops: Floats) -> Plot:
    folder = outcome.folder
    with new_figure() as figure:
        draw_weights([figure.subplots()], [panel], folder.trace, folder.journal, at_stops)
    return figure


def _epoch_table(outcome: Outcome) -> list[list[str]]:
    """Headings, and a row for each epoch or for some evenly spaced ones."""
    rows = list(zip_longest(epoch_rows(outcome.trainer.epochs), outcome.trainer.test_accuracy))
    table = [["Epoch", "Corrections", "Right while learning", "Test set after it"]]
    for (epoch, _, _, corrections, right, _), test in (
        rows[number] for number in evenly(len(rows), _MOST_EPOCHS)
    ):
        tested = f"{test:.1%}" if test is not None and test >= 0 else ""
        table.append([f"{epoch:,}", f"{corrections:,}", f"{right:.1%}", tested])
    return table if outcome.trainer.test_accuracy else [row[:-1] for row in table]


def _faults(scenario: Scenario) -> Iterator[dict[str, Any]]:
    for number, fault in enumerate(scenario.faults):
        for name, value in fault.model_dump(exclude_defaults=True).items():
            setting = catalogue()[f"faults.{name}"]
            yield _row(setting, value) | {"key": f"faults.{number}.{name}", "changed": True}


def _settings(scenario: Scenario, parts: Parts) -> Iterator[dict[str, Any]]:
    pulses = suited_pulses(scenario, parts.up_curve, parts.down_curve)
    chosen = dict(zip(("training.pulse_ms", "training.final_pulse_share"), pulses, strict=True))
    for key, setting in catalogue().items():
        if key.startswith(_NOT_OF_THIS_RUN):
            continue
        if (value := chosen.get(key, setting.value_in(scenario))) is None:
            continue
        changed = setting.value_in(scenario) != setting.default
        yield _row(setting, value) | {"changed": changed, "status": setting.status_in(scenario)}


def _row(setting: Setting, value: Any) -> dict[str, Any]:
    return {
        "key": setting.key,
        "value": f"{_spelt(value)} {setting.unit}",
        "status": None,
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
