"""Finding the one figure among the marks on a ground.

This is compiled, since it runs on every picture of a data set: for a small one, labelling with
`scipy.ndimage` alone takes longer than all of it.
"""

from typing import Any

import numpy as np

from marki.common.arrays import Array, Bytes
from marki.common.compiled import compiled

# A ground of one tone.
_PURE = 8  # grey levels from full black or white, which a camera seldom sees
_LEAST_INK = 3  # grey levels: anything less is rounding
_NEAR = 6  # grey levels: closer than this is the same tone
_FLAT_RIM = 0.9  # of the rim has the ground's tone
_LEAST_GROUND, _LEAST_PURE_GROUND = 0.4, 0.15  # of the picture: any less is a frame or a desk
_TWO_TONES = 0.85  # of a graphic is of its darkest or its lightest tone
_BLURRED_PIXELS = 8  # on each row of a graphic, so many may lie between the two
_LIGHT_GROUND_ODDS = 1.5  # a graphic is dark on light, unless dark outweighs light by this

# Which pixels are ink.
_FAINT = 0.3  # of the figure's ink: anything fainter is a smudge
_PALEST, _PALE = 0.12, 0.47  # of the same: a stroke between these has faded. A hairline has 0.5
_FRINGE_PIXELS = 2  # this close to strong ink, pale ink is only the stroke's edge
_RULING = 2 / 3  # of the strongest ink: ruled lines and the grain of a desk are fainter
_RULING_RIM_PIXELS = 10  # and at least so much of them lies on the rim
_STROKE_ENDS = 2  # in more places than this, or on opposite edges
_RULING_MARGIN = 1.25  # ink is this much stronger than they are

# Marks that keep to the edge. Lengths are shares of the picture.
_BORDER = 0.12  # such a mark reaches no further in,
_LINING_LENGTH, _LINING_DEPTH = 0.3, 0.15  # or it lines the rim for this far, and is this thin
_OUTER_ODDS = 0.01  # it is the figure only if there is next to nothing else

# Marks that belong with the boldest. Gaps are in spans of the figure so far.
_STROKE_LENGTH, _STROKE_GAP = 0.3, 3.0  # a further stroke, against the boldest mark's length
_DOT_AREA, _DOT_GAP, _DOT_OFFSET = 0.03, 1.0, 0.15  # the dot of an i, against that mark's area
_SPECK_INK = 2.0  # a dot that is this much darker than the figure is dirt
_SAME_PEN = 1.6  # two marks of one pen differ by less than this factor
_TOUCHING_GAP = 0.04
_GATHERINGS = 32  # a dotted line is gathered a few dots at a time

# A mark is a connected patch of ink. Its pixels are a stretch of one long list.
_PLACE = ("first", "end", "top", "bottom", "left", "right", "extent")
_NATURE = ("peak", "rim", "outer", "kept")  # its strongest ink, and its pixels on the picture's rim
_MARK = np.dtype((np.record, [(name, np.int64) for name in _PLACE + _NATURE]))


@compiled
def drawn_figure(grey: Bytes) -> tuple[Bytes, int]:
    """`figure_in` a clean drawing, in one call. The count is -1 if this is no such drawing."""
    ink = np.empty_like(grey)
    if is_pure(grey[0, 0]) and ink_on_flat(grey, ink):
        strong, clutter, fades = ink_levels(ink)
        if not fades:
            return figure_in(ink, strong, clutter)
    return ink, -1


@compiled
def ink_on_flat(grey: Bytes, ink: Bytes) -> bool:
    """If the ground is of one tone, fill in each pixel's distance from that tone."""
    rows, columns = grey.shape
    tones, rim = _tally(grey)
    darkest = lightest = ground = 0
    for level in range(255):
        darkest += tones[level] == 0
        lightest += tones[level] < tones[255]
        ground += 2 * rim[level] < rim[255]
    near = max(_LEAST_INK, min((lightest - darkest) // 8, _NEAR))
    least = _LEAST_PURE_GROUND if is_pure(ground) else _LEAST_GROUND
    if _share(rim, ground, near) < _FLAT_RIM or _share(tones, ground, near) < least:
        # Either the light is uneven, or this is a graphic that is cropped to its figure.
        blurred = _BLURRED_PIXELS / (_BLURRED_PIXELS + max(rows, columns))
        near = max(near, int(blurred * (lightest - darkest) / 4))
        dark, light = _share(tones, darkest, near), _share(tones, lightest, near)
        ground = darkest if dark > light * _LIGHT_GROUND_ODDS else lightest
        if dark + light < _TWO_TONES * (1 - blurred) or not is_pure(ground):
            return False
    tone = np.uint8(ground)
    for y in range(rows):
        for x in range(columns):
            ink[y, x] = max(grey[y, x], tone) - min(grey[y, x], tone)
    return True


@compiled(allocates=False)
def is_pure(level: int) -> bool:
    return level < _PURE or level > 255 - _PURE


@compiled
def ink_levels(ink: Bytes) -> tuple[int, int, bool]:
    """The level of the figure's ink, the level of what is not ink, and whether a stroke fades."""
    tones, rim = _tally(ink)
    longest = max(ink.shape[0], ink.shape[1])
    strongest = strong = ruling = 0
    for level in range(255):
        strongest += tones[level] < tones[255]
        # A speck may be darker than the figure, but is too small to set this level.
        strong += tones[255] - tones[level] > longest // 2
    faint = int(_RULING * strongest)
    for level in range(faint):
        ruling += rim[faint] - rim[level] >= _RULING_RIM_PIXELS
    # The level is tried a little below its top, where noise does not yet break a stroke up.
    while ruling and not _runs_through(ink, int(ruling / _RULING_MARGIN)):
        ruling = int(ruling / _RULING_MARGIN)
    clutter = int(max(_LEAST_INK, _RULING_MARGIN * ruling))
    low, high, enough = max(clutter, int(_PALEST * strong)), int(_PALE * strong), longest // 2
    some = tones[high] - tones[min(low, high)] > enough
    return strong, clutter, some and _has_pale(ink, low, high, enough)


@compiled
def figure_in(ink: Bytes, strong: int, clutter: int) -> tuple[Bytes, int]:
    """The figure alone, cropped, and how many marks there were. The map of ink is used up."""
    rows, columns = ink.shape
    pixels = np.empty(rows * columns, np.int64)
    marks = np.empty((rows + 1) // 2 * ((columns + 1) // 2), _MARK)
    marks = marks[: _trace(ink, max(clutter, int(_FAINT * strong)), marks, pixels)]
    top, bottom, left, right = _choose(marks, rows, columns)
    figure = np.empty((bottom - top, right - left), np.uint8)
    figure.fill(0)
    for mark in marks:
        if mark.kept:
            for index in range(mark.first, mark.end):
                y, x, level = _unpacked(pixels[index])
                figure[y - top, x - left] = level
    return figure, len(marks)


@compiled
def _tally(picture: Bytes) -> tuple[Array, Array]:
    """How many pixels are at or below each level, in the whole picture and round its rim."""
    rows, columns = picture.shape
    tones, rim = np.empty(256, np.int64), np.empty(256, np.int64)
    for level in range(256):
        tones[level] = rim[level] = 0
    corner, others = picture[0, 0], 0
    for y in range(rows):
        for x in range(columns):
            if picture[y, x] != corner:  # most are the same, and one counter would be slow
                tones[picture[y, x]] += 1
                others += 1
        rim[picture[y, 0]] += 1
        rim[picture[y, columns - 1]] += 1
    for x in range(columns):
        rim[picture[0, x]] += 1
        rim[picture[rows - 1, x]] += 1
    tones[corner] = rows * columns - others
    below = below_on_rim = 0
    for level in range(256):
        below, below_on_rim = below + tones[level], below_on_rim + rim[level]
        tones[level], rim[level] = below, below_on_rim
    return tones, rim


@compiled(allocates=False)
def _share(tally: Array, level: int, near: int) -> float:
    below = tally[level - near - 1] if level > near else 0
    return float((tally[min(level + near, 255)] - below) / tally[255])


@compiled(allocates=False)
def _runs_through(ink: Bytes, level: int) -> bool:
    """Whether ink above this level meets opposite edges, or many places, as one stroke does not."""
    top, bottom = _crossings(ink[0], level), _crossings(ink[-1], level)
    left, right = _crossings(ink[:, 0], level), _crossings(ink[:, -1], level)
    return top * bottom + left * right > 0 or top + bottom + left + right > _STROKE_ENDS


@compiled(allocates=False)
def _crossings(edge: Bytes, level: int) -> int:
    count = 0
    for at in range(len(edge)):
        count += edge[at] > level and (at == 0 or edge[at - 1] <= level)
    return count


@compiled(allocates=False)
def _has_pale(ink: Bytes, low: int, high: int, enough: int) -> bool:
    """Whether enough pixels lie between these levels, and are not the fringe of stronger ink."""
    (rows, columns), count = ink.shape, 0
    for y in range(rows):
        for x in range(columns):
            if ink[y, x] > low and ink[y, x] <= high and not _is_fringe(ink, y, x, high):
                count += 1
                if count > enough:
                    return True
    return False


@compiled(allocates=False)
def _is_fringe(ink: Bytes, y: int, x: int, level: int) -> bool:
    for v in range(max(y - _FRINGE_PIXELS, 0), min(y + _FRINGE_PIXELS + 1, ink.shape[0])):
        for u in range(max(x - _FRINGE_PIXELS, 0), min(x + _FRINGE_PIXELS + 1, ink.shape[1])):
            if ink[v, u] > level:
                return True
    return False


@compiled(allocates=False)
def _unpacked(pixel: int) -> tuple[int, int, int]:
    return pixel >> 32, (pixel >> 8) & 0xFFFFFF, pixel & 255


@compiled(allocates=False)
def _trace(ink: Bytes, threshold: int, marks: Array, pixels: Array) -> int:
    """Lift every mark off the map by flooding it. Returns how many there are."""
    rows, columns = ink.shape
    count = end = 0
    for row in range(rows):
        for column in range(columns):
            if ink[row, column] <= threshold:
                continue
            mark = marks[count]
            count += 1
            mark.first = done = end
            mark.top, mark.bottom, mark.left, mark.right = rows, 0, columns, 0
            mark.peak = mark.rim = mark.kept = 0
            y, x = row, column
            while True:
                for v in range(max(y - 1, 0), min(y + 2, rows)):
                    for u in range(max(x - 1, 0), min(x + 2, columns)):
                        if ink[v, u] > threshold:
                            pixels[end] = v << 32 | u << 8 | np.int64(ink[v, u])
                            ink[v, u] = 0
                            end += 1
                if done == end:
                    break
                y, x, level = _unpacked(pixels[done])
                done += 1
                mark.top, mark.bottom = min(mark.top, y), max(mark.bottom, y + 1)
                mark.left, mark.right = min(mark.left, x), max(mark.right, x + 1)
                mark.peak = max(mark.peak, level)
                mark.rim += (y == 0) | (x == 0) | (y == rows - 1) | (x == columns - 1)
            mark.end = end
            mark.extent = max(mark.bottom - mark.top, mark.right - mark.left)
    return count


@compiled(allocates=False)
def _choose(marks: Array, rows: int, columns: int) -> tuple[int, int, int, int]:
    """Keep the boldest mark and those that belong with it. Returns the box round them."""
    if len(marks) == 0:
        return 0, 0, 0, 0
    main, boldest = marks[0], 0.0
    for mark in marks:
        mark.outer = _is_outer(mark, rows, columns)
        boldness = mark.extent * mark.peak * (_OUTER_ODDS if mark.outer else 1.0)
        if boldness > boldest:
            main, boldest = mark, boldness
    top, bottom, left, right = main.top, main.bottom, main.left, main.right
    main.kept = 1
    for _ in range(_GATHERINGS):
        span = max(bottom - top, right - left)
        for mark in marks:
            down = max(top - mark.bottom, mark.top - bottom) / span
            across = max(left - mark.right, mark.left - right) / span
            if not mark.kept and _belongs(mark, main, max(down, across), min(down, across)):
                mark.kept = 1
                top, bottom = min(top, mark.top), max(bottom, mark.bottom)
                left, right = min(left, mark.left), max(right, mark.right)
        if span == max(bottom - top, right - left):
            break
    return top, bottom, left, right


@compiled(allocates=False)
def _is_outer(mark: Any, rows: int, columns: int) -> bool:
    """Whether a mark keeps to the edge of the picture, as a desk or a scanner's lid does."""
    longest = max(rows, columns)
    inward = min(mark.bottom / rows, 1 - mark.top / rows)
    inward = min(inward, min(mark.right / columns, 1 - mark.left / columns))
    thin = mark.end - mark.first < _LINING_DEPTH * longest * mark.rim
    lining = thin and mark.rim > _LINING_LENGTH * longest
    return bool(lining or inward < _BORDER - _FRINGE_PIXELS / longest)


@compiled(allocates=False)
def _belongs(mark: Any, main: Any, gap: float, offset: float) -> bool:
    """A further stroke or the dot of an i belongs. Distances are in spans of the figure."""
    stroke = mark.extent > _STROKE_LENGTH * main.extent
    sizeable = mark.end - mark.first > _DOT_AREA * (main.end - main.first)
    dot = sizeable and mark.peak < _SPECK_INK * main.peak and gap < _DOT_GAP
    if mark.peak < _FAINT * main.peak:
        return False
    if mark.outer and not main.outer:
        alike = 1 / _SAME_PEN < mark.peak / main.peak < _SAME_PEN
        return bool(dot and alike and offset < 0 and not (stroke and mark.rim))
    return bool(
        gap < _TOUCHING_GAP or (stroke and gap < _STROKE_GAP) or (dot and offset < _DOT_OFFSET)
    )
