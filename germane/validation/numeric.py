"""The three models of Sulaiman and Labadin. Everything that is learnt here is learnt from training rows."""

from collections.abc import Callable, Iterator
from copy import deepcopy

import numpy as np
from scipy.linalg import orth
from sklearn.neural_network import MLPRegressor
from statsmodels.regression.linear_model import WLS

from germane.models.estimators import Predict
from germane.models.metrics import rmse
from germane.table.data import Values
from germane.validation.parts import Parts

Fitted = tuple[Predict, list[float]]  # a predictor, and its cost curve
Weights = tuple[Values | None, ...]  # of the training rows, and of the validation rows

_DESCENT_STEPS, _SETTLED = 2000, 1e-8
_HIDDEN_UNITS, _EPOCHS, _PATIENCE = 32, 500, 30


def fitted(name: str, X: Parts, y: Parts, weights: Weights, seed: int) -> Fitted:
    """One of `MODELS`, trained on the standardised target. It predicts in the target's own unit."""
    mean, unit = y.train.mean(), y.train.std() or 1
    predict, cost = MODELS[name](X, Parts(*((part - mean) / unit for part in y)), weights, seed)
    return lambda rows: mean + unit * predict(rows), cost


def _gradient_descent(X: Parts, y: Parts, weights: Weights, seed: int) -> Fitted:
    """A network without a hidden layer is linear regression; one batch makes its descent the plain one."""
    # A step of 1 / curvature always descends.
    design = (
        X.train
        if weights[0] is None
        else _with_constant(X.train) * np.sqrt(weights[0] / weights[0].mean())[:, None]
    )
    curvature = max(1.0, np.linalg.norm(design, 2) ** 2 / len(design))
    options = {"solver": "sgd", "momentum": 0, "alpha": 0, "shuffle": False, "batch_size": len(X.train)}
    for model in _epochs(
        X, y, weights, seed, _DESCENT_STEPS, (), learning_rate_init=1 / curvature, **options
    ):
        if len(model.loss_curve_) > 1 and model.loss_curve_[-2] - model.loss_curve_[-1] < _SETTLED:
            break
    return model.predict, model.loss_curve_


def _normal_equation(X: Parts, y: Parts, weights: Weights, seed: int) -> Fitted:
    basis = orth(X.train.T)  # the directions in which the inputs vary: a category's levels are collinear
    fit = WLS(y.train, _with_constant(X.train @ basis), 1.0 if weights[0] is None else weights[0]).fit()
    return lambda rows: fit.predict(_with_constant(rows @ basis)), []


def _with_constant(inputs: Values) -> Values:
    return np.column_stack([np.ones(len(inputs)), inputs])


def _network(X: Parts, y: Parts, weights: Weights, seed: int) -> Fitted:
    """The weights of the epoch that did best on the validation rows."""
    batch = min(len(X.train), max(32, len(X.train) // 16), 512)
    options = {"activation": "tanh", "learning_rate_init": 0.01, "batch_size": batch}
    best, least = None, np.inf
    for model in _epochs(X, y, weights, seed, _EPOCHS, (_HIDDEN_UNITS,), **options):
        loss = rmse(model.predict(X.validation), y.validation, weights[1])
        if best is None or loss < least:
            best, least = deepcopy(model), loss
        elif len(model.loss_curve_) - len(best.loss_curve_) >= _PATIENCE:
            break
    return (best or model).predict, (best or model).loss_curve_


def _epochs(
    X: Parts, y: Parts, weights: Weights, seed: int, most: int, layers: tuple[int, ...], **options: object
) -> Iterator[MLPRegressor]:
    state = np.random.RandomState(np.random.MT19937(seed))
    model = MLPRegressor(hidden_layer_sizes=layers, random_state=state, **options)
    for _ in range(most):
        yield model.partial_fit(X.train, y.train, sample_weight=weights[0])


MODELS: dict[str, Callable[[Parts, Parts, Weights, int], Fitted]] = {
    "gradient descent": _gradient_descent,
    "normal equation": _normal_equation,
    "network": _network,
}
