"""The box around each point that reaches its k-th neighbour in the max norm, and what the box holds.

A box is recorded by its sides, in an array indexed by side, field, row and lane. Sides 0 and 1 are those
in X and in y of the cube that variant 1 uses. Variant 2 adds sides 2 and 3, shrunk onto the neighbours.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, full, gap, greater, load, most, store, where
from relevance.kernels.radius import count_within, real_box, tally, whole_box
from relevance.kernels.tree import POINTS, TIE, Search, Tree, aim_at_lanes, aim_at_point, coordinate, gather

# The fields of a side: its radius; the rows in the box, strictly inside the side and up to it; the same
# counts in the side's own space, whatever the other one says.
RADIUS, INSIDE, CLOSED, MARGIN_INSIDE, MARGIN_CLOSED = range(5)
IN_X, IN_Y, JOINT = range(3)
TINY = 1e-308  # a reach above it can grow


def new_sides(variant: int, rows: int, dtype: Any) -> NDArray:
    return np.empty((2 * variant, 5, rows, WIDTH), dtype)


@helper
def _note(apart: NDArray, size: int, in_x: Any, in_y: Any, reach: float) -> int:
    """Add a point's distances to the list, if it is within reach in any lane."""
    joint, limit = greater(in_x, in_y), full(apart, reach)
    store(apart[IN_X], size, in_x)
    store(apart[IN_Y], size, in_y)
    store(apart[JOINT], size, joint)
    return size + (bits(joint <= limit + limit * TIE) != 0)


@helper
def _measure(apart: NDArray, size: int, k: Any, reach: float, sides: NDArray, row: int) -> float:
    """Record one row of boxes and return the largest radius, or -1 if some lane needs a wider reach."""
    reached = count_within(apart[JOINT], size, full(apart, reach))
    if bits(reached <= k):
        return -1.0
    if isinstance(apart[0, 0, 0], float):
        radius, inside, closed = real_box(apart[JOINT], size, k, reach)
    else:
        radius, inside, closed = whole_box(apart[JOINT], size, k, reach, reached)
    for side in range(len(sides)):
        extent = radius
        if side >= 2:
            extent, inside = _shrink(apart[side - 2], apart[JOINT], size, radius)
        store(sides[side, RADIUS], row, extent)
        store(sides[side, INSIDE], row, inside)
        store(sides[side, CLOSED], row, closed)
    return np.float64(most(radius))


@helper
def _shrink(apart: NDArray, joint: NDArray, size: int, radius: Any) -> tuple[Any, Any]:
    """How far the neighbours extend in one space, and how many lie strictly inside that."""
    extent = inside = full(apart, 0)
    limit = radius + radius * TIE
    for i in range(size):
        extent = greater(extent, where(load(joint, i) <= limit, load(apart, i), 0))
    for i in range(size):
        inside += (load(joint, i) <= limit) & (load(apart, i) < extent - extent * TIE)
    return extent, inside


@helper
def apart_from(points: NDArray, first: int, tree: Tree, point: int, start: int, stop: int) -> Any:
    """The distances, over some columns, from a point of the tree to 16 others."""
    distance = full(points, 0)
    for c in range(start, stop):
        distance = greater(distance, gap(load(points, first + c), coordinate(tree, point, c)))
    return distance


@helper
def _next_reach(tree: Tree, reach: float, radius: float) -> float:
    """Rows that follow each other in the tree have much the same radius."""
    return min(1.15 * radius if radius else reach / 2, tree.span)


@helper
def _wider(tree: Tree, reach: float, beyond: float) -> float:
    return min(max((1 + 1 / (1 + tree.columns)) * reach, beyond), tree.span)


@helper
def _repeats(tree: Tree, leaf: int) -> bool:
    """Whether a leaf holds the same points as the one before it, as happens in discrete data."""
    for row in range(leaf * tree.columns, (leaf + 1) * tree.columns):
        if bits(load(tree.corners, row) == load(tree.corners, row - tree.columns)) != 2**WIDTH - 1:
            return False
    return True


@helper
def _copy_boxes(sides: NDArray, source: int, row: int) -> None:
    for side in range(len(sides)):
        for field in (RADIUS, INSIDE, CLOSED):
            store(sides[side, field], row, load(sides[side, field], source))


@helper
def _list_for_leaf(
    tree: Tree, search: Search, count: int, leaf: int, split: int, reach: float, apart: NDArray
) -> Any:
    size = np.int64(0)
    for i in range(count):
        point = np.int64(search.found[i])
        in_x = apart_from(tree.corners, leaf, tree, point, np.int64(0), split)
        in_y = apart_from(tree.corners, leaf, tree, point, split, tree.columns)
        size = _note(apart, size, in_x, in_y, reach)
    return size


@kernel
def boxes_by_leaf(tree: Tree, search: Search, split: int, ks: NDArray, first: int, sides: NDArray) -> None:
    """One subset, with the 16 points of a leaf in the lanes. X is the tree's columns before `split`."""
    apart = np.empty((3, len(search.found), WIDTH), sides.dtype)
    reach = 0.0
    for row in range(len(ks)):
        leaf, k = (first + row) * tree.columns, load(ks, row)
        if row and _repeats(tree, first + row):
            _copy_boxes(sides, row - 1, row)
            continue
        aim_at_lanes(search, tree.corners, leaf)
        while True:
            count, beyond = gather(tree, search, reach, POINTS)
            size = _list_for_leaf(tree, search, count, leaf, split, reach, apart)
            radius = _measure(apart, size, k, reach, sides, row)
            if radius >= 0:
                break
            reach = _wider(tree, reach, beyond)
        reach = _next_reach(tree, reach, radius)


@helper
def _near_in_y(search: Search, count: int, y: NDArray, point: int, reach: float, near: NDArray) -> int:
    """List those of the rows found that are also within reach in y."""
    size = 0
    for i in range(count):
        near[np.uint64(size)] = i
        size += abs(y[search.found[i]] - y[point]) <= reach * (1 + TIE)
    return size


@helper
def _in_x(search: Search, i: int, candidates: NDArray, centre: Any) -> Any:
    """In the max norm a candidate can only lengthen the distance in the base."""
    return greater(gap(load(candidates, search.found[i]), centre), search.distance[i])


@helper
def _list_for_candidates(
    search: Search, near: NDArray, candidates: NDArray, y: NDArray, point: int, reach: float, apart: NDArray
) -> Any:
    size, centre = np.int64(0), load(candidates, point)
    for j in range(len(near)):
        in_y = full(y, abs(y[search.found[near[j]]] - y[point]))
        size = _note(apart, size, _in_x(search, np.int64(near[j]), candidates, centre), in_y, reach)
    return size


@helper
def _count_in_x(
    search: Search, count: int, candidates: NDArray, centre: Any, side: NDArray, row: int
) -> None:
    inside = closed = full(side, 0)
    radius = load(side[RADIUS], row)
    for i in range(count):
        inside, closed = tally(inside, closed, _in_x(search, i, candidates, centre), radius)
    store(side[MARGIN_INSIDE], row, inside)
    store(side[MARGIN_CLOSED], row, closed)


@kernel
def boxes_by_candidate(
    base: Tree, search: Search, y: NDArray, candidates: NDArray, k: int, first: int, sides: NDArray
) -> None:
    """Many subsets on one base, with 16 candidates in the lanes. It also counts the margins in X.

    Whatever lies within reach with a candidate lies within reach in the base, so one search serves them all.
    `y` and `candidates` (by group, point and lane) are in the tree's order. `sides` is by point, then group.
    """
    apart = np.empty((3, len(search.found), WIDTH), sides.dtype)
    near = np.empty(len(search.found), np.uint32)
    ks, groups = full(sides, k), len(candidates)
    reach = base.span / len(y)
    for offset in range(sides.shape[2] // groups):
        point, group, largest = first + offset, 0, 0.0
        aim_at_point(search, base, point)
        while group < groups:
            count, beyond = gather(base, search, reach, POINTS)
            close = _near_in_y(search, count, y, point, reach, near)
            while group < groups:
                values, row = candidates[group], offset * groups + group
                size = _list_for_candidates(search, near[:close], values, y, point, reach, apart)
                radius = _measure(apart, size, ks, reach, sides, row)
                if radius < 0:
                    reach = _wider(base, reach, beyond if count <= k else base.span * TIE + TINY)
                    break
                largest = max(largest, radius)
                for side in range(0, len(sides), 2):
                    _count_in_x(search, count, values, load(values, point), sides[side], row)
                group += 1
        reach = _next_reach(base, reach, largest)
