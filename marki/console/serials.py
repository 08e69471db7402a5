"""Numbers that are never given twice, by which the page knows what is out of date."""

import itertools
import secrets

_SERIALS = itertools.count(secrets.randbelow(2**40))  # unlike those of an earlier console


def serial() -> int:
    return next(_SERIALS)
