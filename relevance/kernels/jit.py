"""How functions are compiled and cached."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from traceback import extract_tb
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
        compiled.compile = _naming_cache_faults(compiled.compile, compiled.stats.cache_path)
    return compiled


def _refuse_to_interpret(*_: object) -> NoReturn:
    raise OSError("NUMBA_DISABLE_JIT is set, but germane's loops run only when compiled: unset it.")


def _naming_cache_faults(
    load_or_compile: Callable[[object], object], folder: str
) -> Callable[[object], object]:
    """numba passes on whatever unpickling or writing its cache raises, and does not say where."""

    def guarded(signature: object) -> object:
        try:
            return load_or_compile(signature)
        except Exception as error:
            files = [Path(frame.filename).parts[-3:] for frame in extract_tb(error.__traceback__)]
            if ("numba", "core", "caching.py") not in files:
                raise
            fault, cure = (
                ("cannot be used", "make it writable")
                if isinstance(error, OSError)
                else ("is damaged", "delete its .nbi and .nbc files")
            )
            raise OSError(
                f"The cache of compiled code in {folder} {fault} ({error}): {cure}, "
                "or set NUMBA_CACHE_DIR to another folder."
            ) from None

    return guarded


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
