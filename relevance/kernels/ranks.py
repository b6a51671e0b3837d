"""Mid-ranks, doubled so that they are whole: the n values of a column map into 0 .. 2n - 2."""

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel


def rank_type(rows: int) -> type:
    """The narrowest integers that hold the ranks: each halving doubles the lanes of an instruction."""
    return np.int16 if 2 * rows < 2**15 else np.int32


def fill_ranks(columns: NDArray, ranks: NDArray, tied: NDArray) -> None:
    """Write the ranks of each of `columns`, and whether it has ties."""
    pending = _rank_by_counting(columns, ranks, tied)
    if len(pending):
        orders = argsort(columns if len(pending) == len(columns) else columns[pending])
        _rank_by_order(columns, pending, orders, ranks, tied)


def ranked(columns: NDArray) -> NDArray[np.int64]:
    """The ranks of some columns, wide enough to do arithmetic on."""
    ranks: NDArray = np.empty(columns.shape, rank_type(columns.shape[1]))
    fill_ranks(np.ascontiguousarray(columns, np.float64), ranks, np.empty(len(columns), bool))
    return ranks.astype(np.int64)


def cells(columns: NDArray) -> NDArray[np.int64]:
    """For each row, a code below 2n that it shares with the rows equal to it."""
    codes = columns[-1].astype(np.int64) if columns.dtype.kind == "i" else ranked(columns[-1:])[0]
    for c in range(len(columns) - 1):
        if np.bincount(codes).max() == 1:
            break
        codes = ranked(codes * 2 * len(codes) + ranked(columns[c : c + 1]))[0]
    return codes


def argsort(lines: NDArray) -> NDArray[np.int64]:
    """`np.argsort` of each line, a few times sooner: numpy sorts values much faster than it sorts positions.

    So each value carries its position in its last bits, and the few that this puts out of order are mended.
    """
    keys = np.empty(lines.shape)
    orders, mask = keys.view(np.int64), (1 << lines.shape[1].bit_length()) - 1
    _pack(lines, keys, orders, mask)
    keys.sort()
    for line in _unpack(lines, orders, mask):
        orders[line] = np.argsort(lines[line])
    return orders


@kernel
def _pack(lines: NDArray, keys: NDArray, words: NDArray, mask: int) -> None:
    for line in range(len(lines)):
        for i in range(lines.shape[1]):
            keys[line, i] = lines[line, i] / 2 - lines[line, 0] / 2  # a shift would waste the leading bits
        for i in range(lines.shape[1]):
            words[line, i] = words[line, i] & ~mask | i


@helper
def _mend(values: NDArray, order: NDArray, mask: int) -> bool:
    """Insertion sort, given up if it would take more than linear time."""
    budget, largest = 4 * len(order), -np.inf
    for i in range(len(order)):
        row, place = order[i] & mask, i
        if values[row] < largest:
            while place and values[order[place - 1]] > values[row]:
                order[place] = order[place - 1]
                place, budget = place - 1, budget - 1
            if budget < 0:
                return False
        order[place], largest = row, max(largest, values[row])
    return True


@kernel
def _unpack(lines: NDArray, orders: NDArray, mask: int) -> NDArray:
    """Turn sorted keys into orders, and list the lines whose values were too close for that."""
    failed, count = np.empty(len(lines), np.int64), 0
    for line in range(len(lines)):
        failed[count] = line
        count += not _mend(lines[line], orders[line], mask)
    return failed[:count]


@helper
def _tally(column: NDArray, counts: NDArray) -> bool:
    """Count each value, if all are fewer than n whole steps from the first."""
    n = len(column)
    for value in range(2 * n):
        counts[value] = 0
    for value in column:
        step = value - column[0]
        if not (abs(step) < n and column[0] + int(step) == value):
            return False
        counts[np.uint64(int(step) + n)] += 1
    return True


@kernel
def _rank_by_counting(columns: NDArray, ranks: NDArray, tied: NDArray) -> NDArray:
    """Rank the columns that need no sorting, such as counts and ranks, and list the others."""
    p, n = columns.shape
    pending, left = np.empty(p, np.int64), 0
    counts = np.empty(2 * n, np.int32)
    for c in range(p):
        if not _tally(columns[c], counts):
            pending[left], left = c, left + 1
            continue
        below = commonest = 0
        for value in range(2 * n):
            count = counts[value]
            counts[value] = 2 * below + count - 1
            below, commonest = below + count, max(commonest, count)
        for i in range(n):
            ranks[c, i] = counts[np.uint64(int(columns[c, i] - columns[c, 0]) + n)]
        tied[c] = commonest > 1
    return pending[:left]


@kernel
def _rank_by_order(columns: NDArray, which: NDArray, orders: NDArray, ranks: NDArray, tied: NDArray) -> None:
    n = columns.shape[1]
    for position in range(len(which)):
        c, order, start = which[position], orders[position], 0
        tied[c] = False
        for stop in range(1, n + 1):
            if stop < n and columns[c, order[stop]] == columns[c, order[start]]:
                tied[c] = True
                continue
            ranks[c, order[start]] = start + stop - 1
            for i in range(start + 1, stop):
                ranks[c, order[i]] = start + stop - 1
            start = stop
