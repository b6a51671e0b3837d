"""Boosted trees, against known functions and scikit-learn's."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import r2_score

import relevance


@pytest.mark.parametrize("rows", [200, 8000])
def test_they_predict_about_as_well_as_scikit_learns(rows):
    X, y = make_friedman1(rows + 2000, noise=1, random_state=0)
    theirs = HistGradientBoostingRegressor(random_state=0).fit(X[:rows], y[:rows]).predict(X[rows:])
    ours = relevance.boosted_trees(X[:rows], y[:rows])(X[rows:])
    assert r2_score(y[rows:], ours) > r2_score(y[rows:], theirs) - 0.03


def test_each_target_gets_its_weighted_means():
    rng = np.random.default_rng(0)
    x, y = rng.integers(2, size=2000), rng.normal(size=(2000, 2))
    y, weights = y + np.outer(x, [2, -1]), np.exp(y[:, 0] / 2)
    expected = [np.average(y[x == level], axis=0, weights=weights[x == level]) for level in (0, 1)]
    found = relevance.boosted_trees(x[:, None], y, weights=1e-6 * weights)([[0], [1]])
    assert found == pytest.approx(np.array(expected), abs=0.04)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_value_too_rare_for_a_quantile_has_its_own_bin(sign):
    x = sign * (np.arange(5000) < 50)
    assert relevance.boosted_trees(x[:, None], 1.0 * (x != 0))([[0], [sign]])[:, 0] == pytest.approx(
        [0, 1], abs=0.05
    )


def test_gains_follow_the_variance_that_each_feature_explains():
    X = np.random.default_rng(0).normal(size=(3000, 5))
    y = 2 * np.sign(X[:, 0]) + np.sign(X[:, 1]) + np.sign(X[:, 2])
    importance = relevance.tree_importance(X, y, groups=[[0], [1, 2], [3, 4], []])
    gains = importance(range(4))
    assert gains / gains.sum() == pytest.approx([2 / 3, 1 / 3, 0, 0], abs=0.03)
    assert importance([3]).tolist() == [0]


def test_constants_give_the_mean():
    assert relevance.boosted_trees(np.ones((30, 2)), np.full(30, 4.0))([[0, 9]]).tolist() == [[4]]
