"""The one folder where the console saves runs and looks for them."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from marki.console.machines import is_run
from marki.errors import MarkiError


@dataclass(frozen=True)
class Shelf:
    path: Path

    def runs(self) -> list[str]:
        """The names of the finished runs, the newest first."""
        summaries = sorted(self.path.glob("*/summary.json"), key=lambda file: -file.stat().st_mtime)
        return [file.parent.name for file in summaries if is_run(file.parent)]

    def find(self, name: str) -> Path:
        if name not in self.runs():
            raise MarkiError(f"There is no finished run called {name} in {self.path}.")
        return self.path / name

    def free_place(self, title: str) -> Path:
        name = "-".join(re.findall(r"\w+", title.lower()))[:40] or "console"
        places = (self.path / f"{name}-{number}" for number in itertools.count(1))
        return next(place for place in places if not place.exists())
