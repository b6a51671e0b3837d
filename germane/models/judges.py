"""The models by which `goal="predict"` judges a subset, and their predictions of held-out rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import frozen
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import relevance
import stopping
from germane.models.estimators import Predict, Training, indicators
from germane.models.inputs import Inputs
from germane.table.data import Data, Indices, Subset, Values

Judge = Callable[[Training, Values], Predict]

_CURVATURE = 0.15  # of a row's log-likelihood, about p(1 − p): it turns a ridge penalty into a logistic one
_LEAST_PENALTY = 0.3  # on a log-likelihood, so that separable classes have a fit
_REACH = 0.5  # of an input's range: a held-out outlier is drawn in to there, or it alone would decide
_COX_ROUNDS = 3
_LEAST_SHARE = 1e-9


def responses(training: Training) -> Values:
    """Centred columns whose regression resembles a model of the outcome, with a total variance of 1."""
    y = training.y
    if isinstance(y, stopping.Survival):
        columns = y.parts()[0].responses[0].values[:, None]  # the martingale residuals
    else:
        columns = indicators(y.values, training.classes) if training.classes > 2 else y.values[:, None]
    columns = columns - columns.mean(axis=0)
    return columns / (np.sqrt(columns.var(axis=0).sum()) or 1)


def linear(training: Training, X: Values) -> Predict:
    """Ridge, logistic or Cox regression, with the penalty that leave-one-out favours for least squares."""
    if isinstance(training.y, stopping.Number):
        return relevance.ridge_regression(X, training.y.values, weights=training.weights)
    ridge = relevance.ridge_regression(X, responses(training), weights=training.weights)
    if isinstance(training.y, stopping.Survival):
        penalty = max(ridge.penalty * training.y.event.mean(), _LEAST_PENALTY)
        return training.hazards(PoissonRegressor(alpha=penalty / len(X), tol=1e-3), X, _COX_ROUNDS)
    penalty = max(ridge.penalty * _CURVATURE, _LEAST_PENALTY)
    return training.fitted(LogisticRegression(C=1 / penalty, tol=1e-3, max_iter=1000), X)


def trees(seed: int, training: Training, X: Values) -> Predict:
    """Boosted regression trees: of a number, of the classes' indicators, or of the martingale residuals."""
    boost = partial(relevance.boosted_trees, X, weights=training.weights, seed=seed)
    if not training.classes:
        return boost(responses(training) if isinstance(training.y, stopping.Survival) else training.y.values)
    skipped = int(training.classes == 2)  # the first of two has what the second leaves
    predict = boost(indicators(training.y.values, training.classes)[:, skipped:])

    def probabilities(rows: Values) -> Values:
        shares = predict(rows).clip(_LEAST_SHARE, 1)
        return np.hstack([1 - shares, shares]) if skipped else shares / shares.sum(axis=1, keepdims=True)

    return probabilities


def own(estimator: BaseEstimator, training: Training, X: Values) -> Predict:
    """The user's estimator. Scores that are no probabilities become such, by logistic regression."""
    predict = training.fitted(estimator, X)
    if not training.classes or hasattr(estimator, "predict_proba"):
        return predict
    calibrated = training.fitted(LogisticRegression(), predict(X)[:, None])
    return lambda rows: calibrated(predict(rows)[:, None])


@frozen(eq=False)
class Held:
    """One fold: the inputs, and for each target what to learn and what to predict."""

    fold: stopping.Fold
    inputs: Inputs
    responses: Values
    trainings: tuple[Training, ...]
    tests: tuple[Training, ...]

    @classmethod
    def of(cls, data: Data, fold: stopping.Fold) -> "Held":
        trainings, tests = (_targets(data, rows) for rows in fold)
        stacked = np.hstack([responses(training) for training in trainings])
        return cls(fold, Inputs.of(data, fold.train, stacked), stacked, trainings, tests)

    def task(self, judge: Judge, columns: Subset) -> Callable[[], Values]:
        """Work that predicts the held-out rows, each target's columns in turn. It carries only its inputs."""
        X = self.inputs.of_columns(columns)
        train, reach = X[self.fold.train], _REACH * np.ptp(X[self.fold.train], axis=0)
        test = X[self.fold.test].clip(train.min(axis=0) - reach, train.max(axis=0) + reach)
        return partial(_predictions, judge, train, test, self.trainings)


def _targets(data: Data, rows: Indices) -> tuple[Training, ...]:
    weights = None if data.weights is None else data.weights[rows]
    pairs = zip(data.outcomes, data.targets, strict=True)
    return tuple(Training(outcome.take(rows), weights, len(target.levels)) for outcome, target in pairs)


def _predictions(judge: Judge, train: Values, test: Values, trainings: tuple[Training, ...]) -> Values:
    fits = (
        judge(each, train) if train.size and responses(each).any() else each.average for each in trainings
    )
    return np.column_stack([predict(test) for predict in fits])
