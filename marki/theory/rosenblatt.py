"""The statistics of a random patchboard: Rosenblatt (1958), Psychological Review 65, 386.

An A-unit has x excitatory and y inhibitory origins, and fires when e - i, its lit excitatory
origins less its lit inhibitory ones, reaches the threshold. The figures are exact where each
origin is drawn from the whole retina, with replacement.

The paper writes Pc as a sixfold sum of binomials. Here each origin adds its share to the joint
distribution of e - i under the two stimuli, which comes to the same in polynomial time.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import convolve2d

from marki.errors import MarkiError


@dataclass(frozen=True)
class AUnit:
    """An A-unit whose origins are left to chance."""

    excitatory: int  # x
    inhibitory: int  # y
    threshold: int  # theta

    def pa(self, lit: float) -> float:
        """The chance that it fires for a stimulus that lights this share of the retina (R)."""
        return self.both(lit, lost=0, gained=0)

    def pc(self, lit: float, *, lost: float, gained: float) -> float:
        """The chance that, having fired for one stimulus, it fires for a second.

        `lost` (L) is the share of the first's lit cells that go dark, and `gained` (G) the
        share of its dark cells that light up.
        """
        if not (first := self.pa(lit)):
            raise MarkiError("This A-unit never fires for the first stimulus, so it has no Pc.")
        return self.both(lit, lost=lost, gained=gained) / first

    def both(self, lit: float, *, lost: float, gained: float) -> float:
        """The chance that it fires for both stimuli: Pa times Pc."""
        if min(self.excitatory, self.inhibitory) < 0:
            raise MarkiError("An A-unit cannot have a negative number of origins.")
        if not all(0 <= share <= 1 for share in (lit, lost, gained)):
            raise MarkiError(f"Shares lie from 0 to 1, but R, L and G are {lit, lost, gained}.")
        # [lit by the first, lit by the second]. Counting the dark inhibitory origins gives y - i.
        origin = np.array([[1 - lit], [lit]]) * [[1 - gained, gained], [lost, 1 - lost]]
        joint = np.ones((1, 1))
        for chances in [origin] * self.excitatory + [np.flip(origin)] * self.inhibitory:
            joint = convolve2d(joint, chances)
        enough = max(self.threshold + self.inhibitory, 0)
        return float(joint[enough:, enough:].sum())


def overlapping(lit: float, overlap: float) -> dict[str, float]:
    """`lost` and `gained` for two stimuli of equal area that share `overlap` (C) of it."""
    return {"lost": 1 - overlap, "gained": lit * (1 - overlap) / (1 - lit) if lit < 1 else 0.0}
