"""The squared difference in y between each row and its Euclidean nearest neighbours, averaged over ties.

These kernels take one subset. Equal rows have been merged: point i stands for `spread[0, i]` rows, whose
targets have the mean `y[:, i]` and the sum of squares `spread[1, i]` about it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, full, lesser, load, most, store, where
from relevance.kernels.tree import POINTS, TIE, Search, Tree, aim_at_lanes, gather, squared_distances

FAR = 1e300


@helper
def _list_near(
    tree: Tree, search: Search, count: int, leaf: int, own: Any, distances: NDArray
) -> tuple[int, Any]:
    """List the points found that may be nearest in some lane, and return the least distance in each."""
    size, best = 0, full(distances, FAR)
    for i in range(count):
        point = np.int64(search.found[i])
        distance = where(own == point, full(distances, np.inf), squared_distances(tree, leaf, point))
        store(distances, size, distance)
        search.found[np.uint64(size)] = point
        size += bits(distance <= best + best * TIE) != 0
        best = lesser(best, distance)
    return size, best


@helper
def _mean_square(
    search: Search, size: int, distances: NDArray, best: Any, y: NDArray, spread: NDArray, leaf: int
) -> Any:
    rows = total = full(y, 0)
    for i in range(size):
        point, nearest = search.found[i], load(distances, i) <= best + best * TIE
        weight, squares = full(y, spread[0, point]), full(y, spread[1, point])
        for target in range(len(y)):
            step = load(y[target], leaf * WIDTH) - y[target, point]
            squares += step * step * weight
        rows, total = rows + where(nearest, weight, 0), total + where(nearest, squares, 0)
    return total / rows


@kernel
def squares_by_leaf(
    tree: Tree, search: Search, y: NDArray, spread: NDArray, first: int, out: NDArray
) -> None:
    """With a leaf's 16 points in the lanes. The search widens until each has its nearest within reach.

    `y` and `spread` are in the tree's order, and fill the last leaf.
    """
    distances = np.empty((len(search.found), WIDTH))
    lanes, reach, last = np.arange(WIDTH * 1.0), 0.0, tree.levels[0, 2] - 1
    for leaf in range(first, first + len(out)):
        own = lesser(load(lanes, 0) + leaf * WIDTH, last)
        aim_at_lanes(search, tree.corners, leaf * tree.columns)
        while True:
            count, beyond = gather(tree, search, reach, POINTS)
            size, best = _list_near(tree, search, count, leaf, own, distances)
            if most(best) <= reach:
                break
            reach = min(most(best), max(4 * reach, beyond))
        store(out, leaf - first, _mean_square(search, size, distances, best, y, spread, leaf))
        reach = min((1 + 1.5 / tree.columns) * most(best), 2 * reach)


@kernel
def merge(codes: NDArray, y: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Merge the rows of each code, in rising order, into a point: one of its rows, its y and its spread."""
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


@helper
def _squares_on_a_line(x: NDArray, member: NDArray, y: NDArray, spread: NDArray) -> float:
    """The sum over the other rows, for points in the order of x: the nearest is next in line."""
    total = 0.0
    for point in range(len(member)):
        if spread[0, point] == 1:
            centre = x[member[point]]
            before = point - 1 if point else point + 1
            after = point + 1 if point + 1 < len(member) else before
            limit = min(abs(x[member[before]] - centre), abs(x[member[after]] - centre)) * (1 + TIE / 2)
            rows = squares = 0.0
            for other in (before, after):
                square = spread[1, other]
                for target in range(len(y)):
                    square += spread[0, other] * (y[target, other] - y[target, point]) ** 2
                counts = np.float64(abs(x[member[other]] - centre) <= limit)
                rows, squares = rows + counts * spread[0, other], squares + counts * square
            total += squares / rows
    return total


@kernel
def squares_by_column(columns: NDArray, ranks: NDArray, y: NDArray) -> NDArray:
    """The sum over all rows for each of some columns, alone."""
    totals = np.empty(len(columns))
    for c in range(len(columns)):
        member, means, spread = merge(ranks[c], y)
        totals[c] = squares_within(spread) + _squares_on_a_line(columns[c], member, means, spread)
    return totals
