"""The searches for all the limits, side by side on the same workers, and what they found.

A loss is from the same machine with only that imperfection off, paired by seed.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

from marki.common.progress import Progress
from marki.errors import MarkiError
from marki.experiments.sweep.intervals import Interval, interval
from marki.experiments.sweep.running import Row
from marki.experiments.tolerance.imperfections import Imperfection, imperfections_of
from marki.experiments.tolerance.machines import Settings, TriedMachines
from marki.experiments.tolerance.search import FIRST_SEEDS, Scale, Search
from marki.settings.scenario import Scenario

Verdict = Literal["within", "in doubt", "already beyond it", "no limit within the range", "failed"]


@dataclass(frozen=True)
class Limit:
    """The value at which the loss is reached, and its 95 % interval from `low` to `high`."""

    imperfection: Imperfection
    scale: Scale
    curve: dict[float, Interval]  # each value tried, with its loss
    verdict: Verdict  # on the scenario's own value
    limit: float | None = None
    low: float | None = None
    high: float | None = None
    error: str | None = None

    @property
    def setting(self) -> str:
        return self.imperfection.key

    @property
    def bound(self) -> str:
        return "at most" if self.scale.worst > self.scale.best else "at least"

    def at_share(self, share: float) -> float:
        """The value that lies this share of the way from harmless to the limit."""
        assert self.limit is not None
        return self.scale.value(share * self.scale.severity(self.limit))


@dataclass(frozen=True)
class AllAtOnce(Imperfection):
    """Every imperfection that has a limit, each at the same share of it."""

    limits: list[Limit] = field(default_factory=list)

    def at(self, value: float) -> Settings:
        each = (one.imperfection.at(one.at_share(value)) for one in self.limits)
        return {key: setting for settings in each for key, setting in settings.items()}

    def start(self, scale: Scale) -> float:
        return 1


@dataclass(frozen=True)
class Findings:
    scenario: Scenario
    measure: str
    accuracy: Interval  # of the scenario's own machine
    found: list[Limit]
    together: Limit | None  # the share of their limits at which all of them at once reach the loss
    rows: list[Row]  # every run that the searches used

    @property
    def loss(self) -> float:
        return self.scenario.sweep.tolerated_loss or 0.0

    def shared_limit(self, limit: Limit) -> float | None:
        """What an imperfection may be if all the others are as bad."""
        if not self.together or self.together.verdict == "failed":
            return None
        everything = self.together.imperfection
        assert isinstance(everything, AllAtOnce)
        share = 1 if self.together.limit is None else self.together.limit
        return limit.at_share(share) if limit in everything.limits else None


@dataclass
class _Trial:
    """The search along one scale of one imperfection."""

    imperfection: Imperfection
    search: Search
    error: str | None = None


def find_limits(machines: TriedMachines, progress: Progress) -> Findings:
    scenario = machines.scenario
    each = [_trials(one, machines) for one in imperfections_of(scenario, machines.recipe)]
    machines.train([({}, scenario.sweep.seeds)])
    accuracy = interval(machines.accuracies({}, scenario.sweep.seeds))
    _keep_the_harmful_way([own for own in each if own[0].imperfection.switch], machines)
    _search([trial for own in each for trial in own], machines, "Finding limits", progress)

    found, firsts = [], dict[str, Limit]()
    for own in each:
        limits = list(map(_limit, own))
        limits = [one for one in limits if one.verdict != "no limit within the range"] or limits[:1]
        found += limits
        for one in (one for one in limits if one.limit is not None):
            firsts.setdefault(next(iter(one.imperfection.off)), one)  # one way, and one size, each
    together = _together([*firsts.values()], machines, progress) if len(firsts) > 1 else None
    return Findings(scenario, machines.measure, accuracy, found, together, machines.rows())


def _trials(imperfection: Imperfection, machines: TriedMachines) -> list[_Trial]:
    asked, step = machines.scenario.sweep, 1 / machines.slides_scored
    assert asked.tolerated_loss
    return [
        _Trial(imperfection, Search(scale, start, asked.tolerated_loss, asked.seeds, step))
        for scale in imperfection.scales
        for start in [imperfection.start(scale)]
    ]


def _keep_the_harmful_way(each: list[list[_Trial]], machines: TriedMachines) -> None:
    """Try both ends of a size, such as few and many turns of wire, to learn which is the worse."""
    seeds = min(FIRST_SEEDS, machines.scenario.sweep.seeds)
    _try([(trial, {trial.search.scale.worst: seeds}) for own in each for trial in own], machines)
    for own in each:
        own[:] = [max(own, key=lambda one: math.inf if one.error else _only_loss(one))]
        own[0].search.losses.clear()


def _only_loss(trial: _Trial) -> float:
    (loss,) = trial.search.curve.values()
    return loss.mean


def _search(trials: list[_Trial], machines: TriedMachines, job: str, progress: Progress) -> None:
    while True:
        asking = [(t, wanted) for t in trials if not t.error and (wanted := t.search.wanted())]
        progress(job, len(trials) - len(asking), len(trials))
        if not asking:
            return
        _try(asking, machines)


def _try(asking: list[tuple[_Trial, dict[float, int]]], machines: TriedMachines) -> None:
    """A machine that cannot be run ends its own search, and the others go on."""
    tries = [(trial, *one) for trial, wanted in asking for one in wanted.items()]
    machines.train(
        (settings, seeds)
        for trial, value, seeds in tries
        for settings in (trial.imperfection.off, trial.imperfection.at(value))
    )
    for trial, value, seeds in tries:
        try:
            without = machines.accuracies(trial.imperfection.off, seeds)
            with_it = machines.accuracies(trial.imperfection.at(value), seeds)
            trial.search.losses[value] = without - with_it
        except MarkiError as error:
            trial.error = str(error)


def _together(limits: list[Limit], machines: TriedMachines, progress: Progress) -> Limit:
    off = {key: value for one in limits for key, value in one.imperfection.off.items()}
    (trial,) = _trials(AllAtOnce("all", off, [Scale(0.0, 1.0)], None, limits=limits), machines)
    _try([(trial, {1.0: machines.scenario.sweep.seeds})], machines)
    _search([trial], machines, "Trying them together", progress)
    return _limit(trial)


def _limit(trial: _Trial) -> Limit:
    imperfection, scale, curve = trial.imperfection, trial.search.scale, trial.search.curve
    if trial.error:
        return Limit(imperfection, scale, curve, "failed", error=trial.error)
    limit, within, beyond = trial.search.crossing()
    if limit == math.inf:
        return Limit(imperfection, scale, curve, "no limit within the range")
    own = imperfection.own
    severity = scale.severity(own) if own is not None and scale.holds(own) else 0
    verdict: Verdict = (
        "already beyond it" if severity >= beyond else "in doubt" if severity > within else "within"
    )
    if not imperfection.has_size:
        return Limit(imperfection, scale, curve, verdict)
    digits = 2 if beyond > 2 * within else 3
    value, *ends = (scale.value(one, digits) for one in (limit, within, beyond))
    return Limit(imperfection, scale, curve, verdict, value, min(ends), max(ends))
