"""The scenario's [designer] table."""

from marki import limits
from marki.settings.fields import ON_PICTURES, Section, setting, where

_DESIGNED = where("patchboard.wiring", "designed")


class Designer(Section):
    """How marki wire and patchboard.wiring = "designed" choose a board."""

    effort: float = setting(
        1.0,
        "Length of the search, against the usual for this many slides",
        ge=0.001,
        le=100,
        needs=[_DESIGNED],
    )
    distortion: float = setting(
        1.0,
        "How far pictures are shifted, turned and bent during the search, against the usual;"
        " 0 shows them as they are",
        ge=0,
        le=5,
        needs=[_DESIGNED, ON_PICTURES],
    )
    max_leads: int | None = setting(
        None,
        "The most leads on the whole board. Unset: as many as help, within the sockets",
        "leads",
        (1, limits.LEADS),
        needs=[_DESIGNED],
    )
