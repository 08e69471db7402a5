"""A setting's value as a reader would say it."""

import re
from typing import Any

from marki.settings.labels import setting_unit
from marki.settings.sweep import spelt


def value_words(value: Any) -> str:
    """Without its quotes, brackets and folders."""
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return f"{value:,.10g}".replace("e-0", "e-")
        case list():
            return " + ".join(map(value_words, value)) or "none"
        case str():
            return re.split(r"[/\\]", value)[-1] or "unset"
    return spelt(value)


def quantity(key: str, value: Any) -> str:
    """Such as "100 ms"."""
    unit = setting_unit(key) if type(value) in (int, float) else ""
    return f"{value_words(value)} {unit.replace('1/', 'per ')}".rstrip()
