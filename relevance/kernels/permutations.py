"""Variant 1 for one column against y when neither has ties, which needs no tree.

With the rows in the order of y, a row t places away is t ranks away in y. Sixteen rows in the lanes meet
their neighbours at each offset in one load, and the counts in the margins are arithmetic.
"""

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, full, gap, greater, load, most, store
from relevance.kernels.radius import count_within, whole_box
from relevance.kernels.terms import Counts, cube_term


@helper
def _slide(line: NDArray, start: int, done: int, reach: int, distances: NDArray) -> None:
    """Extend the list of distances from the offsets up to `done` to those up to `reach`."""
    centre, offset = load(line, start), full(line, done)
    for t in range(done + 1, reach + 1):
        offset += 1
        store(distances, 2 * t - 1, greater(gap(load(line, start - t), centre), offset))
        store(distances, 2 * t, greater(gap(load(line, start + t), centre), offset))


@helper
def _margin(rank: int, radius: int, n: int) -> Counts:
    below, above = rank, n - 1 - rank
    return 1 + min(below, radius - 1) + min(above, radius - 1), 1 + min(below, radius) + min(above, radius)


@helper
def _total(line: NDArray, k: int, psi: NDArray, distances: NDArray, boxes: NDArray) -> int:
    n = len(psi) - 1
    total, reach = n * psi[n], k
    for first in range(0, n, WIDTH):
        start = n + min(first, max(n - WIDTH, 0))  # the last lanes step back to stay on real rows
        ks = full(line, k) * (load(line, start) < n)
        done = 0
        while True:
            _slide(line, start, np.int64(done), reach, distances)
            reached = count_within(distances, 2 * reach + 1, full(line, reach))
            if not bits(reached <= ks):
                break
            done, reach = reach, min(reach + reach // 4 + 1, n - 1)
        radius, inside, closed = whole_box(distances, 2 * reach + 1, ks, np.float64(reach), reached)
        store(boxes, 0, radius)
        store(boxes, 1, inside)
        store(boxes, 2, closed)
        for row in range(first, min(first + WIDTH, n)):
            lane = np.uint64(row + n - start)
            r, joint = np.int64(boxes[0, lane]), (np.int64(boxes[1, lane]), np.int64(boxes[2, lane]))
            total += cube_term(psi, k, joint, _margin(np.int64(line[n + row]), r, n), _margin(row, r, n))
        reach = min(most(radius) + most(radius) // 8, n - 1)
    return total


@kernel
def permutation_totals(ranks: NDArray, which: NDArray, y: NDArray, k: int, psi: NDArray) -> NDArray:
    """The sum of the terms for each of `which` columns. `ranks` and `y` are doubled ranks."""
    n = len(y)
    totals = np.empty(len(which), np.int64)
    line = np.empty(3 * n + WIDTH, y.dtype)
    for i in range(len(line)):
        line[i] = 2 * n  # out of reach of every rank
    distances, boxes = np.empty((2 * n, WIDTH), y.dtype), np.empty((3, WIDTH), y.dtype)
    store(distances, 0, full(y, 0))
    for i in range(len(which)):
        for row in range(n):
            line[np.uint64(n + (y[row] >> 1))] = ranks[which[i], row] >> 1
        totals[i] = _total(line, k, psi, distances, boxes)
    return totals
