"""Each stage of the test can be replaced, and its work can run anywhere."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsRegressor

import stopping
from stopping.conditional.sums import Sums, Views
from stopping.outcomes.protocol import LOCATION, Part, Score
from stopping.regression.basis import LINEAR
from stopping.regression.model import Model


def pickling(function, tasks):
    """The map of a pool of processes, which works on copies."""
    return [pickle.loads(pickle.dumps(function(pickle.loads(pickle.dumps(task))))) for task in tasks]


@pytest.fixture
def table(rng):
    X = rng.normal(size=(2000, 60)).round(1)
    return X, X[:, 0] + 0.1 * X[:, 1] + rng.normal(size=2000)


def test_evidence_does_not_depend_on_the_batch_or_where_it_runs(table, default_test):
    outside = [(j,) for j in range(1, 60)]

    def evidence(additions, **options):
        test = default_test(*table, **options)
        return np.array([test.screen((0,), additions), test((0,), additions[:1] * len(additions))])

    together = evidence(outside)
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(evidence(outside, map=pool.map), together)
    assert np.array_equal(evidence(outside, map=pickling), together)
    assert evidence(outside[:1]) == pytest.approx(together[..., :1], rel=1e-4)


def test_a_base_is_fitted_once_in_whatever_order_it_is_named(table, monkeypatch, default_test):
    fitted, adjust = [], stopping.BasisRegression.__call__

    def counting(self, basis, metric):
        fitted.append(len(set(basis.owners)))
        return adjust(self, basis, metric)

    monkeypatch.setattr(stopping.BasisRegression, "__call__", counting)
    with ThreadPoolExecutor(2) as pool:
        test = default_test(*table, map=pool.map)
        for base in [(), (0,), (0, 1), (1, 0), (0,)]:
            test.screen(base, zip(range(2, 60)))
            test(base, [(2,), (3,)])
            test.suspects(base, range(2, 10))
    assert fitted == [0, 1, 2]


def test_a_regressor_of_scikit_learn_adjusts_for_a_curve(rng, p_values, assert_level, default_test):
    x = rng.uniform(-2, 2, (600, 1))
    X = np.hstack([x, np.cos(2 * x) + 0.5 * rng.normal(size=(600, 25))])
    y = np.cos(2 * x[:, 0]) + 0.5 * rng.normal(size=600)
    estimator = KNeighborsRegressor(20)
    assert_level(p_values(X, y, (0,), adjustment=stopping.Regressor(estimator)))
    assert p_values(X[:, :2], y + 0.5 * X[:, 1], (0,), adjustment=stopping.Regressor(estimator))[0] < 1e-8
    fitted, flat = (
        default_test(X, y, adjustment=stopping.Regressor(each)).screen((0,), zip(range(1, 26))).log_p
        for each in (estimator, DummyRegressor())
    )
    assert flat.max() < -20 < np.log(0.05) < np.median(fitted)
    assert not hasattr(estimator, "n_samples_fit_")


def test_a_regressor_needs_two_folds():
    with pytest.raises(ValueError, match="folds"):
        stopping.Regressor(DummyRegressor(), folds=1)


class Slope:
    """A statistic: the score against each candidate's first function."""

    order = LOCATION

    def sums(self, candidates):
        lines = candidates.residuals[candidates.starts]
        scores, variances = lines @ candidates.fit.scores[LOCATION].values, np.sum(lines**2, axis=1)
        views, count = Views.of([(range(1), [0], 1.0)], 1), len(lines)
        return Sums(scores[:, None], variances[:, None], np.full(count, LINEAR), np.arange(count), views)

    def direction(self, candidate, slopes):
        return slopes[0, 0] * candidate.residuals[0]


class Counts:
    """An outcome that is its own response, by Poisson regression."""

    def __init__(self, values):
        self.values = np.asarray(values, float)

    def __len__(self):
        return len(self.values)

    def take(self, rows):
        return Counts(self.values[rows])

    def parts(self):
        return (Part((self,)),)

    def moments(self, index, weights):
        return self.values - np.exp(index), np.exp(index)

    def fitted(self, setting):
        model = setting.adjust(Model.likelihood(self.moments, setting.design, setting.metric, np.zeros(1)))
        return model, {LOCATION: Score(model.residual, known=True)}


@pytest.fixture
def counts(rng):
    X = rng.normal(size=(800, 2))
    y = rng.poisson(np.exp(0.3 * X[:, 0] + 0.17 * X[:, 1]))
    smaller = sm.GLM(y, sm.add_constant(X[:, 0]), sm.families.Poisson()).fit()
    return SimpleNamespace(X=X, y=Counts(y), chi2=smaller.score_test(exog_extra=X[:, 1:2])[0].item())


def test_an_own_outcome_and_statistic_give_the_score_test_of_poisson_regression(counts, p_values):
    found = p_values(counts.X, counts.y, (0,), statistics=[Slope()])
    assert np.log(found) == pytest.approx([stats.chi2.logsf(counts.chi2, 1)], rel=0.1)


def test_an_own_tail_turns_the_sum_into_the_p_value(counts, p_values):
    def chebyshev(observed):
        return np.log(observed.df / observed.z**2)

    found = p_values(counts.X, counts.y, (0,), statistics=[Slope()], tail=chebyshev)
    assert found == pytest.approx([1 / counts.chi2], rel=0.1)


def test_an_own_statistic_replaces_the_others(rng, p_values):
    x = np.linspace(-2, 2, 400)[:, None]
    y = x[:, 0] ** 2 + rng.logistic(size=400) > 1
    assert p_values(x, y)[0] < 1e-6
    assert p_values(x, y, statistics=[Slope()])[0] > 0.01
