"""Orders of the rows in which each run of 16 lies close together. They affect speed, never a result."""

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH


@helper
def _regroup(order: NDArray, keys: NDArray, starts: NDArray, out: NDArray) -> None:
    """A stable counting sort of `order` by the rows' keys, which are below `len(starts) - 1`."""
    for key in range(len(starts)):
        starts[key] = 0
    for key in keys:
        starts[key + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for row in order:
        out[starts[keys[row]]] = row
        starts[keys[row]] += 1


@kernel
def tiles(along: NDArray, across: NDArray, strips: int) -> NDArray:
    """For one or two columns of ranks, in linear time: strips of equal count, each sorted along itself.

    Each column breaks the other's ties. Alternate strips run backwards, so that the path has no jump.
    """
    n = len(along)
    height = -(-n // (strips * WIDTH)) * WIDTH
    order, spare, strip = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    starts = np.empty(2 * n + 1, np.int32)
    for row in range(n):
        order[row] = row
    _regroup(order, along, starts, spare)
    _regroup(spare, across, starts, order)
    for first in range(0, n, height):
        for position in range(first, min(first + height, n)):
            strip[order[position]] = first // height
    _regroup(order, along, starts, spare)
    _regroup(spare, strip, starts[: strips + 1], order)
    for first in range(height, n, 2 * height):
        last = min(first + height, n) - 1
        for i in range((last - first + 1) // 2):
            order[first + i], order[last - i] = order[last - i], order[first + i]
    return order


@helper
def _widest(columns: NDArray, order: NDArray, start: int, stop: int) -> int:
    """The column with the most spread over a sample of these rows."""
    best, best_spread = 0, -1.0
    step = (stop - start) // WIDTH
    for c in range(len(columns)):
        spread = 0.0
        for i in range(start + step, stop, step):
            spread += abs(columns[c, order[i]] - columns[c, order[i - step]])
        if spread > best_spread:
            best, best_spread = c, spread
    return best


@helper
def _partition(keys: NDArray, order: NDArray, start: int, stop: int, pivot: float, inclusive: bool) -> int:
    """Move the keys below the pivot to the front, without branches, and say where they end."""
    for i in range(start, stop):
        key, row = keys[i], order[i]
        keys[i], order[i] = keys[start], order[start]
        keys[start], order[start] = key, row
        start += (key < pivot) | (inclusive & (key == pivot))
    return start


@helper
def _select(keys: NDArray, order: NDArray, start: int, stop: int, middle: int) -> None:
    """Quickselect: leave the smallest keys before `middle`."""
    while start < middle < stop:
        a, b, c = keys[(3 * start + stop) // 4], keys[middle], keys[(start + 3 * stop) // 4]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = _partition(keys, order, start, stop, pivot, np.bool_(False))
        if cut == start:
            start = _partition(keys, order, start, stop, pivot, np.bool_(True))
        elif cut <= middle:
            start = cut
        else:
            stop = cut


@kernel
def halves(columns: NDArray) -> NDArray:
    """For any number of columns, the order of a k-d tree whose cells hold 16, 32, 64 ... rows."""
    n = columns.shape[1]
    order, keys = np.empty(n, np.int32), np.empty(n, columns.dtype)
    for row in range(n):
        order[row] = row
    half = WIDTH
    while 2 * half < n:
        half *= 2
    while half >= WIDTH:
        for start in range(0, n - half, 2 * half):
            stop = min(start + 2 * half, n)
            column = columns[_widest(columns, order, start, stop)]
            for i in range(start, stop):
                keys[i] = column[order[i]]
            _select(keys, order, start, stop, start + half)
        half //= 2
    return order
