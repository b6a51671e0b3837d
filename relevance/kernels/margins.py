"""How many rows lie within each side of a box, in X alone or in y alone."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from relevance.kernels.boxes import MARGIN_CLOSED, MARGIN_INSIDE, RADIUS, apart_from
from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH, full, load, most, store
from relevance.kernels.ordering import halves
from relevance.kernels.radius import tally
from relevance.kernels.ranks import cells
from relevance.kernels.tree import POINTS, TIE, Search, Tree, aim_at_lanes, arrange, gather, new_search, plant


@frozen(eq=False)
class Ranked:
    """One column of ranks: a count is a difference of two running totals."""

    below: NDArray

    def count(self, centres: NDArray, side: NDArray) -> None:
        _count_ranks(self.below, centres, side)


@frozen(eq=False)
class Sorted:
    """One column of reals: a count is a difference of two binary searches."""

    values: NDArray

    def count(self, centres: NDArray, side: NDArray) -> None:
        _count_sorted(self.values, centres, side)


@frozen(eq=False)
class Planted:
    """Several columns: a count is a search of the tree of their distinct rows, each of which has a weight."""

    tree: Tree
    weights: NDArray

    def count(self, centres: NDArray, side: NDArray) -> None:
        _count_in_tree(self.tree, new_search(self.tree), self.weights, centres, side)


Margin = Ranked | Sorted | Planted


def margin(columns: NDArray) -> Margin:
    """The quickest counter for these columns. Its `count` takes centres laid out as a tree's leaves are."""
    if len(columns) > 1:
        return _planted(columns)
    return Ranked(_running_totals(columns[0])) if columns.dtype.kind == "i" else Sorted(np.sort(columns[0]))


def _planted(columns: NDArray) -> Planted:
    codes = cells(columns)
    weights = np.bincount(codes)
    member = np.empty_like(weights)
    member[codes] = np.arange(len(codes))
    points, weights = columns.take(member[weights > 0], axis=1), weights[weights > 0]
    order = arrange(points) if points.shape == columns.shape else halves(points)
    return Planted(plant(points, order), weights[order].astype(columns.dtype))


@kernel
def _running_totals(ranks: NDArray) -> NDArray:
    below = np.zeros(2 * len(ranks) + 1, ranks.dtype)
    for rank in ranks:
        below[rank + 1] += 1
    for rank in range(1, len(below)):
        below[rank] += below[rank - 1]
    return below


@kernel
def _count_ranks(below: NDArray, centres: NDArray, side: NDArray) -> None:
    top = len(below) - 1
    for row in range(len(centres)):
        for lane in range(WIDTH):
            centre, radius = centres[row, lane], side[RADIUS, row, lane]
            low, high = centre - radius, centre + radius
            inside = below[np.uint64(min(high, top))] - below[np.uint64(max(low + 1, 0))]
            closed = below[np.uint64(min(high + 1, top))] - below[np.uint64(max(low, 0))]
            side[MARGIN_INSIDE, row, lane], side[MARGIN_CLOSED, row, lane] = max(inside, 0), closed


@helper
def _before(values: NDArray, centre: float, offset: float, guess: int) -> int:
    """How many values have `value - centre < offset`. Comparing differences rounds as the distances did."""
    if 0 < guess < len(values) and values[guess - 1] - centre < offset <= values[guess] - centre:
        return guess
    start, size = 0, len(values)
    while size > 1:
        half = size // 2
        start += half * (values[np.uint64(start + half - 1)] - centre < offset)
        size -= half
    return start + (values[start] - centre < offset)


@kernel
def _count_sorted(values: NDArray, centres: NDArray, side: NDArray) -> None:
    for row in range(len(centres)):
        for lane in range(WIDTH):
            centre, radius = centres[row, lane], side[RADIUS, row, lane]
            inner, outer = radius - radius * TIE, radius + radius * TIE
            low = _before(values, centre, np.nextafter(-inner, np.inf), np.int64(0))
            high = _before(values, centre, inner, np.int64(0))
            side[MARGIN_INSIDE, row, lane] = max(high - low, 0)
            high = _before(values, centre, np.nextafter(outer, np.inf), high)
            side[MARGIN_CLOSED, row, lane] = high - _before(values, centre, -outer, low)


@kernel
def _count_in_tree(tree: Tree, search: Search, weights: NDArray, centres: NDArray, side: NDArray) -> None:
    for row in range(side.shape[1]):
        first, radius = row * tree.columns, load(side[RADIUS], row)
        aim_at_lanes(search, centres, first)
        count, _ = gather(tree, search, np.float64(most(radius)), POINTS)
        inside = closed = full(side, 0)
        for i in range(count):
            distance = apart_from(centres, first, tree, np.int64(search.found[i]), np.int64(0), tree.columns)
            within, upto = tally(full(side, 0), full(side, 0), distance, radius)
            inside += within * weights[search.found[i]]
            closed += upto * weights[search.found[i]]
        store(side[MARGIN_INSIDE], row, inside)
        store(side[MARGIN_CLOSED], row, closed)
