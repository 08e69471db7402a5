"""The page of a tolerance search, and its display in a notebook."""

from marki.experiments.tolerance.limits import Findings
from marki.views.pages import render_page
from marki.views.phrases import points
from marki.views.style import house_style
from marki.views.sweep_report import about_the_runs
from marki.views.tolerance_plots import limit_panels, worth_plotting
from marki.views.tolerance_words import conclusion, limit_table


def tolerance_report(findings: Findings) -> str:
    with house_style():
        plots = [limit_panels(findings, [one]) for one in worth_plotting(findings)]
    return render_page(
        "tolerance.html",
        title=findings.scenario.title or "Tolerances",
        conclusion=conclusion(findings),
        limits=limit_table(findings),
        loss=points(findings.loss),
        plots=plots,
        **about_the_runs(findings.scenario, findings.rows),
    )


def tolerance_display(findings: Findings) -> str:
    return render_page(
        "sweep_notebook.html",
        title=findings.scenario.title or "Tolerances",
        conclusion=conclusion(findings),
        table=limit_table(findings),
        figure=None,
    )
