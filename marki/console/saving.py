"""A session to a run folder and back. console.json holds what only the console knows."""

import io
import re
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from marki.api.editable import EditableMachine
from marki.api.plans import is_run
from marki.api.stored_run import Run
from marki.console.curve import Curve, CurvePoint
from marki.console.machines import check_knobs
from marki.console.roles import Caps
from marki.console.session import Session
from marki.console.tray import Tray
from marki.errors import MarkiError
from marki.records.checks import Count, Document, Share, require
from marki.records.destination import numbered_folder

_FILE = "console.json"


class _Kept(Document):
    words: list[list[bool]]
    names: list[str]
    hand_lessons: list[Count]
    curve: list[tuple[Count, Share, Share | None]]
    marks: list[Count]


def save(session: Session, out: Path) -> None:
    session.prepare_to_save()
    tray, curve, run = session.tray, session.curve, session.machine.save(out)
    kept = {
        "words": tray.words.tolist(),
        "names": tray.given_names,
        "hand_lessons": session.hand_lessons.tolist(),
        "curve": curve.points,
        "marks": curve.marks,
    }
    run.folder.write_json(_FILE, kept, indent=None)
    run.write_report()


def opened(run: Run, caps: Caps) -> Session:
    folder = run.folder
    check_knobs(folder.parts.motor_gain.size, caps)
    session = Session(EditableMachine.continuing(run), caps)
    if (folder.path / _FILE).exists():
        with folder.text(_FILE) as text:
            kept = _Kept.read(text)
            tray = Tray.of(folder.stimuli, folder.parts.code, np.array(kept.words))
            require(len(kept.names) == len(kept.words), "a lamp lacks its name")
            session.tray = tray.with_names(kept.names)
            classes = session.tray.stimuli.recipe.classes
            require(classes == run.classes, "it does not agree with run.json")
        session.hand_lessons = np.array(kept.hand_lessons, np.int64)
        session.curve = Curve(tuple(map(CurvePoint._make, kept.curve)), tuple(kept.marks))
    return session


def zipped(session: Session) -> bytes:
    file, name = io.BytesIO(), folder_name(session)
    with tempfile.TemporaryDirectory(prefix="marki-") as temporary:
        save(session, out := Path(temporary, name))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(out.rglob("*")):
                archive.write(path, path.relative_to(temporary))
    return file.getvalue()


def folder_name(session: Session) -> str:
    return "-".join(re.findall(r"\w+", session.scenario.title.lower()))[:40] or "console"


@dataclass(frozen=True)
class RunStore:
    """The one folder where the console saves runs and looks for them."""

    path: Path

    def runs(self) -> list[str]:
        """The names of the finished runs, the newest first."""
        summaries = sorted(self.path.glob("*/summary.json"), key=lambda file: -file.stat().st_mtime)
        return [file.parent.name for file in summaries if is_run(file.parent)]

    def find(self, name: str) -> Path:
        if name not in self.runs():
            raise MarkiError(f"There is no finished run called {name} in {self.path}.")
        return self.path / name

    def keep(self, session: Session) -> Path:
        """Save under a new name, whole or not at all."""
        with numbered_folder(self.path, folder_name(session)) as out:
            try:
                save(session, out)
            except OSError:
                shutil.rmtree(out, ignore_errors=True)
                raise
        return out
