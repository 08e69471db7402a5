"""A patchboard as a list of leads."""

from dataclasses import dataclass

import numpy as np

from marki.common.arrays import Ints

EVERY_R_UNIT = -1


@dataclass(frozen=True)
class Board:
    """Which S-units feed which A-units, and which R-unit each A-unit feeds.

    An A-unit fires when its lit excitatory leads, less its lit inhibitory ones, reach its
    threshold. A bias unit has no leads and a threshold of 0, so it always fires.
    """

    side: int  # the retina is side x side; cell = row * side + column
    lead_cell: Ints
    lead_unit: Ints
    lead_sign: Ints  # +1 excites, -1 inhibits
    threshold: Ints  # per A-unit
    r_unit: Ints  # per A-unit; EVERY_R_UNIT on a crossbar

    @classmethod
    def bias_only(cls, side: int) -> "Board":
        """The least that makes a machine, for when only its retina matters."""
        no_leads, zero = np.zeros(0, int), np.zeros(1, int)
        return cls(side, no_leads, no_leads, no_leads, threshold=zero, r_unit=zero)
