"""Ridge regression, and what it tells of each feature. It needs no more rows than columns."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

PENALTIES = np.logspace(-4, 5, 19)  # for standardised inputs
# For `preconditioned_order`, in units of the odds of noise to signal. From a third of these to three times as
# much did alike on the first half of benchmarks/goals_tables.py.
REFERENCE_PENALTY = 0.5  # at least, for each column
FORWARD_PENALTY = 0.5  # for each row or column, whichever are fewer
MOST_ODDS = 3.0
MOST_STEPS = 100  # of the forward selection; their last gains order the rest


@frozen(eq=False)
class Ridge:
    """What `ridge_regression` returns. Called with rows by columns, it predicts rows by targets."""

    slopes: Array
    intercepts: Array
    penalty: float

    def __call__(self, X: ArrayLike) -> Array:
        return np.asarray(X, float) @ self.slopes + self.intercepts


@frozen(eq=False)
class _Centred:
    """Inputs and targets less their means, times the roots of weights whose mean is 1."""

    X: Array
    y: Array
    weights: Array
    means: tuple[Array, Array]

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None) -> "_Centred":
        inputs = np.asarray(X, float)
        targets = np.asarray(y, float).reshape(len(inputs), -1)
        share = np.ones(len(inputs)) if weights is None else np.asarray(weights, float)
        share = share / share.mean()
        means, roots = (share @ inputs / len(share), share @ targets / len(share)), np.sqrt(share)[:, None]
        return cls((inputs - means[0]) * roots, (targets - means[1]) * roots, share, means)

    def left_out(self, squares: Array, U: Array) -> Array:
        """For each of `PENALTIES`, Σ (residual / (1 − leverage))²: the squared error of leaving one out."""
        shrinkage, sums = squares[:, None] / (squares[:, None] + PENALTIES), U.T @ self.y
        free = np.maximum(1 - self.weights[:, None] / len(U) - U**2 @ shrinkage, 1e-12)
        residuals = (
            y[:, None] - U @ (shrinkage * own[:, None]) for y, own in zip(self.y.T, sums.T, strict=True)
        )
        return np.sum([((each / free) ** 2).sum(axis=0) for each in residuals], axis=0)


def _spectrum(X: Array, *, of_rows: bool) -> tuple[Array, Array]:
    """With X = U S Vᵀ: the S² that are not 0, and U or V. The shorter side of X is the one decomposed."""
    tall = X.shape[1] <= len(X)
    squares, vectors = np.linalg.eigh(X.T @ X if tall else X @ X.T)
    live = squares > 1e-10 * squares.max(initial=1e-300)
    squares, vectors = squares[live], vectors[:, live]
    return squares, (X if tall else X.T) @ (vectors / np.sqrt(squares)) if tall == of_rows else vectors


def ridge_regression(X: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None) -> Ridge:
    """The fit of one or more columns `y` on standardised inputs, with the penalty that leave-one-out favours.

    >>> X = np.random.default_rng(0).normal(size=(50, 2))
    >>> ridge_regression(X, 1 + 3 * X[:, 1])([[5, 2]]).round(2).tolist()
    [[7.0]]
    """
    centred = _Centred.of(X, y, weights)
    squares, U = _spectrum(centred.X, of_rows=True)
    penalty = float(PENALTIES[centred.left_out(squares, U).argmin()])
    slopes = centred.X.T @ (U @ (U.T @ centred.y / (squares + penalty)[:, None]))
    return Ridge(slopes, centred.means[1] - centred.means[0] @ slopes, penalty)


def preconditioned_order(
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    weights: ArrayLike | None = None,
    keep: Sequence[int] = (),
) -> tuple[int, ...]:
    """Every feature, by forward selection towards what a ridge regression on them all predicts.

    That prediction holds far less noise than y for a selection to chase, as in Paul, Bair, Hastie and
    Tibshirani's "Preconditioning for feature selection and regression in high-dimensional problems". The
    forward steps have a ridge penalty too, which grows with the noise: where one column cannot be trusted,
    several that resemble each other enter, and average it out.

    The arguments are those of `ridge_importance`; `keep` comes first.

    >>> X = np.random.default_rng(0).normal(size=(50, 3))
    >>> preconditioned_order(X, X[:, 0] + 3 * X[:, 2])
    (2, 0, 1)
    """
    centred = _Centred.of(X, y, weights)
    (n, p), (squares, U) = centred.X.shape, _spectrum(centred.X, of_rows=True)
    errors = centred.left_out(squares, U)
    odds = min(errors.min() / max(np.sum(centred.y**2) - errors.min(), 1e-300), MOST_ODDS)
    penalty = max(PENALTIES[errors.argmin()], REFERENCE_PENALTY * odds * p)
    fitted = U @ (U.T @ centred.y * (squares / (squares + penalty))[:, None])
    own = list(zip(range(p))) if groups is None else groups
    return _forward(centred.X, fitted, max(FORWARD_PENALTY * odds * min(n, p), PENALTIES[0]), own, keep)


def _forward(
    X: Array, y: Array, penalty: float, groups: Sequence[Sequence[int]], keep: Sequence[int]
) -> tuple[int, ...]:
    """Each column that enters adds a row to the Cholesky factor of XᵀX + λI.

    Given those, an outsider lowers the penalised error by (xᵀ residual)² / (what is left of xᵀx + λ).
    """
    owners, columns = _owners(groups), [column for group in groups for column in group]
    covariances, variances, factor = X.T @ y, (X**2).sum(axis=0) + penalty, np.empty((0, X.shape[1]))
    order: list[int] = []
    while len(order) < len(groups):
        each = (covariances**2).sum(axis=1) / np.maximum(variances, penalty)
        gains = np.bincount(owners, each[columns], len(groups)).astype(float)
        gains[order] = -1
        if len(order) >= len(keep) + MOST_STEPS:
            return (*order, *np.argsort(-gains, kind="stable")[: -len(order)].tolist())
        order.append(keep[len(order)] if len(order) < len(keep) else int(gains.argmax()))
        for j in groups[order[-1]]:
            root = np.sqrt(max(variances[j], penalty))
            row = (X[:, j] @ X - factor[:, j] @ factor) / root
            covariances = covariances - np.outer(row, covariances[j] / root)
            variances, factor = variances - row**2, np.vstack([factor, row])
    return tuple(order)


def _owners(groups: Sequence[Sequence[int]]) -> NDArray[np.intp]:
    return np.repeat(np.arange(len(groups)), [len(group) for group in groups])


@frozen(eq=False)
class RidgeImportance:
    """What `ridge_importance` returns."""

    _X: Array
    _y: Array
    _groups: Sequence[Sequence[int]]

    def __call__(self, subset: Iterable[int]) -> Array:
        """The rise in penalised error without each feature: β² / [(XᵀX + λI)⁻¹]ⱼⱼ, over its columns."""
        groups = [self._groups[feature] for feature in subset]
        X = self._X[:, [column for group in groups for column in group]]
        if not X.size:
            return np.zeros(len(groups))
        squares, axes = _spectrum(X, of_rows=False)
        sums = axes.T @ (X.T @ self._y)
        penalty = self._penalty(squares, sums)
        slopes = axes @ (sums / (squares + penalty)[:, None])
        variances = (1 - axes**2 @ (squares / (squares + penalty))) / penalty
        rises = (slopes**2).sum(axis=1) / np.maximum(variances, 1e-300)
        return np.bincount(_owners(groups), rises, len(groups)).astype(float)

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
) -> RidgeImportance:
    """A function from a subset to the importance of each of its features, for `search.elimination_order`.

    Args:
        X: Standardised inputs, without gaps.
        y: One or more columns of numbers.
        groups: For each feature, its columns. By default, one each.
        weights: Sampling weights.

    >>> X = np.random.default_rng(0).normal(size=(50, 3))
    >>> ridge_importance(X, X[:, 0] + 3 * X[:, 2])([0, 1, 2]).argsort().tolist()
    [1, 0, 2]
    """
    centred = _Centred.of(X, y, weights)
    own = list(zip(range(centred.X.shape[1]))) if groups is None else groups
    return RidgeImportance(np.asfortranarray(centred.X), centred.y, own)
