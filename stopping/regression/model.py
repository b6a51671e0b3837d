"""A generalised linear model, held as the least-squares problem of its last Newton step.

With mean μ, variance v and weight w, the *working* form of a term t is F(√(wv) · t), and the working residual
is F(√(w/v) · (y − μ)), where F absorbs wide categories and whitens dependent rows. Scores and their
variances are then plain inner products (McCullagh and Nelder, "Generalized Linear Models", chapter 2).
"""

from collections.abc import Callable

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, Mask, compiled, mean_square
from stopping.regression.products import Floats, inner
from stopping.regression.span import Span, Terms

Moments = Callable[[Array, Array | None], tuple[Array, Array]]  # (index, weights) -> y − μ, and v

NEWTON_STEPS = 15
CONVERGED = 0.2  # the χ² of a Newton step that is not worth taking: the projection makes up for it
# Of any row's index, beyond half its size. A column of a few rare events asks for a step of hundreds, at the
# end of which the likelihood is far lower, but too flat for its slope to show that.
LONGEST_STEP = 4.0
HALVINGS = 20  # of a step that overshoots
SWEEPS = 30  # of alternating projections, for several wide categories


@compiled
def _absorbed(values: Array, labels: Indices, scale: Array, sweeps: int) -> Array:
    """Take out the weighted group means of each set of labels in turn, until little changes."""
    sets, n = labels.shape
    sizes = np.full((sets, labels.max() + 1), 1e-300)
    for s in range(sets):
        for i in range(n):
            sizes[s, labels[s, i]] += scale[i] ** 2
    for stored in values:
        term = stored.astype(np.float64)
        for _ in range(sweeps):
            change = 0.0
            for s in range(sets):
                means = np.zeros(sizes.shape[1])
                for i in range(n):
                    means[labels[s, i]] += scale[i] * term[i]
                for level in range(len(means)):
                    change += means[level] ** 2 / sizes[s, level]
                    means[level] /= sizes[s, level]
                for i in range(n):
                    term[i] -= scale[i] * means[labels[s, i]]
            if change < 1e-6 * n:
                break
        for i in range(n):
            stored[i] = term[i]
    return values


def design_effect(weights: Array) -> float:
    """Kish's mean w² / (mean w)²."""
    return float(mean_square(weights / weights.mean()))


@frozen(eq=False)
class Metric:
    """How the rows count in a regression.

    Attributes:
        size: The number of dimensions that `whiten` leaves.
        weights: Sampling weights with mean 1, or None.
        whiten: A filter that makes the noise of dependent rows nearly independent, or None.
        absorbed: For each wide category, its level in each row. Their effects are projected out, which by
            the Frisch-Waugh-Lovell theorem is the same as fitting them.
        used: The rows that count, or None for all.
    """

    size: float
    weights: Array | None = None
    whiten: Callable[[Array], Array] | None = None
    absorbed: Indices | None = None
    used: Mask | None = None

    @property
    def filters(self) -> bool:
        return self.whiten is not None or self.absorbed is not None

    @property
    def dimensions(self) -> float:
        """What is left of `size` after absorbing, on the rows that count."""
        levels = 0 if self.absorbed is None else int(self.absorbed.max(axis=1).sum()) + 1
        return (self.size - levels) * (1 if self.used is None else float(self.used.mean()))

    def absorb(self, values: Array, scale: Array | None) -> Array:
        if self.absorbed is None:
            return values
        flat, n = np.array(values, order="C").reshape(-1, values.shape[-1]), values.shape[-1]
        sweeps = SWEEPS if len(self.absorbed) > 1 else 1
        left = _absorbed(flat, self.absorbed, np.ones(n) if scale is None else scale, sweeps)
        return left.reshape(values.shape)

    def filter(self, values: Array, scale: Array | None) -> Array:
        """F, of values that have been multiplied by `scale`."""
        values = self.absorb(values, scale)
        values = values if self.whiten is None else self.whiten(values)
        return values if self.used is None else values * self.used

    def working(self, terms: Floats, scale: Array | None) -> Array:
        """In the precision of `terms`."""
        return self.filter(terms if scale is None else terms * scale.astype(terms.dtype), scale)  # type: ignore[arg-type]


@frozen(eq=False)
class Model:
    """A fitted model.

    Attributes:
        metric: How the rows count.
        design: Its terms by rows, the constant first.
        scale: √(wv), or None where that is 1.
        span: The span of the working terms.
        residual: The working residual.
        coefficients: Those of the terms.
        moments: For a model that is not linear, its `Moments`; its dispersion is then 1.
        auxiliary: Whether it is a model of a candidate, which need not be fine.
    """

    metric: Metric
    design: Terms
    scale: Array | None
    span: Span
    residual: Array
    coefficients: Array
    moments: Moments | None = None
    auxiliary: bool = False

    @classmethod
    def linear(cls, y: Array, design: Floats, metric: Metric) -> "Model":
        """Generalised least squares."""
        scale, terms = (
            None if metric.weights is None else np.sqrt(metric.weights),
            np.asarray(design, np.float32),
        )
        empty = cls(metric, Terms.of(terms), scale, Span.of(metric.working(terms, scale)), y, np.empty(0))
        return empty.towards(empty.working(y))

    @classmethod
    def likelihood(
        cls, moments: Moments, design: Floats, metric: Metric, start: Array, span: Span | None = None
    ) -> "Model":
        """Newton's method from the coefficients `start`, whose `span` may be known.

        Stopping early keeps a separated fit finite.
        """
        terms = Terms.of(design := np.asarray(design, np.float32))
        coefficients, weights = np.r_[start, np.zeros(len(design) - len(start))], metric.weights
        index, weight = terms.combined(coefficients), 1.0 if weights is None else weights
        residual, variance = moments(index, weights)
        for remaining in reversed(range(NEWTON_STEPS)):
            root = np.sqrt(variance * weight)
            pearson = residual * root / variance
            if span is None or remaining < NEWTON_STEPS - 1:
                span = Span.of(design * root.astype(np.float32))
            coordinates = span.coordinates(pearson)
            if (rise := coordinates @ coordinates) < CONVERGED or not remaining:
                break
            step = coordinates @ span.mixing
            change = terms.combined(step)
            longest = 1 / max(np.max(np.abs(change) / (LONGEST_STEP + np.abs(index) / 2)), 1)
            for length in longest * 0.5 ** np.arange(
                HALVINGS
            ):  # until the likelihood falls no longer steeply
                residual, variance = moments(index + length * change, weights)
                if (residual * weight) @ change > -rise / 2:
                    break
            coefficients, index = coefficients + length * step, index + length * change
        assert span is not None
        if metric.filters:
            span, white = Span.of(metric.working(design, root)), metric.filter(pearson, root)
            dispersion = (
                (white @ white + 1e-300) / max(metric.dimensions, 1) / (mean_square(pearson) + 1e-300)
            )
            pearson = white / np.sqrt(dispersion)
        return cls(metric, terms, root, span, span.residual(pearson), coefficients, moments)

    @property
    def index(self) -> Array:
        """The linear predictor."""
        return self.design.combined(self.coefficients)

    @property
    def spare(self) -> float:
        """The residual degrees of freedom."""
        return self.metric.dimensions - self.span.rank

    @property
    def design_effect(self) -> float:
        """By which its weights inflate a t². The variances of a likelihood do not."""
        weights = self.metric.weights if self.moments or self.scale is None else self.scale**2
        return 1.0 if weights is None else design_effect(weights)

    def working(self, terms: Floats) -> Array:
        return self.metric.working(terms, self.scale)

    def towards(self, target: Array, *, auxiliary: bool = False) -> "Model":
        """The linear model of another working vector on the same working terms."""
        coefficients = self.span.coefficients(target)
        residual = self.span.terms.combined(-coefficients, np.array(target, float))
        if residual @ residual < 1e-6 * (target @ target):  # what is left may be rounding
            residual = self.span.residual(residual)
        return Model(self.metric, self.design, self.scale, self.span, residual, coefficients, None, auxiliary)

    def extended(self, terms: Floats, working: Floats | None = None) -> "Model":
        """Refitted with more terms, whose working form may be known."""
        design = self.design.joined(terms := np.asarray(terms, np.float32))
        if self.moments is not None and self.metric.filters:
            return Model.likelihood(self.moments, design.whole(), self.metric, self.coefficients)
        working = self.working(terms) if working is None else working
        span, size = self.span.extended(working), len(self.coefficients)
        if self.moments is not None:
            return Model.likelihood(self.moments, design.whole(), self.metric, self.coefficients, span)
        new = span.mixing[self.span.rank :]  # the residual has no coordinate along the others
        change = new[:, size:] @ inner(self.residual, working) @ new
        residual = span.terms.combined(-change, self.residual.copy())
        change[:size] += self.coefficients
        return evolve(self, design=design, span=span, residual=residual, coefficients=change)

    def on(self, used: Mask) -> "Model":
        """The same working problem on some of the rows."""
        span = Span.of(self.span.terms.whole() * used)
        residual = span.residual(self.residual * used)
        return evolve(self, metric=evolve(self.metric, used=used), span=span, residual=residual, moments=None)
