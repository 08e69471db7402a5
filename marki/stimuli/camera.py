"""The camera: pictures in, slides out."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from marki import limits
from marki.common.arrays import Bools, Bytes
from marki.common.progress import Progress, unwatched
from marki.errors import MarkiError
from marki.stimuli.figure import drawn_figure, figure_in, ink_levels, ink_on_flat, is_pure
from marki.stimuli.framing import Choice, Request, by_appearance, evenly_spaced
from marki.stimuli.lens import show_figure, show_whole
from marki.stimuli.page import Page, find_page
from marki.stimuli.paper import evened, ink_on_paper, ink_on_sheet, is_blemish
from marki.stimuli.pictures import (
    DETAIL_PIXELS,
    Picture,
    decoded,
    is_decoded,
    is_large,
    opened,
    quiet_pillow,
)

_CLOSEST_PIXELS = 4096


def photograph(
    images: Sequence[Picture], *, framing: Request = "auto", side: int = 20, size: float = 1.0
) -> tuple[Bytes, Choice]:
    """The light on the retina, (picture, row, column), and the framing that was used."""
    pictures = PictureSet(images, side, size)
    choice = pictures.apparent_framing(len(images)) if framing == "auto" else framing
    return pictures.slides(choice), choice


def figure_slides(page: Page, side: int, size: float = 1.0) -> Bytes:
    """The slides of a page's figures: those that the files of `marki cut` would give."""
    return PictureSet([figure.picture for figure in page.figures], side, size).slides("fit")


def is_blank(light: Bytes) -> Bools:
    """For each slide, whether there is nothing to see on it."""
    blank: Bools = np.ptp(light, axis=(-2, -1)) <= 2
    return blank


def check_tray(slides: int, side: int) -> None:
    """Refuse more slides than the limits allow, before they are made."""
    most = min(limits.SLIDES, limits.SLIDE_BYTES // side**2)
    if slides > most:
        raise MarkiError(
            f"{slides:,} slides are over the limit of {most:,} for a {side} x {side} retina. "
            "Lower data.copies, or set data.train_per_class."
        )


class PictureSet:
    """Pictures to make slides of. Each is read once, and all the bad ones are named together."""

    def __init__(
        self,
        pictures: Sequence[Picture],
        side: int,
        size: float,
        *,
        keep: Iterable[int] = (),
        progress: Progress = unwatched,
    ) -> None:
        check_tray(len(pictures), side)
        self._pictures, self._side, self._size = pictures, side, float(size)
        self._keep, self._progress = set(keep), progress
        self.digests: dict[int, bytes] = {}  # of each file
        self.marks = [0] * len(pictures)  # how many `fit` saw on each picture
        self._alone = [False] * len(pictures)  # surely of one figure, or none
        self._greys: dict[int, Bytes] = {}
        self._tried: dict[int, dict[Choice, Bytes]] = {}
        self._complaints: dict[int, str] = {}

    def apparent_framing(self, among: int) -> Choice:
        """What suits the first so many pictures, to judge by a sample of them."""
        return by_appearance(self.greys(evenly_spaced(among)), self._side)

    def greys(self, indices: Sequence[int]) -> list[Bytes]:
        """Those of these pictures that can be read. The ones named in `keep` are at hand."""
        self._keep.update(indices)
        self._each([index for index in indices if index not in self._greys], self._grey)
        return [self._greys[index] for index in indices if index in self._greys]

    def both_ways(self, indices: Sequence[int]) -> tuple[Bytes, Bytes]:
        """The slides of some of the pictures, under `fit` and under `whole`."""
        fit, whole = np.zeros((2, len(indices), self._side, self._side), np.uint8)
        self._tried = {i: {"fit": fit[at], "whole": whole[at]} for at, i in enumerate(indices)}

        def make(index: int) -> None:
            grey = self._grey(index)
            for framing, slide in self._tried[index].items():
                self._show(index, grey, framing, slide)

        self._each(indices, make)
        return fit, whole

    def slides(self, framing: Choice) -> Bytes:
        light = np.zeros((len(self._pictures), self._side, self._side), np.uint8)

        def make(index: int) -> None:
            if index in self._tried:
                light[index] = self._tried[index][framing]
            else:
                self._show(index, self._grey(index), framing, light[index])

        self._each(range(len(light)), make, self._progress)
        self._complain()
        return light

    def pages(self, gap: float) -> dict[int, Page]:
        """After `slides` under `fit`: the pictures that hold several figures."""
        pages = {}

        def look(index: int) -> None:
            if (page := find_page(self._pictures[index], gap)).several:
                pages[index] = page

        self._each([index for index, alone in enumerate(self._alone) if not alone], look)
        self._complain()
        return dict(sorted(pages.items()))

    def _complain(self) -> None:
        if complaints := [self._complaints[index] for index in sorted(self._complaints)]:
            count = [f"{len(complaints)} pictures cannot be read."] if complaints[1:] else []
            raise MarkiError("\n".join(count + complaints))

    def _show(self, index: int, grey: Bytes, framing: Choice, slide: Bytes) -> None:
        if framing == "whole":
            show_whole(grey, self._size, slide)
            return
        figure, marks, drawn = _find(grey)
        span, longest = max(figure.shape), max(grey.shape)
        large = longest > DETAIL_PIXELS / 2
        # On a large photograph, the one mark may be a sheet or a grid, with figures on it.
        self.marks[index], self._alone[index] = marks, marks <= 1 and (drawn or not large)
        if large and 0 < span < 2 * self._side:
            # Reducing the picture may have cost a small figure its detail: look closer.
            detail = min(_CLOSEST_PIXELS, longest * 4 * self._side // span)
            closer = decoded(*opened(self._pictures[index]), detail)
            if closer.size > grey.size and (larger := _find(closer)[0]).size:
                figure = larger
        if figure.size:
            show_figure(figure, self._size, slide)

    def _grey(self, index: int) -> Bytes:
        if index in self._greys:
            return self._greys[index]
        grey = self._pictures[index]
        if not is_decoded(grey):
            source, name = opened(grey)
            if isinstance(source, bytes):
                self.digests[index] = hashlib.sha256(source).digest()
            grey = decoded(source, name)
        if index in self._keep:
            self._greys[index] = grey
        return grey

    def _each(
        self, indices: Sequence[int], job: Callable[[int], object], progress: Progress = unwatched
    ) -> None:
        """Do a job for each picture, noting complaints."""

        def work(batch: Sequence[int]) -> int:
            for index in batch:
                try:
                    job(index)
                except MarkiError as error:
                    self._complaints[index] = str(error)
            return len(batch)

        if not indices:
            return
        with quiet_pillow():
            # Only a large picture keeps out of the interpreter for long enough to share cores.
            sample = indices[:: 1 + len(indices) // 4]
            shared = len(indices) > 1 and any(is_large(self._pictures[i]) for i in sample)
            step = 1 if shared else 500
            batches = (indices[start : start + step] for start in range(0, len(indices), step))
            pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1)) if shared else None
            try:
                for done in itertools.accumulate((pool.map if pool else map)(work, batches)):
                    progress("Making slides", done, len(indices))
            finally:
                if pool:
                    pool.shutdown(cancel_futures=True)


def _find(grey: Bytes) -> tuple[Bytes, int, bool]:
    """The figure, cropped; how many marks there were; and whether this is no photograph."""
    figure, marks = drawn_figure(grey)
    if marks >= 0:
        return figure, marks, True
    ink = np.empty_like(grey)
    flat = ink_on_flat(grey, ink)
    figure, marks = _figure_in(ink if flat else ink_on_paper(grey))
    drawn = flat and is_pure(grey[0, 0])
    if figure.size and not drawn:
        if is_blemish(figure, grey):
            figure = figure[:0, :0]
        elif (on_sheet := ink_on_sheet(grey, figure)) is not None:
            figure, marks = _figure_in(on_sheet)
    return figure, marks, drawn


def _figure_in(ink: Bytes) -> tuple[Bytes, int]:
    strong, clutter, fades = ink_levels(ink)
    return figure_in(evened(ink, strong, clutter) if fades else ink, strong, clutter)
