"""The look of every plot. Neither pyplot nor the caller's matplotlib settings are touched."""

import contextlib
import io
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from cycler import cycler
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from marki.common.arrays import Floats
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.stimuli.own_output import PNG_MARK

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, INK, GREY = "#cc79a7", "#56b4e9", "#1d2125", "#8a9096"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, GREY)
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#03395c", BLUE, "#f7f7f5", VERMILION, "#6e2c00"], N=255
)
"""For weights: blue below zero, white at zero, vermilion above."""

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 13,
    "axes.titleweight": "bold",
    "figure.titleweight": "bold",
    "font.size": 12,
    "grid.color": "#e6e8ea",
    "image.interpolation": "nearest",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "savefig.dpi": 130,
    "svg.hashsalt": "marki",  # the same plot gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a class may be called "$5"
}
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings are global, and restored afterwards


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with (
        _ONE_AT_A_TIME,
        matplotlib.style.context(_STYLE, after_reset=True),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


class Plot(Figure):
    """A matplotlib figure that keeps its style when saved, and shows itself in a notebook."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png")


@contextlib.contextmanager
def new_figure(width_in: float = 10, height_in: float = 4.5) -> Iterator[Plot]:
    """Draw inside the block; save the figure there or afterwards."""
    with _styled():
        yield Plot(figsize=(width_in, height_in), layout="constrained")


def plain_numbers(axis: Axis) -> None:
    """Label an axis 0.01, 1, 10,000. A logarithmic one needs this, as mathtext is off."""
    axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def full_scale(values: Floats) -> float:
    """Where the colours of `SIGNED` should end, so that a few outliers do not wash out the rest."""
    sizes = np.abs(values[values != 0])
    return float(np.percentile(sizes, 99)) if len(sizes) else 1.0


def shortened(text: str, length: int = 24) -> str:
    """A user's words on one line that cannot crowd out the plot."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    return line if len(line) <= length else f"{line[: length - 1]}…"


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf", with no date in it."""
    metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": PNG_MARK}
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata=metadata[kind])
    return buffer.getvalue()


def plot_kind(path: Path) -> str:
    """The format that a file name asks for. Call it before long work, to refuse a bad name."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise MarkiError(f"{path}: a plot's name must end in {', '.join(PLOT_SUFFIXES)}.")
    return path.suffix[1:].lower()


def save_figure(figure: Figure, path: Path) -> None:
    """Write PNG, SVG or PDF, as the name says. The caller has checked that `path` is free."""
    picture = figure_bytes(figure, plot_kind(path))
    with replacing(path) as draft:
        draft.write_bytes(picture)
