"""Boosted regression trees that cost next to nothing to start, and tell what each column gained.

A path of sizes takes hundreds of small fits. scikit-learn's histogram boosting spends most of such a fit
outside its compiled loops, and does not publish its gains.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from relevance.kernels.jit import kernel

Array = NDArray[np.float64]
Bins = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Splits = NDArray[np.int64]

# Few trees with long steps rank subsets as more would, and sooner.
TREES = 75
STEP = 0.11
LARGE_TABLE = 1000  # rows, which bear a further level
DEPTHS = 4, 5
COLUMN_SHARE = 0.5  # that a tree may split on, so that columns which resemble each other all get their turn
FEWEST_COLUMNS = 4  # of a tree, so that a few columns can still interact
ROWS_PER_BIN, BINS = 8, (8, 64)
LEAVES, LEAF_ROWS = 15, (2, 20)  # a leaf holds a fifteenth of the rows, within these bounds
MOST_ROWS, ROW_SHARES = 4000, (0.25, 0.6)  # a tree draws so many rows, within these shares
NOISE_PENALTY = 20.0  # λ is 1 row, and so many more times the share of the variance that is left
SKIP = 3  # a node tries every third edge, which smooths the fit and lowered its error on most real tables


@frozen(eq=False)
class BoostedTrees:
    """What `boosted_trees` returns. Called with rows by columns, it predicts rows by targets."""

    _edges: Array
    _means: Array
    _forests: list[tuple[Splits, Array]]

    def __call__(self, X: ArrayLike) -> Array:
        bins = _binned(np.asarray(X, float), self._edges)
        return self._means + np.column_stack([_predict(bins, *forest) for forest in self._forests])


def boosted_trees(
    X: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None, seed: int = 0
) -> BoostedTrees:
    """Least-squares boosting, as in Friedman's "Greedy function approximation", for each column of `y`.

    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> boosted_trees(X, X[:, 0] * X[:, 1] > 0)([[1, 1], [1, -1]]).round().astype(int).tolist()
    [[1], [0]]
    """
    inputs = np.asarray(X, float)
    edges, (targets, share) = _edges(inputs), _targets(y, weights, len(inputs))
    bins, means = _binned(inputs, edges), np.average(targets, axis=1, weights=share)
    forests = [_forest(bins, target, share, seed)[:2] for target in targets - means[:, None]]
    return BoostedTrees(edges, means, forests)


@frozen(eq=False)
class TreeImportance:
    """What `tree_importance` returns."""

    _bins: Bins
    _targets: Array
    _weights: Array
    _groups: Sequence[Sequence[int]]
    _seed: int

    def __call__(self, subset: Iterable[int]) -> Array:
        """The squared error that the splits on each feature remove, in boosted trees on them all."""
        groups = [self._groups[feature] for feature in subset]
        bins = self._bins[[column for group in groups for column in group]]
        gains = np.sum([_forest(bins, y, self._weights, self._seed)[2] for y in self._targets], axis=0)
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        return np.bincount(owners, gains, len(groups)).astype(float)


def tree_importance(
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    weights: ArrayLike | None = None,
    seed: int = 0,
) -> TreeImportance:
    """As `ridge_importance`, for effects of any shape.

    >>> X = np.random.default_rng(0).normal(size=(300, 3))
    >>> tree_importance(X, X[:, 0] + 3 * X[:, 2] ** 2)([0, 1, 2]).argsort().tolist()
    [1, 0, 2]
    """
    inputs = np.asarray(X, float)
    targets, share = _targets(y, weights, len(inputs))
    centred = targets - np.average(targets, axis=1, weights=share)[:, None]
    own = list(zip(range(inputs.shape[1]))) if groups is None else groups
    return TreeImportance(_binned(inputs, _edges(inputs)), centred, share, own, seed)


def _targets(y: ArrayLike, weights: ArrayLike | None, n: int) -> tuple[Array, Array]:
    """Targets by rows, and weights with mean 1."""
    share = np.ones(n) if weights is None else np.asarray(weights, float)
    return np.ascontiguousarray(np.asarray(y, float).reshape(n, -1).T), share / share.mean()


def _edges(X: Array) -> Array:
    """Columns by the upper ends of their bins: quantiles, and the ends of any run of the extreme values."""
    ordered, count = np.sort(X.T, axis=1), _bin_count(len(X))
    edges = ordered[:, np.arange(count) * len(X) // count]
    below_top = np.where(ordered < ordered[:, -1:], ordered, ordered[:, :1]).max(axis=1, keepdims=True)
    return np.minimum(edges, below_top)


def _binned(X: Array, edges: Array) -> Bins:
    return _count_below(np.ascontiguousarray(X.T), np.ascontiguousarray(edges))


def _forest(bins: Bins, y: Array, weights: Array, seed: int) -> tuple[Splits, Array, Array]:
    """Each tree's splits and the values of its leaves, and each column's gain."""
    (count, n), rng = bins.shape, np.random.default_rng(seed)
    drawn = max(round(COLUMN_SHARE * count), FEWEST_COLUMNS)
    columns = rng.permuted(np.tile(np.arange(count), (TREES, 1)), axis=1)[:, :drawn].copy()
    share = float(np.clip(MOST_ROWS / n, *ROW_SHARES))
    rows = rng.integers(256, size=(TREES, n), dtype=np.uint8) < 256 * share
    least = share * float(np.clip(n // LEAVES, *LEAF_ROWS))
    return _boost(bins, y.copy(), weights, rows, columns, DEPTHS[n >= LARGE_TABLE], least)


@kernel
def _count_below(columns: Array, edges: Array) -> Bins:
    bins = np.empty(columns.shape, np.uint8)
    for j in range(len(columns)):
        for i in range(columns.shape[1]):
            below = 0
            for k in range(edges.shape[1]):
                below += edges[j, k] < columns[j, i]
            bins[j, i] = below
    return bins


@kernel
def _boost(
    bins: Bins, residuals: Array, weights: Array, rows: Mask, columns: Splits, depth: int, least: float
) -> tuple[Splits, Array, Array]:
    """One tree for each of the draws of `rows` and `columns`, on what those before it leave."""
    leaves = 1 << depth
    splits = np.zeros((len(columns), leaves, 2), np.int64)
    values, gains = np.zeros((len(columns), leaves)), np.zeros(len(bins))
    whole = max(np.sum(weights * residuals**2), 1e-300)
    for tree in range(len(columns) if len(bins) else 0):
        own, penalty = np.flatnonzero(rows[tree]), 1 + NOISE_PENALTY * np.sum(weights * residuals**2) / whole
        sums = np.empty((len(own), 2))
        for i in range(len(own)):
            sums[i, 0], sums[i, 1] = weights[own[i]] * residuals[own[i]], weights[own[i]]
        totals = _grow(bins, own, sums, columns[tree], least, penalty, tree, splits[tree], gains)
        for leaf in range(leaves):
            values[tree, leaf] = STEP * totals[leaves + leaf, 0] / (totals[leaves + leaf, 1] + penalty)
        residuals -= _predict(bins, splits[tree : tree + 1], values[tree : tree + 1])
    return splits, values, gains


@kernel
def _grow(
    bins: Bins,
    rows: Splits,
    sums: Array,
    columns: Splits,
    least: float,
    penalty: float,
    turn: int,
    splits: Splits,
    gains: Array,
) -> Array:
    """Fill in one tree's `splits` (column, and last bin on the left), and add to the columns' `gains`.

    Node k has the children 2k and 2k + 1. `sums` has w · residual and w for each row, and the result their
    totals G and W for each node. A node's value is G / (W + λ), and a split gains the children's G² / (W + λ)
    less its own.
    """
    leaves = len(splits)
    nodes, best, totals = np.ones(len(rows), np.uint32), np.zeros(leaves), np.zeros((2 * leaves, 2))
    histogram, width = np.zeros((leaves, BINS[1] + 1, 2)), _bin_count(bins.shape[1])
    for i in range(len(rows)):
        totals[1, 0] += sums[i, 0]
        totals[1, 1] += sums[i, 1]
    first = 1
    while first < leaves:
        for node in range(first, 2 * first):
            splits[node, 1], totals[2 * node, 0], totals[2 * node, 1] = (
                width,
                totals[node, 0],
                totals[node, 1],
            )
        for j in columns:
            for i in range(len(rows)):
                place = bins[j, np.uint32(rows[i])]
                histogram[nodes[i], place, 0] += sums[i, 0]
                histogram[nodes[i], place, 1] += sums[i, 1]
            for node in range(first, 2 * first):
                pull, weight, left, mass = totals[node, 0], totals[node, 1], 0.0, 0.0
                unsplit, tried = pull**2 / (weight + penalty), (turn + node + j) % SKIP
                for edge in range(width + 1):
                    left += histogram[node, edge, 0]
                    mass += histogram[node, edge, 1]
                    histogram[node, edge, 0] = histogram[node, edge, 1] = 0.0
                    if edge != tried:
                        continue
                    tried += SKIP
                    gain = (
                        left**2 / (mass + penalty) + (pull - left) ** 2 / (weight - mass + penalty) - unsplit
                    )
                    if gain > best[node] and least <= mass <= weight - least:
                        best[node], splits[node, 0], splits[node, 1] = gain, j, edge
                        totals[2 * node, 0], totals[2 * node, 1] = left, mass
        for node in range(first, 2 * first):
            gains[splits[node, 0]] += best[node]
            for each in range(2):
                totals[2 * node + 1, each] = totals[node, each] - totals[2 * node, each]
        for i in range(len(rows)):
            nodes[i] = 2 * nodes[i] + (bins[splits[nodes[i], 0], rows[i]] > splits[nodes[i], 1])
        first *= 2
    return totals


@kernel
def _bin_count(n: int) -> int:
    return min(max(n // ROWS_PER_BIN, BINS[0]), BINS[1])


@kernel
def _predict(bins: Bins, splits: Splits, values: Array) -> Array:
    """All rows go down one level at a time, so that no step waits for the one before."""
    n, leaves = bins.shape[1], values.shape[1]
    sums, nodes = np.zeros(n), np.empty(n, np.uint32)
    for tree in range(len(splits) if len(bins) else 0):
        own, first = splits[tree], 1
        nodes[:] = 1
        while first < leaves:
            for i in range(n):
                nodes[i] = 2 * nodes[i] + (bins[np.uint32(own[nodes[i], 0]), i] > own[nodes[i], 1])
            first *= 2
        for i in range(n):
            sums[i] += values[tree, nodes[i] - leaves]
    return sums
