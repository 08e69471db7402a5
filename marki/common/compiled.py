"""The one decorator that owns numba's options."""

import contextlib
import functools
import hashlib
import inspect
import logging
import os
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
import platformdirs
from numba.core import caching, event, serialize
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_NumbaCache: Any = caching.FunctionCache
_NumbaFormat: Any = caching.CompileResultCacheImpl
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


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
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return np.errstate(all="ignore")(function)  # as machine code, which wraps in silence
        fastmath = {"reassoc", "contract", "nsz", "arcp"} if reorder_sums else False
        options: Any = _OPTIONS | {"nogil": True, "fastmath": fastmath, "_nrt": allocates}
        dispatcher = numba.njit(**options)(function)
        _cache(dispatcher, _cache_folder(Path(inspect.getfile(function)).parent))
        return cast(F, dispatcher)

    return decorate(function) if function else decorate


def inlined(function: F) -> F:
    """For a function that only compiled code calls: it costs no entry point and no cache file."""
    options = _OPTIONS | {"_nrt": False, "forceinline": True}
    register_jitable(**options)(function)
    return function


def substituted(function: F) -> F:
    """For one that returns part of an array, which only its caller may do without counting."""
    register_jitable(inline="always", _nrt=True)(function)
    return function


def lowest_bit(word: Any) -> Any:
    """The place of the lowest bit that is set. Compiled, it is one instruction."""
    return (int(word) & -int(word)).bit_length() - 1


@numba.extending.overload(lowest_bit, inline="always", strict=False)
def _compiled_lowest_bit(word: Any) -> Any:
    return lambda word: trailing_zeros(word)  # type: ignore[call-arg]


def bound(function: Callable[..., T], *arguments: Any) -> Callable[[int], T]:
    """A compiled function with all arguments but the last. Only one call pays for their types."""
    call: Any = None

    def call_with(last: int) -> T:
        nonlocal call
        if call:
            return cast(T, call(*arguments, last))
        result = function(*arguments, last)
        call = _entry_point(function) if len(getattr(function, "overloads", ())) == 1 else function
        return result

    return call_with


@functools.cache  # going through the overloads hashes every type, which takes a millisecond
def _entry_point(dispatcher: Any) -> Any:
    (only,) = dispatcher.overloads.values()
    return only.entry_point


@functools.cache
def _cache_folder(package: Path) -> Path:
    # numba misses edits to a callee in another file, so the whole package names the folder.
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for source in sorted(package.glob("*.py")):
        digest.update(source.read_bytes())
    root = Path(os.environ.get("MARKI_CACHE") or platformdirs.user_cache_dir("marki"))
    folder = root / f"{package.name}-{digest.hexdigest()[:16]}"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


class _Checksummed(_NumbaFormat):  # type: ignore[misc]
    """Damaged machine code would crash the process."""

    def reduce(self, cres: Any) -> Any:
        code = serialize.dumps(super().reduce(cres))
        return zlib.crc32(code), code

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        checksum, code = payload
        if zlib.crc32(code) != checksum:
            raise ValueError("the cached code is damaged")
        return super().rebuild(target_context, pickle.loads(code))


class _Cache(_NumbaCache):  # type: ignore[misc]
    """Whatever is wrong with the files, it only costs compiling again."""

    _impl_class = _Checksummed

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


def _cache(dispatcher: Any, folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        return
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher._cache = _Cache(dispatcher.py_func)
    finally:
        config.CACHE_DIR = theirs


class _Announcer(event.Listener):
    """Logs one line when compiling starts, so that a first run's wait is explained."""

    announced = False

    def on_start(self, event: Any) -> None:
        # Everyone's compiling is heard here, and a generated function has no module.
        module = str(event.data["dispatcher"].py_func.__module__)
        if not self.announced and module.startswith("marki."):
            self.announced = True
            logging.getLogger("marki").info("Compiling for this computer; later runs skip this.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
