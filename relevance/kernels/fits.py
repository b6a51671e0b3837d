"""Least squares in the neighbourhoods of each point, for many sizes of neighbourhood in one pass."""

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.tree import TIE

SINGULAR = 1e-10
"""A column adds nothing to a fit if the columns before it leave less than this share of it."""


@helper
def _add(gram: NDArray, row: NDArray) -> None:
    for a in range(len(row)):
        for b in range(a + 1):
            gram[a, b] += row[a] * row[b]


@helper
def _varies(gram: NDArray) -> bool:
    """Whether the rows taken so far differ in X. Until they do, a neighbourhood has to widen."""
    squares = 0.0
    for c in range(1, len(gram) - 1):
        squares += gram[c, c]
    return squares > 0


@helper
def _adjusted_r2(gram: NDArray, work: NDArray) -> float:
    """From the lower triangle of the Gram matrix of (1, X, y), by eliminating one column after another."""
    size, rows = len(gram), gram[0, 0]
    for a in range(1, size):
        for b in range(1, a + 1):
            work[a, b] = gram[a, b] - gram[a, 0] * gram[b, 0] / rows
    total, freedom = work[-1, -1], rows - 1
    for c in range(1, size - 1):
        if work[c, c] > SINGULAR * gram[c, c]:
            freedom -= 1
            for a in range(c + 1, size):
                factor = work[a, c] / work[c, c]
                for b in range(c + 1, a + 1):
                    work[a, b] -= factor * work[b, c]
    if total <= 0 or freedom <= 0:
        return 0.0
    return 1 - max(work[-1, -1], 0.0) / total * (rows - 1) / freedom


@kernel
def distances_from(columns: NDArray, first: int, stop: int) -> NDArray:
    """Squared distances from some points to all. Each point is at -1 from itself, so that it sorts first."""
    out = np.zeros((stop - first, columns.shape[1]))
    for point in range(first, stop):
        distances = out[point - first]
        for c in range(len(columns)):
            column, centre = columns[c], columns[c, point]
            for other in range(len(column)):
                distances[other] += (column[other] - centre) ** 2
        distances[point] = -1
    return out


@kernel
def local_fits(table: NDArray, distances: NDArray, orders: NDArray, ks: NDArray) -> NDArray:
    """For each of the rising `ks`, the sum over some points of the adjusted R² among their neighbours.

    `table` has the rows of (X, y). Each neighbourhood extends the one before, and so does its Gram matrix.
    Rows are taken relative to the nearest neighbour, so that what is locally constant is exactly 0.
    """
    n, size = len(table), table.shape[1] + 1
    sums, row = np.zeros(len(ks)), np.empty(size)
    gram, work = np.empty((size, size)), np.empty((size, size))
    row[0] = 1
    for point in range(len(orders)):
        order, taken = orders[point], 1
        gram.fill(0)
        for i, k in enumerate(ks):
            limit = distances[point, order[k]] * (1 + TIE)
            while taken < n:
                if distances[point, order[taken]] > limit:
                    if _varies(gram):
                        break
                    limit = distances[point, order[taken]] * (1 + TIE)
                for c in range(size - 1):
                    row[c + 1] = table[order[taken], c] - table[order[1], c]
                _add(gram, row)
                taken += 1
            sums[i] += _adjusted_r2(gram, work)
    return sums


@helper
def _add_stretch(gram: NDArray, x: NDArray, y: NDArray, start: int, stop: int, origin: int) -> None:
    sx = sy = sxx = sxy = syy = 0.0
    for i in range(start, stop):
        u, v = x[np.uint64(i)] - x[origin], y[np.uint64(i)] - y[origin]
        sx, sy, sxx, sxy, syy = sx + u, sy + v, sxx + u * u, sxy + u * v, syy + v * v
    gram[0, 0] += stop - start
    gram[1, 0], gram[1, 1] = gram[1, 0] + sx, gram[1, 1] + sxx
    gram[2, 0], gram[2, 1], gram[2, 2] = gram[2, 0] + sy, gram[2, 1] + sxy, gram[2, 2] + syy


@helper
def _gap(x: NDArray, point: int, other: int) -> float:
    return (x[other] - x[point]) ** 2 if 0 <= other < len(x) else np.inf


@kernel
def local_fits_on_line(x: NDArray, y: NDArray, first: int, stop: int, ks: NDArray) -> NDArray:
    """`local_fits` of some points, for one column `x` in rising order.

    A neighbourhood is then a stretch of rows, which slides along with its point, so no distances are sorted.
    """
    sums, starts = np.zeros(len(ks)), np.maximum(first - ks, 0)
    gram, work = np.empty((3, 3)), np.empty((3, 3))
    for point in range(first, stop):
        origin = point - 1 if _gap(x, point, point - 1) <= _gap(x, point, point + 1) else point + 1
        low, high = point, point + 1  # the rows taken, and the point itself
        gram.fill(0)
        for i, k in enumerate(ks):
            start = max(starts[i], point - k)
            while start < point and _gap(x, point, start + k + 1) < _gap(x, point, start):
                start += 1
            starts[i] = start
            limit = max(_gap(x, point, start), _gap(x, point, start + k))
            left, right = min(start, low), max(start + k + 1, high)
            while limit < np.inf:
                while _gap(x, point, left - 1) <= limit * (1 + TIE):
                    left -= 1
                while _gap(x, point, right) <= limit * (1 + TIE):
                    right += 1
                _add_stretch(gram, x, y, left, low, origin)
                _add_stretch(gram, x, y, high, right, origin)
                low, high = left, right
                if gram[1, 1] > 0:
                    break
                limit = min(_gap(x, point, left - 1), _gap(x, point, right))
            sums[i] += _adjusted_r2(gram, work)
    return sums
