"""The two ways in which a function is compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls: at first use, without the GIL, and cached on disk."""
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=True)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return compiled
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, and so counts no references."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return njit(error_model="numpy", **options)(function)
