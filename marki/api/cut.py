"""Cutting photographed pages into a folder per class."""

import hashlib
import itertools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from marki.common.files import replacing
from marki.errors import MarkiError
from marki.stimuli.page import Page, find_page
from marki.stimuli.page.filing import Layout, file_figures
from marki.stimuli.pictures import Picture, several
from marki.stimuli.sources import spelling
from marki.views.figures import contact_sheet, save_sheet


@dataclass
class CutPage:
    """One page, and what became of its figures."""

    name: str
    page: Page
    labels: list[str]  # for each of `page.figures`; "" for one that is left out
    notes: list[str]  # on the rows that do not fit
    files: list[Path] = field(default_factory=list)  # those that were written now
    sheet: Path | None = None  # the contact sheet


def cut(
    pages: Picture | Sequence[Picture],
    *,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    out: str | Path | None = None,
    gap: float = 0.0,
) -> list[CutPage]:
    """Give the figures on each page a class: one for each row, each column, or the whole page.

    With `out`, they are added to a folder per class there. No file is ever replaced, and nothing
    is written unless every page can be cut.
    """
    layout, names = _layout(rows, columns, label)
    done, complaints = [], []
    for number, picture in enumerate(several(pages), 1):
        name = str(picture) if isinstance(picture, str | os.PathLike) else f"page {number}"
        try:
            done.append(_cut(picture, name, layout, names, gap))
        except MarkiError as complaint:
            complaints.append(str(complaint))
    if complaints:
        raise MarkiError("\n".join(complaints))
    if out is not None:
        _save(done, Path(out))
    return done


def _layout(
    rows: Sequence[str] | None, columns: Sequence[str] | None, label: str | None
) -> tuple[Layout, list[str]]:
    asked: dict[Layout, Sequence[str] | None] = {"rows": rows, "columns": columns}
    asked["page"] = None if label is None else [label]
    given = [(layout, names) for layout, names in asked.items() if names is not None]
    if len(given) != 1:
        raise MarkiError("Give the classes in one way: as --rows A,B, --columns A,B or --class A.")
    layout, names = given[0]
    names = names.split(",") if isinstance(names, str) else names
    names = [spelling(str(name).strip()) for name in names]
    if not any(names):
        raise MarkiError("No class is named. Give a name for each, as in --rows circle,square.")
    for name in names:
        if name.startswith(".") or re.search(r"[/\\]", name):
            raise MarkiError(
                f"A class is a folder, so {name!r} cannot be its name. Spell out a slash or a"
                " leading dot."
            )
    return layout, names


def _cut(picture: Picture, name: str, layout: Layout, names: list[str], gap: float) -> CutPage:
    page = find_page(picture, gap)
    try:
        return CutPage(name, page, *file_figures(page, layout, names))
    except MarkiError as error:
        raise MarkiError(f"Cannot cut {name}: {error}") from None


def _save(pages: list[CutPage], out: Path) -> None:
    """A figure's file is named after its page's content, so that another page's cannot clash."""
    stamps = [hashlib.sha256(one.page.grey.tobytes()).hexdigest()[:8] for one in pages]
    for one, stamp in zip(pages, stamps, strict=True):
        _refuse_other_filing(one, stamp, out)
    _make_folders(out, {label for one in pages for label in one.labels if label})
    for one, stamp in zip(pages, stamps, strict=True):
        _save_page(one, stamp, out)


def _save_page(one: CutPage, stamp: str, out: Path) -> None:
    # The sheet is written last. Where it stands, a class's missing figures were weeded out.
    sheets = sorted(out.glob(f"*-{stamp}-sheet*.png"))
    complete = {spelling(file.parent.name) for file in _filed(stamp, out)} if sheets else set()
    stem = re.sub(r"[^\w-]+", "-", Path(one.name).stem)[:40] + f"-{stamp}"
    for figure, label, place in zip(one.page.figures, one.labels, _places(one), strict=True):
        path = out / label / f"{stem}-{place}.png"
        if label and label not in complete and not os.path.lexists(path):
            with replacing(path) as draft:
                Image.fromarray(figure.picture).save(draft)
            one.files.append(path)
    if sheets and not one.files:
        one.sheet = sheets[-1]
        return
    names = (
        out / f"{stem}-sheet{number}.png" for number in itertools.chain([""], itertools.count(2))
    )
    one.sheet = next(name for name in names if not os.path.lexists(name))
    save_sheet(contact_sheet(one.page, one.labels), one.sheet)


def _filed(stamp: str, out: Path) -> list[Path]:
    return sorted(out.glob(f"*/*-{stamp}-row*.png"))


def _places(one: CutPage) -> list[str]:
    return [f"row{row}-{place}" for row, place in one.page.places]


def _refuse_other_filing(one: CutPage, stamp: str, out: Path) -> None:
    """The same figure in two classes would spoil training."""
    label_at = dict(zip(_places(one), one.labels, strict=True))
    for file in _filed(stamp, out):
        if label_at.get(file.stem.rpartition(f"{stamp}-")[2]) != spelling(file.parent.name):
            raise MarkiError(
                f"{one.name} is already in {out}, filed in another way: see {file}. Choose another"
                f" --out, or first remove the files that have {stamp} in their names."
            )


def _make_folders(out: Path, labels: set[str]) -> None:
    folders: dict[tuple[int, int], str] = {}
    for label in sorted(labels):
        try:
            (out / label).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MarkiError(f"Cannot make the folder {out / label}: {error.strerror}.") from None
        found = (out / label).stat()
        if (other := folders.setdefault((found.st_dev, found.st_ino), label)) != label:
            raise MarkiError(f"On this disk, {other} and {label} are one folder. Rename one class.")
