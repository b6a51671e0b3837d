"""The one neighbour search: a tree of bounding boxes, 16 to a node, each node tested in one go."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relevance.kernels import ordering
from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import (
    WIDTH,
    bits,
    full,
    greater,
    least,
    lesser,
    load,
    lowest_bit,
    most,
    store,
    where,
)
from relevance.kernels.ranks import argsort

TIE = 2.0**-36
"""Distances this close, relatively, are equal: rounding must not break a tie. On integers it casts to 0."""
POINTS, LEAVES = np.int64(0), np.int64(1)  # the two lowest levels


class Tree(NamedTuple):
    """Points, known by their position in the tree's order, under levels of boxes.

    Attributes:
        corners: Rows of 16 lanes. Each node has one row for each column. The leaves come first:
            coordinate c of point i is `corners[i // 16 * columns + c, i % 16]`.
        levels: From the points up: where the low corners begin, where the high ones do, and their number.
        columns: The number of coordinates.
        euclidean: Whether distances are squared Euclidean ones, or in the max norm.
        span: No distance exceeds this.
    """

    corners: NDArray
    levels: NDArray
    columns: int
    euclidean: bool
    span: float


class Search(NamedTuple):
    """One thread's room for searching: the box to search around, and what was found."""

    low: NDArray
    high: NDArray
    found: NDArray
    distance: NDArray
    parents: NDArray


def arrange(columns: NDArray) -> NDArray:
    """An order of the rows for a tree."""
    if columns.dtype.kind == "i" and len(columns) <= 2:
        strips = 1 if len(columns) == 1 else max(1, round((columns.shape[1] / WIDTH) ** 0.5))
        return ordering.tiles(columns[0], columns[-1], strips)
    return argsort(columns)[0].astype(np.int32) if len(columns) == 1 else ordering.halves(columns)


def plant(columns: NDArray, order: NDArray, *, euclidean: bool = False) -> Tree:
    """The tree over these columns, with the rows in that order."""
    d, size = columns.shape
    levels, used = [(0, 0, size)], -(-size // WIDTH) * d
    while size > WIDTH or len(levels) == 1:
        size = -(-size // WIDTH)
        rows = -(-size // WIDTH) * d
        levels.append((used, used + rows, size))
        used += 2 * rows
    corners, table = np.empty((used, WIDTH), columns.dtype), np.array(levels)
    span = _fill(columns, order, corners, table)
    return Tree(corners, table, d, euclidean, np.inf if euclidean else span)


@kernel
def _fill(columns: NDArray, order: NDArray, corners: NDArray, levels: NDArray) -> float:
    """Write points and boxes, repeating the last of each level to fill its node. Returns the widest range."""
    d, n = columns.shape
    span = 0.0
    for c in range(d):
        for i in range(-(-n // WIDTH) * WIDTH):
            corners[i // WIDTH * d + c, i % WIDTH] = columns[c, order[min(i, n - 1)]]
        for level in range(1, len(levels)):
            size = levels[level, 2]
            for i in range(-(-size // WIDTH) * WIDTH):
                child, row = min(i, size - 1) * d + c, i // WIDTH * d + c
                corners[levels[level, 0] + row, i % WIDTH] = least(
                    load(corners, levels[level - 1, 0] + child)
                )
                corners[levels[level, 1] + row, i % WIDTH] = most(load(corners, levels[level - 1, 1] + child))
        span = max(span, most(load(corners, levels[-1, 1] + c)) - least(load(corners, levels[-1, 0] + c)))
    return span


def search_cost(rows: int, columns: int, k: int) -> float:
    """Roughly the seconds that it takes to find every row's k neighbours in a tree."""
    visits = min(rows, (WIDTH + 2 * k) * 2.3 ** min(columns, 20))
    return rows * (5e-8 + 2e-10 * columns * visits)


def by_leaf(values: NDArray, order: NDArray) -> NDArray:
    """Values for each row, laid out as the leaves are: in order, with the last repeated to fill its leaf."""
    filled = np.concatenate([order, order[-1:].repeat(-len(order) % WIDTH)])
    return values.take(filled, axis=-1).reshape(*values.shape[:-1], -1, WIDTH)


def passes(candidates: Sequence[int]) -> list[Sequence[int]]:
    """Candidates cut into as many as share one search, which bounds the memory that they take."""
    return [candidates[i : i + 4 * WIDTH] for i in range(0, len(candidates), 4 * WIDTH)]


@kernel
def _interleave(columns: NDArray, which: NDArray, order: NDArray, out: NDArray) -> None:
    for lane in range(WIDTH):
        column = columns[which[min(lane, len(which) - 1)]]
        for point in range(len(order)):
            out[point, lane] = column[order[point]]


def in_lanes(columns: NDArray, which: Sequence[int], order: NDArray) -> NDArray:
    """Some columns side by side, by group, point and lane. The last is repeated to fill its group."""
    out = np.empty((-(-len(which) // WIDTH), len(order), WIDTH), columns.dtype)
    for group, lanes in enumerate(out):
        _interleave(columns, np.array(which[group * WIDTH : (group + 1) * WIDTH]), order, lanes)
    return out


def new_search(tree: Tree) -> Search:
    """Room for any search of this tree. Only the part that is used is ever touched."""
    room, dtype = tree.levels[0, 2] + WIDTH, tree.corners.dtype
    low, high = np.empty(tree.columns, dtype), np.empty(tree.columns, dtype)
    return Search(
        low, high, np.empty(room, np.uint32), np.empty(room, dtype), np.empty(room // WIDTH + 1, np.uint32)
    )


@helper
def coordinate(tree: Tree, point: int, column: int) -> Any:
    return tree.corners[np.uint64(point // WIDTH * tree.columns + column), np.uint64(point % WIDTH)]


@helper
def squared_distances(tree: Tree, leaf: int, point: int) -> Any:
    """From a point to the 16 points of a leaf."""
    total = full(tree.corners, 0)
    for c in range(tree.columns):
        step = load(tree.corners, leaf * tree.columns + c) - coordinate(tree, point, c)
        total += step * step
    return total


@helper
def aim_at_point(search: Search, tree: Tree, point: int) -> None:
    for c in range(tree.columns):
        search.low[c] = search.high[c] = coordinate(tree, point, c)


@helper
def aim_at_lanes(search: Search, points: NDArray, first: int) -> None:
    """Search around the box of 16 points, whose coordinates are the rows of `points` from `first` on."""
    for c in range(len(search.low)):
        search.low[c], search.high[c] = least(load(points, first + c)), most(load(points, first + c))


@helper
def _distances(tree: Tree, search: Search, level: int, node: int) -> Any:
    """From the box of the search to each of a node's 16 boxes. A point is a box whose corners meet."""
    total = full(tree.corners, 0)
    low, high = tree.levels[level, 0] + node * tree.columns, tree.levels[level, 1] + node * tree.columns
    for c in range(tree.columns):
        above = load(tree.corners, low + c) - search.high[c]
        apart = greater(above, full(tree.corners, search.low[c]) - load(tree.corners, high + c))
        total = total + greater(apart, 0) * apart if tree.euclidean else greater(total, apart)
    return total


@helper
def gather(tree: Tree, search: Search, reach: float, lowest: int) -> tuple[Any, float]:
    """Find the `POINTS` or the `LEAVES` within `reach` of the search's box, or tied with it.

    Returns how many there are, and a distance greater than `reach` below which there are no others.
    """
    limit = full(tree.corners, reach)
    limit += limit * TIE
    beyond = full(tree.corners, tree.span)
    search.found[0], count = 0, np.int64(1)
    for level in range(len(tree.levels) - 1, lowest - 1, -1):
        parents, count = count, np.int64(0)
        for i in range(parents):
            search.parents[i] = search.found[i]
        for i in range(parents):
            node = np.int64(search.parents[i])
            distance = _distances(tree, search, level, node)
            beyond = lesser(beyond, where(limit < distance, distance, beyond))
            count = _keep(search, count, node * WIDTH, distance, bits(distance <= limit))
        while count and search.found[count - 1] >= tree.levels[level, 2]:  # copies that fill the last node
            count -= 1
    return count, np.float64(least(beyond))


@helper
def _keep(search: Search, count: int, first: int, distance: Any, hits: int) -> int:
    """Append the lanes that were hit to what was found."""
    start = count
    store(search.distance, start, distance)
    while hits:
        lane = lowest_bit(hits)
        search.found[np.uint64(count)] = first + lane
        search.distance[np.uint64(count)] = search.distance[np.uint64(start + lane)]
        hits &= hits - 1
        count += 1
    return count
