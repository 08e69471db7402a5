"""The statistics of a random patchboard: Rosenblatt (1958), Psychological Review 65, 386.

An A-unit has x excitatory and y inhibitory origins, and fires when e - i, its lit excitatory
origins less its lit inhibitory ones, reaches the threshold. The figures are exact where each
origin is drawn from the whole retina, with replacement.

The paper writes Pc as a sixfold sum of binomials. Here each origin adds its share to the joint
distribution of e - i under the two stimuli, which comes to the same in polynomial time.
"""

from dataclasses import dataclass

import numpy as np

from marki.common.arrays import Bools, Floats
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
        # [lit by the first, lit by the second]
        origin = np.array([[1 - lit], [lit]]) * [[1 - gained, gained], [lost, 1 - lost]]
        return self._enough(origin)

    def triples(self, lit: Bools) -> Floats:
        """The chance that it fires for all three, for every three rows of (stimulus, cell)."""
        states = np.stack([~lit, lit], axis=1) / 1.0
        shares = np.einsum("aic,bjc,dkc->abdijk", states, states, states, optimize=True)
        origins, which = np.unique(shares.reshape(-1, 8), axis=0, return_inverse=True)
        chances = [self._enough(origin.reshape(2, 2, 2) / lit.shape[1]) for origin in origins]
        return np.array(chances)[which].reshape([len(lit)] * 3)

    def _enough(self, origin: Floats) -> float:
        """The chance that it fires for all. `origin` has a cell's states, an axis for each."""
        # Counting the dark inhibitory origins gives y - i.
        joint = np.ones([1] * origin.ndim)
        for chances in [origin] * self.excitatory + [np.flip(origin)] * self.inhibitory:
            before, joint = joint, np.zeros([size + 1 for size in joint.shape])
            for state, chance in np.ndenumerate(chances):
                joint[tuple(slice(1, None) if lit else slice(-1) for lit in state)] += (
                    chance * before
                )
        enough = slice(max(self.threshold + self.inhibitory, 0), None)
        return float(joint[(enough,) * origin.ndim].sum())


def overlapping(lit: float, overlap: float) -> dict[str, float]:
    """`lost` and `gained` for two stimuli of equal area that share `overlap` (C) of it."""
    return {"lost": 1 - overlap, "gained": lit * (1 - overlap) / (1 - lit) if lit < 1 else 0.0}
