"""Tolerances: how bad each imperfection may be."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marki.api.pairs import Pair
from marki.api.sweeping import stored_or_read, sweeping, write_results
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.experiments.sweep.intervals import FEWEST_SEEDS
from marki.experiments.tolerance.limits import Findings, find_limits
from marki.experiments.tolerance.machines import TriedMachines
from marki.experiments.tolerance.tables import limit_rows, tables, together_row
from marki.settings.loading import Overrides, ScenarioSource, by_dotted_key, overridden
from marki.settings.scenario import Scenario

if TYPE_CHECKING:
    from distributed import Client
    from matplotlib.figure import Figure

    from marki.views.style import GivenAxes, Size
    from marki.views.table import Table

_USUAL = {"sweep.tolerated_loss": 0.01, "sweep.seeds": 16}


@dataclass(frozen=True, repr=False)
class Tolerance(Findings):
    """A finished search: its `conclusion` and `limits`, a `table()` and a `plot()`."""

    out: Path | None

    def __repr__(self) -> str:
        return f"<marki.Tolerance {self.scenario.title!r}: {len(self.rows):,} runs>"

    def _repr_html_(self) -> str:
        from marki.views.tolerance_report import tolerance_display

        return tolerance_display(self)

    @property
    def conclusion(self) -> str:
        from marki.views.tolerance_words import conclusion

        return " ".join(conclusion(self))

    @property
    def limits(self) -> list[dict[str, Any]]:
        """As limits.csv has them: `setting`, `limit`, `low`, `high`, `verdict` and more."""
        return limit_rows(self)

    @property
    def summary(self) -> dict[str, Any]:
        """As `--json` prints it."""
        return {
            "title": self.scenario.title,
            "conclusion": self.conclusion,
            "measure": self.measure,
            "accuracy": self.accuracy.mean,
            "loss": self.loss,
            "seeds": self.scenario.sweep.seeds,
            "runs": len(self.rows),
            "limits": self.limits,
            "together": together_row(self.together),
        }

    def table(self) -> "Table":
        """The limits in words. It prints, shows itself in a notebook, and gives its `latex()`."""
        from marki.views.tolerance_words import limit_table

        return limit_table(self)

    def plot(
        self,
        only: str | Sequence[str] | None = None,
        *,
        ax: "GivenAxes | None" = None,
        figsize: "Size | None" = None,
    ) -> "Figure":
        """The loss against each imperfection that has a limit, or against `only` these settings.

        `ax` takes an Axes of your own for each.
        """
        from marki.views.tolerance_plots import tolerance_plot

        return tolerance_plot(self, [only] if isinstance(only, str) else only, ax, figsize)


def tolerance(
    scenario: ScenarioSource | Pair,
    overrides: Overrides | None = None,
    *,
    loss: float | None = None,
    only: str | Sequence[str] | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: "str | Client | None" = None,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress = unwatched,
) -> Tolerance:
    """Find the value at which each imperfection costs a `loss` of accuracy, 0.01 by default.

    `only` names some imperfections or tables. A value in doubt gets up to `seeds` runs, 16 by
    default. The rest is as for `marki.sweep`; runs that are already in `out` are used again.
    """

    def describe(source: ScenarioSource) -> Scenario:
        return tolerance_scenario(source, overrides, loss=loss, only=only, seeds=seeds)

    with sweeping(scenario, describe, jobs, scheduler, out, force, progress) as (runs, folder):
        if runs.count:
            logging.getLogger("marki").info(f"{runs.count:,} runs are already done.")
        findings = find_limits(TriedMachines(runs, progress), progress)
        result = Tolerance(**vars(findings), out=folder.home if folder else None)
        if folder:
            from marki.views.tolerance_report import tolerance_report

            write_results(
                folder, tables(result), result.plot, tolerance_report(result), result.summary
            )
    return result


def tolerance_scenario(
    source: ScenarioSource,
    overrides: Overrides | None = None,
    *,
    loss: float | None = None,
    only: str | Sequence[str] | None = None,
    seeds: int | None = None,
) -> Scenario:
    """The scenario, with the search in its [sweep] table in place of any grid."""
    base, given = stored_or_read(source), by_dotted_key(overrides or {})
    if loss is not None and loss >= 1:
        raise MarkiError(f"The loss is {loss:g}, but must be a share: 0.01 is one point.")
    asked = {"sweep.tolerated_loss": loss, "sweep.only": only or None, "sweep.seeds": seeds}
    if base.sweep.kind != "tolerance":
        no_grid = base.sweep.model_copy(update={"vary": {}, "ablate": False})
        base, given = base.model_copy(update={"sweep": no_grid}), _USUAL | given
    scenario = overridden(base, given | {k: one for k, one in asked.items() if one is not None})
    if scenario.sweep.seeds < FEWEST_SEEDS:
        raise MarkiError(f"A limit's interval needs at least {FEWEST_SEEDS} seeds. Give more.")
    return scenario
