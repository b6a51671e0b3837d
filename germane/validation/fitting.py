"""One model fitted to one subset, and scored in the way that suits the outcome."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import cast

import numpy as np
from attrs import frozen
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.utils.validation import has_fit_parameter

import stopping
from germane.table.data import Data, Indices, Values
from germane.validation import metrics, numeric
from germane.validation.parts import Parts, Predict
from germane.validation.result import Fit

_COX_ROUNDS = 8  # of Breslow's baseline and the Poisson fit; the risks' order has settled by then
_RIDGE = 1.0  # on the summed log-likelihood of standardised inputs, so that a wide table has a fit
_TREES = {"learning_rate": 0.05, "max_depth": 4, "l2_regularization": 1.0}  # cautious, for small tables too
_ROWS_PER_LEAF = 20


@frozen(eq=False)
class Task:
    """An outcome and its weights, each split into training, validation and test rows."""

    y: tuple[stopping.Outcome, ...]
    weights: tuple[Values | None, ...]
    classes: int  # how many there are, or 0
    seed: int

    @classmethod
    def of(cls, data: Data, split: list[Indices], seed: int) -> "Task":
        weights = (None if data.weights is None else data.weights[part] for part in split)
        return cls(tuple(map(data.y.take, split)), tuple(weights), len(data.targets[0].levels), seed)

    @property
    def metric(self) -> str:
        if isinstance(self.y[0], stopping.Survival):
            return "concordance"
        return "RMSE" if not self.classes else "AUC" if self.classes == 2 else "log loss"

    def models(self, own: Mapping[str, BaseEstimator]) -> dict[str, "Learner"]:
        """The user's own estimators, or else the built-in models for this outcome."""
        for name, estimator in own.items():
            if self.weights[0] is not None and _weight_keyword(estimator) is None:
                raise ValueError(f"The model {name!r} cannot take weights: its fit has no sample_weight.")
            if self.classes > 2 and not hasattr(estimator, "predict_proba"):
                raise ValueError(
                    f"The log loss of classes needs predict_proba, which the model {name!r} lacks."
                )
        if own:
            return {name: partial(_estimator, estimator) for name, estimator in own.items()}
        if self.metric == "RMSE":
            return {name: partial(_papers, name) for name in numeric.MODELS}
        n, seed = len(self.y[0]), self.seed % 2**32
        trees = {**_TREES, "min_samples_leaf": int(np.clip(n // 10, 2, _ROWS_PER_LEAF)), "random_state": seed}
        if self.classes:
            return {
                "logistic regression": partial(_estimator, LogisticRegression(C=1 / _RIDGE, max_iter=1000)),
                "boosted trees": partial(
                    _estimator, HistGradientBoostingClassifier(early_stopping=False, **trees)
                ),
            }
        linear = PoissonRegressor(alpha=_RIDGE / n, max_iter=1000)
        return {
            "Cox regression": partial(_hazards, linear, _COX_ROUNDS),
            "boosted trees": partial(_hazards, HistGradientBoostingRegressor(loss="poisson", **trees), 1),
        }

    def fit(self, name: str, learner: "Learner", X: Parts) -> Fit:
        """Train a model, and score it. Without inputs, every model predicts the training rows' average."""
        predict, cost = learner(X, self) if X.train.size else (self._average, [])
        (validation, validation_rmse), (test, rmse) = (
            self._scores(predict(X[part]), part) for part in (1, 2)
        )
        scores = {} if self.metric == "RMSE" else {"score": test, "validation_score": validation}
        return Fit(name, rmse, validation_rmse, tuple(map(float, cost)), metric=self.metric, **scores)

    def baseline(self) -> float:
        """The test score without any column."""
        return self._scores(self._average(np.empty((len(self.y[2]), 0))), 2)[0]

    def _average(self, rows: Values) -> Values:
        y = self.y[0].values
        mean = np.average(
            _indicators(y, self.classes) if self.classes else y, axis=0, weights=self.weights[0]
        )
        return np.full((len(rows), *np.shape(mean)), mean)

    def _scores(self, predicted: Values, part: int) -> tuple[float, float | None]:
        """The score in the metric; and the RMSE, which for classes is that of the probabilities."""
        y, weights = self.y[part], self.weights[part]
        if isinstance(y, stopping.Survival):
            return metrics.concordance(predicted, y.time, y.event, weights), None
        if not self.classes:
            return (error := metrics.rmse(predicted, y.values, weights)), error
        if predicted.ndim == 1:  # a score for the second class, which is no probability
            return metrics.auc(predicted, y.values, weights), None
        misses = np.linalg.norm(predicted - _indicators(y.values, self.classes), axis=1) / np.sqrt(2)
        error = metrics.rmse(0, misses, weights)
        if self.classes == 2:
            return metrics.auc(predicted[:, 1], y.values, weights), error
        return metrics.log_loss(predicted, y.values, weights), error


Learner = Callable[[Parts, Task], tuple[Predict, list[float]]]  # it gives a predictor, and its cost curve


def _indicators(codes: Values, classes: int) -> Values:
    return 1.0 * (codes[:, None] == np.arange(classes))


def _papers(name: str, X: Parts, task: Task) -> tuple[Predict, list[float]]:
    return numeric.fitted(name, X, Parts(*(part.values for part in task.y)), task.weights[:2], task.seed)


def _weight_keyword(estimator: BaseEstimator) -> str | None:
    """The argument of `fit` that takes weights. A pipeline passes them on to its last step."""
    if steps := getattr(estimator, "steps", None):
        inner = _weight_keyword(steps[-1][1])
        return inner and f"{steps[-1][0]}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _estimator(estimator: BaseEstimator, X: Parts, task: Task) -> tuple[Predict, list[float]]:
    """Any estimator of scikit-learn; for survival, one of scikit-survival, which predicts a risk."""
    outcome, weights = task.y[0], task.weights[0]
    y = outcome.values.astype(np.intp) if task.classes else outcome.values
    if isinstance(outcome, stopping.Survival):
        y = np.array(list(zip(outcome.event, outcome.time, strict=True)), [("event", bool), ("time", float)])
    model = clone(estimator, safe=False)
    model.fit(X.train, y, **({} if weights is None else {str(_weight_keyword(model)): weights}))
    if task.classes and hasattr(model, "predict_proba"):
        present = _indicators(np.unique(y), task.classes)  # the training rows may lack a rare class
        return lambda rows: model.predict_proba(rows) @ present, []
    predict = getattr(model, "decision_function", model.predict) if task.classes else model.predict
    return lambda rows: np.ravel(predict(rows)), []


def _hazards(poisson: BaseEstimator, rounds: int, X: Parts, task: Task) -> tuple[Predict, list[float]]:
    """Cox's model, as a Poisson regression of the events with the exposure Λ₀(t).

    Λ₀ is Breslow's baseline for the risks of the round before: dΛ₀(t) = events at t / Σ at risk exp(η).
    """
    outcome = cast(stopping.Survival, task.y[0])
    weights = 1.0 if task.weights[0] is None else task.weights[0]
    ranks, risk = np.unique(outcome.time, return_inverse=True)[1], np.ones(len(outcome))
    for _ in range(rounds):
        at_risk = np.cumsum(np.bincount(ranks, risk * weights)[::-1])[::-1]
        exposure = np.cumsum(np.bincount(ranks, outcome.event * weights) / at_risk)[ranks]
        seen = exposure > 0  # a row that is censored before the first event tells nothing
        rate = outcome.event[seen] / exposure[seen]
        model = clone(poisson).fit(X.train[seen], rate, sample_weight=(exposure * weights)[seen])
        risk = model.predict(X.train)
    return model.predict, []
