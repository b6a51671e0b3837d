"""The nonlinear R²: least squares in the neighbourhood of each row."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from relevance.checks import enough_rows, known_scale, whole
from relevance.criterion import INVARIANCES, Batch, Criterion, workers_for
from relevance.kernels.fits import distances_from, local_fits, local_fits_on_line
from relevance.kernels.ranks import argsort
from relevance.sample import Columns, Sample, Subset, standardised
from relevance.workers import Workers

DISTANCES = 2**16  # in a slice, so that they stay in the processor's cache
POINTS = 512  # in a slice of one column, which holds no distances


def _sizes(ks: Iterable[float] | float | None) -> tuple[int, ...] | None:
    if ks is None:
        return None
    sizes = {whole(k, "Each of ks", 1) for k in ([ks] if isinstance(ks, Real) else ks)}  # type: ignore[union-attr]
    if not sizes:
        raise ValueError("ks must hold at least one number of neighbours.")
    return tuple(sorted(sizes))


@frozen
class NonlinearR2(Criterion):
    """The mean adjusted R² of a linear fit among each row's k nearest neighbours, at the best k.

    A neighbourhood leaves out the row itself, takes in every row tied with the k-th, and widens until X
    varies in it. It scores 0 if y is constant in it, or if the fit has no degree of freedom left.
    The time grows with the square of the number of rows.

    Attributes:
        ks: The numbers of neighbours to try. By default 20, 40, ... up to half the rows, in steps that
            widen above 1000 rows so that there are at most 25.
        scale: "standard", "ranks", or None for the columns of X as given.

    Examples:
        >>> import numpy as np
        >>> x = np.random.default_rng(0).uniform(-1, 1, 400)
        >>> NonlinearR2()(x, np.abs(x)) > 0.9
        True
    """

    ks: tuple[int, ...] | None = field(default=None, converter=_sizes)
    scale: str | None = field(default="standard", converter=known_scale)

    @property
    def invariances(self) -> tuple[str, ...]:
        return INVARIANCES[self.scale]

    def curve(self, X: ArrayLike, y: ArrayLike) -> dict[int, float]:
        """The mean local adjusted R² for each k. The criterion is its maximum."""
        workers = workers_for()
        columns, target, ks = self._prepare(Sample.checked(X, y), workers)
        curve = _curve(columns, target, ks, workers, columns.varying())
        return dict(zip(ks.tolist(), curve.tolist(), strict=True))

    def batch(self, sample: Sample, workers: Workers) -> Batch:
        return partial(_scores, *self._prepare(sample, workers))

    def _prepare(self, sample: Sample, workers: Workers) -> tuple[Columns, NDArray, NDArray]:
        n = len(sample.y)
        step = 20 * -(-n // 1000)
        ks = self.ks or tuple(range(step, n // 2 + 1, step)) or (min(20, n - 1),)
        enough_rows(n, ks[-1])
        y = standardised(sample.single_target("NonlinearR2").T)
        return Columns.euclidean(sample, self.scale, workers), y, np.array(ks)


def _cost(rows: int, columns: int) -> float:
    return rows * rows * (1e-8 + 2e-10 * (columns + 2) ** 2 if columns > 1 else 1e-9)


def _scores(
    X: Columns, y: NDArray, ks: NDArray, base: Subset, additions: Sequence[Subset], workers: Workers
) -> NDArray[np.float64]:
    subsets = [X.varying(base + addition) for addition in additions]
    cost = sum(_cost(y.size, len(subset)) for subset in subsets)
    return np.array(
        [curve.max() for curve in workers.each(partial(_curve, X, y, ks, workers), subsets, cost)]
    )


def _curve(X: Columns, y: NDArray, ks: NDArray, workers: Workers, subset: Subset) -> NDArray[np.float64]:
    if not subset:
        return np.zeros(len(ks))
    columns, n = X.coordinates(subset), y.size
    if len(columns) == 1:
        return _on_line(columns[0], y.ravel(), ks, workers)
    table = np.ascontiguousarray(np.vstack([columns, y]).T)

    def sums(part: slice) -> NDArray[np.float64]:
        distances = distances_from(columns, part.start, part.stop)
        return local_fits(table, distances, argsort(distances), ks)

    return np.sum(workers.over(sums, n, _cost(n, len(columns)), max(1, DISTANCES // n)), axis=0) / n


def _on_line(x: NDArray, y: NDArray, ks: NDArray, workers: Workers) -> NDArray[np.float64]:
    order, n = np.argsort(x, kind="stable"), len(x)
    x, y = np.asarray(x[order], np.float64), y[order]

    def sums(part: slice) -> NDArray[np.float64]:
        return local_fits_on_line(x, y, part.start, part.stop, ks)

    return np.sum(workers.over(sums, n, _cost(n, 1), POINTS), axis=0) / n
