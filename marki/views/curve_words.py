"""The course of one of a sweep's curves, such as "chance up to 30 ms; level from about 100 ms"."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from marki.common.arrays import Bools, Floats
from marki.experiments.sweep.results import Results, is_number, is_share, is_yes_or_no
from marki.views.phrases import figure, quantity
from marki.views.sweep_tables import shown

_LEVEL_POINTS = 0.02  # a share this near to the highest counts as level with it
_LEVEL_SHARE = 0.05  # and a count that lacks no more than this share of it
_CHANCE_POINTS = 0.03


def course(results: Results, measure: str, points: list[int]) -> str:
    """`points` are the curve's, in the order of the axis."""
    key, settings = results.across, list(results.points.values())
    means = np.array([one.mean for one in results.means(measure).values()])
    if not (points := [at for at in points if not np.isnan(means[at])]):
        return "no result"
    values, means = [settings[at][key] for at in points], means[points]
    if not all(map(is_number, values)):
        return _extremes(means, [shown(results, key, value) for value in values], measure)
    places = [quantity(key, value) for value in values]
    if len(points) == 1:
        return f"{figure(means[0], measure)} at {places[0]}"
    if is_yes_or_no(measure) and len(crossed := np.flatnonzero(np.diff(means >= 0.5))):
        at = crossed[0]
        along = (0.5 - means[at]) / (means[at + 1] - means[at])
        half = float(f"{values[at] + along * (values[at + 1] - values[at]):.3g}")
        first, last = (f"{figure(means[end], measure)} at {places[end]}" for end in (0, -1))
        return f"{first}, half at about {quantity(key, half)}, and {last}"
    chance = np.zeros(len(points), np.bool_)
    if measure in ("test_accuracy", "train_accuracy", "agreement"):
        classes = {row["point"]: len(row["classes"]) for row in results.rows if row["classes"]}
        guess = 1 / np.array([classes[list(results.points)[at]] for at in points])
        chance = abs(means - guess) <= np.minimum(_CHANCE_POINTS, guess)
    return (
        "chance throughout"
        if chance.all()
        else "; ".join(_stretches(means, chance, places, measure))
    )


def _extremes(means: Floats, names: list[str], measure: str) -> str:
    most, least = (figure(float(end(means)), measure) for end in (np.max, np.min))
    if most == least:
        return f"{most} with each" if len(names) > 1 else f"{most} with {names[0]}"
    return (
        f"highest with {names[means.argmax()]}, at {most}; lowest with {names[means.argmin()]},"
        f" at {least}"
    )


def _stretches(means: Floats, chance: Bools, places: list[str], measure: str) -> Iterator[str]:
    """What comes before the level stretch around the highest point, that stretch, and the rest."""
    top, bottom, end = int(means.argmax()), int(means.argmin()), len(means) - 1
    margin = _LEVEL_POINTS if is_share(measure) else _LEVEL_SHARE * means[top]
    level = (means >= means[top] - margin) & ~chance
    first, last = top - _run(level[:top][::-1]), top + _run(level[top + 1 :])
    at = [f"{figure(mean, measure)} at {place}" for mean, place in zip(means, places, strict=True)]
    lowest, highest = figure(means[first : last + 1].min(), measure), figure(means[top], measure)
    height = highest if lowest == highest else f"{lowest.removesuffix(' %')} to {highest}"
    dips = means[bottom] < min(means[0], means[end]) - margin

    if before := _run(chance[:first]):
        yield f"chance {'up to' if before > 1 else 'at'} {places[before - 1]}"
    elif first:
        yield at[0]
    if dips and bottom < first:
        yield f"down to {at[bottom]}"
    if first == last:
        yield at[top] if top == 0 else f"rising to {at[top]}"
    else:
        start = [f"from about {places[first]}"] if first else []
        stop = [f"up to about {places[last]}"] if last < end else []
        yield f"level {' '.join(start + stop) or 'throughout'}, at {height}"
    if dips and bottom > last:
        yield f"down to {at[bottom]}"
    if after := _run(chance[last + 1 :][::-1]):
        words = f"chance {'from' if after > 1 else 'at'} {places[end + 1 - after]}"
        yield f"falling to {words}" if last + after < end else words
    elif last < end:
        yield at[end] if dips and bottom > last else f"falling to {at[end]}"


def _run(holds: Bools) -> int:
    """How many hold, from the first on."""
    return len(list(takewhile(bool, holds)))
