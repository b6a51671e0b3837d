"""How much each feature adds to a ridge regression on them all. It needs no more rows than columns."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

PENALTIES = np.logspace(-4, 5, 19)  # for standardised inputs


@frozen(eq=False)
class RidgeImportance:
    """What `ridge_importance` returns."""

    _X: Array
    _y: Array
    _groups: Sequence[Sequence[int]]
    _caution: float

    def __call__(self, subset: Iterable[int]) -> Array:
        """The rise in penalised error without each feature: β² / [(XᵀX + λI)⁻¹]ⱼⱼ, over its columns."""
        groups = [self._groups[feature] for feature in subset]
        X = self._X[:, [column for group in groups for column in group]]
        if not X.size:
            return np.zeros(len(groups))
        if X.shape[1] <= len(X):
            squares, vectors = np.linalg.eigh(X.T @ X)
            directions = vectors * np.sqrt(squares.clip(0))
        else:
            squares, vectors = np.linalg.eigh(X @ X.T)
            directions = X.T @ vectors
        live = squares > 1e-10 * max(squares[-1], 1e-300)
        squares, axes = squares[live], directions[:, live] / np.sqrt(squares[live])
        sums = axes.T @ (X.T @ self._y)
        penalty = max(self._penalty(squares, sums), self._caution * X.shape[1])
        slopes = axes @ (sums / (squares + penalty)[:, None])
        variances = (1 - axes**2 @ (squares / (squares + penalty))) / penalty
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        rises = (slopes**2).sum(axis=1) / np.maximum(variances, 1e-300)
        return np.bincount(owners, rises, len(groups)).astype(float)

    def _penalty(self, squares: Array, sums: Array) -> float:
        """The λ with the least generalised cross-validation error, RSS / (n − 1 − df)²."""
        shrinkage = squares / (squares + PENALTIES[:, None])
        left = np.sum(self._y**2) - (shrinkage * (2 - shrinkage)) @ ((sums**2).sum(axis=1) / squares)
        spare = np.maximum(len(self._y) - 2 - shrinkage.sum(axis=1), 1e-9)
        return float(PENALTIES[np.argmin(np.maximum(left, 1e-12) / spare**2)])


def ridge_importance(
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    weights: ArrayLike | None = None,
    caution: float = 0.0,
) -> RidgeImportance:
    """A function from a subset to the importance of each of its features, for `search.elimination_order`.

    Args:
        X: Standardised inputs, without gaps.
        y: One or more columns of numbers.
        groups: For each feature, its columns. By default, one each.
        weights: Sampling weights with mean 1.
        caution: The least penalty for each column. Columns that were picked from many on the same rows fit
            those too well, so cross-validation alone would choose too little.

    >>> X = np.random.default_rng(0).normal(size=(50, 3))
    >>> ridge_importance(X, X[:, 0] + 3 * X[:, 2])([0, 1, 2]).argsort().tolist()
    [1, 0, 2]
    """
    inputs = np.asarray(X, float)
    share = np.ones(len(inputs)) if weights is None else np.asarray(weights, float)
    inputs, targets = (
        (values - share @ values / share.sum()) * np.sqrt(share)[:, None]
        for values in (inputs, np.asarray(y, float).reshape(len(inputs), -1))
    )
    own = list(zip(range(inputs.shape[1]))) if groups is None else groups
    return RidgeImportance(np.asfortranarray(inputs), targets, own, caution)
