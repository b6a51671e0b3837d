"""On a linear effect, the test against the classical ones."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

import stopping
from stopping.conditional.statistics import Marginal
from stopping.outcomes.protocol import LOCATION

LINE = [Marginal(LOCATION, (1.0,))]  # one view, which so has all of alpha
ROWS = 1500


def likelihood_ratio(fit, X, df=1):
    """The log p-value of the last column."""
    return stats.chi2.logsf(2 * (fit(X).llf - fit(X[:, :-1]).llf), df)


def linear(X, rng):
    y = X @ [0.7, 0.12] + rng.normal(size=ROWS)
    return y, np.log(sm.OLS(y, sm.add_constant(X)).fit().pvalues[-1])


def logistic(X, rng):
    y = 1.0 * (rng.random(ROWS) < expit(X @ [0.7, 0.3] - 0.5))
    return stopping.Classes(y), likelihood_ratio(lambda X: sm.Logit(y, sm.add_constant(X)).fit(disp=0), X)


def multinomial(X, rng):
    y = np.argmax(X @ [[0, 0.5, -0.4], [0, 0.2, -0.2]] + rng.gumbel(size=(ROWS, 3)), axis=1)
    return stopping.Classes(y), likelihood_ratio(
        lambda X: sm.MNLogit(y, sm.add_constant(X)).fit(disp=0), X, 2
    )


def cox(X, rng):
    time, end = rng.exponential(np.exp(-X @ [0.7, 0.16])), rng.exponential(2 * np.exp(0.5 * X[:, 0]))
    seen, event = np.minimum(time, end).round(1) + 0.1, time < end
    return stopping.Survival(seen, event), likelihood_ratio(lambda X: sm.PHReg(seen, X, event).fit(), X)


@pytest.mark.parametrize("problem", [linear, logistic, multinomial, cox])
def test_a_linear_effect_gets_the_p_value_of_statsmodels_on_its_share_of_alpha(problem, rng, p_values):
    X = rng.normal(size=(ROWS, 2)) @ [[1, 0.5], [0, 1]]
    y, expected = problem(X, rng)
    assert expected < np.log(1e-3)
    assert np.log(p_values(X, y, (0,), statistics=LINE)[0]) == pytest.approx(expected, rel=0.1)
    assert np.log(p_values(X, y, (0,))[0] / 2) == pytest.approx(expected, rel=0.1)


def test_a_small_table_gets_the_t_test(rng, p_values):
    x = rng.normal(size=200)
    y = stats.norm.ppf((stats.rankdata(0.3 * x + rng.normal(size=200)) - 0.5) / 200)
    found = p_values(x[:, None], y, statistics=LINE)[0]
    assert np.log(found) == pytest.approx(np.log(stats.pearsonr(x, y).pvalue), abs=0.02)


def test_a_category_gets_the_analysis_of_variance(rng, p_values):
    codes = rng.integers(6, size=300)
    y = stats.norm.ppf((stats.rankdata(0.2 * codes + rng.normal(size=300)) - 0.5) / 300)
    expected = stats.f_oneway(*(y[codes == code] for code in range(6))).pvalue
    found = p_values(codes[:, None], y, categorical=[0], statistics=LINE)[0]
    assert np.log(found) == pytest.approx(np.log(expected), abs=0.15)
