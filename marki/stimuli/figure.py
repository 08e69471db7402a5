"""Finding the figure among the marks on a ground."""

from typing import Any

import numpy as np

from marki.arrays import Array, Bytes
from marki.compiled import compiled

_FAINT = 0.3  # of the figure's ink: anything fainter is a smudge
_LEAST_INK = 3  # grey levels: anything less is rounding
ICON_PIXELS = 64  # a picture this small has no room for a desk or ruled lines

# A mark is a connected patch of ink. Its pixels are a stretch of one long list.
_PLACE = ("first", "end", "top", "bottom", "left", "right", "extent")
_NATURE = ("peak", "rim", "outer", "kept")  # its strongest ink, and its pixels on the picture's rim
_MARK = np.dtype([(name, np.int64) for name in _PLACE + _NATURE])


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
    icon = max(rows, columns) <= ICON_PIXELS
    near = max(_LEAST_INK, min((lightest - darkest) // 8, 255 if icon else 6))
    least = 0.15 if icon or _is_pure(ground) else 0.4  # any less, and it is a frame or a desk
    if _share(rim, ground, near) < 0.9 or _share(tones, ground, near) < least:
        # Either the light is uneven, or this is a graphic that is cropped to its figure.
        dark, light = _share(tones, darkest, near), _share(tones, lightest, near)
        ground = darkest if dark > light * (1 if icon else 1.5) else lightest
        if dark + light < (0.5 if icon else 0.85) or not (icon or _is_pure(ground)):
            return False
    for y in range(rows):
        for x in range(columns):
            ink[y, x] = abs(grey[y, x] - ground)
    return True


@compiled
def figure_in(ink: Bytes) -> Bytes:
    """The figure alone, cropped; empty if there is none. The map of ink is used up."""
    rows, columns = ink.shape
    pixels = np.empty(rows * columns, np.int64)
    marks = np.empty((rows + 1) // 2 * ((columns + 1) // 2), _MARK)
    marks = marks[: _trace(ink, _threshold(ink), marks, pixels)]
    top, bottom, left, right = _choose(marks, rows, columns)
    figure = np.empty((bottom - top, right - left), np.uint8)
    figure.fill(0)
    for mark in marks:
        if mark.kept:
            for index in range(mark.first, mark.end):
                y, x, level = _unpacked(pixels[index])
                figure[y - top, x - left] = level
    return figure


@compiled(allocates=False)
def _is_pure(level: int) -> bool:
    """Full black or white, which a camera seldom sees."""
    return level < 8 or level > 247


@compiled
def _tally(picture: Bytes) -> tuple[Array, Array]:
    """How many pixels are at or below each level, in the whole picture and round its rim."""
    rows, columns = picture.shape
    tones, rim = np.empty(256, np.int64), np.empty(256, np.int64)
    for level in range(256):
        tones[level] = rim[level] = 0
    for y in range(rows):
        for x in range(columns):
            tones[picture[y, x]] += 1
        rim[picture[y, 0]] += 1
        rim[picture[y, columns - 1]] += 1
    for x in range(columns):
        rim[picture[0, x]] += 1
        rim[picture[rows - 1, x]] += 1
    for level in range(1, 256):
        tones[level] += tones[level - 1]
        rim[level] += rim[level - 1]
    return tones, rim


@compiled(allocates=False)
def _share(tally: Array, level: int, near: int) -> float:
    below = tally[level - near - 1] if level > near else 0
    return float((tally[min(level + near, 255)] - below) / tally[255])


@compiled
def _threshold(ink: Bytes) -> int:
    """The level above which a pixel belongs to a mark."""
    tones, rim = _tally(ink)
    longest = max(ink.shape[0], ink.shape[1])
    strongest = strong = ruling = 0
    for level in range(255):
        strongest += tones[level] < tones[255]
        # A speck may be darker than the figure, but is too small to set this level.
        strong += tones[255] - tones[level] > longest // 2
    if longest > ICON_PIXELS:
        # Ruled lines and the grain of a desk are faint, and run off the edge in many places.
        faint = 2 * strongest // 3
        for level in range(faint):
            ruling += rim[faint] - rim[level] >= 10
    return int(max(_LEAST_INK, _FAINT * strong, 1.25 * ruling))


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
                            pixels[end] = v << 32 | u << 8 | ink[v, u]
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
        boldness = mark.extent * mark.peak * (0.01 if mark.outer else 1.0)
        if boldness > boldest:
            main, boldest = mark, boldness
    top, bottom, left, right = main.top, main.bottom, main.left, main.right
    main.kept = 1
    for _ in range(32):  # a dotted line is gathered a few dots at a time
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
    lining = mark.rim > 0.3 * longest and mark.end - mark.first < 0.15 * longest * mark.rim
    return bool(longest > ICON_PIXELS and (lining or inward < 0.12))


@compiled(allocates=False)
def _belongs(mark: Any, main: Any, gap: float, offset: float) -> bool:
    """A further stroke or the dot of an i belongs. Distances are in spans of the figure."""
    stroke = mark.extent > 0.3 * main.extent
    dot = mark.end - mark.first > 0.03 * (main.end - main.first) and mark.peak < 2 * main.peak
    if mark.peak < _FAINT * main.peak:
        return False
    if mark.outer and not main.outer:
        alike = 0.6 < mark.peak / main.peak < 1.6
        return bool(dot and alike and gap < 1 and offset < 0 and not (stroke and mark.rim))
    return bool(gap < 0.04 or (stroke and gap < 3) or (dot and gap < 1 and offset < 0.15))
