"""The squared difference in y between each row and its Euclidean nearest neighbours, averaged over ties.

These kernels take one subset. Equal rows have been merged: point i stands for `spread[0, i]` rows, whose
targets have the mean `y[:, i]` and the sum of squares `spread[1, i]` about it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, full, lesser, load, most, store, where
from relevance.kernels.tree import TIE, Search, Tree, aim_at_lanes, gather, squared_distances

Nearest = tuple[Any, Any, Any]  # in each lane: the least distance, the rows at it, their squared differences
FAR = 1e300


@helper
def _meet(nearest: Nearest, distance: Any, y: NDArray, spread: NDArray, start: int, point: int) -> Nearest:
    """Take in a point: where it is nearer it starts the sums again, and where it ties it adds to them."""
    best, count, total = nearest
    rows, squares = full(y, spread[0, point]), full(y, spread[1, point])
    for target in range(len(y)):
        step = load(y[target], start) - y[target, point]
        squares += step * step * rows
    stands, counts = best - best * TIE <= distance, distance <= best + best * TIE
    count = where(stands, count, 0) + where(counts, rows, 0)
    return lesser(best, distance), count, where(stands, total, 0) + where(counts, squares, 0)


@kernel
def squares_by_leaf(
    tree: Tree, search: Search, y: NDArray, spread: NDArray, first: int, out: NDArray
) -> None:
    """With the 16 points of a leaf in the lanes. The search widens until each has its nearest within reach.

    `y` and `spread` are in the tree's order, and fill the last leaf.
    """
    lanes, reach, last = np.arange(WIDTH * 1.0), 0.0, tree.levels[0, 2] - 1
    for row in range(len(out)):
        leaf = first + row
        own = lesser(load(lanes, 0) + leaf * WIDTH, last)
        nearest, done = (full(y, FAR), full(y, 0), full(y, 0)), -1.0
        aim_at_lanes(search, tree.corners, leaf * tree.columns)
        while done < most(nearest[0]):
            count, beyond = gather(tree, search, reach, np.int64(0))
            for i in range(count):
                point = np.int64(search.found[i])
                if search.distance[i] > done + done * TIE:
                    distance = where(own == point, full(y, np.inf), squared_distances(tree, leaf, point))
                    if bits(distance <= nearest[0] + nearest[0] * TIE):
                        nearest = _meet(nearest, distance, y, spread, leaf * WIDTH, point)
            done, reach = reach, min(max(4 * reach, beyond), most(nearest[0]))
        store(out, row, nearest[2] / nearest[1])
        reach = min(1.3 * most(nearest[0]), 4 * done)


@kernel
def merge(codes: NDArray, y: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Merge the rows of each code into a point, in rising order of code: one of its rows, its y and its spread."""
    slot, points = np.zeros(codes.max() + 1, np.int32), 0
    for code in codes:
        slot[code] = 1
    for code in range(len(slot)):
        slot[code], points = points, points + slot[code]
    member, means, spread = np.empty(points, np.int32), np.zeros((len(y), points)), np.zeros((2, points))
    for row in range(len(codes)):
        point = slot[codes[row]]
        member[point] = row
        spread[0, point] += 1
        for target in range(len(y)):  # Welford's update
            step = y[target, row] - means[target, point]
            means[target, point] += step / spread[0, point]
            spread[1, point] += step * (y[target, row] - means[target, point])
    return member, means, spread


@kernel
def squares_within(spread: NDArray) -> float:
    """The sum over the rows that have equals, which are each other's neighbours."""
    total = 0.0
    for point in range(spread.shape[1]):
        if spread[0, point] > 1:
            total += 2 * spread[1, point] * spread[0, point] / (spread[0, point] - 1)
    return total


@kernel
def squares_on_a_line(x: NDArray, y: NDArray, spread: NDArray) -> float:
    """The sum over the other rows, for one sorted column: the nearest point is the one before or the one after."""
    total = 0.0
    for point in range(len(x)):
        if spread[0, point] == 1:
            before = point - 1 if point else point + 1
            after = point + 1 if point + 1 < len(x) else before
            limit = min(abs(x[before] - x[point]), abs(x[after] - x[point])) * (1 + TIE / 2)
            rows = squares = 0.0
            for other in (before, after):
                square = spread[1, other]
                for target in range(len(y)):
                    square += spread[0, other] * (y[target, other] - y[target, point]) ** 2
                counts = np.float64(abs(x[other] - x[point]) <= limit)
                rows, squares = rows + counts * spread[0, other], squares + counts * square
            total += squares / rows
    return total
