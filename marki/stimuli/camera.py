"""The camera: pictures in, slides out."""

import hashlib
import os
from collections.abc import Callable, Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
from PIL import Image

from marki import limits
from marki.arrays import Bools, Bytes
from marki.errors import MarkiError
from marki.progress import Progress, unwatched
from marki.stimuli.figure import ICON_PIXELS, figure_in, ink_on_flat
from marki.stimuli.lens import show_figure, show_whole
from marki.stimuli.paper import ink_on_paper, ink_on_sheet, is_blemish, is_graphic, is_paper
from marki.stimuli.pictures import (
    DETAIL_PIXELS,
    Picture,
    contents,
    decoded,
    is_large,
    quiet_pillow,
    thumbnail,
)

Choice = Literal["fit", "whole"]
Request = Literal["auto", "fit", "whole"]

_VOTERS = 25  # pictures that choose the framing for their set
_CLOSEST_PIXELS = 4096


def photograph(
    images: Sequence[Picture], *, framing: Request = "auto", side: int = 20, size: float = 1.0
) -> tuple[Bytes, Choice]:
    """The light on the retina, (picture, row, column), and the framing that was used."""
    shoot = Shoot(images)
    choice = shoot.choose(framing, len(images))
    return shoot.expose(choice, side, size), choice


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


class Shoot:
    """One sitting with a set of pictures. Each is read once, and all bad ones are named."""

    def __init__(self, pictures: Sequence[Picture], progress: Progress = unwatched) -> None:
        self.pictures, self.progress = pictures, progress
        self.thumbnails: dict[int, Bytes] = {}
        self.digests: dict[int, bytes] = {}  # of each file
        self._held: dict[int, Bytes] = {}
        self._complaints: dict[int, str] = {}

    def choose(self, framing: Request, among: int) -> Choice:
        """For `auto`: `fit` if most of the first `among` pictures have a plain ground."""
        if framing != "auto":
            return framing
        voters = np.linspace(0, among - 1, min(among, _VOTERS)).astype(int).tolist()
        votes = []

        def vote(index: int) -> None:
            grey = self._held[index] = self._grey(index)
            votes.append(is_graphic(grey) if ink_on_flat(grey, grey.copy()) else is_paper(grey))

        self._each(voters, vote, unwatched)
        return "fit" if 2 * sum(votes) >= len(votes) else "whole"

    def expose(
        self, framing: Choice, side: int, size: float, thumbnails_of: Container[int] = ()
    ) -> Bytes:
        """Make every slide."""
        total, size = len(self.pictures), float(size)
        check_tray(total, side)
        light = np.zeros((total, side, side), np.uint8)

        def make(index: int) -> None:
            grey = self._held.pop(index) if index in self._held else self._grey(index)
            if index in thumbnails_of:
                self.thumbnails[index] = thumbnail(grey)
            if framing == "whole":
                show_whole(grey, size, light[index])
            elif (figure := self._figure(index, grey, side)).size:
                show_figure(figure, size, light[index])

        self._each(range(total), make, self.progress)
        if complaints := [self._complaints[index] for index in sorted(self._complaints)]:
            count = [f"{len(complaints)} pictures cannot be read."] if complaints[1:] else []
            raise MarkiError("\n".join(count + complaints))
        return light

    def _figure(self, index: int, grey: Bytes, side: int) -> Bytes:
        figure = _figure(grey)
        span, longest = max(figure.shape), max(grey.shape)
        if 0 < span < 2 * side and longest > DETAIL_PIXELS / 2:
            # Reducing the picture may have cost a small figure its detail: look closer.
            detail = min(_CLOSEST_PIXELS, longest * 4 * side // span)
            closer = self._grey(index, detail)
            if closer.size > grey.size and (larger := _figure(closer)).size:
                return larger
        return figure

    def _grey(self, index: int, detail: int = DETAIL_PIXELS) -> Bytes:
        picture = self.pictures[index]
        if isinstance(picture, np.ndarray | Image.Image):
            return decoded(picture, "the picture", detail)
        data = contents(picture)
        self.digests[index] = hashlib.sha256(data).digest()
        return decoded(data, picture, detail)

    def _each(self, indices: Sequence[int], job: Callable[[int], None], progress: Progress) -> None:
        """Do a job for each picture, noting complaints."""

        def work(batch: Sequence[int]) -> int:
            for index in batch:
                try:
                    job(index)
                except MarkiError as error:
                    self._complaints[index] = str(error)
            return len(batch)

        with quiet_pillow():
            # Only a large picture keeps out of the interpreter for long enough to share cores.
            sample = indices[:: 1 + len(indices) // 4]
            shared = len(indices) > 1 and any(is_large(self.pictures[i]) for i in sample)
            step = 1 if shared else 500
            batches = (indices[start : start + step] for start in range(0, len(indices), step))
            pool, done = ThreadPoolExecutor(min(8, os.cpu_count() or 1)), 0
            try:
                for count in pool.map(work, batches) if shared else map(work, batches):
                    done += count
                    progress("Making slides", done, len(indices))
            finally:
                pool.shutdown(cancel_futures=True)


def _figure(grey: Bytes) -> Bytes:
    ink = np.empty_like(grey)
    flat = ink_on_flat(grey, ink)
    figure = figure_in(ink if flat else ink_on_paper(grey))
    canvas = flat and not 8 <= grey[0, 0] <= 247  # a camera seldom sees full black or white
    if canvas or max(grey.shape) <= ICON_PIXELS or not figure.size:
        return figure
    if is_blemish(figure, grey):
        return figure[:0, :0]
    on_sheet = ink_on_sheet(grey, figure)
    return figure if on_sheet is None else figure_in(on_sheet)
