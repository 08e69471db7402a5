"""What the name of a file, folder or array says of its part in a split."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from marki.stimuli.sources import name_words

TRAIN = ("train", "training")
TEST = ("test", "testing", "t10k", "val", "valid", "validation")  # the first that is there

_JOINED = "(x|y|set|data|images?|labels?)?"
_ROLE = re.compile(f"{_JOINED}({'|'.join(TRAIN + TEST)}){_JOINED}")

T = TypeVar("T")


class Name(NamedTuple):
    role: str  # one of TRAIN or TEST, or ""
    words: tuple[str, ...]  # the others


def parse_name(name: str) -> Name:
    """x_train, Xtrain and trainX are all the role train and the word x."""
    role = ""
    words: list[str] = []
    for word in name_words(name):
        if not role and (parts := _ROLE.fullmatch(word)):
            role = parts[2]
            words += filter(None, (parts[1], parts[3]))
        else:
            words.append(word)
    return Name(role, tuple(words))


def first_of(roles: tuple[str, ...], by_role: Mapping[str, T]) -> T | None:
    return next((by_role[role] for role in roles if role in by_role), None)
