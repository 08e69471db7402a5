"""Naming a file that was given in place of another kind."""

import re
from pathlib import Path

from marki.errors import MarkiError

_EXPORT = "Export its table as CSV"
_UNPACK = "Unpack it first"
_CONVERT = "Load it in Python, and save its arrays with numpy.savez"

# How a file begins, what it then is, and what to do with it. The first match counts.
_KINDS = (
    (rb"PK\x03\x04.*(xl/|Content_Types|opendocument)", "a workbook or Office document", _EXPORT),
    (rb"\xd0\xcf\x11\xe0", "an Excel workbook or Office document", _EXPORT),
    (rb"PK\x03\x04.*data\.pkl", "a PyTorch pickle, which marki never loads", _CONVERT),
    (rb"PK(\x03\x04|\x05\x06)", "a ZIP archive", _UNPACK),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar", "an archive", _UNPACK),
    (rb"\x80[\x02-\x05]", "a Python pickle, which marki never loads", _CONVERT),
    (rb"MATLAB \d", "a MATLAB file", _CONVERT),
    (rb"\x89HDF", "an HDF5 file", _CONVERT),
    (rb"PAR1\x15|ARROW1\0", "a Parquet or Arrow file", _EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb"\x93NUMPY", "a numpy array", "As DATA, its name must end in .npy"),
    (rb"\0\0[\x08-\x0e][\x01-\x04]", "an IDX file", "As DATA, name it like x-images-idx3-ubyte"),
    (rb"%PDF-", "a PDF document", "Export its pages as pictures, or its table as CSV"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", "Its name must end in .png, .jpg or .gif"),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file itself with git lfs pull"),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the raw file that it shows"),
    (rb"\s*<(\?xml|svg)", "an XML or SVG document", "Export it as CSV, or as a picture"),
    (rb'\s*(\{\s*"|\[\s*[\[{])', "a JSON file", _EXPORT),
    (rb"(?i)(\s|%[^\n]*\n)*@relation\s", "an ARFF file", _EXPORT),
)

_HEAD_BYTES = 16_384


def refuse_other_kinds(path: Path, expected: bytes | None = None) -> None:
    """Refuse a file of a known kind, unless it begins as `expected`. CSV is no known kind."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    for start, kind, remedy in () if expected and head.startswith(expected) else _KINDS:
        if re.match(start, head, re.DOTALL):
            raise MarkiError(f"{path} is {kind}. {remedy}.")
