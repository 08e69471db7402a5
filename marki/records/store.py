"""A folder of JSON and NPZ files, each written whole and read with a clear refusal."""

import contextlib
import io
import json
import shutil
import zipfile
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array

from marki.common.arrays import Array
from marki.common.files import replacing
from marki.errors import MarkiError
from marki.settings.loading import PAIR_FILES, read_scenario
from marki.settings.scenario import Scenario
from marki.settings.stored import to_toml

# What json, zipfile, numpy and our own checks raise when a file is not what it should be.
_DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, OverflowError, RecursionError),
    *(zipfile.BadZipFile, zlib.error, NotImplementedError),
)


def pair_files(scenario: Scenario) -> dict[str, Path]:
    named = {role: getattr(scenario.data, role) for role in PAIR_FILES}
    return {
        r: path
        for r, path in named.items()
        if path and path.name == PAIR_FILES[r] and path.exists()
    }


def with_own_pairs(scenario: Scenario, roles: Iterable[str]) -> Scenario:
    data = scenario.data.model_copy(update={role: Path(PAIR_FILES[role]) for role in roles})
    return scenario.model_copy(update={"data": data})


@dataclass
class Store:
    path: Path

    @cached_property
    def scenario(self) -> Scenario:
        """The settings that made what is in the folder."""
        with self._reading("scenario.toml") as path:
            path.stat()  # a missing file is damage, not the name of a bundled scenario
            return read_scenario(path)

    def write_scenario(self, scenario: Scenario, pairs: Mapping[str, Path]) -> None:
        for role, source in pairs.items():
            with replacing(self.path / PAIR_FILES[role]) as draft:
                shutil.copyfile(source, draft)
        self.write_text("scenario.toml", to_toml(with_own_pairs(scenario, pairs)))

    def write_text(self, name: str, text: str) -> None:
        with replacing(self.path / name) as draft:
            draft.write_text(text, encoding="utf-8")

    def write_bytes(self, name: str, content: bytes) -> None:
        with replacing(self.path / name) as draft:
            draft.write_bytes(content)

    def write_json(self, name: str, document: Any, *, indent: int | None = 2) -> None:
        """Any bytes in it become Base64."""
        text = json.dumps(document, indent=indent, default=lambda raw: b64encode(raw).decode())
        self.write_text(name, text + "\n")

    def write_arrays(self, name: str, arrays: Mapping[str, Array]) -> None:
        """An NPZ file. Only what shrinks well is deflated, since the rest is the slowest to try."""
        with (
            replacing(self.path / name) as draft,
            zipfile.ZipFile(draft, "w", compresslevel=1) as archive,
        ):
            for key, array in arrays.items():
                sample = np.ravel(array)[np.size(array) // 2 :][:4096].tobytes()
                shrinks = len(zlib.compress(sample, 1)) < len(sample) / 2
                archive.compression = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    write_array(member, np.asarray(array), allow_pickle=False)

    @contextlib.contextmanager
    def text(self, name: str) -> Iterator[str]:
        """Open a text file. Whatever goes wrong while making sense of it is called damage."""
        with self._reading(name) as path:
            yield path.read_text(encoding="utf-8-sig")

    @contextlib.contextmanager
    def arrays(self, name: str, only: str | None = None) -> Iterator[dict[str, Array]]:
        """The same for an NPZ file, or for `only` one of its arrays."""
        with self._reading(name) as path:
            with zipfile.ZipFile(path) as archive:
                # np.load would believe an array's header before zipfile has checked the sum.
                if any(member.flag_bits & 1 for member in archive.infolist()):
                    raise ValueError("it is encrypted")
                arrays = {
                    member.removesuffix(".npy"): read_array(io.BytesIO(archive.read(member)))
                    for member in ([f"{only}.npy"] if only else archive.namelist())
                }
            yield arrays

    def _reading(self, name: str) -> contextlib.AbstractContextManager[Path]:
        return _damage_refused(self.path / name)


@contextlib.contextmanager
def _damage_refused(path: Path) -> Iterator[Path]:
    try:
        yield path
    except MarkiError:
        raise
    except _DAMAGE as error:
        cause = "missing" if isinstance(error, FileNotFoundError) else f"damaged ({error})"
        raise MarkiError(
            f"{path} is {cause}. Restore it from a copy, or make the run again."
        ) from None
