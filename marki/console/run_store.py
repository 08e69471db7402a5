"""The one folder where the console saves runs and looks for them."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from marki.api.plans import is_run
from marki.errors import MarkiError
from marki.records.destination import numbered_folder


@dataclass(frozen=True)
class RunStore:
    path: Path

    def runs(self) -> list[str]:
        """The names of the finished runs, the newest first."""
        summaries = sorted(self.path.glob("*/summary.json"), key=lambda file: -file.stat().st_mtime)
        return [file.parent.name for file in summaries if is_run(file.parent)]

    def find(self, name: str) -> Path:
        if name not in self.runs():
            raise MarkiError(f"There is no finished run called {name} in {self.path}.")
        return self.path / name

    def free_place(self, title: str) -> AbstractContextManager[Path]:
        name = "-".join(re.findall(r"\w+", title.lower()))[:40] or "console"
        return numbered_folder(self.path, name)
