"""The score sums of sparse columns on one fit, from products with their non-zeros alone.

A function x has the working form Wx, and the partial residual d = (I − QᵀQ) Wx, where Q spans the base. For a
score s and a factor f, which is 1 or a member, the sum U = Σ s·f·d equals x·Wᵀ(I − QᵀQ)(s·f). Its variance
needs |d|² = |Wx|² − |QWx|². Where W filters tied rows, |d|² is the mean of (d·g)² over random signs g instead
(Hutchinson, "A stochastic estimator of the trace of the influence matrix for Laplacian smoothing splines").
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Singles, standardised, strongest
from stopping.conditional.fit import Fit
from stopping.dependence.adjoint import transposed
from stopping.outcomes.protocol import Score
from stopping.regression.basis import LINEAR

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_FACTORS = 16  # of the members' lines, as factors of interactions: those that weigh most in the fit
SIGNS = 128  # random vectors, which give |d|² a standard error of an eighth
CAUTION = 0.8  # of that estimate, so that the screen seldom understates
SPANNED = 1e-4  # the share of |Wx|² below which single precision cannot tell |d|² from 0


class Moments(NamedTuple):
    """Columns by views. Each adds across blocks of rows."""

    total: Singles  # U
    variance: Singles  # of U, if the column does not matter
    second: Singles  # Σ (Wx·f)², on the column's non-zeros
    third: Singles  # Σ (Wx·f)³ · skewness(s), on the same

    def plus(self, other: "Moments") -> "Moments":
        return Moments(*map(np.add, self, other))


def factors_of(fit: Fit) -> Indices:
    """The basis functions of the base that serve as factors."""
    lines = np.flatnonzero(fit.base.basis.kinds == LINEAR)
    return lines[strongest(np.abs(fit.base.basis.values[lines] @ standardised(fit.index)), MOST_FACTORS)]


@frozen(eq=False)
class Probe:
    """What a fit multiplies sparse columns by, each as rows by vectors.

    The views are the scores in the order of `orders`, and then the products of the first with each factor.
    """

    pulls: Singles  # Wᵀ(I − QᵀQ)(s·f)
    squares: Singles  # (W·f)², and last W² times the sampling weight
    cubes: Singles  # (W·f)³ · skewness(s)
    span: Singles  # WᵀQᵀ
    signs: Singles | None  # Wᵀ(I − QᵀQ) g
    orders: int

    @classmethod
    def of(cls, fit: Fit, orders: list[int], lines: Indices) -> "Probe":
        """A score that the fit lacks counts as 0."""
        model, n = fit.model, len(fit.index)
        scale = np.ones(n) if model.scale is None else model.scale
        weights = 1.0 if model.metric.weights is None else model.metric.weights
        factors = np.ones((len(orders), n))
        if len(lines):
            factors = np.vstack([factors, fit.base.basis.values[lines], standardised(fit.index)])
        owners = [*range(len(orders)), *[0] * (len(factors) - len(orders))]
        scores = [fit.scores.get(order, Score(np.zeros(n))) for order in orders]
        products = np.stack([score.values for score in scores])[owners] * factors
        skews = np.stack([_third_cumulants(fit, score, scale) for score in scores])[owners]

        def back(values: Array | Singles) -> Singles:
            if model.metric.filters:
                values = model.metric.absorb(transposed(fit.noise, values.astype(float)), model.scale)
            return _by_rows(values if model.scale is None else values * scale)

        signs = None
        if model.metric.filters:
            draws = np.random.default_rng(0).integers(0, 2, (SIGNS, n), np.int8) * 2.0 - 1
            signs = back(model.span.residual(draws) * np.sqrt(CAUTION / SIGNS))
        return cls(
            back(model.span.residual(products)),
            _by_rows(np.vstack([factors**2, np.broadcast_to(weights, n)]) * scale**2),
            _by_rows(factors * factors * factors * skews),
            back(model.span.orthonormal),
            signs,
            len(orders),
        )

    def moments(self, functions: "csr_array", *, interactions: bool) -> Moments:
        """Of functions by rows."""
        views = slice(None if interactions else self.orders)
        squared = _with_entries(functions, functions.data * functions.data)
        second = (squared @ self.squares)[:, :-1] if interactions else squared @ self.squares[:, views]
        whole = second[:, :1] + np.float32(1e-30)
        explained = _sum_of_squares(functions @ self.span)
        left = whole - explained if self.signs is None else _sum_of_squares(functions @ self.signs)
        size = left + explained + np.float32(1e-30)
        # d reaches beyond the non-zeros of x, so a factor that is small on those still counts as average.
        emphasis = np.maximum(second / whole, 1)
        heaviness = np.maximum(squared @ self.squares[:, -1:] / whole, 1)  # sampling weights widen a sum
        return Moments(
            functions @ self.pulls[:, views],
            left * (left > SPANNED * size) * heaviness * emphasis,
            second,
            _with_entries(functions, squared.data * functions.data) @ self.cubes[:, views],
        )


def _with_entries(matrix: "csr_array", entries: Singles) -> "csr_array":
    return type(matrix)((entries, matrix.indices, matrix.indptr), matrix.shape)


def _by_rows(values: Array | Singles) -> Singles:
    return np.ascontiguousarray(values.T, np.float32)


def _sum_of_squares(values: Singles) -> Singles:
    return np.vecdot(values, values)[:, None]


def _third_cumulants(fit: Fit, score: Score, scale: Array) -> Array:
    """For each row, that of scale · score.

    An event with chance μ has the residual e = y − μ, the variance v = μ(1 − μ), and the third cumulant
    v(1 − 2μ), where 1 − 2μ = e − v / e whichever way it fell. An estimated score has one skewness for all.
    """
    model = fit.model
    if score.known and model.moments is not None:
        residual, variance = model.moments(fit.index, model.metric.weights)
        jump = (residual - variance / np.where(residual == 0, np.inf, residual)).clip(-1, 1)
        return scale**2 * jump * (1 if model.metric.weights is None else np.sqrt(model.metric.weights))
    unit = standardised(score.values)
    return scale**3 * (unit**2 @ unit / len(unit))


def deviance(chi2: Array, lean: Array) -> Array:
    """The squared saddlepoint root of a sum whose cumulants are those of a scaled Poisson count.

    With u = `lean`, the sum times its typical jump, over its variance, that is z² · 2((1 + u) log(1 + u) − u)
    / u², as in Bennett's "Probability inequalities for the sum of independent random variables". So one rare
    event in a column of two non-zeros is no discovery. In the short tail, where u < 0, the normal one serves.
    """
    u = np.maximum(lean, 1e-3)
    return chi2 * 2 * ((1 + u) * np.log1p(u) - u) / u**2
