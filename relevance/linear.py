"""The adjusted R² of one least-squares fit."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from relevance.criterion import Batch, Criterion
from relevance.kernels.fits import SINGULAR
from relevance.sample import Sample, Subset, one_hot, standardised
from relevance.workers import Workers


@frozen
class AdjustedR2(Criterion):
    """The adjusted R² of ordinary least squares with an intercept, as statsmodels computes it.

    R²_adj = 1 - (SSR / (n - 1 - rank)) / (SST / (n - 1)). Columns that others determine cost no degree of
    freedom. A fit with none left scores 0.

    Examples:
        >>> round(AdjustedR2()([1, 2, 3, 4], [1, 3, 2, 4]), 2)
        0.46
    """

    invariances = ("affine",)

    def batch(self, sample: Sample, workers: Workers) -> Batch:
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
    columns: Sequence[NDArray], y: NDArray, base: Subset, additions: Sequence[Subset], workers: Workers
) -> NDArray[np.float64]:
    """The base is fitted once. What an addition has beyond it then lowers the SSR (Frisch-Waugh-Lovell)."""
    from statsmodels.regression.linear_model import OLS

    n = len(y)
    empty = np.empty((0, n))
    basis = _extension(empty, np.vstack([empty, *(columns[c] for c in base)]))
    fit = OLS(y, np.vstack([np.ones(n), basis]).T, hasconst=True).fit()
    ranks, explained = np.zeros((2, len(additions)))
    for place, addition in enumerate(additions):
        added = _extension(basis, np.vstack([empty, *(columns[c] for c in addition)]))
        ranks[place], explained[place] = len(basis) + len(added), np.sum((added @ fit.resid) ** 2)
    scores = np.zeros(len(additions))
    if (fitted := (ranks > 0) & (ranks < n - 1) & y.any()).any():
        larger = _larger_fits()(fit.model, fit.params)
        larger.ssr, larger.df_resid = np.maximum(fit.ssr - explained[fitted], 0), n - 1 - ranks[fitted]
        scores[fitted] = larger.rsquared_adj
    return scores


@cache
def _larger_fits() -> type:
    """The results of statsmodels for many fits to one y at once: `ssr` and `df_resid` are set, as arrays."""
    from statsmodels.regression.linear_model import RegressionResults

    return type("LargerFits", (RegressionResults,), {"ssr": None})
