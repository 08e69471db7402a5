"""A comparison on its page, and in a notebook."""

from collections.abc import Mapping
from typing import Any

from marki.views.charts import Chart
from marki.views.comparison_tables import bound_table, machine_table, score_table, table_notes
from marki.views.notebook import fragment
from marki.views.style import house_style

_WHAT_IT_IS = {
    "ideal": "A perfect machine, with the textbook's rule",
    "ideal-tuned": "A perfect machine, with a margin and shortening pulses",
    "perceptron": "Rosenblatt's rule, in software",
    "hardware": "The machine as it is simulated, imperfections and all",
    "hardware-lms": "The hardware, taught by the LMS rule",
    "dialled-in": "The hardware, with weights that software learned",
    "lms": "Widrow and Hoff's least mean squares (LMS), in software",
    "lms-full": "LMS in software, with every A-unit wired to every R-unit",
    "gradient-descent": "The squared error lowered once an epoch, in software",
    "backprop": "A network taught by back-propagation, in software",
}


def page_values(summary: Mapping[str, Any], charts: Mapping[str, Chart]) -> dict[str, Any]:
    """Those of compare.html."""
    with house_style():
        strips = [(chart, chart.strips()) for chart in charts.values()]
    return _overview(summary) | {
        "scores": score_table(summary["learners"]),
        "notes": table_notes(summary),
        "machines": machine_table(summary["learners"]),
        "bounds": bound_table(summary["novikoff"]),
        "charts": strips,
    }


def notebook_view(summary: Mapping[str, Any], charts: Mapping[str, Chart]) -> str:
    shown = [charts[name] for name in ("curves", "boundaries", "descent") if name in charts]
    figures = [(chart, chart.figure()) for chart in shown]
    return fragment("comparison", _overview(summary) | {"charts": figures})


def _overview(summary: Mapping[str, Any]) -> dict[str, Any]:
    rows = summary["learners"]
    tested = any(row["test_accuracy"] is not None for row in rows)
    measure = "test_accuracy" if tested else "train_accuracy"
    return {
        "title": summary["title"] or "A comparison",
        "conclusion": summary["conclusion"].splitlines(),
        "tray": "test" if tested else "training",
        "seeds": summary["seeds"],
        "rows": [
            {
                "name": row["name"],
                "what": _WHAT_IT_IS.get(row["name"]) or f"A variant of {row['rule']}, in software",
                "accuracy": row.get("mean_accuracy", row[measure]),
                "gain": "" if row["gain"] is None else f"{100 * row['gain']:+z.1f}",
            }
            for row in rows
        ],
    }
