"""The Adjustment stage: a base → a fit, made once and shared by all its candidates.

The same adjustment is applied to the outcome and to a candidate. The bias of the test is then the product of
the two misfits, so either fit can make up for the other (Shah and Peters, "The hardness of conditional
independence testing and the generalised covariance measure").
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Protocol

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, standardised
from stopping.checks import whole
from stopping.regression.basis import Basis
from stopping.regression.greedy import Dictionary
from stopping.regression.model import Metric, Model


class Adjustment(Protocol):
    """A way to model anything on a base."""

    def __call__(self, basis: Basis, metric: Metric) -> Callable[[Model], Model]:
        """A function that extends a model, which is linear in the base, by what else its residual needs."""


class Estimator(Protocol):
    """A regressor in the manner of scikit-learn."""

    def fit(self, X: Array, y: Array, /) -> object: ...
    def predict(self, X: Array, /) -> Array: ...


@frozen
class BasisRegression:
    """Forward selection among the base's basis functions, their products, and powers of the fitted index."""

    def __call__(self, basis: Basis, metric: Metric) -> Callable[[Model], Model]:
        return Dictionary(basis, metric)


def _folds(folds: float) -> int:
    return whole(folds, "folds", 2)


@frozen
class Regressor:
    """Any regressor, fitted to what a linear model leaves. Its cross-fitted prediction becomes one more term.

    Each row is predicted by a copy that has not seen it (Chernozhukov and others, "Double/debiased machine
    learning for treatment and structural parameters").

    Attributes:
        estimator: Has `fit(X, y)` and `predict(X)`. It is copied, and never fitted itself. It sees the base
            as standardised numbers, indicators of levels and indicators of gaps.
        folds: The number of copies for each fit.
    """

    estimator: Estimator
    folds: int = field(default=5, converter=_folds)

    def __call__(self, basis: Basis, metric: Metric) -> Callable[[Model], Model]:
        inputs = basis.values[basis.forced]
        return partial(self._extended, inputs.T.astype(float))

    def _extended(self, inputs: Array, model: Model) -> Model:
        if not inputs.size:
            return model
        left = standardised(model.residual if model.scale is None else model.residual * model.scale)
        fold, prediction = np.random.default_rng(0).permutation(len(left)) % self.folds, np.zeros(len(left))
        for held_out in (fold == number for number in np.unique(fold)):
            estimator = deepcopy(self.estimator)
            estimator.fit(inputs[~held_out], left[~held_out])
            prediction[held_out] = np.ravel(estimator.predict(inputs[held_out]))
        return model.extended(standardised(prediction)[None])
