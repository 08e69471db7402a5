"""What is on the picture but is no figure: a frame, the sheet's edge, a punched hole, a pen."""

import numpy as np
import scipy

from marki.common.arrays import Bools
from marki.stimuli.page.grouping import overlaps, side_by_side, usual_size
from marki.stimuli.page.marks import Mark, box_gaps

_FRAME, _FRAMED = 1 / 3, 5  # a mark this large on the picture, round so many figures, is a frame
_CROWD = 4  # figures: fewer do not tell what is usual
_HUGE = 3.5  # times the usual size
_LONELY = 2.5  # times the usual gap between figures
_SLIVER = 2.5  # times as long as it is wide
_TIGHT = 12  # figures: a picture that is no longer, and shows no desk, may be a close crop
_HOLE, _MOST_HOLES = 2.3, 4  # of its `pen`, for a disc: a few in the margin are punched holes
_SAME_PEN = 1.8  # two strokes of one pen differ by less than this factor, in width and strength

# One figure, or several.
_MOST_INK = 0.55  # of all the ink, and more if they are few: a figure with so much is the only one
_SURELY_SEVERAL = 8  # figures
_PEERS = 3  # of fewer, so many, or two in three, must each have another of their kind
_APART = 0.35  # of its size: a figure so far from all others stands alone
_KERNING = 0.25  # of their width: figures in a row lean over each other no further
_SAME_INK = 1.35  # two figures that make a page between them differ in strength by less


def without_frames(marks: list[Mark], longest: int) -> list[Mark]:
    def is_frame(mark: Mark) -> bool:
        left, top, right, bottom = mark.box
        inside = [
            other
            for other in marks
            if left < other.middle.real < right
            and top < other.middle.imag < bottom
            and _HUGE * other.size < mark.size
            and other.is_curved
        ]
        return len(inside) >= _FRAMED

    return [mark for mark in marks if mark.size < _FRAME * longest or not is_frame(mark)]


def without_edges(marks: list[Mark], sheet: Bools, step: int) -> list[Mark]:
    """Drop the marks at the edge of the sheet, unless it is cropped close to its figures."""
    inner = scipy.ndimage.minimum_filter(sheet, 3, mode="constant")
    inside = [mark for mark in marks if inner[tuple(mark.points.T[::-1] // step)].all()]
    if not inside:
        return marks
    size = usual_size(inside)
    if size < usual_size(marks) / _HUGE and len(inside) < _CROWD:
        return marks
    pen = float(np.median([mark.pen for mark in inside if mark.size >= size]))
    if max(sheet.shape) * step > _TIGHT * size or not sheet.all():
        return inside

    def is_whole(mark: Mark) -> bool:
        """And not a stump of a figure that is mostly outside the picture."""
        at_side = not step < mark.box[0] < mark.box[2] < (sheet.shape[1] - 1) * step
        depth = mark.width if at_side else mark.height
        return depth > size / 2 and _alike(mark.size, size) and _alike(mark.pen, pen)

    return inside + [mark for mark in marks if mark not in inside and is_whole(mark)]


def without_strays(figures: list[Mark]) -> list[Mark]:
    """Drop what lies apart from a crowd of figures, and is unlike them."""
    curved = [figure for figure in figures if figure.is_curved]
    if len(curved) < _CROWD:
        return figures
    size, level = np.median([(f.size, f.levels.max()) for f in curved], axis=0)
    gaps = np.partition(box_gaps(figures), 1, axis=1)[:, 1]
    far = _LONELY * max(np.median(gaps), size / 2)
    left, right = min(f.box[0] for f in curved), max(f.box[2] for f in curved)
    margin = [f for f in figures if not left < f.middle.real < right and f.size < _HOLE * f.pen]
    holes = margin if len(margin) <= _MOST_HOLES < len(curved) / 3 else []

    def is_stray(figure: Mark, gap: float) -> bool:
        if figure.size > _HUGE * size or figure in holes:
            return True
        if figure.is_curved and _alike(figure.width, figure.height, _SLIVER):
            return False
        return bool(gap > far or figure.levels.max() < level / _SAME_PEN)

    return [figure for figure, gap in zip(figures, gaps, strict=True) if not is_stray(figure, gap)]


def are_several(figures: list[Mark]) -> bool:
    """Whether these are figures in their own right, and not the pieces of a broken one."""
    weights = [np.square(figure.levels, dtype=np.float32).sum() for figure in figures]
    if len(figures) < 2 or max(weights) > _MOST_INK * sum(weights) * (1 + 1 / len(figures)):
        return False
    if len(figures) >= _SURELY_SEVERAL:
        return True
    gaps = box_gaps(figures)
    np.fill_diagonal(gaps, np.inf)

    def is_peer(one: Mark, other: Mark, nearest: float) -> bool:
        beside = side_by_side(one, other) and overlaps(one, other)[0] < _KERNING
        alike = _alike(one.size, other.size) and _alike(one.pen, other.pen)
        alike = alike and _alike(one.levels.mean(), other.levels.mean(), _SAME_INK)
        return alike and (beside or nearest > _APART * one.size)

    peers = [
        any(is_peer(one, other, row.min()) for other in figures if other is not one)
        for one, row in zip(figures, gaps, strict=True)
    ]
    return sum(peers) >= min(_PEERS, 2 / 3 * len(figures))


def _alike(one: float, other: float, factor: float = _SAME_PEN) -> bool:
    return one < factor * other and other < factor * one
