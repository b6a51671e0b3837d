"""The importance of features in a ridge regression, against refitting without each."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import relevance


@pytest.mark.parametrize("columns", [5, 40])
def test_importance_is_the_rise_in_penalised_error(columns):
    rng, caution = np.random.default_rng(0), 1e5
    X, weights = rng.normal(size=(20, columns)) * 300, rng.uniform(0.5, 1.5, 20)
    y = X[:, 0] + rng.normal(size=20)

    def error(inputs):
        fit = Ridge(caution * columns).fit(inputs, y, weights)
        return weights @ (y - fit.predict(inputs)) ** 2 + fit.alpha * fit.coef_ @ fit.coef_

    expected = [error(np.delete(X, j, axis=1)) - error(X) for j in range(columns)]
    found = relevance.ridge_importance(X, y, weights=weights, caution=caution)(range(columns))
    assert found == pytest.approx(expected, rel=1e-5, abs=1e-5)
