"""The look of every plot. Neither pyplot nor the caller's matplotlib settings are touched.

A caller who has set a matplotlib style gets that style, and anyone else gets marki's. A page, or
a file that goes with one, is drawn inside `house_style`, and so always looks the same.
"""

import contextlib
import io
import math
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from matplotlib.transforms import ScaledTranslation

from marki.common.arrays import Array, Floats
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.stimuli.own_output import PNG_MARK
from marki.views.fonts import families_for, note_missing_letters

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, INK, GREY = "#cc79a7", "#56b4e9", "#1d2125", "#8a9096"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, GREY)
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#03395c", BLUE, "#f7f7f5", VERMILION, "#6e2c00"], N=255
)
"""For weights: blue below zero, white at zero, vermilion above."""

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
PANEL_IN = (5.5, 4.0)
"""A plot this wide is legible on a phone, and two stand abreast on a desk or on A4."""

Size = tuple[float, float]
"""Width and height in inches, as matplotlib's `figsize`."""
GivenAxes = Axes | Sequence[Axes] | Array
"""A caller's own axes, one for each panel."""

_HOUSE_STYLE = {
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
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # a browser has one or the other, equally wide
    "font.size": 12,
    "grid.color": "#e6e8ea",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "savefig.dpi": 130,
    "text.color": INK,
}
_IN_ANY_STYLE = {
    "axes.formatter.use_mathtext": False,
    "image.interpolation": "nearest",
    "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
    "ps.fonttype": 42,
    "svg.hashsalt": "marki",  # the same plot gives the same bytes
    "text.parse_math": False,  # a class may be called "$5"
    "text.usetex": False,
}
_OF_THE_LOOK = ("axes.", "font.", "grid.", "legend.", "lines.", "text.", "xtick.", "ytick.")
_DEFAULTS = {
    key: value
    for key, value in cast(dict[str, Any], dict.copy(matplotlib.rcParamsDefault)).items()
    if key.startswith((*_OF_THE_LOOK, "figure.", "hatch.", "image.", "patch.", "savefig.", "svg."))
}
_JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in Hindi and Persian
_ONE_AT_A_TIME = threading.RLock()  # matplotlib's settings are global, and restored afterwards


@contextlib.contextmanager
def _styled(style: Mapping[str, Any]) -> Iterator[None]:
    with _ONE_AT_A_TIME, matplotlib.rc_context(), warnings.catch_warnings():
        cast(dict[str, Any], matplotlib.rcParams).update(_changes(_DEFAULTS | dict(style)))
        cast(dict[str, Any], matplotlib.rcParams).update(_IN_ANY_STYLE)
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def _changes(style: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these settings that are not in force."""
    now = cast(dict[str, Any], matplotlib.rcParams)
    return {key: value for key, value in style.items() if now[key] != value}


def _present_style() -> dict[str, Any]:
    """The caller's departures from matplotlib's defaults, on marki's look if they set none."""
    with _ONE_AT_A_TIME:
        own = {key: cast(dict[str, Any], matplotlib.rcParams)[key] for key in _changes(_DEFAULTS)}
    return own if any(key.startswith(_OF_THE_LOOK) for key in own) else _HOUSE_STYLE | own


def house_style() -> contextlib.AbstractContextManager[None]:
    """Plots that are begun in this block have marki's look, whatever style the caller has set."""
    return _styled(_HOUSE_STYLE)


class Plot(Figure):
    """A matplotlib figure that keeps its style when saved, and shows itself in a notebook."""

    def __init__(self, size_in: Size) -> None:
        self.style = _present_style()
        with self.styled():
            super().__init__(figsize=size_in, layout="constrained")

    def styled(self) -> contextlib.AbstractContextManager[None]:
        return _styled(self.style)

    def savefig(self, *args: Any, live_text: bool = False, **options: Any) -> None:
        """With `live_text`, an SVG leaves its lettering to the viewer's fonts."""
        with _styled(self.style | ({"svg.fonttype": "none"} if live_text else {})):
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png")


@contextlib.contextmanager
def new_figure(width_in: float = PANEL_IN[0], height_in: float = PANEL_IN[1]) -> Iterator[Plot]:
    """Draw inside the block; save the figure there or afterwards."""
    figure = Plot((width_in, height_in))
    with figure.styled(), _lettering([figure]):
        yield figure


@contextlib.contextmanager
def new_panels(
    count: int = 1,
    ax: GivenAxes | None = None,
    figsize: Size | None = None,
    *,
    columns: int = 1,
    panel_in: Size = PANEL_IN,
    **shared: Any,
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Axes to draw on inside the block, and their figure: the caller's `ax`, or else new ones.

    `shared` is for `subplots`, such as `sharex`. Give the figure a title or a legend of its own
    only if `ax` is None.
    """
    if ax is None:
        rows = math.ceil(count / columns)
        with new_figure(*figsize or (columns * panel_in[0], rows * panel_in[1])) as figure:
            grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
            for spare in grid[count:]:
                spare.remove()
            yield figure, grid[:count]
        return
    given = list(np.ravel(cast(Any, ax)))
    if figsize is not None:
        raise MarkiError("Your own axes have a size already. Give ax or figsize, and not both.")
    if len(given) != count or not all(isinstance(axes, Axes) for axes in given):
        raise MarkiError(
            f"This plot needs {count} matplotlib axes as ax, such as plt.subplots({count})[1]."
        )
    with _lettering(given):
        yield given[0].figure.figure, given


@contextlib.contextmanager
def _lettering(artists: Sequence[Artist]) -> Iterator[None]:
    """Fit the lettering of what is written on these inside the block."""

    def written() -> set[tuple[Text, str]]:
        texts = (text for artist in artists for text in artist.findobj(Text))
        return {(text, text.get_text()) for text in texts if text.get_text()}

    before = written()
    yield
    for text, _ in written() - before:
        fit_lettering(text)


def fit_lettering(text: Text) -> None:
    """Keep it plain text, in fonts that have its letters."""
    text.set(parse_math=False, usetex=False)
    if others := families_for(text.get_text(), text.get_fontproperties()):
        # Such fonts often come in one weight, and matplotlib complains if asked for another.
        text.set(fontfamily=[*text.get_fontfamily(), *others], fontweight="normal")


def colour(number: int) -> str:
    """The present style's colour for a series, counted from 0."""
    return to_hex(f"C{number}")


def ink() -> str:
    """The present style's colour for text, and so for lines that must stand out."""
    return to_hex(matplotlib.rcParams["text.color"])


def width_in(axes: Axes) -> float:
    """About how wide it will be, once the layout has taken up the spare margins."""
    return float(1.08 * axes.get_window_extent().width / axes.figure.dpi)


def legend_below(axes: Axes, *entries: Any, **options: Any) -> None:
    """Under the axis and its label. `entries` are handles and names."""
    names = entries[1] if entries else axes.get_legend_handles_labels()[1]
    down_em = 3.5 if axes.get_xlabel() else 1.9 if axes.get_xticklabels() else 0.6
    down_in = down_em * matplotlib.rcParams["font.size"] / 72
    axes.legend(
        *entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.transAxes + ScaledTranslation(0, -down_in, axes.figure.dpi_scale_trans),
        borderaxespad=0,
        **legend_options(names, width_in(axes)) | options,
    )


def legend_options(names: Sequence[str], room_in: float) -> dict[str, Any]:
    """For a close-set legend, in as many columns as fit."""
    entry_em = 2.8 + 0.5 * max(map(len, names), default=0)
    fit = int(room_in * 72 / matplotlib.rcParams["font.size"] / entry_em)
    rows = max(math.ceil(len(names) / max(fit, 1)), 1)
    spacing = {"columnspacing": 1, "handlelength": 1.6, "handletextpad": 0.5, "labelspacing": 0.3}
    return {"ncols": math.ceil(len(names) / rows) or 1, "borderpad": 0.1, **spacing}


def small_title(axes: Axes, title: str) -> None:
    """For one of many small panels."""
    axes.set_title(shortened(title, 26), fontsize="medium", fontweight="normal")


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
    line = "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)
    return line if len(line) <= length else f"{line[: length - 1]}…"


def figure_bytes(figure: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf", with no date in it.

    "page" is an SVG whose lettering stays text, which a browser can set in any script.
    """
    options: dict[str, dict[str, Any]] = {
        "png": {"format": "png", "metadata": PNG_MARK},
        "svg": {"format": "svg", "metadata": {"Date": None}},
        "pdf": {"format": "pdf", "metadata": {"CreationDate": None}},
        "page": {"format": "svg", "metadata": {"Date": None}, "live_text": True},
    }
    buffer = io.BytesIO()
    figure.savefig(buffer, **options[kind])
    return buffer.getvalue()


def plot_kind(path: Path, suffixes: Sequence[str] = PLOT_SUFFIXES) -> str:
    """The format that a file name asks for. Call it before long work, to refuse a bad name."""
    if path.suffix.lower() not in suffixes:
        raise MarkiError(f"{path}: a plot's name must end in {', '.join(suffixes)}.")
    return path.suffix[1:].lower()


def save_figure(figure: Figure, path: Path) -> None:
    """Write PNG, SVG or PDF, as the name says. The caller has checked that `path` is free."""
    picture = figure_bytes(figure, plot_kind(path))
    note_missing_letters(text.get_text() for text in figure.findobj(Text))
    with replacing(path) as draft:
        draft.write_bytes(picture)
