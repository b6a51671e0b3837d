"""The likelihoods of an additive model: least squares, logistic regression, and Cox's partial likelihood."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from attrs import field, frozen
from scipy.special import logit

from stopping.arrays import Array, Indices
from stopping.dependence.noise import Noise, White
from stopping.outcomes.classes import Binary
from stopping.outcomes.survival import LARGEST_LOG_HAZARD, Hazard


class Likelihood(Protocol):
    """A log-likelihood in the linear predictor, or *index*, of each row. Its `weights` have mean 1."""

    linear: ClassVar[bool]  # whether it is least squares, whose dispersion has to be estimated

    @property
    def weights(self) -> Array: ...

    @property
    def observed(self) -> Array:
        """One number for each row."""

    @property
    def start(self) -> float:
        """The index of a model without terms."""

    def moments(self, index: Array) -> tuple[Array, Array]:
        """Its first derivative in each row's index, and about the negative of its second."""

    def working(self, terms: Array, index: Array) -> tuple[Array, Array]:
        """Terms W and residuals r, such that W r is the score and W Wᵀ is about the information."""

    def information(self, terms: Array, working: Array, index: Array) -> Array:
        """The negative of its second derivative in the coefficients."""


@frozen(eq=False)
class Gaussian:
    """Least squares, generalised by the filter of `noise`."""

    linear: ClassVar[bool] = True
    y: Array
    weights: Array
    noise: Noise = field(factory=White)

    @property
    def observed(self) -> Array:
        return self.y

    @property
    def start(self) -> float:
        return float(self.y @ self.weights / len(self.y))

    def moments(self, index: Array) -> tuple[Array, Array]:
        return (self.y - index) * self.weights, self.weights

    def working(self, terms: Array, index: Array) -> tuple[Array, Array]:
        root = np.sqrt(self.weights)
        return self.noise.whiten(terms * root), self.noise.whiten((self.y - index) * root)

    def information(self, terms: Array, working: Array, index: Array) -> Array:
        return working @ working.T


class _Nonlinear(ABC):
    """A likelihood of known dispersion, whose working residuals are Pearson's."""

    linear: ClassVar[bool] = False

    @abstractmethod
    def moments(self, index: Array) -> tuple[Array, Array]: ...

    def working(self, terms: Array, index: Array) -> tuple[Array, Array]:
        residual, variance = self.moments(index)
        root = np.sqrt(variance)
        return terms * root, residual / root


@frozen(eq=False)
class Logistic(_Nonlinear):
    """The log odds of a yes."""

    response: Binary
    weights: Array

    @property
    def observed(self) -> Array:
        return self.response.events

    @property
    def start(self) -> float:
        return float(logit((self.response.events @ self.weights + 0.01) / (len(self.weights) + 0.02)))

    def moments(self, index: Array) -> tuple[Array, Array]:
        residual, variance = self.response.moments(index, None)
        return residual * self.weights, variance * self.weights

    def information(self, terms: Array, working: Array, index: Array) -> Array:
        return working @ working.T


@frozen(eq=False)
class Cox(_Nonlinear):
    """The log hazard. The residuals are martingale residuals, as in the default test."""

    response: Hazard
    weights: Array

    @property
    def observed(self) -> Array:
        return self.response.ranks.astype(float)

    @property
    def start(self) -> float:
        return 0.0

    def moments(self, index: Array) -> tuple[Array, Array]:
        residual, expected = self.response.moments(index, self.weights)
        return residual * self.weights, expected * self.weights

    @cached_property
    def _risk_sets(self) -> tuple[Indices, Indices, Array]:
        """The rows, latest first; and for each time with events, its last row and their number."""
        ranks = self.response.ranks
        events = np.bincount(ranks, self.response.event * self.weights).astype(float)[::-1]
        lasts = np.cumsum(np.bincount(ranks)[::-1]) - 1
        return np.argsort(-ranks, kind="stable"), lasts[events > 0], events[events > 0]

    def information(self, terms: Array, working: Array, index: Array) -> Array:
        """Σ Λᵢ xᵢ xᵢᵀ − Σ over events x̄ x̄ᵀ, where x̄ is the mean over those at risk, weighted by hazard."""
        order, lasts, events = self._risk_sets
        risk = (np.exp((index - index.mean()).clip(-LARGEST_LOG_HAZARD, LARGEST_LOG_HAZARD)) * self.weights)[
            order
        ]
        sums = np.cumsum(terms.take(order, axis=1) * risk, axis=1).take(lasts, axis=1)
        means = sums * (np.sqrt(events) / np.cumsum(risk)[lasts])
        return working @ working.T - means @ means.T
