"""How functions are compiled and cached."""

import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any, NoReturn

import numba
import numba.extending

# Their published types describe neither these options nor how an intrinsic is called.
njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic

# numba's cache watches a kernel's own file, but not those of its helpers. So its name covers them all.
_EDITION = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: at first use, without the GIL, and cached on disk."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return _refuse_to_interpret
    function.__qualname__ += f"_{_EDITION:x}"
    compiled = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=True)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled.enable_caching()
        compiled.compile = naming_cache_faults()(compiled.compile)
    return compiled


def _refuse_to_interpret(*_: object) -> NoReturn:
    raise OSError("NUMBA_DISABLE_JIT is set, but germane's loops run only when compiled: unset it.")


@contextmanager
def naming_cache_faults() -> Iterator[None]:
    """numba passes on whatever unpickling or writing its cache raises. Say where that is, and what to do."""
    try:
        yield
    except Exception as error:
        frames = [frame for frame, _ in walk_tb(error.__traceback__)]
        if not any(frame.f_globals.get("__name__") == "numba.core.caching" for frame in frames):
            raise
        owners: list[Any] = [frame.f_locals.get("self") for frame in frames]
        folder = [owner for owner in owners if numba.extending.is_jitted(owner)][-1].stats.cache_path
        fault, cure = "is damaged", "delete its .nbi and .nbc files"
        if isinstance(error, OSError):
            fault, cure = "cannot be used", "make it writable"
        raise OSError(
            f"The cache of compiled code in {folder} {fault} ({error}): {cure}, "
            "or set NUMBA_CACHE_DIR to another folder."
        ) from None


def is_ready(compiled: Any) -> bool:
    """Whether a kernel is in memory, or in the cache for this Python."""
    if compiled is _refuse_to_interpret:
        return True  # there is nothing to wait for
    folder, (major, minor) = compiled.stats.cache_path, sys.version_info[:2]
    pattern = f"*.{compiled.py_func.__qualname__}-*.py{major}{minor}*.nbc"
    return bool(compiled.signatures or (folder and any(Path(folder).glob(pattern))))


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, and so counts no references."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(function, error_model="numpy", forceinline=True, _nrt=False, **unwrapped)
