"""Controls by name. Each takes the console, and arguments that are checked by their types."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ConfigDict, validate_call

from marki.errors import MarkiError

Control = TypeVar("Control", bound=Callable[..., Any])
CONTROLS: dict[str, Callable[..., dict[str, Any] | None]] = {}


def control(function: Control) -> Control:
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    CONTROLS[function.__name__] = validate_call(config=config)(function)
    return function


def among(number: int, count: int, what: str) -> int:
    if not 0 <= number < count:
        raise MarkiError(f"There is no {what} {number}: this machine has {count}, counted from 0.")
    return number
