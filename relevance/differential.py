"""Differential entropy, by the estimator of Kozachenko and Leonenko."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relevance.checks import enough_rows, finite_table, whole
from relevance.criterion import workers_for
from relevance.kernels.boxes import MARGIN_INSIDE, boxes_by_leaf, new_sides
from relevance.kernels.terms import UNIT, digammas
from relevance.kernels.tree import arrange, by_leaf, new_search, plant, search_cost
from relevance.workers import Workers


def entropy(X: ArrayLike, k: int = 6) -> float:
    """The joint differential entropy of the columns of X, as given, in nats.

    Where distances tie, values are taken as rounded: each is spread over a cell as wide as the distance
    to the next distinct row. If all rows are equal, the entropy is minus infinity.

    Examples:
        >>> import numpy as np
        >>> round(entropy(np.random.default_rng(0).normal(size=5000)), 1)  # the true value is 1.419
        1.4
    """
    columns = np.ascontiguousarray(finite_table(X, "X").T) / 4  # so that no side overflows
    k, workers = whole(k, "k", 1), workers_for()
    d, n = columns.shape
    enough_rows(n, k)
    if (columns == columns[:, :1]).all():
        return -np.inf
    radius, inside, closed = _boxes(columns, k, workers)
    side, count = 2 * radius, np.where(radius > 0, k, closed).astype(np.intp)
    if (closed - inside > 1).any():
        distinct, which = np.unique(columns, axis=1, return_inverse=True)
        cell = _boxes(np.ascontiguousarray(distinct), 1, workers)[0][which.ravel()]
        through = (k + 1 - inside) / (closed - inside + 1)  # how far into the tied rows the k-th lies
        side += cell * np.where(radius > 0, 2 * through - 1, 1)
    psi = digammas(n) * UNIT
    return float(psi[n] - psi[count].mean() + d * (np.log(side).mean() + np.log(4)))


def _boxes(columns: NDArray, k: int, workers: Workers) -> NDArray[np.float64]:
    """For each row, the distance to its k-th neighbour, and the rows strictly inside it and up to it."""
    d, n = columns.shape
    order = arrange(columns)
    tree, ks = plant(columns, order), by_leaf(np.full(n, float(k)), order)

    def measure(part: slice) -> NDArray:
        sides = new_sides(1, part.stop - part.start, np.float64)
        boxes_by_leaf(tree, new_search(tree), d, ks[part], part.start, sides)
        return sides[0, :MARGIN_INSIDE].reshape(MARGIN_INSIDE, -1)

    boxes = np.empty((MARGIN_INSIDE, n))
    boxes[:, order] = np.hstack(workers.over(measure, len(ks), search_cost(n, d, k)))[:, :n]
    return boxes
