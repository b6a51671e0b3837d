"""Whether a first run lies ahead."""

from relevance.kernels.jit import is_ready
from relevance.kernels.permutations import permutation_totals


def is_compiled() -> bool:
    """Whether the kernel for one column against y is in memory or in numba's cache."""
    return is_ready(permutation_totals)
