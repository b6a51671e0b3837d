"""The three models of Sulaiman and Labadin. Everything that is learnt here is learnt from training rows."""

from collections.abc import Callable, Iterator
from copy import deepcopy

import numpy as np
from scipy.linalg import orth
from sklearn.neural_network import MLPRegressor
from statsmodels.regression.linear_model import OLS

from germane.validation.parts import Parts, Values, rmse
from germane.validation.result import Fit

Fitted = tuple[Callable[[Values], Values], list[float]]  # a predictor, and its cost curve

_DESCENT_STEPS, _SETTLED = 2000, 1e-8
_HIDDEN_UNITS, _EPOCHS, _PATIENCE = 32, 500, 30


def fit(task: tuple[str, Parts, Parts, int]) -> Fit:
    """Train a model, and measure its errors. Without inputs, every model predicts the training mean."""
    model, X, y, seed = task
    scaled = Parts(*((part - y.train.mean()) / (y.train.std() or 1) for part in y))
    predict, cost = MODELS[model](X, scaled, seed) if X.train.size else (lambda rows: np.zeros(len(rows)), [])
    unit = float(y.train.std() or 1)
    test, validation = rmse(predict(X.test), scaled.test), rmse(predict(X.validation), scaled.validation)
    return Fit(model, unit * test, unit * validation, tuple(map(float, cost)))


def _gradient_descent(X: Parts, y: Parts, seed: int) -> Fitted:
    """A network without a hidden layer is linear regression; one batch makes its descent the plain one."""
    curvature = max(1.0, np.linalg.norm(X.train, 2) ** 2 / len(X.train))  # a step of 1 / this always descends
    options = {"solver": "sgd", "momentum": 0, "alpha": 0, "shuffle": False, "batch_size": len(X.train)}
    for model in _epochs(X, y, seed, _DESCENT_STEPS, (), learning_rate_init=1 / curvature, **options):
        if len(model.loss_curve_) > 1 and model.loss_curve_[-2] - model.loss_curve_[-1] < _SETTLED:
            break
    return model.predict, model.loss_curve_


def _normal_equation(X: Parts, y: Parts, seed: int) -> Fitted:
    basis = orth(X.train.T)  # the directions in which the inputs vary: a category's levels are collinear
    weights = basis @ OLS(y.train, X.train @ basis).fit().params  # both are centred, so the intercept is 0
    return lambda rows: rows @ weights, []


def _network(X: Parts, y: Parts, seed: int) -> Fitted:
    """The weights of the epoch that did best on the validation rows."""
    batch = min(len(X.train), max(32, len(X.train) // 16), 512)
    options = {"activation": "tanh", "learning_rate_init": 0.01, "batch_size": batch}
    best, least = None, np.inf
    for model in _epochs(X, y, seed, _EPOCHS, (_HIDDEN_UNITS,), **options):
        loss = rmse(model.predict(X.validation), y.validation)
        if best is None or loss < least:
            best, least = deepcopy(model), loss
        elif len(model.loss_curve_) - len(best.loss_curve_) >= _PATIENCE:
            break
    return (best or model).predict, (best or model).loss_curve_


def _epochs(
    X: Parts, y: Parts, seed: int, most: int, layers: tuple[int, ...], **options: object
) -> Iterator[MLPRegressor]:
    state = np.random.RandomState(np.random.MT19937(seed))
    model = MLPRegressor(hidden_layer_sizes=layers, random_state=state, **options)
    for _ in range(most):
        yield model.partial_fit(X.train, y.train)


MODELS: dict[str, Callable[[Parts, Parts, int], Fitted]] = {
    "gradient descent": _gradient_descent,
    "normal equation": _normal_equation,
    "network": _network,
}
