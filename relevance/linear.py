"""The adjusted R² of one least-squares fit."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from relevance.crew import Crew
from relevance.criterion import Batch, Criterion
from relevance.kernels.fits import SINGULAR
from relevance.sample import Sample, Subset, one_hot, standardised


@frozen
class AdjustedR2(Criterion):
    """The adjusted R² of ordinary least squares with an intercept, as statsmodels computes it.

    Columns that others determine cost no degree of freedom. A fit with none left scores 0.

    Examples:
        >>> round(AdjustedR2()([1, 2, 3, 4], [1, 3, 2, 4]), 2)
        0.46
    """

    invariances = ("affine",)

    def __call__(self, X: ArrayLike, y: ArrayLike) -> float:
        from statsmodels.regression.linear_model import OLS

        sample = Sample.checked(X, y)
        target = _unit(sample.single_target("AdjustedR2").T)[0]
        basis = _extension(np.empty((0, len(target))), _unit(sample.X.T))
        if not (0 < len(basis) < len(target) - 1 and target.any()):
            return 0.0
        return float(
            OLS(target, np.vstack([np.ones_like(target), basis]).T, hasconst=True).fit().rsquared_adj
        )

    def batch(self, sample: Sample, crew: Crew) -> Batch:
        columns = [
            _unit(one_hot(sample.X[:, c])) if c in sample.categorical else column[None]
            for c, column in enumerate(_unit(sample.X.T))
        ]
        return partial(_scores, columns, _unit(sample.single_target("AdjustedR2").T)[0])


def _unit(columns: NDArray) -> NDArray[np.float64]:
    """Centred columns of length 1, or of 0 if constant."""
    columns = standardised(np.ascontiguousarray(columns))
    return (columns - columns.mean(axis=1, keepdims=True)) / np.sqrt(columns.shape[1])


def _extension(basis: NDArray, columns: NDArray) -> NDArray[np.float64]:
    """Orthonormal directions for what the columns add to an orthonormal basis."""
    left = columns - columns @ basis.T @ basis
    if len(left) == 1:
        lengths = np.linalg.norm(left, axis=1)
        return left / lengths if lengths[0] > SINGULAR else left[:0]
    _, lengths, directions = np.linalg.svd(left, full_matrices=False)
    return directions[lengths > SINGULAR]


def _scores(
    columns: Sequence[NDArray], y: NDArray, base: Subset, additions: Sequence[Subset], crew: Crew
) -> NDArray[np.float64]:
    """The base is fitted once, and each addition to what it leaves of y."""
    n = len(y)
    empty = np.empty((0, n))
    basis = _extension(empty, np.vstack([empty, *(columns[c] for c in base)]))
    residual = y - basis @ y @ basis
    unexplained = residual @ residual

    def score(addition: Subset) -> float:
        added = _extension(basis, np.vstack([empty, *(columns[c] for c in addition)]))
        rank = len(basis) + len(added)
        if not (0 < rank < n - 1 and y.any()):
            return 0.0
        return 1 - max(unexplained - np.sum((added @ residual) ** 2), 0) * (n - 1) / (n - 1 - rank)

    return np.array([score(addition) for addition in additions], dtype=np.float64)
