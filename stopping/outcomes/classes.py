"""An outcome of classes.

The multinomial likelihood is a product of binomial ones: the rarest class against all others, the next
against those that remain, and so on (Agresti, "Categorical Data Analysis", on continuation-ratio logits).
Each is fitted by logistic regression, and its score is (y − μ) / √(μ(1 − μ)).
"""

from functools import partial

import numpy as np
from attrs import field, frozen
from scipy.special import expit, logit

from stopping.arrays import Array, Indices, Mask, by_frequency
from stopping.outcomes.protocol import LOCATION, Part, Score, Setting, finite_column, least_variance
from stopping.regression.model import Model

MOST_CLASSES = 40  # each costs a fit, so the rarest beyond these count as one
# No row is quite certain, and all together have this much variance at least. Else one row that a separated
# model calls impossible would outweigh all others.
PRIOR_INFORMATION = 0.1
SEPARATED = 0.3  # a smaller sum of absolute residuals leaves nothing to explain
LARGEST_LOGIT = 25.0


@frozen(eq=False)
class Classes:
    """An outcome of two or more classes.

    Attributes:
        values: A number that codes each row's class.
        ordered: Whether the codes are in order. Half of alpha then goes to a test along that order.
    """

    values: Array = field(converter=finite_column)
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "Classes":
        """The same on some rows."""
        return Classes(self.values[rows], self.ordered)

    def parts(self) -> tuple[Part, ...]:
        """The hypotheses to test."""
        from stopping.outcomes.number import Continuous

        codes = np.minimum(by_frequency(self.values), MOST_CLASSES - 1)
        responses = tuple(Binary(1.0 * (codes == k), codes <= k) for k in range(max(codes.max(), 1), 0, -1))
        if self.ordered and len(responses) > 1:
            return Part((Continuous(self.values),), 0.5), Part(responses, 0.5)
        return (Part(responses),)


@frozen(eq=False)
class Binary:
    """A response of 0 and 1, in the rows that are `at_risk`."""

    events: Array
    at_risk: Mask

    @property
    def rate(self) -> float:
        return (self.events.sum() + 0.01) / (self.at_risk.sum() + 0.02)

    @property
    def values(self) -> Array:
        return (self.events - self.rate) * self.at_risk

    def take(self, rows: Indices) -> "Binary":
        return Binary(self.events[rows], self.at_risk[rows])

    def moments(self, index: Array, weights: Array | None) -> tuple[Array, Array]:
        mean = _probability(index)
        return (self.events - mean) * self.at_risk, _variance(mean) * self.at_risk + 1e-200

    def fitted(self, setting: Setting) -> tuple[Model, dict[int, Score]]:
        start = np.array([logit(self.rate)])
        model = setting.adjust(Model.likelihood(self.moments, setting.design, setting.metric, start))
        mean = _probability(model.index)
        if np.abs(self.events - mean) @ self.at_risk < SEPARATED:
            return model, {}
        least = max(least_variance(model, mean * (1 - mean)), PRIOR_INFORMATION / len(mean))
        cumulant = partial(_cumulant, mean.clip(least, 1 - least), self.at_risk)
        return model, {LOCATION: Score(model.residual, True, cumulant)}


def _probability(index: Array) -> Array:
    return expit(index.clip(-LARGEST_LOGIT, LARGEST_LOGIT))


def _variance(mean: Array) -> Array:
    return np.maximum(mean * (1 - mean), PRIOR_INFORMATION / len(mean))


def _cumulant(mean: Array, at_risk: Mask, x: Array) -> Array:
    """Σ log(1 − μ + μ eᵗ) − μt, at t = x / √(μ(1 − μ))."""
    t = (x * (at_risk / np.sqrt(_variance(mean)))).clip(-600, 600)
    return np.log1p(mean * np.expm1(t)).sum(axis=-1) - t @ mean
