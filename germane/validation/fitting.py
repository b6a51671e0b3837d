"""One model fitted to one subset, and scored in the way that suits the outcome."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from attrs import frozen
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import stopping
from germane.models import metrics
from germane.models.estimators import Predict, Training, indicators
from germane.table.data import Data, Indices, Values
from germane.validation import numeric
from germane.validation.parts import Parts
from germane.validation.result import Fit

_COX_ROUNDS = 8  # of Breslow's baseline and the Poisson fit; the risks' order has settled by then
_RIDGE = 1.0  # on the summed log-likelihood of standardised inputs, so that a wide table has a fit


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
    def training(self) -> Training:
        return Training(self.y[0], self.weights[0], self.classes)

    @property
    def metric(self) -> str:
        if isinstance(self.y[0], stopping.Survival):
            return "concordance"
        return "RMSE" if not self.classes else "AUC" if self.classes == 2 else "log loss"

    def models(self, own: Mapping[str, BaseEstimator]) -> dict[str, "Learner"]:
        """The user's own estimators, or else the built-in models for this outcome."""
        if own:
            return {name: partial(_estimator, estimator) for name, estimator in own.items()}
        if self.metric == "RMSE":
            return {name: partial(_papers, name) for name in numeric.MODELS}
        if self.classes:
            logistic = LogisticRegression(C=1 / _RIDGE, max_iter=1000)
            return {"logistic regression": partial(_estimator, logistic), "boosted trees": _trees}
        return {"Cox regression": _cox, "boosted trees": _trees}

    def fit(self, name: str, learner: "Learner", X: Parts) -> Fit:
        """Train a model, and score it. Without inputs, every model predicts the training rows' average."""
        predict, cost = learner(X, self) if X.train.size else (self.training.average, [])
        (validation, validation_rmse), (test, rmse) = (
            self._scores(predict(X[part]), part) for part in (1, 2)
        )
        scores = {} if self.metric == "RMSE" else {"score": test, "validation_score": validation}
        return Fit(name, rmse, validation_rmse, tuple(map(float, cost)), metric=self.metric, **scores)

    def baseline(self) -> float:
        """The test score without any column."""
        return self._scores(self.training.average(np.empty((len(self.y[2]), 0))), 2)[0]

    def _scores(self, predicted: Values, part: int) -> tuple[float, float | None]:
        """The score in the metric; and the RMSE, which for classes is that of the probabilities."""
        y, weights = self.y[part], self.weights[part]
        if isinstance(y, stopping.Survival):
            return metrics.concordance(predicted, y.time, y.event, weights), None
        if not self.classes:
            return (error := metrics.rmse(predicted, y.values, weights)), error
        if predicted.ndim == 1:  # a score for the second class, which is no probability
            return metrics.auc(predicted, y.values, weights), None
        misses = np.linalg.norm(predicted - indicators(y.values, self.classes), axis=1) / np.sqrt(2)
        error = metrics.rmse(0, misses, weights)
        if self.classes == 2:
            return metrics.auc(predicted[:, 1], y.values, weights), error
        return metrics.log_loss(predicted, y.values, weights), error


Learner = Callable[[Parts, Task], tuple[Predict, list[float]]]  # it gives a predictor, and its cost curve


def _papers(name: str, X: Parts, task: Task) -> tuple[Predict, list[float]]:
    return numeric.fitted(name, X, Parts(*(part.values for part in task.y)), task.weights[:2], task.seed)


def _estimator(estimator: BaseEstimator, X: Parts, task: Task) -> tuple[Predict, list[float]]:
    return task.training.fitted(estimator, X.train), []


def _cox(X: Parts, task: Task) -> tuple[Predict, list[float]]:
    poisson = PoissonRegressor(alpha=_RIDGE / len(X.train), max_iter=1000)
    return task.training.hazards(poisson, X.train, _COX_ROUNDS), []


def _trees(X: Parts, task: Task) -> tuple[Predict, list[float]]:
    return task.training.boosted(X.train, task.seed, learning_rate=0.05, max_depth=4), []
