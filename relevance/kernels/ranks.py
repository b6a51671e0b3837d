"""Mid-ranks, doubled so that they are whole: the n values of a column map into 0 .. 2n - 2."""

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel


def rank_type(rows: int) -> type:
    """The narrowest integers that hold the ranks: each halving doubles the lanes of an instruction."""
    return np.int16 if 2 * rows < 2**15 else np.int32


def fill_ranks(columns: NDArray, ranks: NDArray, tied: NDArray) -> None:
    """Write the ranks of each of `columns`, and whether it has ties."""
    pending = ~_rank_by_counting(columns, ranks, tied)
    if pending.any():
        orders = np.argsort(columns if pending.all() else columns[pending])
        _rank_by_order(columns, pending.nonzero()[0], orders, ranks, tied)


@helper
def _tally(column: NDArray, counts: NDArray) -> bool:
    """Count each value, if all are whole steps from the first, and fewer than n of them."""
    n = len(column)
    for value in column:
        step = value - column[0]
        if not (abs(step) < n and column[0] + int(step) == value):
            return False
        counts[int(step) + n] += 1
    return True


@kernel
def _rank_by_counting(columns: NDArray, ranks: NDArray, tied: NDArray) -> NDArray:
    """Rank the columns that need no sorting, such as counts and ranks, and say which they were."""
    p, n = columns.shape
    done = np.empty(p, np.bool_)
    counts = np.empty(2 * n, np.int32)
    for c in range(p):
        for value in range(2 * n):
            counts[value] = 0
        done[c] = _tally(columns[c], counts)
        if done[c]:
            below = commonest = 0
            for value in range(2 * n):
                count = counts[value]
                counts[value] = 2 * below + count - 1
                below, commonest = below + count, max(commonest, count)
            for i in range(n):
                ranks[c, i] = counts[int(columns[c, i] - columns[c, 0]) + n]
            tied[c] = commonest > 1
    return done


@kernel
def _rank_by_order(columns: NDArray, which: NDArray, orders: NDArray, ranks: NDArray, tied: NDArray) -> None:
    n = columns.shape[1]
    for position, c in enumerate(which):
        column, order = columns[c], orders[position]
        tied[c] = False
        start = 0
        for stop in range(1, n + 1):
            if stop < n and column[order[stop]] == column[order[start]]:
                tied[c] = True
                continue
            for i in range(start, stop):
                ranks[c, order[i]] = start + stop - 1
            start = stop
