"""A ZIP file is unpacked into a temporary folder, which lasts as long as its pictures do."""

import contextlib
import lzma
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from marki import limits
from marki.common.file_kinds import refuse_other_kinds
from marki.errors import MarkiError
from marki.stimuli.sources import Source

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)
"""What zipfile raises for a file that is not what it should be."""


class Unpacked:
    """`folder` has the archive's name, and messages speak of it as if it were the archive."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        temporary = Path(tempfile.mkdtemp(prefix="marki-"))
        remove = weakref.finalize(self, shutil.rmtree, temporary, ignore_errors=True)
        self.folder = temporary / archive.name
        try:
            _unpack(archive, self.folder)
        except BaseException:
            remove()
            raise

    def as_given(self, text: str) -> str:
        return text.replace(str(self.folder), str(self._archive))

    @contextlib.contextmanager
    def messages(self) -> Iterator[None]:
        try:
            yield
        except MarkiError as error:
            raise type(error)(self.as_given(str(error))) from None

    def kept_for(self, source: Source) -> Source:
        """A source from this folder, whose picture files will still be there when they are read."""
        if not isinstance(source.stimuli[0], str):
            return source
        return replace(source, stimuli=[_Member(self, file) for file in source.stimuli])


@dataclass(frozen=True, slots=True)
class _Member:
    """A path that opens the unpacked file, and prints as the place in the archive."""

    unpacked: Unpacked
    file: str

    def __fspath__(self) -> str:
        return self.file

    def __str__(self) -> str:
        return self.unpacked.as_given(self.file)


def _unpack(archive: Path, folder: Path) -> None:
    try:
        refuse_other_kinds(archive, b"PK")
        with zipfile.ZipFile(archive, metadata_encoding="utf-8") as opened:
            members = opened.infolist()
            # zipfile never gives more than a member's stated size, nor writes outside the folder.
            size = sum(member.file_size for member in members)
            if len(members) > limits.ZIP_FILES or size > limits.ZIP_BYTES:
                raise MarkiError(
                    f"{archive} holds {len(members):,} files of {size:,} bytes, and the limits are "
                    f"{limits.ZIP_FILES:,} and {limits.ZIP_BYTES:,}. Unpack what you need of it."
                )
            if any(member.flag_bits & 1 for member in members):
                raise MarkiError(f"{archive} has a password. Unpack it, and give the folder.")
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # as PowerShell writes them
            folder.mkdir()
            opened.extractall(folder, members)
            return
    except MarkiError:
        raise
    except UnicodeDecodeError:
        cause = "the names in it are not UTF-8. Unpack it, and give the folder"
    except NotImplementedError:
        cause = "its kind of compression is not supported. Unpack it, and give the folder"
    except ZIP_DAMAGE:
        cause = "it is not a ZIP file, or it is damaged or cut short. Fetch it again"
    except OSError as error:
        cause = error.strerror or "it is damaged. Fetch it again"
    raise MarkiError(f"Cannot unpack {archive}: {cause}.")
