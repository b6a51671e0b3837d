"""Types and small operations on arrays. The rows of the table lie along the last axis."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Array = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Subset = tuple[int, ...]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """A loop compiled at first use, without the GIL, and cached on disk. Its sums may be reordered."""
    loop: Any = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)
    with suppress(RuntimeError, AttributeError):  # no folder for the cache can be written; numba is off
        loop.enable_caching()
    return cast(Function, loop)


def mean_square(values: Array) -> Array:
    return np.vecdot(values, values) / values.shape[-1]


@compiled
def _standardise(stack: Array) -> None:
    for values in stack:
        first, largest, total, squares = values[0] / 2, 1e-300, 0.0, 0.0
        for i in range(len(values)):
            values[i] = values[i] / 2 - first
            largest = max(largest, abs(values[i]))
        for i in range(len(values)):
            values[i] /= largest
            total += values[i]
        for i in range(len(values)):
            values[i] -= total / len(values)
            squares += values[i] ** 2
        spread = np.sqrt(max(squares / len(values), 1e-300))
        for i in range(len(values)):
            values[i] /= spread


def standardised(values: Array) -> Array:
    """Mean 0 and variance 1, whatever the magnitude; 0 for a constant."""
    out = np.array(values, float, order="C")
    _standardise(out.reshape(-1, out.shape[-1]))
    return out


@compiled
def fill_quantiles(values: Array, order: Indices, out: Array) -> int:
    """Write the mid-rank of each value in `order`, as a share of their number. Returns how many differ."""
    n, start, distinct = len(order), 0, 0
    while start < n:
        end = start + 1
        while end < n and values[order[end]] == values[order[start]]:
            end += 1
        for i in range(start, end):
            out[order[i]] = (start + end) / (2 * n)
        start, distinct = end, distinct + 1
    return distinct


def quantiles(values: Array) -> Array:
    """The mid-rank of each value, as a share strictly between 0 and 1."""
    shares = np.empty(len(values))
    fill_quantiles(np.array(values, float), np.argsort(values), shares)
    return shares


def normal_scores(values: Array) -> Array:
    """Van der Waerden's scores, Φ⁻¹(quantile), standardised."""
    return standardised(ndtri(quantiles(values)))


def by_first_appearance(values: NDArray[Any]) -> Indices:
    """Codes from 0 for the distinct values, in the order in which they first appear."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def by_frequency(values: NDArray[Any]) -> Indices:
    """Codes from 0 for the distinct values: the commonest first, and equals in order of appearance."""
    _, first, codes, counts = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -counts)))[codes]


def stacked(values: NDArray[Any]) -> NDArray[Any]:
    """Vectors by rows, as compiled loops take them: in single precision if they are, and else in double."""
    kind = np.float32 if values.dtype == np.float32 else np.float64
    return np.ascontiguousarray(values, kind).reshape(-1, values.shape[-1])


@compiled
def _group_sums(values: Array, labels: NDArray[np.uint32], count: int) -> Array:
    """Four vectors side by side, since each addition must wait for the last to its label."""
    sums, last = np.zeros((len(values) + 3, count)), len(values) - 1
    for t in range(0, len(values), 4):
        a, b, c, d = values[t], values[min(t + 1, last)], values[min(t + 2, last)], values[min(t + 3, last)]
        w, x, y, z = sums[t], sums[t + 1], sums[t + 2], sums[t + 3]
        for i, label in enumerate(labels):
            w[label] += a[i]
            x[label] += b[i]
            y[label] += c[i]
            z[label] += d[i]
    return sums[: len(values)]


def group_sums(values: Array, labels: Indices) -> Array:
    """The sum of `values` over the rows of each label."""
    count = int(labels.max()) + 1
    return _group_sums(stacked(values), labels.astype(np.uint32), count).reshape(*values.shape[:-1], count)


def strongest(scores: NDArray[Any], count: int) -> Indices:
    """The flat places of the highest scores, in order of place."""
    if count >= scores.size:
        return np.arange(scores.size)
    return np.sort(np.argpartition(-scores, count - 1, axis=None)[:count])
