"""Values, intervals and lists as a reader would say them."""

import re
from pathlib import Path
from typing import Any

from marki.experiments.sweep.intervals import FEWEST_SEEDS, Interval
from marki.experiments.sweep.results import MEASURES, is_share
from marki.settings.labels import setting_unit
from marki.settings.sweep import is_bench_text, spelt


def value_words(value: Any) -> str:
    """Without its quotes, brackets and folders."""
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return f"{value:,.10g}".replace("e-0", "e-")
        case list():
            return " + ".join(map(value_words, value)) or "none"
        case str() if is_bench_text(value):
            return "bench data"
        case str() | Path():
            return re.split(r"[/\\]", str(value))[-1] or "unset"
    return spelt(value)


def bounded(bound: str, value: float) -> str:
    return f"{'≤' if bound == 'at most' else '≥'} {value_words(value)}"


def points(share: float) -> str:
    return f"{100 * share:.3g} point{'' if share == 0.01 else 's'}"


def quantity(key: str, value: Any) -> str:
    """Such as "100 ms"."""
    unit = setting_unit(key) if type(value) in (int, float) else ""
    return f"{value_words(value)} {unit.replace('1/', 'per ')}".rstrip()


def figure(value: float, measure: str) -> str:
    """Such as "83.8 %" or "1,204"."""
    if is_share(measure):
        return f"{100 * value:.1f} %"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def measure_is(measure: str) -> str:
    """Such as "Corrections are", to open a sentence."""
    plural = measure in ("corrections", "presentations", "epochs")
    return f"{MEASURES[measure]} {'are' if plural else 'is'}"


def gap(size: float, measure: str) -> str:
    """Between two figures, such as "2.5 points"."""
    if not is_share(measure):
        return figure(size, measure)
    return f"{100 * size:.{2 if size < 0.001 else 1}f} points"


def with_interval(interval: Interval, *, scale: float = 1, sign: str = "", unit: str = "") -> str:
    """Such as "83.8 % (80.1 to 87.5)"."""
    if not interval.samples:
        return "n/a"
    mean, low, high = (f"{scale * one:{sign}z,.1f}" for one in interval[:3])
    told = interval.samples >= FEWEST_SEEDS and low != high
    return mean + unit + (f" ({low} to {high})" if told else "")
