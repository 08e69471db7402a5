"""What a tolerance search found, in sentences and as a table."""

from collections.abc import Iterable

from marki.common.wording import listed
from marki.experiments.sweep.results import MEASURES
from marki.experiments.tolerance.limits import Findings, Limit
from marki.settings.labels import setting_label, setting_words
from marki.views.phrases import bounded, points, quantity, value_words, with_interval
from marki.views.table import Table

_MOST_NAMED = 3


def conclusion(findings: Findings) -> list[str]:
    """The chief finding first."""
    found, loss = findings.found, points(findings.loss)
    limited = [one for one in found if one.limit is not None]
    unlimited = [one for one in found if one.verdict == "no limit within the range"]
    sentences = list(_on_this_machine(findings))
    if len(limited) > _MOST_NAMED:
        count = len({one.setting for one in limited})
        sentences.append(f"Each of {count} imperfections has a limit, where it costs {loss}.")
    else:
        sentences[:0] = [
            f"To lose under {loss}, keep {_name(findings, one)} to {one.bound}"
            f" {quantity(one.setting, one.limit)} (95 % interval {_ends(one)})."
            for one in limited
        ]
    if unlimited:
        names = _names(findings, unlimited)
        sentences.append(f"There is no limit within the range for {names}.")
    for one in (one for one in found if one.error):
        sentences.append(f"The search failed for {_name(findings, one)}, at {one.error}")
    if findings.together:
        sentences.append(_all_at_once(findings.together, loss))
    accuracy, classes = findings.accuracy.mean, len(findings.rows[0]["classes"])
    sentences.append(
        f"As it is, its {MEASURES[findings.measure].lower()} is {100 * accuracy:.1f} %."
    )
    if accuracy - findings.loss <= 1 / classes:
        sentences.insert(0, f"The machine is within {loss} of chance, so it has nothing to lose.")
    return sentences


def _on_this_machine(findings: Findings) -> Iterable[str]:
    """Whether the scenario's own parts are good enough, each taken alone."""
    beyond, in_doubt, within = (
        [one for one in findings.found if one.verdict == verdict]
        for verdict in ("already beyond it", "in doubt", "within")
    )
    for one in beyond[:_MOST_NAMED]:
        name, own = _name(findings, one), quantity(one.setting, one.imperfection.own)
        if one.limit is None:
            yield f"This machine is already beyond the limit with its {name}: {_cost(one)}."
        else:
            limit = f"{one.bound} {value_words(one.limit)}"
            yield f"This machine is already beyond the limit for {name}: {own} against {limit}."
    if more := beyond[_MOST_NAMED:]:
        yield f"It is beyond the limit for {_names(findings, more)} too."
    if in_doubt:
        yield f"This machine is about at the limit for {_names(findings, in_doubt)}."
    if within and not (beyond or in_doubt):
        which = "that limit" if len(within) == 1 else "each part's own limit"
        yield f"This machine is within {which}."


def _all_at_once(together: Limit, loss: str) -> str:
    if together.error:
        return f"The limits could not be tried together. {together.error}"
    lost = f"With all at their limits at once it loses {_cost(together)}"
    if together.limit is None:
        return f"{lost}, so they hold together too."
    return f"{lost}; to lose only {loss}, hold each to {100 * together.limit:.3g} % of its limit."


def limit_table(findings: Findings, *, keys: bool = False) -> Table:
    """With `keys`, the settings are named as `--set` takes them."""
    columns = {
        "Imperfection": [
            one.setting if keys else setting_label(one.setting, findings.scenario)
            for one in findings.found
        ],
        "This machine": list(map(_own, findings.found)),
        "Limit alone (95 % interval)": list(map(limit_words, findings.found)),
    }
    caption = (
        f"The value at which each imperfection costs {points(findings.loss)} of"
        f" {MEASURES[findings.measure].lower()}, against the same machine without it, on up to"
        f" {findings.scenario.sweep.seeds:,} paired seeds."
    )
    if any(shared := [shared_words(findings, one) for one in findings.found]):
        columns["All at once"] = shared
        caption += " The last column's values lose no more than that all together."
    return Table.of(columns, caption)


def limit_words(one: Limit) -> str:
    if one.error:
        return "could not be searched"
    if not one.imperfection.has_size:
        return f"costs {_cost(one)}"
    if one.limit is None:
        return one.verdict
    return f"{bounded(one.bound, one.limit)} ({_ends(one)})"


def shared_words(findings: Findings, one: Limit) -> str:
    shared = findings.shared_limit(one)
    return "" if shared is None else bounded(one.bound, shared)


def _own(one: Limit) -> str:
    own = one.imperfection.own
    value = "off" if own is None else value_words(own) if one.imperfection.has_size else "fitted"
    remark = {"already beyond it": ", already beyond it", "in doubt": ", about at it"}
    return value + remark.get(one.verdict, "")


def _cost(one: Limit) -> str:
    return with_interval(one.curve[1], scale=100, unit=" points")


def _ends(one: Limit) -> str:
    return f"{value_words(one.low)} to {value_words(one.high)}"


def _name(findings: Findings, one: Limit) -> str:
    return setting_words(one.setting, findings.scenario)


def _names(findings: Findings, limits: list[Limit]) -> str:
    return listed([_name(findings, one) for one in limits], most=2 * _MOST_NAMED)
