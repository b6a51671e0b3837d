"""A response fitted to a base, on one block of rows."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from stopping.arrays import Array, Indices, Subset
from stopping.cache import Cache
from stopping.conditional.adjustment import Adjustment
from stopping.dependence.noise import Noise
from stopping.dependence.shared import filter_of
from stopping.outcomes.protocol import Response, Score, Setting
from stopping.regression.basis import GAPS, Basis, orthonormalised
from stopping.regression.columns import Features
from stopping.regression.model import Metric, Model

CANDIDATE_FUNCTIONS = 8


@frozen(eq=False)
class Base:
    """The features that are conditioned on.

    Attributes:
        features: Those features.
        basis: Their orthonormal basis functions.
        trends: Further terms that every model holds.
        names: The number of each feature in the table.
        memo: What is derived from some features alone, and so serves every base that holds them.
    """

    features: Features
    basis: Basis
    trends: Array
    names: Subset
    memo: Cache[Subset, Any]

    @cached_property
    def design(self) -> Array:
        return np.concatenate(
            [np.ones((1, self.features.rows)), self.basis.values[self.basis.forced], self.trends],
            dtype=np.float32,
        )

    @cached_property
    def absorbed(self) -> Indices | None:
        """The levels of its wide categories."""
        columns = self.features.columns
        wide = np.flatnonzero(columns.wide)
        return np.stack([columns.codes(j) for j in wide.tolist()]) if len(wide) else None


@frozen(eq=False)
class Fit:
    """What a base explains of a response, and the scores that it leaves."""

    base: Base
    noise: Noise
    adjust: Callable[[Model], Model]
    model: Model
    scores: Mapping[int, Score]
    index: Array
    memo: dict[object, Any] = field(factory=dict)  # what statistics derive from the base and the index

    @classmethod
    def of(
        cls, response: Response, base: Base, noise: Noise, weights: Array | None, adjustment: Adjustment
    ) -> "Fit":
        metric = Metric(noise.dimensions(base.features.rows), weights, filter_of(noise), base.absorbed)
        adjust = adjustment(base.basis, metric)
        model, scores = response.fitted(Setting(base.design, base.basis, metric, adjust))
        return cls(base, noise, adjust, model, scores, model.index)

    def under(self, model: Model) -> "Fit":
        """The same scores, less what another model of the base explains of them."""
        if not self.scores:
            return evolve(self, model=model)
        used = model.metric.used
        values = np.stack([score.values for score in self.scores.values()])
        values = model.span.residual(values if used is None else values * used)
        scores = {
            order: evolve(score, values=v)
            for (order, score), v in zip(self.scores.items(), values, strict=True)
        }
        return evolve(self, model=model, scores=scores)


@frozen(eq=False)
class Candidates:
    """Features to be tested on a fit. Single `precision` is twice as fast, and enough for a screen."""

    features: Features
    basis: Basis
    fit: Fit
    precision: type = np.float64

    @cached_property
    def residuals(self) -> Array:
        """Partial residuals: working basis functions less their fit, orthonormal within each feature."""
        model, basis = self.fit.model, self.basis
        values = model.working(basis.values)
        values = self._less_fit(values.copy() if values is basis.values else values)
        if (indicators := np.flatnonzero(basis.kinds == GAPS)).size:
            # In effect a gap gets its conditional mean: there, the other functions have no residual.
            for indicator in indicators.tolist():
                own = (basis.owners == basis.owners[indicator]) & (basis.kinds < GAPS)
                if len(self.features.groups[basis.owners[indicator]]) == 1:
                    values[own] *= 1 - basis.values[indicator]
            values = self._less_fit(values)
        return orthonormalised(values, basis.owners)

    def score(self, order: int) -> Array:
        """One of the fit's scores."""
        return self.fit.scores[order].values.astype(self.precision, copy=False)

    def _less_fit(self, values: Array) -> Array:
        return self.fit.model.span.residual(values, rough=self.precision is np.float32)

    @cached_property
    def live(self) -> Array:
        """The sum of squares of each residual: the number of rows, or 0 if nothing was left of it."""
        return np.vecdot(self.residuals, self.residuals)

    @cached_property
    def starts(self) -> Indices:
        return self.basis.starts
