"""The one exception that users are meant to see."""

import difflib
from collections.abc import Iterable


class MarkiError(ValueError):
    """A mistake in what the user gave. The message names the place, the cause and the remedy."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest valid name as a question, or else all the valid names."""
    names = list(choices)
    if nearest := difflib.get_close_matches(word, names, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Choose from: {', '.join(names)}."
