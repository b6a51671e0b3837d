"""Ridge regression and what it tells of features, against scikit-learn and against refitting."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge, RidgeCV

import relevance
from relevance import ridge


def table(columns, rows=20):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(rows, columns)), rng.uniform(0.5, 1.5, rows)
    return X, X[:, :3].sum(axis=1) + rng.normal(size=rows), weights / weights.mean()


def penalised_error(X, y, weights, penalty):
    fit = Ridge(penalty).fit(X, y, weights)
    return weights @ (y - fit.predict(X)) ** 2 + penalty * fit.coef_ @ fit.coef_


@pytest.mark.parametrize("columns", [5, 40])
def test_the_fit_is_scikit_learns(columns):
    X, y, weights = table(columns)
    targets = np.c_[y, X[:, 0] + 3]
    found, expected = relevance.ridge_regression(X, targets, weights=7 * weights), RidgeCV(ridge.PENALTIES)
    assert found.penalty == expected.fit(X, targets, weights).alpha_
    assert found(X + 1) == pytest.approx(expected.predict(X + 1))


@pytest.mark.parametrize("columns", [5, 40])
def test_importance_is_the_rise_in_penalised_error(columns, monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([3.0]))
    X, y, weights = table(columns)
    without = [penalised_error(np.delete(X, j, axis=1), y, weights, 3) for j in range(columns)]
    found = relevance.ridge_importance(X, y, weights=weights)(range(columns))
    assert found == pytest.approx(np.array(without) - penalised_error(X, y, weights, 3), rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("columns", [8, 30])
def test_each_step_comes_closest_to_the_fit_on_all_columns(columns, monkeypatch):
    for name, value in {"PENALTIES": np.array([3.0]), "MOST_ODDS": 0.0}.items():
        monkeypatch.setattr(ridge, name, value)
    X, y, weights = table(columns)
    fitted, order = Ridge(3).fit(X, y, weights).predict(X), [6]
    while left := [j for j in range(columns) if j not in order]:
        order.append(min(left, key=lambda j: penalised_error(X[:, [*order, j]], fitted, weights, 3)))
    assert relevance.preconditioned_order(X, y, weights=weights, keep=[6]) == tuple(order)


def test_the_order_holds_every_feature_once_even_without_columns():
    X, y, _ = table(300, 400)
    order = relevance.preconditioned_order(X, y, groups=[[], [0, 1], *zip(range(2, 300))])
    assert order[:2] == (1, 2)
    assert sorted(order) == list(range(300))
    assert relevance.preconditioned_order(X[:, :0], y, groups=[[], []]) == (0, 1)
