"""An estimator, built-in or the user's own, fitted to one outcome."""

from collections.abc import Callable, Iterable
from typing import cast

import numpy as np
from attrs import evolve, frozen
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.utils.validation import has_fit_parameter

from germane.table.data import Data, Values
from germane.table.target import Target
from stopping import Classes, Number, Outcome, Several, Survival

Predict = Callable[[Values], Values]

_ROWS_PER_LEAF = 20


@frozen(eq=False)
class Training:
    """What a model learns to predict.

    Attributes:
        y: One outcome, on the training rows.
        weights: Their weights, or None.
        classes: How many classes the whole table has, or 0.
    """

    y: Outcome
    weights: Values | None
    classes: int

    def average(self, rows: Values) -> Values:
        """The prediction without inputs: the mean, or the share of each class."""
        y = indicators(self.y.values, self.classes) if self.classes else self.y.values
        mean = np.average(y, axis=0, weights=self.weights)
        return np.full((len(rows), *np.shape(mean)), mean)

    def fitted(self, estimator: BaseEstimator, X: Values) -> Predict:
        """Any estimator of scikit-learn; for survival, one of scikit-survival, which predicts a risk.

        For classes it gives their probabilities or, if it has none, one number for each row.
        """
        y = self.y.values.astype(np.intp) if self.classes else self.y.values
        if isinstance(self.y, Survival):
            y = np.array(
                list(zip(self.y.event, self.y.time, strict=True)), [("event", bool), ("time", float)]
            )
        model = clone(estimator, safe=False)
        model.fit(X, y, **({} if self.weights is None else {str(_weight_keyword(model)): self.weights}))
        if self.classes and hasattr(model, "predict_proba"):
            present = indicators(np.unique(y), self.classes)  # the training rows may lack a rare class
            return lambda rows: model.predict_proba(rows) @ present
        predict = getattr(model, "decision_function", model.predict) if self.classes else model.predict
        return lambda rows: np.ravel(predict(rows))

    def hazards(self, poisson: BaseEstimator, X: Values, rounds: int) -> Predict:
        """Cox's model, as a Poisson regression of the events with the exposure Λ₀(t).

        Λ₀ is Breslow's baseline for the risks of the round before: dΛ₀(t) = events at t / Σ at risk exp(η).
        """
        outcome, weights = cast(Survival, self.y), 1.0 if self.weights is None else self.weights
        ranks, risk = np.unique(outcome.time, return_inverse=True)[1], np.ones(len(outcome))
        for _ in range(rounds):
            at_risk = np.cumsum(np.bincount(ranks, risk * weights)[::-1])[::-1]
            exposure = np.cumsum(np.bincount(ranks, outcome.event * weights) / at_risk)[ranks]
            seen = exposure > 0  # a row that is censored before the first event tells nothing
            rate = outcome.event[seen] / exposure[seen]
            model = clone(poisson).fit(X[seen], rate, sample_weight=(exposure * weights)[seen])
            risk = model.predict(X)
        return model.predict

    def boosted(self, X: Values, seed: int, **options: object) -> Predict:
        """Gradient-boosted trees, cautious enough for small tables too."""
        leaf = int(np.clip(len(X) // 10, 2, _ROWS_PER_LEAF))
        options |= {"min_samples_leaf": leaf, "l2_regularization": 1.0, "early_stopping": False}
        options |= {"random_state": seed % 2**32}
        if isinstance(self.y, Survival):
            return self.hazards(HistGradientBoostingRegressor(loss="poisson", **options), X, 1)
        trees = HistGradientBoostingClassifier if self.classes else HistGradientBoostingRegressor
        return self.fitted(trees(**options), X)


def indicators(codes: Values, classes: int) -> Values:
    """Rows by classes."""
    return 1.0 * (codes[:, None] == np.arange(classes))


def _weight_keyword(estimator: BaseEstimator) -> str | None:
    """The argument of `fit` that takes weights. A pipeline passes them on to its last step."""
    if steps := getattr(estimator, "steps", None):
        inner = _weight_keyword(steps[-1][1])
        return inner and f"{steps[-1][0]}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def suited(data: Data, estimators: Iterable[BaseEstimator]) -> Data:
    """`data`, with whole numbers as classes for a classifier. What an estimator cannot take is refused."""
    for estimator in estimators:
        if isinstance(estimator, BaseEstimator) and is_classifier(estimator):
            outcomes, targets = zip(*map(_as_classes, data.outcomes, data.targets), strict=True)
            data = evolve(data, y=Several(outcomes) if outcomes[1:] else outcomes[0], targets=targets)
        name = type(estimator).__name__
        if data.weights is not None and _weight_keyword(estimator) is None:
            raise ValueError(f"The model {name!r} cannot take weights: its fit has no sample_weight.")
        if any(len(target.levels) > 2 for target in data.targets) and not hasattr(estimator, "predict_proba"):
            raise ValueError(f"More than two classes need predict_proba, which the model {name!r} lacks.")
    return data


def _as_classes(outcome: Outcome, target: Target) -> tuple[Outcome, Target]:
    if isinstance(outcome, Classes):
        return outcome, target
    levels, codes, counts = np.unique(outcome.values, return_inverse=True, return_counts=True)
    if not isinstance(outcome, Number) or (levels % 1).any():
        raise ValueError(f"The model is a classifier, but {target.name!r} does not hold classes.")
    labels = tuple(f"{level:.0f}" for level in levels)
    return Classes(codes), Target(target.name, "classes", labels, tuple(counts.tolist()))
