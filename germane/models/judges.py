"""The models by which `goal="predict"` judges a subset, and their errors on held-out rows."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from attrs import frozen
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, PoissonRegressor, RidgeCV
from threadpoolctl import ThreadpoolController

import stopping
from germane.models import metrics
from germane.models.estimators import Predict, Training, indicators
from germane.models.inputs import Inputs
from germane.table.data import Data, Indices, Subset, Values

Judge = Callable[[Training, Values], Predict]

_PENALTIES = np.logspace(-4, 5, 19)  # on the summed squared error of standardised inputs
_CURVATURE = 0.15  # of a row's log-likelihood, about p(1 − p): it turns a ridge penalty into a logistic one
_LEAST_PENALTY = 0.3  # on a log-likelihood, so that separable classes have a fit
_REACH = 0.5  # of an input's range: a held-out outlier is drawn in to there, or it alone would decide
_COX_ROUNDS = 3
_SMALL_TABLE = 1000  # rows; more of them bear deeper trees, and more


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
        return training.fitted(RidgeCV(_PENALTIES), X)
    ridge = RidgeCV(_PENALTIES).fit(X, responses(training), training.weights)
    if isinstance(training.y, stopping.Survival):
        penalty = max(ridge.alpha_ * training.y.event.mean(), _LEAST_PENALTY)
        return training.hazards(PoissonRegressor(alpha=penalty / len(X), tol=1e-3), X, _COX_ROUNDS)
    penalty = max(ridge.alpha_ * _CURVATURE, _LEAST_PENALTY)
    return training.fitted(LogisticRegression(C=1 / penalty, tol=1e-3, max_iter=1000), X)


def trees(seed: int, training: Training, X: Values) -> Predict:
    """Few trees with long steps: they rank subsets as more would, and sooner."""
    depth, count = (4, 40) if len(X) < _SMALL_TABLE else (5, 60)
    options = {"max_depth": depth, "max_iter": count, "learning_rate": 0.15, "max_features": 0.7}
    with _openmp().limit(limits=1):  # the folds are what runs side by side
        predict = training.boosted(X, seed, max_bins=63, **options)

    def on_one_thread(rows: Values) -> Values:
        with _openmp().limit(limits=1):
            return predict(rows)

    return on_one_thread


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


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
        """Work that gives each target's loss on the held-out rows. It carries only its own inputs."""
        X = self.inputs.of_columns(columns)
        train, reach = X[self.fold.train], _REACH * np.ptp(X[self.fold.train], axis=0)
        test = X[self.fold.test].clip(train.min(axis=0) - reach, train.max(axis=0) + reach)
        return partial(_losses, judge, train, test, self.trainings, self.tests)


def _targets(data: Data, rows: Indices) -> tuple[Training, ...]:
    weights = None if data.weights is None else data.weights[rows]
    pairs = zip(data.outcomes, data.targets, strict=True)
    return tuple(Training(outcome.take(rows), weights, len(target.levels)) for outcome, target in pairs)


def _losses(
    judge: Judge, train: Values, test: Values, trainings: tuple[Training, ...], tests: tuple[Training, ...]
) -> Values:
    fits = (
        judge(each, train) if train.size and responses(each).any() else each.average for each in trainings
    )
    return np.array([_loss(predict(test), truth) for predict, truth in zip(fits, tests, strict=True)])


def _loss(predicted: Values, truth: Training) -> float:
    """Summed over the rows: the squared error, of the probabilities for classes; or else the discordance."""
    y, weights = truth.y, truth.weights
    size = len(y) if weights is None else weights.sum()
    if isinstance(y, stopping.Survival):
        return size * (1 - metrics.concordance(predicted, y.time, y.event, weights))
    if not truth.classes:
        return size * metrics.rmse(predicted, y.values, weights) ** 2
    misses = np.linalg.norm(predicted - indicators(y.values, truth.classes), axis=1)
    return size * metrics.rmse(0, misses, weights) ** 2
