"""Telling series from independent rows, and copied rows from rows that are equal by chance."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from stopping.conditional.curves import Array, Columns, Indices, Terms, normal_scores
from stopping.conditional.noise import Noise, Serial, Shared, autocorrelations
from stopping.conditional.regression import greedy_fit, outside
from stopping.rows import Independent, Series

Estimate = Callable[[Array], Serial | Shared]

PILOT_ROWS = 10_000
PILOT_CELLS = 20_000_000


def _settled(y: Array, terms: Terms, price: float, noise: Noise, estimate: Estimate) -> tuple[Noise, float]:
    """Let a sparse fit and an estimate of the noise take turns; return the noise and the model's cost."""
    n = len(y)
    for _ in range(3):
        fit = greedy_fit(y, terms, noise.whiten, forced=0, price=price, most=min(2 + n // 12, 40))
        design = np.vstack([np.ones(n), noise.whiten(fit.terms[1:])])
        residual = y - np.linalg.lstsq(design.T, noise.whiten(y))[0][1:] @ fit.terms[1:]
        before, noise = noise, estimate(residual)
        if noise == before:
            break
    lags = len(noise.ar) if isinstance(noise, Serial) else 0
    return noise, n * np.log(noise.whiten(residual).var() + 1e-12) + price * (len(design) + lags)


def noise_of(columns: Columns, y: Array, estimate: Estimate) -> Noise:
    """The noise in what all columns together leave of y.

    A drift in y is either explained by the columns, as by its own lags or the factors of a design, or is
    noise that they only drift alongside. Both readings are fitted, and the first is kept unless the second
    is clearly the simpler.
    """
    p, n = columns.line.shape
    terms = Terms.of(columns, [(j,) for j in range(p)], 4 if 4 * p * n < PILOT_CELLS else 1)
    price, line = 2 * np.log(len(terms.values) + 1) + 2, Columns.of(y[None], (), 0).line[0]
    explained, cost = _settled(line, terms, price, Serial(()), estimate)
    drifting, other_cost = _settled(line, terms, price, estimate(line), estimate)
    return drifting if other_cost < cost - 3 * price else explained


def _drifts(columns: Array) -> Array:
    """For each column, its largest autocorrelation at short lags, in standard errors."""
    n = columns.shape[1]
    return np.abs(autocorrelations(columns - columns.mean(axis=1, keepdims=True), 4)).max(axis=1) * np.sqrt(n)


def _sorted_by(y: Array, columns: Columns) -> bool:
    """Whether y runs one way, within groups perhaps, while the columns scatter freely around it."""
    moves = np.sign(np.diff(y))
    if abs(moves.sum()) < 0.8 * np.abs(moves).sum():
        return False
    trend = Terms.of(Columns.of(y[None], (), 0), [(0,)], 8).values
    return bool(np.median(autocorrelations(outside(normal_scores(columns.line), trend), 1)) < 0.3)


def infer_rows(X: ArrayLike, y: ArrayLike, *, categorical: Sequence[int] = ()) -> Independent | Series:
    """Decide whether the order of the rows must be respected.

    Shuffling misleads only when a column and the unexplained part of y both resemble themselves from row
    to row. So sorted tables, factorial designs and the lags of an autoregression count as independent.

    >>> walks = np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=0)
    >>> type(infer_rows(walks[:, 1:], walks[:, 0])).__name__
    'Series'
    """
    table, target = np.asarray(X, float)[:PILOT_ROWS].T, np.asarray(y, float)[:PILOT_ROWS]
    if len(target) < 20 or not len(table):
        return Independent()
    columns = Columns.of(table, categorical, 0)
    if _drifts(columns.wave).max() < np.sqrt(2 * np.log(len(table)) + 9) or _sorted_by(target, columns):
        return Independent()
    noise = noise_of(columns, target, Serial.fitted)
    return Series(noise.ar) if isinstance(noise, Serial) and noise.ar else Independent()


def _equal_pairs(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1].astype(float)
    return counts @ (counts - 1) / 2


def _hashed(values: Array, column: int) -> Array:
    bits = ((values + 0.0).view(np.uint64) ^ np.uint64(column + 1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9 + 2 * column)
    return bits ^ (bits >> np.uint64(29))


def _natural(columns: list[Array], keys: Array) -> bool:
    """Whether equal rows are expected: by the columns' own ties, or as rows that are nearly equal abound."""
    equal, pairs = _equal_pairs(keys), len(keys) * (len(keys) - 1) / 2
    by_chance = pairs * np.prod([_equal_pairs(column) / pairs for column in columns])
    if by_chance > equal / 2:
        return True
    near = sum(_equal_pairs(keys - _hashed(column, j)) - equal for j, column in enumerate(columns))
    by_inputs = _equal_pairs(keys - _hashed(columns[-1], len(columns) - 1))
    inputs_by_chance = pairs * np.prod([_equal_pairs(column) / pairs for column in columns[:-1]])
    return bool(near > 2 * equal or inputs_by_chance > by_inputs / 2)


def original_rows(X: ArrayLike, y: ArrayLike) -> Indices:
    """The rows that are not copies of earlier ones.

    A copy repeats its row's noise, and would pass for evidence. In a table of few distinct values equal rows
    are natural, and all stay, unless every row comes the same multiple of times.

    >>> original_rows([[0.1], [0.7], [0.1], [0.4], [0.9]], [1.5, 2.5, 1.5, 0.3, 0.8])
    array([0, 1, 3, 4])
    """
    columns = [*np.asarray(X, float).T, np.asarray(y, float)]
    keys = sum(_hashed(column, j) for j, column in enumerate(columns))
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(keys):
        return np.arange(len(keys))
    if not _natural(columns, keys):
        return np.sort(first)
    uneven = len(counts) >= 4 and len(np.unique(counts)) > 2
    copies = np.gcd.reduce(counts) if uneven else 1
    return np.sort(np.argsort(inverse, kind="stable")[::copies])
