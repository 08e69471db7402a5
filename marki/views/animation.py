"""Animations, as GIF files that loop."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from marki.common.files import replacing
from marki.views.fonts import note_missing_letters
from marki.views.style import Plot, fit_lettering, plot_kind

_DPI = 100
_END_MS = 2500  # the last frame stays, so that the result can be seen


def save_gif(
    figure: Plot, show: Callable[[int], Sequence[Artist]], frame_ms: Sequence[int], path: Path
) -> None:
    """Write a frame for each of `frame_ms`. The caller has checked that `path` is free.

    `show(frame)` sets the figure to that frame, in any order, and returns the artists that move,
    the lowest first. Only those are drawn anew. The last frame decides the layout.
    """
    plot_kind(path, [".gif"])
    canvas: Any = FigureCanvasAgg(figure)
    figure.set_dpi(_DPI)
    last = len(frame_ms) - 1

    def drawn(frame: int) -> Image.Image:
        canvas.restore_region(background)
        for artist in show(frame):
            if isinstance(artist, Text):
                fit_lettering(artist)
                written.add(artist.get_text())
            figure.draw_artist(artist)
        return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert(
            "RGB"
        )

    with figure.styled(), replacing(path) as draft:
        moving = show(last)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for artist in moving:
            artist.set_visible(False)
        canvas.draw()
        for artist in moving:
            artist.set_visible(True)
        background = canvas.copy_from_bbox(figure.bbox)
        written = {text.get_text() for text in figure.findobj(Text)}

        palette = _palette([drawn(frame) for frame in (0, last // 8, last // 2, last)])
        frames: Iterator[Image.Image] = (
            drawn(frame).quantize(palette=palette, dither=Image.Dither.NONE)
            for frame in range(last + 1)
        )
        durations = [*frame_ms[:last], _END_MS]
        next(frames).save(
            draft, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
        )
    note_missing_letters(written)


def _palette(frames: Sequence[Image.Image]) -> Image.Image:
    """One for all frames, so that no colour flickers."""
    width, height = frames[0].size
    strip = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        strip.paste(frame, (0, number * height))
    return strip.quantize(255, Image.Quantize.FASTOCTREE)
