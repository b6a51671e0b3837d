"""The two ways in which a function is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numba.extending

# Their published types describe neither these options nor how an intrinsic is called.
njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: at first use, without the GIL, and cached on disk."""
    compiled = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=True)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled.enable_caching()
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, and so counts no references."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return njit(function, error_model="numpy", forceinline=True, _nrt=False, **unwrapped)
