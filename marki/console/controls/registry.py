"""Controls by name. Each takes the console, and arguments that are checked by their types."""

import time
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, ConfigDict, StringConstraints, ValidationError, validate_call

from marki import limits
from marki.console.console import Console
from marki.console.roles import Role
from marki.console.scheduler import Queue
from marki.console.serials import serial
from marki.errors import MarkiError
from marki.stimuli.sources import spelling

Function = TypeVar("Function", bound=Callable[..., Any])
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=limits.CONSOLE_NAME_LETTERS),
    AfterValidator(spelling),
]


class Download(NamedTuple):
    name: str
    content: bytes


Reply = str | Download | None


class Control(NamedTuple):
    work: Callable[..., Reply]
    least_role: Role
    queue: Queue | None  # for one that may be slow
    busy_with: str  # what the page says while it waits


class UnsavedError(MarkiError):
    """The page asks, and may work the control again with `discard`."""


CONTROLS: dict[str, Control] = {}


def control(
    least_role: Role, queue: Queue | None = None, busy_with: str = ""
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
        checked = validate_call(config=config)(function)
        CONTROLS[function.__name__] = Control(checked, least_role, queue, busy_with)
        return function

    return register


def operate(console: Console, name: str, arguments: dict[str, Any]) -> Reply:
    """Work a control. The reply is a message for the user, a file, or nothing."""
    if console.demonstrating:
        console.start(console.machines.blank)
        console.demonstrating, console.pace.speed, console.undos = False, 1.0, []
    console.touched_s, console.wipe_in_s, console.trouble = time.monotonic(), None, ""
    try:
        return CONTROLS[name].work(console, **arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        raise MarkiError(f"{name}: {problem['loc'][0]}: {problem['msg']}.") from None
    finally:
        console.version = serial()


def among(number: int, count: int, what: str) -> int:
    if not 0 <= number < count:
        raise MarkiError(f"There is no {what} {number}: this machine has {count}, counted from 0.")
    return number


def require_saved(console: Console, discard: bool) -> None:
    """Before another machine takes this one's place."""
    if console.session.unsaved and not discard and console.role > Role.VISITOR:
        raise UnsavedError(
            "What this machine has learnt is not saved. Discard it for another machine?"
        )
