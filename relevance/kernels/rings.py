"""The delta test of many candidates on one base.

A candidate only adds to the distance in the base. So the leaves around a point are listed once, ring by ring
and nearest first, with their distances in the base. Each candidate goes down that list only until the base
alone is further than its nearest neighbour. The rings depend on the base alone, so a candidate's sum does
not depend on the others, even in its last digit.

Far out in a heavy tail the nearest neighbour is distant, and the base rules out little. But few rows
have such a value, so there the search walks along the candidate's own order instead.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, bits, least, load, lowest_bit, store, where
from relevance.kernels.nearest import FAR
from relevance.kernels.tree import (
    LEAVES,
    TIE,
    Search,
    Tree,
    aim_at_point,
    coordinate,
    gather,
    squared_distances,
)

BANDS = 32
STEPS = 6  # along a candidate's order, that cost about as much as one leaf of a ring
BEST, ROWS, SQUARES = range(3)


class Ring(NamedTuple):
    """Leaves around a point.

    Attributes:
        base: For each leaf found, the distances to its points in the base.
        band: For each leaf found, the band of the ring in which its nearest point lies.
        starts: Where each band begins in the list.
        listed: The list: leaves found, band by band.
        leaf: For each of the list, its number in the tree.
        floor: For each of the list, a distance that neither it nor any later leaf comes within.
    """

    base: NDArray
    band: NDArray
    starts: NDArray
    listed: NDArray
    leaf: NDArray
    floor: NDArray


def new_ring(tree: Tree) -> Ring:
    leaves = tree.levels[1, 2] + 1
    band, listed, leaf = np.empty((3, leaves), np.uint32)
    return Ring(
        np.empty((leaves, WIDTH)), band, np.empty(BANDS + 2, np.uint32), listed, leaf, np.empty(leaves)
    )


@helper
def _fourth_nearest(tree: Tree, point: int) -> float:
    """The squared distance to the fourth nearest point in the same leaf: a cheap gauge of the density."""
    distances = squared_distances(tree, point // WIDTH, point)
    gauge = 0.0
    for _ in range(4):
        following = least(where(distances <= gauge, distances + FAR, distances))
        gauge = following if following < FAR else gauge
    return gauge


@helper
def _measure(
    tree: Tree, search: Search, count: int, point: int, inner: float, outer: float, ring: Ring
) -> float:
    """Put each leaf found in its band, or in none. Returns the least distance of those beyond the ring."""
    beyond, last = FAR, tree.levels[0, 2] - 1
    for i in range(count):
        leaf = np.int64(search.found[i])
        store(ring.base, i, squared_distances(tree, leaf, point))
        if leaf == point // WIDTH:
            ring.base[i, point % WIDTH] = np.inf
        if leaf == last // WIDTH:
            for copy in range(last % WIDTH + 1, WIDTH):
                ring.base[i, copy] = np.inf
        nearest, floor = least(load(ring.base, i)), max(inner, 0.0)
        band = (nearest - floor) / (outer - floor) * (BANDS - 1) if outer > floor else 0.0
        ring.band[i] = int(band) if inner < nearest <= outer else BANDS
        beyond = min(beyond, nearest if nearest > outer else FAR)
    return beyond


@helper
def _list(search: Search, count: int, inner: float, outer: float, ring: Ring) -> Any:
    """A counting sort of the leaves by band. Returns how many lie in the ring."""
    for band in range(BANDS + 2):
        ring.starts[band] = 0
    for i in range(count):
        ring.starts[ring.band[i] + 1] += 1
    for band in range(BANDS):
        ring.starts[band + 1] += ring.starts[band]
    size, floor = np.int64(ring.starts[BANDS]), max(inner, 0.0)
    for i in range(count):
        place = ring.starts[ring.band[i]]
        ring.starts[ring.band[i]] += 1
        ring.listed[place], ring.leaf[place] = i, search.found[i]
        ring.floor[place] = (floor + ring.band[i] * (outer - floor) / (BANDS - 1)) * (1 - 2 * TIE)
    return size


@helper
def _value(values: NDArray, point: int) -> float:
    return values[np.uint64(point // WIDTH), np.uint64(point % WIDTH)]


@helper
def _distances(ring: Ring, place: int, values: NDArray, centre: float) -> Any:
    step = load(values, ring.leaf[place]) - centre
    return step * step + load(ring.base, ring.listed[place])


@helper
def _square(y: NDArray, point: int, other: int) -> float:
    total = 0.0
    for target in range(len(y)):
        total += (y[target, np.uint64(other)] - y[target, np.uint64(point)]) ** 2
    return total


@helper
def _visit(ring: Ring, size: int, values: NDArray, y: NDArray, point: int, state: NDArray) -> None:
    """Take a candidate through a ring: first for the least distance, then for the rows at it."""
    centre, best, second = _value(values, point), state[BEST], FAR
    visited = winner = 0
    while visited < size and ring.floor[visited] <= best:
        closest = least(_distances(ring, visited, values, centre))
        winner += (visited - winner) * (closest < best)
        best, second = min(best, closest), min(second, max(best, closest))
        visited += 1
    limit = best + best * TIE
    if limit < state[BEST]:
        state[ROWS] = state[SQUARES] = 0
    state[BEST] = best
    first, stop = (winner, min(winner + 1, visited)) if limit < second else (0, visited)  # one leaf, or a tie
    for at in range(first, stop):
        lanes = bits(_distances(ring, at, values, centre) <= limit)
        while lanes:
            state[ROWS] += 1
            state[SQUARES] += _square(y, point, ring.leaf[at] * WIDTH + lowest_bit(lanes))
            lanes &= lanes - 1


@helper
def _is_sparse(values: NDArray, order: NDArray, place: int, steps: int, reach: float) -> bool:
    """Whether so many steps each way along a candidate's order go further than `reach`."""
    centre = _value(values, order[place])
    below = place < steps or (centre - _value(values, order[place - steps])) ** 2 > reach
    return below and (
        place + steps >= len(order) or (_value(values, order[place + steps]) - centre) ** 2 > reach
    )


@helper
def _walk(base: Tree, values: NDArray, order: NDArray, place: int, y: NDArray, state: NDArray) -> None:
    """Find the nearest neighbours afresh, going each way until the candidate alone is further."""
    point, best, rows, squares = order[place], state[BEST], 0, 0.0
    for direction in (1, -1):
        at = place + direction
        while 0 <= at < len(order):
            other, distance = order[at], (_value(values, order[at]) - _value(values, point)) ** 2
            if distance > best + best * TIE:
                break
            for c in range(base.columns):
                distance += (coordinate(base, other, c) - coordinate(base, point, c)) ** 2
            if distance + distance * TIE < best:
                best, rows, squares = distance, 0, 0.0
            if distance <= best + best * TIE:
                rows, squares = rows + 1, squares + _square(y, point, other)
            at += direction
    state[BEST], state[ROWS], state[SQUARES] = 0, rows, squares


@kernel
def squares_by_candidate(
    base: Tree,
    search: Search,
    ring: Ring,
    y: NDArray,
    candidates: NDArray,
    lines: NDArray,
    first: int,
    stop: int,
) -> NDArray:
    """Each candidate's sum over some points. `y` and `candidates` are laid out as the leaves are.

    `lines` is empty, or holds each candidate's order of the points, and each point's place in it.
    """
    sums, state = np.zeros(len(candidates)), np.empty((len(candidates), 3))
    waiting, d = np.empty(len(candidates), np.int64), base.columns
    needed = 1.2 * min(d, 3) * base.levels[0, 2] ** (1 / (d + 1))  # times the four points, roughly
    for point in range(first, stop):
        for c in range(len(candidates)):
            waiting[c], state[c, BEST] = c, FAR
        aim_at_point(search, base, point)
        inner, outer = -1.0, _fourth_nearest(base, point) * needed ** (2 / d)
        left, worst = len(candidates), FAR
        while left:
            count, beyond = gather(base, search, min(outer, worst), LEAVES)
            beyond = min(beyond, _measure(base, search, count, point, inner, outer, ring))
            size = _list(search, count, inner, outer, ring)
            asked, left, worst = left, 0, 0.0
            for c in waiting[:asked]:
                _visit(ring, size, candidates[c], y, point, state[c])
                if len(lines) and state[c, BEST] > outer:
                    order, place = lines[0, c], lines[1, c, point]
                    if _is_sparse(
                        candidates[c], order, place, STEPS * (size + 4), min(state[c, BEST], 4 * outer)
                    ):
                        _walk(base, candidates[c], order, place, y, state[c])
                waiting[left], worst = c, max(worst, state[c, BEST])
                left += state[c, BEST] * (1 + TIE) > outer
            inner, outer = outer, max(outer * 6 ** (2 / (d + 1)), beyond)
        for c in range(len(candidates)):
            sums[c] += state[c, SQUARES] / state[c, ROWS]
    return sums
