"""What a tolerance search found, as plain data and as tidy tables."""

from typing import Any

from marki.experiments.sweep.results import Results
from marki.experiments.sweep.tables import Table, run_table
from marki.experiments.tolerance.limits import Findings, Limit
from marki.settings.catalogue import catalogue


def limit_rows(findings: Findings) -> list[dict[str, Any]]:
    return [
        {
            "setting": one.setting,
            "limit": one.limit,
            "low": one.low,
            "high": one.high,
            "unit": catalogue()[one.setting].unit,
            "bound": None if one.limit is None else one.bound,
            "together": findings.shared_limit(one),
            "value": one.imperfection.own if one.imperfection.has_size else None,
            "verdict": one.verdict,
            "error": one.error,
        }
        for one in findings.found
    ]


def together_row(together: Limit | None) -> dict[str, Any] | None:
    """The loss with all at their limits, and the share of those that keeps to the loss sought."""
    if not together or together.error:
        return None
    loss = dict(zip(("loss", "loss_low", "loss_high"), together.curve[1], strict=False))
    return loss | {"share": together.limit, "share_low": together.low, "share_high": together.high}


def tables(findings: Findings) -> dict[str, Table]:
    """By file name."""
    limits = limit_rows(findings)
    points = (
        [one.setting, value, loss.samples, *(round(figure, 10) for figure in loss[:3])]
        for one in filter(None, [*findings.found, findings.together])
        for value, loss in one.curve.items()
    )
    return {
        "limits.csv": (list(limits[0]), (list(row.values()) for row in limits)),
        "points.csv": (["setting", "value", "seeds", "loss", "low", "high"], points),
        "results.csv": run_table(Results(findings.scenario, findings.rows)),
    }
