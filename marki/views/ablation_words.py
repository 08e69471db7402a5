"""What an ablation found, in sentences."""

from collections.abc import Iterator

from marki.common.wording import counted, listed
from marki.experiments.sweep.intervals import FEWEST_SEEDS, interval, is_clear, seeds_needed
from marki.experiments.sweep.results import MEASURES, Cost, Results, is_share
from marki.settings.labels import setting_words
from marki.views.phrases import figure, gap, measure_is

_MOST_NAMED = 4


def ablation_sentences(results: Results) -> Iterator[str]:
    measure, costs = results.measures[0], results.costs_clear_first()
    seeds = counted(results.scenario.sweep.seeds, "seed")
    count = counted(len(costs), "imperfection")
    clear, rest = [one for one in costs if one.clear], [one for one in costs if not one.clear]
    if clear:
        effects = listed([_effect(results, one) for one in clear], most=_MOST_NAMED)
        yield f"Of {count}, {len(clear)} clearly {'matter' if clear[1:] else 'matters'}: {effects}."
        if rest:
            yield f"With {seeds}, no other cost can be told from zero."
    else:
        yield f"With {seeds}, none of the costs of {count} can be told from zero."
    if rest:
        yield from _what_it_would_take(results, rest, 2 * len(costs))

    by_point, means = dict(zip(results.points, results.values(), strict=True)), results.means()
    on, off = (figure(means[name].mean, measure) for name in ("all on", "all off"))
    sure = on == off or is_clear(by_point["all off"] - by_point["all on"])
    doubt = "" if sure else ", a difference that may be chance"
    yield f"{measure_is(measure)} {on} with all of them and {off} with none{doubt}."


def _effect(results: Results, cost: Cost) -> str:
    """By the larger of its two counts."""
    measure, name = results.measures[0], setting_words(cost.name, results.scenario)
    size = max(cost.alone.mean, cost.among_all.mean, key=abs)
    verbs = ("costs", "gains") if is_share(measure) else ("takes away", "adds")
    unit = "" if is_share(measure) else f" in {MEASURES[measure].lower()}"
    return f"{name} {verbs[size < 0]} {gap(abs(size), measure)}{unit}"


def _what_it_would_take(results: Results, unclear: list[Cost], among: int) -> Iterator[str]:
    measure, by_seed = results.measures[0], results.costs_by_seed()
    counts = [(interval(one), one, cost.name) for cost in unclear for one in by_seed[cost.name]]
    if not (counts := [count for count in counts if abs(count[0].mean) > 0]):
        return
    largest, differences, key = max(counts, key=lambda count: abs(count[0].mean))
    size = f"a {'loss' if largest.mean > 0 else 'gain'} of {gap(abs(largest.mean), measure)}"
    what = f"{size} from {setting_words(key, results.scenario)}"
    if needed := seeds_needed(differences, among):
        yield f"If the largest, {what}, is real, it would take about {needed:,} seeds to show it."
    else:
        yield f"The largest is {what}; to judge it takes more seeds."
    by_chance = sum(one.low > 0 or one.high < 0 for one, *_ in counts)
    if by_chance and results.scenario.sweep.seeds >= FEWEST_SEEDS:
        yield (
            f"Of their intervals, {by_chance} {'miss' if by_chance > 1 else 'misses'} zero, but one"
            " in twenty does so by chance."
        )
