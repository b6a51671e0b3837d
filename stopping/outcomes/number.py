"""A numeric outcome.

Its residual r is divided by its local spread and ranked, to u in (0, 1). The scores are Φ⁻¹(u) for location,
|Φ⁻¹(u)| for spread, and the Legendre polynomials of degrees 3 and 4 in u for any other change of shape, as in
Neyman's "Smooth test for goodness of fit". Ranks make them safe against outliers and heavy tails.
"""

import numpy as np
from attrs import evolve, field, frozen
from scipy.special import ndtri

from stopping.arrays import Array, Indices, mean_square, normal_scores, quantiles, standardised
from stopping.outcomes.classes import Binary, Classes
from stopping.outcomes.protocol import LOCATION, SKEW, SPREAD, TAILS, Part, Score, Setting, finite_column
from stopping.regression.basis import LINEAR, Basis
from stopping.regression.greedy import Dictionary, link_functions
from stopping.regression.model import Metric, Model

FEW_VALUES = 12  # whole numbers with no more values may be the codes of classes
ROWS_PER_CODE = 8  # unless they are as sparse as this
STRAY_ROWS = 8  # rarer values count as one class
MOSTLY_ONE_VALUE = 0.8  # whether a row departs from so common a value is tested as a yes/no outcome too
SAME_SCALE = 0.99  # a target that correlates more with its normal scores is fitted as it is
TELLING_TERMS = 8
JUDGED_ROWS = 3000  # at least, on which two scales are compared
SURE = 12.0  # a squared t statistic that chance seldom gives to any of a few dozen terms
LEAST_SPREAD = 0.4  # of the mean spread: a fitted spread near 0 would blow up a few rows
EXACT = 1e-12  # the share of variance left by a fit that is exact but for rounding


@frozen(eq=False)
class Number:
    """A numeric outcome. Two values count as yes and no, and a few whole ones are also tried as classes."""

    values: Array = field(converter=finite_column)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "Number":
        """The same on some rows."""
        return Number(self.values[rows])

    @property
    def may_be_classes(self) -> bool:
        """Whether the values are a few whole numbers, which are tested both as ordered and as unordered."""
        distinct = np.unique(self.values)
        return 2 < len(distinct) <= min(FEW_VALUES, len(self) / ROWS_PER_CODE) and not (distinct % 1).any()

    def parts(self) -> tuple[Part, ...]:
        """The hypotheses to test."""
        distinct, counts = np.unique(self.values, return_counts=True)
        if len(distinct) == 2:
            return Classes(self.values).parts()
        numeric = Continuous(self.values)
        if self.may_be_classes:
            stray = np.isin(self.values, distinct[counts < STRAY_ROWS])  # the tail of a count
            codes = np.where(stray, distinct[0] - 1, self.values)
            return Part((numeric,), 0.5), evolve(Classes(codes).parts()[0], share=0.5)
        if MOSTLY_ONE_VALUE * len(self) <= counts.max() < len(self):
            departs = Binary(1.0 * (self.values != distinct[counts.argmax()]), np.ones(len(self), bool))
            return Part((numeric,), 0.5), Part((departs,), 0.5)
        return (Part((numeric,)),)


@frozen(eq=False)
class Continuous:
    """A response that is fitted by least squares, on its own scale or as normal scores."""

    numbers: Array
    plain: Array = field(init=False)
    values: Array = field(init=False)

    @plain.default
    def _standardised(self) -> Array:
        return standardised(self.numbers)

    @values.default
    def _ranked(self) -> Array:
        scores = normal_scores(self.numbers)
        return self.plain if self.plain @ scores > SAME_SCALE * len(scores) else scores

    def take(self, rows: Indices) -> "Continuous":
        return Continuous(self.numbers[rows])

    def fitted(self, setting: Setting) -> tuple[Model, dict[int, Score]]:
        target, model = self._best_fit(setting)
        n, metric = len(target), model.metric
        if mean_square(model.residual) < EXACT:
            return model, {}
        scale = np.ones(n) if model.scale is None else model.scale
        basis = setting.basis
        if len(basis.values):
            basis = basis.joined(link_functions(model.index), LINEAR, basis.owners[-1] + 1)
        shares = _levelled_quantiles(model.residual / scale, basis)
        normal = ndtri(shares)
        scores = {LOCATION: Score.estimated(normal * scale, model)}
        if metric.whiten is not None:  # the spread is that of y itself, not of its innovations
            unfiltered = metric.absorb((target - model.index) * scale, scale) / scale
            normal = ndtri(shares := _levelled_quantiles(unfiltered, basis))
        u = 2 * shares - 1
        squares = u * u
        shapes = {SPREAD: np.abs(normal), SKEW: (5 * squares - 3) * u, TAILS: (7 * squares - 6) * squares}
        return model, scores | {
            order: Score.estimated(model.working(v), model) for order, v in shapes.items()
        }

    def _best_fit(self, setting: Setting) -> tuple[Array, Model]:
        """Effects may add up on either scale. The fit whose ranks agree better with the target's is kept."""
        start = Model.linear(self.values, setting.design, setting.metric)
        if self.values is self.plain or not len(setting.basis.values):
            return self.values, setting.adjust(start)

        def cost(fit: tuple[Array, Model]) -> float:
            target, model = fit
            white, some = model.working(target), slice(None, None, max(len(target) // JUDGED_ROWS, 1))
            agreement = np.mean(normal_scores((white - model.residual)[some]) * normal_scores(white[some]))
            return float((1 - agreement**2) * np.exp(4 * model.span.rank / len(target)))

        fits = [(self.values, start), (self.plain, start.towards(start.working(self.plain)))]
        if len(setting.design) > TELLING_TERMS:  # the linear fits are then enough to choose by
            target, model = min(fits, key=cost)
            return target, setting.adjust(model)
        return min(((target, setting.adjust(model)) for target, model in fits), key=cost)


def _levelled_quantiles(residual: Array, basis: Basis) -> Array:
    """The quantiles of r / E(|r| given the base)."""
    n, size = len(residual), np.abs(residual)
    constant = Model.linear(size / size.mean(), np.ones((1, n)), Metric(n))
    fit = Dictionary(basis, Metric(n), products=False, rounds=1, penalty=SURE)
    spread = np.maximum(fit(constant).index, LEAST_SPREAD)
    # Rounding keeps the ties of a discrete residual, which rounding errors would otherwise put in some order.
    return quantiles((residual / spread / size.mean()).round(5))
