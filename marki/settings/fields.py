"""How a setting is declared."""

import functools
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    Strict,
    ValidationInfo,
)

Status = Literal["documented", "reported", "assumed", "measured"]


class Section(BaseModel):
    """One table of a scenario. Unknown keys, wrong types and NaN are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


class Setup(NamedTuple):
    """What decides whether a setting applies. The last two are known once the data are read."""

    scenario: Any
    table: Any  # the one that holds the setting
    on_switches: bool = False
    classes: int | None = None


class Need(NamedTuple):
    """What a setting needs if it is to change a run."""

    words: str  # they complete "It counts only ..."
    met: Callable[[Setup], bool]


def where(key: str, value: Any) -> Need:
    """Needs another setting to have this value. A key without a dot is of the same table."""

    def met(setup: Setup) -> bool:
        top = setup.scenario if "." in key else setup.table
        return bool(functools.reduce(getattr, key.split("."), top) == value)

    return Need(f"without {key}" if value is None else f"with {key} = {json.dumps(value)}", met)


ON_PICTURES = Need("for pictures, and not for a table", lambda setup: not setup.on_switches)


def setting(
    default: Any,
    meaning: str,
    unit: str = "",
    within: tuple[float, float] | None = None,
    *,
    status: Status | None = None,
    ideal: float | None = None,
    measured_by: str | None = None,
    needs: Sequence[Need] = (),
    **bounds: Any,
) -> Any:
    """Declare a setting; `bounds` are pydantic's other ones (`gt`, `max_length`, ...).

    `status` says what history knows of a hardware setting's default. `ideal` marks an
    imperfection or an operator's trick, and is the value that switches it off. `measured_by`
    is the bench data that take its place. A changed setting is refused unless its `needs` are met.
    """
    notes: dict[str, Any] = {"unit": unit, "status": status, "ideal": ideal}
    notes |= {"measured_by": measured_by, "needs": needs}
    if within:
        bounds["ge"], bounds["le"] = within
    return Field(default, description=meaning, json_schema_extra=notes, **bounds)


assumed = functools.partial(setting, status="assumed")
"""A setting of the hardware or the operator for whose value there is no source."""


def beside_scenario(path: Path, info: ValidationInfo) -> Path:
    if any(code in str(path) for code in "\0\b\t\n\f\r"):
        raise ValueError(f"{str(path)!r} holds a control code; write paths with forward slashes")
    folder: Path = (info.context or {}).get("folder", Path())
    # Unlike Path's own methods, these never raise: not for a loop of links, nor an unknown user.
    return Path(os.path.realpath(folder / os.path.expanduser(path)))  # noqa: PTH111


Location = Annotated[
    Path,
    Strict(False),
    AfterValidator(beside_scenario),
    PlainSerializer(Path.as_posix, when_used="json"),
]
"""A file or folder, written relative to the scenario that names it."""
