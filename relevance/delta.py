"""The delta test: what nearest neighbours in X still differ by in y is noise."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from relevance.checks import known_scale
from relevance.criterion import INVARIANCES, Batch, Criterion, workers_for
from relevance.kernels.lanes import WIDTH
from relevance.kernels.nearest import merge, squares_by_column, squares_by_leaf, squares_within
from relevance.kernels.ranks import argsort, cells, ranked
from relevance.kernels.rings import new_ring, squares_by_candidate
from relevance.kernels.tree import arrange, by_leaf, new_search, passes, plant, search_cost
from relevance.sample import Columns, Sample, Subset, standardised
from relevance.workers import Workers


@frozen
class DeltaTest(Criterion):
    """The share of the variance of y that is not noise: 1 - `noise_variance` / variance of y.

    With several target columns, it is the mean of their shares.

    Attributes:
        scale: "standard", "ranks", or None for the columns of X as given.

    Examples:
        >>> import numpy as np
        >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
        >>> round(DeltaTest()(x, 2 * x + noise), 1)
        0.8
    """

    scale: str | None = field(default="standard", converter=known_scale)

    @property
    def invariances(self) -> tuple[str, ...]:
        return INVARIANCES[self.scale]

    def batch(self, sample: Sample, workers: Workers) -> Batch:
        y = standardised(np.ascontiguousarray(sample.y.T))
        X = Columns.euclidean(sample, self.scale, workers)
        return partial(_scores, X, y[y.any(axis=1)])


def noise_variance(X: ArrayLike, y: ArrayLike, scale: str | None = "standard") -> float:
    """Half the mean squared difference in y between each row and its Euclidean nearest neighbour in X.

    Where neighbours tie, their squared differences are averaged. With several target columns,
    it is the mean of their noise variances.

    Examples:
        >>> noise_variance([0, 1, 3], [0, 2, 6])  # (2² + 2² + 4²) / 3 / 2
        4.0
    """
    sample, workers = Sample.checked(X, y), workers_for()
    columns = Columns.euclidean(sample, known_scale(scale), workers)
    if (size := np.abs(sample.y).max(axis=0)).max() > 1e150:
        raise ValueError(
            f"Column {size.argmax()} of y has values beyond 1e150, so its variance would overflow."
        )
    targets = np.ascontiguousarray((sample.y - np.median(sample.y, axis=0)).T)
    return _squares(columns, targets, workers, columns.varying()) / (2 * targets.size)


def _scores(
    X: Columns, y: NDArray, base: Subset, additions: Sequence[Subset], workers: Workers
) -> NDArray[np.float64]:
    """For standardised targets. The kernel for an addition does not depend on what else is in the batch."""
    scores, n = np.zeros(len(additions)), y.shape[1]
    if len(y) == 0:
        return scores
    base, additions = X.varying(base), [X.varying(addition) for addition in additions]
    singles = {i: a[0] for i, a in enumerate(additions) if len(a) == 1 and a[0] not in X.categorical}
    if base and not _should_share(X, base):
        singles = {}
    rest = {i: base + a for i, a in enumerate(additions) if i not in singles and (base or a)}
    cost = sum(search_cost(n, len(subset), 1) for subset in rest.values())
    squares = workers.each(partial(_squares, X, y, workers), list(rest.values()), cost)
    if columns := list(singles.values()):
        squares += (
            _squares_sharing(X, y, workers, base, columns) if base else _squares_alone(X, y, workers, columns)
        )
    scores[[*rest, *singles]] = 1 - np.array(squares) / (2 * y.size) * (n - 1) / n
    return scores


def _should_share(X: Columns, base: Subset) -> bool:
    """Sharing loses if the base rules out little: one long column, or many equal rows."""
    n = X.values.shape[1]
    if len(base) == 1 and n > 20_000:
        return False
    if n <= 1000:
        return True
    equal = np.bincount(cells(X.values[list(base), :: n // 500]))  # in a sample of the rows
    return n * (equal * (equal - 1)).sum() < (60 if len(base) == 1 else 500) * equal.sum() ** 2


def _squares_alone(X: Columns, y: NDArray, workers: Workers, columns: Sequence[int]) -> list[float]:
    """`_squares` for each of some numeric columns, which needs only their order."""

    def totals(part: slice) -> NDArray:
        values = X.values[list(columns[part])]
        return squares_by_column(values, ranked(values), y)

    return np.concatenate(workers.over(totals, len(columns), 4e-8 * len(columns) * y.shape[1])).tolist()


def _squares(X: Columns, y: NDArray, workers: Workers, subset: Subset) -> float:
    """The sum over rows of the mean squared difference to their nearest neighbours."""
    if not subset:
        return float(2 * y.shape[1] * y.var(axis=1, ddof=1).sum())
    member, means, spread = merge(cells(X.values[list(subset)]), y)
    if spread[0].min() > 1:
        return squares_within(spread)
    points = X.coordinates(subset).take(member, axis=1)
    return squares_within(spread) + _squares_in_a_tree(points, means, spread, workers)


def _is_even(points: NDArray) -> bool:
    """Whether no column has long tails, in which the cells of a strip would be far from square."""
    sample = np.sort(points[:, :: points.shape[1] // 256])
    quarter = sample.shape[1] // 4
    return bool(np.all(sample[:, -3] - sample[:, 2] < 6 * (sample[:, -quarter] - sample[:, quarter])))


def _in_strips(along: NDArray) -> NDArray[np.int32]:
    """Merged points come in the order of their last column, so each run of them is a strip of the plane.

    Sorting along each strip, back and forth, is quicker than splitting as a k-d tree does.
    """
    height = WIDTH * round((len(along) / WIDTH) ** 0.5)
    whole = len(along) // height * height
    strips = argsort(along[:whole].reshape(-1, height)) + np.arange(0, whole, height)[:, None]
    strips[1::2] = strips[1::2, ::-1]
    return np.concatenate([strips.ravel(), whole + np.argsort(along[whole:])]).astype(np.int32)


def _squares_in_a_tree(points: NDArray, y: NDArray, spread: NDArray, workers: Workers) -> float:
    """The same sum over the merged points that stand for one row."""
    in_a_plane = len(points) == 2 and points.shape[1] > 1000 and _is_even(points)
    order = _in_strips(points[0]) if in_a_plane else arrange(points)
    tree, n = plant(points, order, euclidean=True), len(order)
    y, spread = (by_leaf(values, order).reshape(len(values), -1) for values in (y, spread))
    out = np.empty((y.shape[1] // WIDTH, WIDTH))

    def fill(part: slice) -> None:
        squares_by_leaf(tree, new_search(tree), y, spread, part.start, out[part])

    workers.over(fill, len(out), search_cost(n, len(points), 1))
    return float(out.ravel()[:n].sum(where=spread[0, :n] == 1))


def _squares_sharing(
    X: Columns, y: NDArray, workers: Workers, base: Subset, columns: Sequence[int]
) -> list[float]:
    """`_squares` for each of some numeric columns with the base, which is searched once for many of them."""
    points = X.coordinates(base)
    order = arrange(points)
    tree, y = plant(points, order, euclidean=True), y.take(order, axis=1)
    cost = 10 * search_cost(len(order), len(points) + 1, 1)

    def sums(candidates: NDArray, lines: NDArray, part: slice) -> NDArray:
        room = new_search(tree), new_ring(tree)
        return squares_by_candidate(tree, *room, y, candidates, lines, part.start, part.stop)

    totals: dict[int, float] = {}
    heavy = set(np.compress(_is_heavy(X.values[list(columns)]), columns).tolist())
    for some in passes([c for c in columns if c not in heavy]) + passes(list(heavy)):
        candidates = by_leaf(X.values[list(some)], order)
        lines = _lines(candidates, len(order), workers) if some[0] in heavy else np.empty((0, 0, 0), np.int32)
        parts = workers.over(partial(sums, candidates, lines), len(order), cost)
        totals.update(zip(some, np.sum(parts, axis=0), strict=True))
    return [totals[c] for c in columns]


def _is_heavy(columns: NDArray) -> NDArray[np.bool_]:
    """Whether each range is many times a typical difference. That of a normal column stays under 12."""
    return np.ptp(columns, axis=1) > 15 * np.abs(np.diff(columns[:, :64])).mean(axis=1)


def _lines(candidates: NDArray, n: int, workers: Workers) -> NDArray[np.int32]:
    """Each candidate's order of the points, and each point's place in that order."""
    lines = np.empty((2, len(candidates), n), np.int32)

    def fill(part: slice) -> None:
        lines[0, part] = argsort(candidates[part].reshape(part.stop - part.start, -1)[:, :n].copy())
        np.put_along_axis(lines[1, part], lines[0, part], np.arange(n), axis=1)

    workers.over(fill, len(candidates), 2e-8 * lines[0].size)
    return lines
