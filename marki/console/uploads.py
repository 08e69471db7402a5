"""Files from the page. They are read by the same code as files on disk."""

import os
import tempfile
from pathlib import Path

from pydantic import Base64Bytes, BaseModel

from marki.api.plans import MachinePlan, plan_from
from marki.errors import MarkiError
from marki.settings.data import Data
from marki.settings.loading import Overrides, scenario_for_data
from marki.stimuli.pictures import is_picture


class Upload(BaseModel):
    path: str  # below what was dropped, with forward slashes
    data: Base64Bytes

    @property
    def steps(self) -> tuple[str, ...]:
        steps = tuple(self.path.split("/"))
        if any(step in ("", ".", "..") or set(step) & set("\\:\0") for step in steps):
            raise MarkiError(f"{self.path} has a name that the console cannot use. Rename it.")
        return steps


def are_loose_pictures(files: list[Upload]) -> bool:
    """As against a folder of classes, or a data set's files."""
    return all(len(file.steps) == 1 for file in files) and any(
        is_picture(file.path) for file in files
    )


def plan_for_upload(files: list[Upload], overrides: Overrides) -> MachinePlan:
    """The default machine on uploaded data, as `marki train` would build it."""
    with tempfile.TemporaryDirectory(prefix="marki-") as temporary:
        dropped = Path(temporary, "Dropped files")
        try:
            for file in files:
                path = dropped.joinpath(*file.steps)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.data)
            first, *others = dropped.iterdir()
            data = dropped if others else first
            plan = plan_from(scenario_for_data(data), overrides)
        except (MarkiError, OSError) as error:
            message = str(error).replace(f"{dropped}{os.sep}", "")
            raise MarkiError(message.replace(f"{temporary}{os.sep}", "")) from None
    return plan._replace(scenario=plan.scenario.model_copy(update={"data": Data()}))
