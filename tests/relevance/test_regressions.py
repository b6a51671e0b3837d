"""The delta test and the two R² criteria."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from statsmodels.api import OLS, add_constant

from relevance import AdjustedR2, DeltaTest, NonlinearR2, noise_variance, scorer
from relevance.testing import regression_data

from . import naive

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
scales = st.sampled_from(["ranks", "standard", None])


@quick
@given(regression_data(min_rows=2, max_rows=400), scales)
def test_the_noise_variance_equals_the_naive_one(case, scale):
    X, y = case
    assert noise_variance(X, y, scale) == pytest.approx(naive.noise_variance(X, y, scale), rel=1e-9)


@quick
@given(regression_data(min_rows=2, max_rows=400, max_columns=5), scales)
def test_a_batch_of_delta_tests_equals_the_naive_ones(case, scale):
    X, y = case
    assume(np.ptp(y) > 0)
    score, p = scorer(DeltaTest(scale), X, y), X.shape[1]
    for base in (tuple(range(size)) for size in range(min(p, 4))):
        additions = [(c,) for c in range(len(base), p)]
        expected = [1 - naive.noise_variance(X[:, base + a], y, scale) / y.var(ddof=1) for a in additions]
        assert score(base, additions) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("base", [(), (0,), (0, 1), (0, 1, 2, 3)])
def test_the_delta_test_equals_a_k_d_tree_on_many_rows(rng, base):
    X = rng.standard_t(2, size=(9000, 6))
    y = np.tanh(X[:, 0] * X[:, 5]) + 0.1 * rng.normal(size=len(X))
    Z = X[:, [*base, 5]]
    expected = 1 - np.mean((y - y[KDTree(Z).query(Z, [2])[1][:, 0]]) ** 2) / 2 / y.var(ddof=1)
    assert scorer(DeltaTest(None), X, y)(base, [(4,), (5,)])[1] == pytest.approx(expected, abs=1e-9)


def test_tied_neighbours_average_their_squares_not_their_targets():
    assert noise_variance([0, 1, 2], [-1, 0, 1]) == pytest.approx(0.5)


def test_the_noise_variance_of_a_smooth_function(rng):
    X = rng.uniform(size=(5000, 2))
    assert noise_variance(X, np.sin(4 * X[:, 0]) * X[:, 1] + 0.3 * rng.normal(size=5000)) == pytest.approx(
        0.09, 0.06
    )


def test_several_targets_count_equally_whatever_their_units(rng):
    X = rng.normal(size=(300, 3))
    Y = (X[:, :2] + rng.normal(size=(300, 2))) * [1, 1000]
    expected = np.mean([DeltaTest()(X, y) for y in Y.T])
    assert DeltaTest()(X, Y) == pytest.approx(expected)
    assert scorer(DeltaTest(), X, Y)((0, 1), [(2,)])[0] == pytest.approx(expected)
    assert noise_variance(X, Y) == pytest.approx(np.mean([noise_variance(X, y) for y in Y.T]))


@quick
@given(regression_data(min_rows=2, max_columns=6))
def test_adjusted_r2_equals_statsmodels_alone_and_in_a_batch(case):
    X, y = case
    expected = naive.adjusted_r2(X, y)
    assert AdjustedR2()(X, y) == pytest.approx(expected, abs=1e-9)
    assert scorer(AdjustedR2(), X, y)(range(1, X.shape[1]), [(0,)])[0] == pytest.approx(expected, abs=1e-9)


def test_a_column_that_others_determine_costs_no_degree_of_freedom(rng):
    X, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    expected = OLS(y, add_constant(X)).fit().rsquared_adj
    X = np.column_stack([X, 3 * X[:, 0] - X[:, 1]])
    assert AdjustedR2()(X, y) == pytest.approx(expected)
    assert scorer(AdjustedR2(), X, y)((0, 1), [(2,)])[0] == pytest.approx(expected)


def test_a_category_is_fitted_as_indicators(rng):
    codes, y = rng.integers(0, 5, 80), rng.normal(size=80)
    expected = OLS(y, np.eye(5)[codes]).fit().rsquared_adj
    assert scorer(AdjustedR2(), codes, y, categorical=[0])((), [(0,)])[0] == pytest.approx(expected)


@settings(quick, max_examples=25)
@given(regression_data(min_rows=4, max_rows=40, max_columns=3), scales, st.data())
def test_each_local_fit_equals_statsmodels(case, scale, data):
    X, y = case
    ks = data.draw(st.sets(st.integers(1, len(y) - 1), min_size=1, max_size=3))
    expected = {k: naive.local_r2(X, y, k, scale) for k in ks}
    assert NonlinearR2(ks, scale).curve(X, y) == pytest.approx(expected, abs=1e-6)
    assert NonlinearR2(ks, scale)(X, y) == pytest.approx(max(expected.values()), abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "ks"), [(10, [9]), (30, [20]), (130, [20, 40, 60]), (1200, range(40, 601, 40))]
)
def test_the_default_sizes_of_neighbourhood(rng, rows, ks):
    assert list(NonlinearR2().curve(rng.normal(size=rows), rng.normal(size=rows))) == list(ks)


def test_neighbourhoods_that_cannot_be_fitted_score_zero(rng):
    X, y = rng.normal(size=(100, 2)), rng.normal(size=100)
    assert NonlinearR2([1, 2, 3]).curve(X, y) == {1: 0, 2: 0, 3: 0}
    apart = np.r_[X[:50, 0], X[50:, 0] + 100]
    assert NonlinearR2([10])(apart, apart > 50) == 0


def test_a_neighbourhood_widens_until_a_binary_column_varies(rng):
    x = rng.integers(0, 2, 300)
    y = 2 * x + rng.normal(size=300)
    assert NonlinearR2([20])(x, y) == pytest.approx(AdjustedR2()(x, y), abs=0.01)


@pytest.mark.parametrize("criterion", [AdjustedR2(), NonlinearR2()], ids=repr)
def test_one_target_only(rng, criterion):
    with pytest.raises(ValueError, match="one target column"):
        criterion(rng.normal(size=(50, 2)), rng.normal(size=(50, 2)))


def test_noise_variance_in_a_large_plane_equals_a_k_d_tree():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(5003, 2)), rng.normal(size=5003)
    nearest = KDTree(X).query(X, [2])[1][:, 0]
    assert noise_variance(X, y, scale=None) == pytest.approx(np.mean((y - y[nearest]) ** 2) / 2, rel=1e-12)


@pytest.mark.parametrize("digits", [0, 1, 8])
def test_one_column_is_fitted_as_it_is_beside_its_copy(rng, digits):
    """One column needs no sorted distances; more than one slice of points is covered."""
    x = np.maximum(rng.normal(size=700), -0.5).round(digits)
    y = (x**2 + rng.normal(size=700)).round(digits)
    assert NonlinearR2().curve(x, y) == pytest.approx(NonlinearR2().curve(np.c_[x, x], y), abs=1e-9)
