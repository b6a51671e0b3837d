"""How functions are compiled and cached."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numba.extending

# Their published types describe neither these options nor how an intrinsic is called.
njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic

# numba's cache watches a kernel's own file, but not those of its helpers. So its name covers them all.
_EDITION = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: at first use, without the GIL, and cached on disk."""
    function.__qualname__ += f"_{_EDITION:x}"
    compiled = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=True)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled.enable_caching()
    return compiled


def is_ready(compiled: Any) -> bool:
    """Whether a kernel is in memory, or in the cache for this Python."""
    folder, (major, minor) = compiled.stats.cache_path, sys.version_info[:2]
    pattern = f"*.{compiled.py_func.__qualname__}-*.py{major}{minor}*.nbc"
    return bool(compiled.signatures or (folder and any(Path(folder).glob(pattern))))


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, and so counts no references."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(function, error_model="numpy", forceinline=True, _nrt=False, **unwrapped)
