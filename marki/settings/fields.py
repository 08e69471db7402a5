"""How a setting is declared."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict, ValidationInfo

Status = Literal["documented", "reported", "assumed", "measured"]


class Section(BaseModel):
    """One table of a scenario. Unknown keys, wrong types and NaN are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


def setting(
    default: Any,
    meaning: str,
    *,
    unit: str = "",
    status: Status | None = None,
    ideal: float | None = None,
    **bounds: Any,
) -> Any:
    """Declare a setting; `bounds` are pydantic's (`ge`, `le`, `max_length`, ...).

    `status` says what history knows of a hardware setting's default. `ideal` marks an
    imperfection or an operator's trick, and is the value that switches it off.
    """
    notes: dict[str, Any] = {"unit": unit, "status": status, "ideal": ideal}
    return Field(default, description=meaning, json_schema_extra=notes, **bounds)


def beside_scenario(path: Path, info: ValidationInfo) -> Path:
    if any(code in str(path) for code in "\0\b\t\n\f\r"):
        raise ValueError(f"{str(path)!r} holds a control code; write paths with forward slashes")
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / os.path.expanduser(path)).resolve()  # noqa: PTH111 (never raises)


Location = Annotated[Path, Strict(False), AfterValidator(beside_scenario)]
"""A file or folder, written relative to the scenario that names it."""
