"""Files from the page. They are read by the same code as files on disk."""

import contextlib
import io
import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image
from pydantic import Base64Bytes, BaseModel

from marki.api.plans import MachinePlan, plan_from, run_of_files
from marki.api.stored_run import Run
from marki.common.arrays import Bytes
from marki.common.progress import Progress
from marki.common.sheets import heading_key, read_sheet
from marki.console.console import Pile, Stand
from marki.console.machines import without_data_paths
from marki.console.roles import Caps
from marki.errors import MarkiError
from marki.settings.loading import Overrides, scenario_for_data
from marki.stimuli import Recipe, decode_picture, is_blank
from marki.stimuli.archives import Unpacked
from marki.stimuli.camera import figure_slides
from marki.stimuli.loading import prepare_with_pages
from marki.stimuli.page import Page
from marki.stimuli.pictures import is_picture, quiet_pillow
from marki.stimuli.sources import some, spelling

_CLUTTER = ("thumbs.db", "desktop.ini")
_MOST_WEIGHTS_BYTES = 8_000_000


class Upload(BaseModel):
    path: str  # below what was dropped, with forward slashes
    data: Base64Bytes

    @property
    def name(self) -> str:
        return spelling(self.path.rpartition("/")[2])

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def safe_path(self) -> PurePosixPath:
        steps = self.path.split("/")
        if any(step in ("", ".", "..") or set(step) & set("\\:\0") for step in steps):
            raise MarkiError(f"{self.path} has a name that the console cannot use. Rename it.")
        return PurePosixPath(*steps)


def loose_pictures(files: list[Upload]) -> list[Upload]:
    """The pictures, unless they are in folders of classes or belong with a data set or a run."""
    files = [one for one in files if one.name[:1] != "." and one.name.lower() not in _CLUTTER]
    pictures = [one for one in files if is_picture(one.name)]
    folders = {one.folder for one in files}
    return pictures if folders == {""} or (len(folders) == 1 and pictures == files) else []


def photographed(
    pictures: list[Upload], recipe: Recipe, caps: Caps, suggested: str
) -> tuple[Stand | None, tuple[Pile, ...]]:
    """A lone picture is for the stand. Others make a pile, and so does each row of a page."""
    _check_size(pictures, caps)
    if recipe.framing == "fit":
        recipe = replace(recipe, gap=recipe.gap or 0.0)
    names = np.array([one.name for one in pictures])
    contents = {f"{number}.picture": one.data for number, one in enumerate(pictures)}
    with _written(contents, dict(zip(contents, names, strict=True))) as folder:
        light, pages = prepare_with_pages(recipe, [folder / name for name in contents])
    single = ~np.isin(np.arange(len(light)), list(pages))
    if blanks := names[single & is_blank(light)].tolist():
        raise MarkiError(f"Blank, with nothing to see: {some(blanks)}.")
    piles = [pile for at, page in pages.items() for pile in _rows(page, names[at], recipe)]
    if len(pictures) == 1:
        picture = decode_picture(pictures[0].data, names[0])
        return Stand(light[0], str(names[0]), picture=picture), tuple(piles)
    if single.any():
        title, folder_name = some(names[single].tolist(), 2), pictures[0].folder.rpartition("/")[2]
        piles.insert(0, Pile(title, light[single], names[single], suggested or folder_name))
    return None, tuple(piles)


def _check_size(pictures: list[Upload], caps: Caps) -> None:
    if len(pictures) > caps.upload_files:
        raise MarkiError(f"The page takes up to {caps.upload_files:,} pictures at a time.")
    for one in pictures:
        pixels = 0
        with quiet_pillow(), contextlib.suppress(Exception):  # reading it will name the cause
            pixels = int(np.prod(Image.open(io.BytesIO(one.data)).size))
        if pixels > caps.picture_pixels:
            raise MarkiError(f"{one.name} has over {caps.picture_pixels:,} pixels. Scale it down.")


def _rows(page: Page, name: str, recipe: Recipe) -> Iterator[Pile]:
    light: Bytes = figure_slides(page, recipe.side, recipe.size)
    rows = np.array([row for row, _ in page.places])
    sources = np.array([f"{name} row {row}, {place}" for row, place in page.places])
    for row in np.unique(rows):
        yield Pile(f"{name}, row {row}", light[rows == row], sources[rows == row])


def are_weights(files: list[Upload]) -> bool:
    """Whether this is one table with a row or a column for each potentiometer."""
    if len(files) > 1 or len(files[0].data) > _MOST_WEIGHTS_BYTES:
        return False
    with on_disk(files[0]) as path, contextlib.suppress(MarkiError):
        headings = {heading_key(cell) for row in read_sheet(path).rows[:20] for cell in row.cells}
        return (
            bool(headings & {"potentiometer", "aunit"} and headings & {"weight", "weightv"})
            or "a0r0" in headings
        )
    return False


@contextlib.contextmanager
def on_disk(file: Upload) -> Iterator[Path]:
    with _written({"upload": file.data}, {"upload": file.name}) as folder:
        yield folder / "upload"


def run_in(files: list[Upload]) -> Run | None:
    """The saved run, if that is what these files are, loose or zipped as the page gives it."""
    if len(files) == 1 and files[0].name.lower().endswith(".zip"):
        files = _run_unzipped(files[0])
    folders = sorted({one.folder for one in files if one.name == "run.json"})
    if len(folders) > 1:
        raise MarkiError(f"There are {len(folders)} runs in that. Open one: {some(folders)}.")
    if not folders:
        return None
    inside = [one for one in files if one.safe_path.is_relative_to(folders[0])]
    contents = {str(one.safe_path.relative_to(folders[0])): one.data for one in inside}
    return run_of_files(contents, folders[0] or "That")


def _run_unzipped(file: Upload) -> list[Upload]:
    with on_disk(file) as path:
        unpacked = Unpacked(path)
    paths = unpacked.folder.rglob("*") if any(unpacked.folder.rglob("run.json")) else ()
    names = {one.relative_to(unpacked.folder).as_posix(): one for one in paths if one.is_file()}
    return [Upload.model_construct(path=name, data=one.read_bytes()) for name, one in names.items()]


def plan_for(files: list[Upload], overrides: Overrides, progress: Progress) -> MachinePlan:
    """The default machine on uploaded data, as `marki train` would build it."""
    with _written({str(one.safe_path): one.data for one in files}) as folder:
        first, *others = folder.iterdir()
        plan = plan_from(scenario_for_data(folder if others else first), overrides, progress)
    return without_data_paths(plan)


@contextlib.contextmanager
def _written(contents: Mapping[str, bytes], called: Mapping[str, str] = {}) -> Iterator[Path]:
    """A temporary folder of files. Messages name them as the user does."""
    with tempfile.TemporaryDirectory(prefix="marki-") as temporary:
        folder = Path(temporary, "Dropped files")
        try:
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            yield folder
        except MarkiError as error:
            message = str(error)
            for name, own in called.items():
                message = message.replace(str(folder / name), own)
            for place in (folder, temporary):
                message = message.replace(f"{place}{os.sep}", "")
            raise MarkiError(message) from None
