"""Estimating how the noise is tied from row to row, and so telling series from independent rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from stopping.conditional.curves import Array, Columns, Terms, normal_scores
from stopping.conditional.noise import Noise, Serial, Shared, autocorrelations
from stopping.conditional.regression import greedy_fit, outside
from stopping.rows import Independent, Indices, Series

PILOT_ROWS = 10_000
PILOT_CELLS = 20_000_000


def _pilot(columns: Columns, y: Array) -> tuple[Array, Terms, float]:
    """A target, the first curves of every column, and the price at which a sparse fit takes one."""
    p, n = columns.line.shape
    terms = Terms.of(columns, [(j,) for j in range(p)], 4 if 4 * p * n < PILOT_CELLS else 1)
    return Columns.of(y[None], (), 0).line[0], terms, 2 * np.log(len(terms.values) + 1) + 2


def _unexplained(y: Array, terms: Terms, price: float, noise: Noise) -> tuple[Array, int]:
    """What a sparse fit under this noise leaves of y, unfiltered, and how many terms it took."""
    fit = greedy_fit(y, terms, noise.whiten, forced=0, price=price, most=min(2 + len(y) // 12, 40))
    design = np.vstack([np.ones(len(y)), noise.whiten(fit.terms[1:])])
    return y - np.linalg.lstsq(design.T, noise.whiten(y))[0][1:] @ fit.terms[1:], len(design)


def _settled(y: Array, terms: Terms, price: float, noise: Serial) -> tuple[Serial, float]:
    """Let the fit and the estimate of the noise take turns; return the noise, and the cost of both."""
    for _ in range(3):
        residual, size = _unexplained(y, terms, price, noise)
        before, noise = noise, Serial.fitted(residual)
        if noise == before:
            break
    return noise, len(y) * np.log(noise.whiten(residual).var() + 1e-12) + price * (size + len(noise.ar))


def serial_noise(columns: Columns, y: Array, ar: tuple[float, ...] = ()) -> Serial:
    """The autoregression in what all columns together leave of y, unless it is given.

    A drift in y is either explained by the columns, as by its own lags or the factors of a design, or is
    noise that they only drift alongside. Both readings are fitted, and the first is kept unless the second
    is clearly the simpler.
    """
    if ar:
        return Serial(ar)
    line, terms, price = _pilot(columns, y)
    explained, cost = _settled(line, terms, price, Serial(()))
    drifting, other_cost = _settled(line, terms, price, Serial.fitted(line))
    return drifting if other_cost < cost - 3 * price else explained


def shared_noise(columns: Columns, y: Array, labels: Indices) -> Shared:
    """The offsets of groups in y, judged against the noise that the columns leave within groups."""
    line, terms, price = _pilot(columns, y)
    return Shared.fitted(_unexplained(line, terms, price, Shared(labels, np.inf))[0], labels)


def _any_drifts(columns: Array) -> bool:
    """Whether some column has more autocorrelation at short lags than chance gives any of them."""
    count, n = columns.shape
    largest = np.abs(autocorrelations(columns - columns.mean(axis=1, keepdims=True), 4)).max()
    return bool(n * largest**2 > 2 * np.log(count) + 9)


def _ordered_by(y: Array, columns: Columns) -> bool:
    """Whether the order of the rows comes from y alone, as with cases before controls, or a sort by y.

    The columns then scatter freely around their relation to y. Where y plainly runs one way, most of them
    will do, so that a sort within groups counts too.
    """
    scatter = outside(normal_scores(columns.line), Terms.of(Columns.of(y[None], (), 0), [(0,)], 8).values)
    moves = np.sign(np.diff(y))
    one_way = abs(moves.sum()) >= 0.8 * np.abs(moves).sum()
    return not _any_drifts(scatter) or bool(one_way and np.median(autocorrelations(scatter, 1)) < 0.3)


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
    if not _any_drifts(columns.wave) or _ordered_by(target, columns):
        return Independent()
    return Series(ar) if (ar := serial_noise(columns, target).ar) else Independent()
