"""The squared difference in y between each point and its Euclidean nearest neighbours, averaged over ties.

A search widens ring by ring, and a lane is finished once its nearest point lies within the reach.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, full, lesser, load, most, store, where
from relevance.kernels.tree import TIE, Search, Tree, aim_at_lanes, aim_at_point, coordinate, gather

Nearest = tuple[Any, Any, Any]  # in each lane: the least distance, the rows at it, their squared differences


@helper
def _meet(nearest: Nearest, distance: Any, rows: float, squares: Any) -> Nearest:
    """Take in a point: a nearer one starts the sums again, and a tied one adds to them."""
    best, count, total = nearest
    stands, counts = best - best * TIE <= distance, distance <= best + best * TIE
    count = where(stands, count, 0) + where(counts, best * 0 + rows, 0)
    return lesser(best, distance), count, where(stands, total, 0) + where(counts, squares, 0)


@helper
def _ring(tree: Tree, search: Search, done: float, reach: float) -> tuple[int, float]:
    """Find the points within `reach` that a search within `done` did not."""
    count, beyond = gather(tree, search, reach)
    size = 0
    for i in range(count):
        distance = search.distance[i]
        search.found[np.uint64(size)], search.distance[np.uint64(size)] = search.found[i], distance
        size += distance > done + done * TIE
    return size, beyond


FAR = 1e300


@kernel
def squares_by_leaf(
    tree: Tree, search: Search, y: NDArray, spread: NDArray, first: int, out: NDArray
) -> None:
    """One subset, with the 16 points of a leaf in the lanes.

    Point i stands for `spread[0, i]` equal rows. `y[:, i]` is their mean, and `spread[1, i]` their sum of
    squares about it. Both arrays are in the tree's order, and fill the last leaf.
    """
    positions = np.arange(WIDTH * 1.0)
    reach, last = 0.0, tree.levels[0, 2] - 1
    for row in range(len(out)):
        leaf, start = (first + row) * tree.columns, (first + row) * WIDTH
        own = lesser(load(positions, 0) + start, last)
        nearest, done = (full(y, FAR), full(y, 0), full(y, 0)), -1.0
        aim_at_lanes(search, tree.corners, leaf)
        while done < most(nearest[0]):
            size, beyond = _ring(tree, search, done, reach)
            for i in range(size):
                point = np.int64(search.found[i])
                distance = squares = full(y, 0)
                for c in range(tree.columns):
                    step = load(tree.corners, leaf + c) - coordinate(tree, point, c)
                    distance += step * step
                distance = where(own == point, full(y, np.inf), distance)
                if tree.columns < 4 or bits(distance <= nearest[0] + nearest[0] * TIE):
                    for target in range(len(y)):
                        step = load(y[target], start) - y[target, point]
                        squares += step * step
                    nearest = _meet(
                        nearest, distance, spread[0, point], squares * spread[0, point] + spread[1, point]
                    )
            done, reach = reach, min(max(4 * reach, beyond), most(nearest[0]))
        store(out, row, nearest[2] / nearest[1])
        reach = min(1.3 * most(nearest[0]), 4 * done)


@helper
def _leaf_size(tree: Tree, point: int) -> float:
    """The squared distance to the fourth nearest point of the same leaf, or thereabouts."""
    distance = full(tree.corners, 0)
    for c in range(tree.columns):
        step = load(tree.corners, point // WIDTH * tree.columns + c) - coordinate(tree, point, c)
        distance += step * step
    return most(distance)


@helper
def _visit(search: Search, size: int, values: NDArray, y: NDArray, point: int, nearest: Nearest) -> Nearest:
    """Take in a ring of the base, for 16 candidates."""
    centre, limit = load(values, point), nearest[0] + nearest[0] * TIE
    for i in range(size):
        other = search.found[i]
        step = load(values, other) - centre
        distance = step * step + search.distance[i]
        if bits(distance <= limit) and other != point:
            square = 0.0
            for target in range(len(y)):
                square += (y[target, other] - y[target, point]) ** 2
            nearest = _meet(nearest, distance, 1.0, full(y, square))
            limit = nearest[0] + nearest[0] * TIE
    return nearest


@kernel
def squares_by_candidate(
    base: Tree, search: Search, y: NDArray, candidates: NDArray, first: int, stop: int
) -> NDArray:
    """Many subsets on one base, with 16 candidates in the lanes: the sum over some points, by group and lane.

    A candidate only adds to the distance in the base, so one search serves them all. The rings depend on the
    base alone, so that a candidate's sum does not depend on the others, even in its last digit.
    """
    groups = len(candidates)
    sums, state = np.zeros((groups, WIDTH)), np.empty((3, groups, WIDTH))
    growth = 6.0 ** (2 / (base.columns + 1))
    for point in range(first, stop):
        for group in range(groups):
            store(state[0], group, full(y, FAR))
        aim_at_point(search, base, point)
        done, reach, worst = -1.0, _leaf_size(base, point), FAR
        while done < worst:
            size, beyond = _ring(base, search, done, min(reach, worst))
            worst = 0.0
            for group in range(groups):
                nearest = load(state[0], group), load(state[1], group), load(state[2], group)
                if done < most(nearest[0]):
                    nearest = _visit(search, size, candidates[group], y, point, nearest)
                    for field in range(3):
                        store(state[field], group, nearest[field])
                    worst = max(worst, most(nearest[0]))
            done, reach = reach, max(growth * reach, beyond)
        for group in range(groups):
            store(sums, group, load(sums, group) + load(state[2], group) / load(state[1], group))
    return sums
