"""Files and generated figures become labelled slides."""

from typing import TYPE_CHECKING

from marki.common.lazy import on_first_use

if TYPE_CHECKING:
    from marki.stimuli.camera import is_blank as is_blank
    from marki.stimuli.camera import photograph as photograph
    from marki.stimuli.loading import decode as decode
    from marki.stimuli.loading import from_arrays as from_arrays
    from marki.stimuli.loading import load_stimuli as load_stimuli
    from marki.stimuli.loading import prepare as prepare
    from marki.stimuli.page import find_page as find_page
    from marki.stimuli.pictures import Picture as Picture
    from marki.stimuli.pictures import decode_picture as decode_picture
    from marki.stimuli.slides import Recipe as Recipe
    from marki.stimuli.slides import Slides as Slides
    from marki.stimuli.slides import Stimuli as Stimuli
    from marki.stimuli.tables import read_rows as read_rows
    from marki.stimuli.variation import unvaried as unvaried
    from marki.stimuli.variation import vary as vary

_HOMES = {
    "Picture": "pictures",
    "Recipe": "slides",
    "Slides": "slides",
    "Stimuli": "slides",
    "decode": "loading",
    "decode_picture": "pictures",
    "find_page": "page",
    "from_arrays": "loading",
    "is_blank": "camera",
    "load_stimuli": "loading",
    "photograph": "camera",
    "prepare": "loading",
    "read_rows": "tables",
    "unvaried": "variation",
    "vary": "variation",
}
__getattr__ = on_first_use(__name__, _HOMES)
__all__ = list(_HOMES)
