"""Any image file or array becomes an upright grey picture of a workable size."""

import io
import math
import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeGuard

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from marki import limits
from marki.common.arrays import Array, Bytes
from marki.errors import MarkiError

Picture = str | os.PathLike[str] | Image.Image | Array

DETAIL_PIXELS = 640
"""Pictures are reduced until their longer side is at most this."""

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "ICO", "TGA")
_SUFFIX = re.compile(
    r"\.(a?png|jpe?g|jpe|jfif|mpo|bmp|dib|gif|p[bgpnf]m|tiff?|webp|"
    r"avif|jp2|j2k|ico|tga|hei[cf]|hif)$",
    re.IGNORECASE,
)
_IN_MEMORY = (np.ndarray, Image.Image)
_UPRIGHT = {  # what undoes each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TOO_LARGE = f"it is over the limit of {limits.PICTURE_PIXELS:,} pixels. Scale it down"


def decode_picture(upload: bytes | IO[bytes], name: str = "the picture") -> Bytes:
    """The grey picture in an image file's bytes, ready for `photograph` or `prepare`."""
    with quiet_pillow():
        return decoded(upload if isinstance(upload, bytes) else upload.read(), name)


@contextmanager
def quiet_pillow() -> Iterator[None]:
    """Pillow warns of odd metadata, and of sizes that are within our own limit."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield


def several(pictures: Any) -> Any:
    """One file, Pillow image or array, given where several may be, stands for a list of one."""
    if isinstance(pictures, np.ndarray):
        is_one = pictures.ndim < 3  # three axes are a stack of grey pictures
        return [pictures] if is_one and pictures.dtype.kind in "buif" else pictures
    return [pictures] if isinstance(pictures, str | os.PathLike | Image.Image) else pictures


def is_picture(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def is_large(picture: Picture) -> bool:
    """Whether this is a file that takes a good while to decode."""
    if isinstance(picture, _IN_MEMORY):
        return False
    try:
        with Image.open(picture, formats=_FORMATS) as image:
            return image.width * image.height > 160**2
    except Exception:  # HEIC, or a bad file that will be named when its turn comes
        return True


def is_decoded(picture: Picture) -> TypeGuard[Bytes]:
    """Whether `decoded` would return this as it is: a short cut for large sets of small arrays."""
    if not isinstance(picture, np.ndarray) or picture.ndim != 2 or picture.dtype.char != "B":
        return False
    rows, columns = picture.shape
    return 0 < rows <= DETAIL_PIXELS and 0 < columns <= DETAIL_PIXELS and picture.flags.carray


def opened(picture: Picture) -> tuple[bytes | Image.Image | Array, object]:
    """What `decoded` takes: a file's bytes or the picture itself, and what to call it."""
    if isinstance(picture, _IN_MEMORY):
        return picture, "the picture"
    return _contents(picture), picture


def _contents(path: str | os.PathLike[str]) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise MarkiError(
            f"A picture is a path, a Pillow image or a numpy array, not {type(path).__name__}."
        )
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path is slow to make)
            if os.fstat(file.fileno()).st_size > limits.PICTURE_BYTES:
                raise MarkiError(f"{path} is over the limit of {limits.PICTURE_BYTES:,} bytes.")
            return file.readall()
    except IsADirectoryError:
        raise MarkiError(f"{path} is a folder. Name the pictures in it, as {path}/*.png.") from None
    except OSError as error:
        raise MarkiError(f"Cannot read {path}: {error.strerror}.") from None


def decoded(
    source: bytes | Image.Image | Array, name: object, detail: int = DETAIL_PIXELS
) -> Bytes:
    """The grey picture in a file's bytes, a Pillow image or an array."""
    return reduced(source, name, detail)[0]


def reduced(
    source: bytes | Image.Image | Array, name: object, detail: int
) -> tuple[Bytes, tuple[int, int]]:
    """`decoded`, and the width and height that the picture had, when upright."""
    try:
        if isinstance(source, np.ndarray):
            return _grey_array(source, detail), (source.shape[1], source.shape[0])
        image = _open(source) if isinstance(source, bytes) else source
        short, long = sorted(image.size)
        if image is not source and 1.5 * long > detail:
            # A JPEG can skip its colour, and decode straight to an eighth of its size.
            shrink = 1.5 * long / detail
            image.draft("L", (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
        grey = _grey(image, detail)
        return grey, (short, long) if grey.shape[0] > grey.shape[1] else (long, short)
    except UnidentifiedImageError:
        cause = "it is not a picture, or it is damaged. Save it as PNG or JPEG"
    except Image.DecompressionBombError:
        cause = _TOO_LARGE
    except MarkiError as error:
        cause = str(error)
    except Exception as error:  # decoders report damage under many types
        cause = f"{str(error).strip().rstrip('.')}. Save it again, or remove it"
    raise MarkiError(f"Cannot read {name}: {cause}.")


def _open(data: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        if data[4:8] != b"ftyp":
            raise
        try:
            import pillow_heif
        except ImportError:
            raise MarkiError('HEIC needs an extra: pip install "marki[heic]"') from None
        pillow_heif.register_heif_opener()
        image = Image.open(io.BytesIO(data), formats=["HEIF"])
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise MarkiError(_TOO_LARGE)
    image.decodermaxblock = len(data)  # in one piece, so that threads do not wait on each other
    return image


def _grey(image: Image.Image, detail: int) -> Bytes:
    image.load()
    if image.info and (turn := _turn_upright(image)) is not None:
        image = image.transpose(turn)
    if image.mode[0] in "IF":
        image = _deep(image)
    elif image.mode == "LAB":
        image = image.getchannel("L")
    elif image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        opaque = image.tobytes("raw", "A") == b"\xff" * (image.width * image.height)
        image = image.convert("L" if opaque else "LA")
    elif image.mode != "L":
        image = image.convert("L")
    if max(image.size) > detail:
        image = image.reduce(math.ceil(max(image.size) / detail))
    if image.mode == "LA":
        image = _backed(image)
    return np.ndarray((image.height, image.width), np.uint8, bytearray(image.tobytes()))


def _turn_upright(image: Image.Image) -> Image.Transpose | None:
    """From the orientation tag alone: `ImageOps.exif_transpose` fails on a fault in any other."""
    with suppress(SyntaxError, TypeError, ValueError, struct.error):  # unreadable, as if absent
        return _UPRIGHT.get(int(image.getexif().get(ExifTags.Base.Orientation, 1)))
    return None


def _deep(image: Image.Image) -> Image.Image:
    """More than 8 bits to a pixel, which Pillow's own conversion would clip to white."""
    values = np.asarray(image)
    grey = Image.fromarray(as_bytes(values))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def is_numbers(values: object) -> bool:
    return isinstance(values, np.ndarray) and values.size > 0 and values.dtype.kind in "buif"


def as_bytes(values: Array, white: float | None = None) -> Bytes:
    """Brightness of any depth as 0 to 255."""
    with np.errstate(all="ignore"):  # what is not a finite number is dark
        levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
        if white is None:
            levels -= min(levels.min(), 0)
            white = white_level(float(levels.max()))
        levels *= 255 / white
        return np.rint(levels.clip(0, 255, out=levels), out=levels).astype(np.uint8)


def white_level(brightest: float) -> float:
    """Files seldom say how many of their bits they use: take the usual depth that fits."""
    for white in (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**16 - 1):
        if white / 15.5 < brightest <= white * 1.05:  # filters overshoot a little
            return white
    return brightest if brightest > 0 else 1


def _backed(image: Image.Image) -> Image.Image:
    """Put a ground behind transparency; the colour of hidden pixels plays no part."""
    grey, alpha = image.split()
    cover = np.asarray(alpha)
    tones = np.array(grey.histogram(Image.fromarray(cover > cover.max() // 2))).cumsum()
    darkest, usual, lightest = np.searchsorted(tones, tones[-1] * np.array([0.002, 0.5, 0.998]))
    # A card with a drawing on it is its own ground. Bare ink needs the opposite tone.
    card = tones[-1] > image.width * image.height / 2 and lightest - darkest > 64
    ground = Image.new("L", image.size, int(usual) if card else 255 if usual < 128 else 0)
    ground.paste(grey, mask=alpha)
    return ground


def _grey_array(values: Array, detail: int) -> Bytes:
    coloured = values.ndim == 3 and values.shape[2] <= 4
    if not (values.ndim == 2 or coloured) or not is_numbers(values):
        raise MarkiError(
            "a picture is an array of numbers, (rows, columns) or (rows, columns, channels), "
            f"not {values.dtype} {values.shape}"
        )
    if values.dtype != np.uint8:
        values = as_bytes(values)
    if coloured and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim == 3 or max(values.shape) > detail:
        return _grey(Image.fromarray(values), detail)
    return values if values.flags.carray else values.copy()  # one array type, one compilation


def thumbnail(grey: Bytes, side: int = 64) -> Bytes:
    """The picture on a square mount of its own tone."""
    mount = Image.new("L", (side, side), int(np.median(grey[::4, ::4])))
    height, width = (max(1, round(side * n / max(grey.shape))) for n in grey.shape)
    small = Image.fromarray(grey).resize((width, height), Image.Resampling.BOX)
    mount.paste(small, ((side - width) // 2, (side - height) // 2))
    return np.array(mount)
