"""Slow, plain versions of the estimators, written from their definitions."""

from functools import partial

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma as psi
from scipy.stats import rankdata

TIE = 1e-11


def scaled(X, scale):
    X = np.asarray(X, dtype=float).reshape(len(X), np.size(X) // len(X))
    X = X[:, np.ptp(X, axis=0) > 0]
    if scale == "ranks":
        return rankdata(X, axis=0)
    return (X - X.mean(axis=0)) / X.std(axis=0) if scale == "standard" else X


def max_norm(X):
    return np.abs(X[:, None] - X[None]).max(axis=2, initial=0)


def textbook_mi(X, y, k, variant):
    """Equations 8 and 9 of Kraskov, Stögbauer and Grassberger, for data without ties."""
    dx, dy, n = max_norm(scaled(X, None)), max_norm(scaled(y, None)), len(y)
    total = 0.0
    for i in range(n):
        x, t = np.delete(dx[i], i), np.delete(dy[i], i)
        near = np.argsort(np.maximum(x, t))[:k]
        if variant == 1:
            radius = max(x[near].max(), t[near].max())
            total += psi((x < radius).sum() + 1) + psi((t < radius).sum() + 1)
        else:
            total += 1 / k + psi((x <= x[near].max()).sum()) + psi((t <= t[near].max()).sum())
    return psi(k) + psi(n) - total / n


def counts(distances, radius):
    return (distances < radius * (1 - TIE)).sum(), (distances <= radius * (1 + TIE)).sum()


def is_thick(x, y):
    return x[1] * y[1] > 2 * x[0] * y[0]


def cube_term(k, joint, x, y):
    """Each argument but k is a pair of counts: strictly inside the radius, and up to it."""
    if joint[0] == 0:
        return psi(joint[1]) - psi(x[1]) - psi(y[1])
    if not is_thick(x, y):
        return psi(joint[0]) - psi(x[0]) - psi(y[0])
    inner = np.exp(psi(x[0]) + psi(y[0]) - psi(x[1]) - psi(y[1]))
    a, b = k + 1 - joint[0], joint[1] - k
    mean = inner + (1 - inner) * a / (a + b)
    variance = (1 - inner) ** 2 * a * b / (a + b) ** 2 / (a + b + 1)
    return psi(k) - psi(x[1]) - psi(y[1]) - np.log(mean) + variance / mean**2 / 2


def term(dx, dy, k, variant):
    """One row under the tie rule of the documentation. Distances include the row itself."""
    joint = np.maximum(dx, dy)
    radius = np.sort(joint)[k]
    (inside, closed), x, y = (counts(d, radius) for d in (joint, dx, dy))
    if variant == 1 or is_thick(x, y):
        return cube_term(k, (inside, closed), x, y)
    near, total = joint <= radius * (1 + TIE), -psi(closed)
    for d in (dx, dy):
        margin_in, margin_all = counts(d, d[near].max())
        near_in, _ = counts(d[near], d[near].max())
        total += (
            psi(closed) - psi(margin_all) if margin_all > 2 * margin_in else psi(near_in) - psi(margin_in)
        )
    return total


def mi(X, y, k=6, variant=1, scale="ranks", levels=None):
    """`levels` holds the categorical columns, if any."""
    X, y, n = scaled(X, scale), scaled(y, scale), len(y)
    levels = scaled(np.zeros(n) if levels is None else levels, None)
    if y.size == 0 or X.size + levels.size == 0:
        return 0.0
    dx, dy = np.where(max_norm(levels) > 0, np.inf, max_norm(X)), max_norm(y)
    ks = np.minimum(k, np.isfinite(dx).sum(axis=1) - 1)
    return sum(psi(n) + term(dx[i], dy[i], ks[i], variant) for i in range(n) if ks[i]) / n


def squared_distances(X):
    distances = ((X[:, None] - X[None]) ** 2).sum(axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances


def noise_variance(X, y, scale="standard"):
    distances = squared_distances(scaled(X, scale))
    nearest = distances <= distances.min(axis=1, keepdims=True) * (1 + TIE)
    return np.mean([np.mean((y[i] - y[near]) ** 2) for i, near in enumerate(nearest)]) / 2


def adjusted_r2(X, y):
    from statsmodels.api import OLS

    X = scaled(X, "standard")
    if X.size == 0 or np.ptp(y) == 0:
        return 0.0
    design = np.column_stack([np.ones(len(y)), X])
    independent = []
    for c in range(design.shape[1]):
        if np.linalg.matrix_rank(design[:, [*independent, c]], tol=1e-7) > len(independent):
            independent.append(c)
    return OLS(y, design[:, independent]).fit().rsquared_adj if len(independent) < len(y) else 0.0


def neighbourhood(X, distances, k):
    for radius in np.sort(distances)[k - 1 : -1]:
        near = distances <= radius * (1 + TIE)
        if np.ptp(X[near], axis=0).any():
            break
    return near


def local_r2(X, y, k, scale="standard"):
    X = scaled(X, scale)
    neighbourhoods = (neighbourhood(X, distances, k) for distances in squared_distances(X))
    return np.mean([adjusted_r2(X[near], y[near]) for near in neighbourhoods])


def entropy(X, k):
    radius = np.sort(max_norm(X), axis=1)[:, k]
    return psi(len(X)) - psi(k) + X.shape[1] * np.log(2 * radius).mean()


def tree_mi(X, y, k):
    """Variant 1 on ranks for more rows than a matrix of distances allows."""
    X, y = scaled(X, "ranks"), scaled(y, "ranks")
    joint = np.hstack([X, y])
    points, repeats = np.unique(joint, axis=0, return_counts=True)
    radius = KDTree(joint).query(points, [k + 1], p=np.inf)[0][:, 0]

    def both(columns):
        tree = KDTree(joint[:, columns])
        count = partial(tree.query_ball_point, points[:, columns], p=np.inf, return_length=True)
        return zip(np.where(radius > 0, count(radius - 0.25), 0), count(radius), strict=True)

    boxes = zip(both(slice(None)), both(slice(-1)), both(slice(-1, None)), strict=True)
    return psi(len(y)) + np.average([cube_term(k, *box) for box in boxes], weights=repeats)
