"""The typefaces that can be asked for by name."""

import importlib.util
from pathlib import Path

TYPEFACES = {
    "sans": "DejaVuSans",
    "sans-bold": "DejaVuSans-Bold",
    "sans-italic": "DejaVuSans-Oblique",
    "serif": "DejaVuSerif",
    "serif-bold": "DejaVuSerif-Bold",
    "serif-italic": "DejaVuSerif-Italic",
    "mono": "DejaVuSansMono",
    "mono-bold": "DejaVuSansMono-Bold",
    "roman": "STIXGeneral",
    "typewriter": "cmtt10",
}
"""The font files of these come with matplotlib."""


def typeface_file(name: str) -> Path:
    matplotlib = importlib.util.find_spec("matplotlib")  # found, not imported: that is slow
    assert matplotlib and matplotlib.origin
    return Path(matplotlib.origin).parent / "mpl-data/fonts/ttf" / f"{TYPEFACES[name]}.ttf"
