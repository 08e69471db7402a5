"""Files and generated figures become labelled slides."""

from marki.stimuli.camera import is_blank, photograph
from marki.stimuli.loading import decode, from_arrays, load_stimuli, prepare
from marki.stimuli.pictures import Picture, decode_picture
from marki.stimuli.slides import Recipe, Slides, Stimuli
from marki.stimuli.tables import read_rows
from marki.stimuli.variation import unvaried, vary

__all__ = [
    "Picture",
    "Recipe",
    "Slides",
    "Stimuli",
    "decode",
    "decode_picture",
    "from_arrays",
    "is_blank",
    "load_stimuli",
    "photograph",
    "prepare",
    "read_rows",
    "unvaried",
    "vary",
]
