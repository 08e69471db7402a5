"""The one decorator that owns numba's options."""

import contextlib
import functools
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, reorder_sums: bool = False, allocates: bool = True) -> Callable[[F], F]: ...
def compiled(
    function: F | None = None, /, *, reorder_sums: bool = False, allocates: bool = True
) -> F | Callable[[F], F]:
    """Compile on first call, release the GIL, and keep the machine code for next time.

    `reorder_sums` lets floating-point sums vectorise; the hardware never uses it.
    `allocates=False` drops reference counting from a function that creates no array.
    """

    def decorate(function: F) -> F:
        dispatcher = numba.njit(
            nogil=True,
            error_model="numpy",
            fastmath={"reassoc", "contract", "nsz", "arcp"} if reorder_sums else False,
            no_cfunc_wrapper=True,
            _nrt=allocates,
        )(function)
        _cache(dispatcher, _cache_folder(Path(inspect.getfile(function)).parent))
        return cast(F, dispatcher)

    return decorate(function) if function else decorate


@functools.cache
def _cache_folder(package: Path) -> Path:
    # numba misses edits to a callee in another file, so the whole package names the folder.
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for source in sorted(package.glob("*.py")):
        if b"marki.compiled" in (text := source.read_bytes()):
            digest.update(text)
    root = Path(os.environ.get("MARKI_CACHE") or platformdirs.user_cache_dir("marki"))
    folder = root / f"{package.name}-{digest.hexdigest()[:16]}"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _cache(dispatcher: Any, folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        return
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = theirs
