"""Whether a first run lies ahead."""

from pathlib import Path

from relevance.kernels.permutations import permutation_totals


def is_compiled() -> bool:
    """Whether the kernel for one column against y is in memory or in numba's cache."""
    folder = permutation_totals.stats.cache_path
    cached = folder is not None and any(Path(folder).glob(f"*{permutation_totals.__name__}*.nbc"))
    return cached or bool(permutation_totals.signatures)
