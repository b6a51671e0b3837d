"""Basis functions, spans and models against numpy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit

import stopping
from stopping.arrays import quantiles
from stopping.regression.basis import GAPS, Basis, basis_of, orthonormalised
from stopping.regression.columns import Columns, Features
from stopping.regression.model import Metric, Model
from stopping.regression.span import Span


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def qr(functions):
    """Orthonormal functions of mean square 1, with the signs of Gram and Schmidt."""
    q, r = np.linalg.qr(np.transpose(functions))
    return (q * np.sign(r.diagonal())).T * np.sqrt(len(q))


def residual(terms, values):
    return values - np.linalg.lstsq(terms.T, values)[0] @ terms


def test_quantiles_are_mid_ranks(rng):
    values = rng.integers(5, size=40).astype(float)
    assert quantiles(values) == pytest.approx((stats.rankdata(values) - 0.5) / 40)


def test_orthonormal_functions_are_the_qr_factor_and_skip_what_is_dependent(rng):
    functions = rng.normal(size=(6, 50))
    functions[2] = functions[0] - functions[1]
    found = orthonormalised(functions.copy(), np.array([0, 0, 0, 0, 1, 1]))
    assert found[[0, 1, 3]] == pytest.approx(qr(functions[[0, 1, 3]]), abs=1e-4)
    assert found[4:] == pytest.approx(qr(functions[4:]), abs=1e-4)
    assert not found[2].any()


def test_the_basis_of_a_number_is_two_powers_and_cosines_of_its_quantile(rng):
    x = rng.normal(5, 3, 300)
    cosines = np.cos(np.pi * np.outer([3, 4, 1, 2, 5, 6], (stats.rankdata(x) - 0.5) / 300))
    assert basis_of(x, 8).values == pytest.approx(qr([x**0, x, x**2, *cosines])[1:], abs=2e-3)


def test_the_basis_of_a_skewed_number_starts_with_normal_scores_and_holds_its_values(rng):
    x = rng.lognormal(0, 1.5, 300)
    values = basis_of(x, 8).values
    assert np.corrcoef(values[0], stats.norm.ppf((stats.rankdata(x) - 0.5) / 300))[0, 1] > 0.9999
    assert residual(values, stats.zscore(x)) == pytest.approx(0, abs=1e-4)


def test_the_basis_of_a_category_spans_its_levels_and_its_gaps(rng):
    codes = rng.integers(5, size=100)
    columns = Columns.of(np.where(codes == 4, np.nan, 10 * codes)[None], categorical=[0])
    values = Basis.of(Features.each(columns), 8).values
    assert len(values) == 4
    assert residual(np.vstack([np.ones(100), values]), rng.normal(size=5)[codes]) == pytest.approx(
        0, abs=1e-5
    )


def test_at_a_gap_only_its_indicator_is_not_zero(rng):
    gaps = rng.random(100) < 0.2
    basis = Basis.of(Features.each(Columns.of(np.where(gaps, np.nan, rng.normal(size=100))[None])), 8)
    assert np.array_equal(basis.values[basis.kinds == GAPS], [gaps])
    assert not basis.values[basis.kinds != GAPS][:, gaps].any()


@pytest.mark.parametrize("first", [1, 3, 5])
def test_a_span_is_least_squares_however_it_grew(first, rng):
    terms, y = rng.normal(size=(6, 80)) * np.logspace(-2, 3, 6)[:, None], rng.normal(size=80)
    terms[4] = terms[1] - 2 * terms[3]
    span = Span.of(terms[:first]).extended(terms[first:])
    independent = [0, 1, 2, 3, 5]
    assert span.rank == 5
    assert span.residual(y) == pytest.approx(residual(terms[independent], y))
    assert span.coefficients(y)[independent] == pytest.approx(np.linalg.lstsq(terms[independent].T, y)[0])
    assert span.coordinates(y) == pytest.approx(qr(terms[independent]) @ y / np.sqrt(80))
    assert span.head(2).residual(y) == pytest.approx(residual(terms[:2], y))


def test_a_span_of_more_functions_than_a_column_has_values_still_projects(rng):
    x, y = rng.integers(12, size=500) / 11, rng.normal(size=500)
    terms = np.array([*(x**k for k in range(12)), *(np.cos(k * x) for k in range(30))])
    terms = (terms - 0.9 * np.roll(terms, 1, axis=1)).astype(np.float32)
    span = Span.of(terms[:6]).extended(terms[6:20]).extended(terms[20:])
    assert span.rank <= 12
    assert span.residual(span.residual(y)) == pytest.approx(span.residual(y), abs=1e-4)


@pytest.fixture
def design(rng):
    return np.vstack([np.ones(2000), rng.normal(size=(3, 2000))])


def test_a_weighted_linear_model_is_that_of_statsmodels(design, rng):
    y, weights = [1, 2, 0, -1] @ design + rng.normal(size=2000), rng.uniform(0.2, 1.8, 2000)
    model = Model.linear(y, design[:2], Metric(2000, weights)).extended(design[2:])
    expected = sm.WLS(y, design.T, weights).fit()
    assert model.coefficients == pytest.approx(expected.params)
    assert model.residual == pytest.approx(expected.wresid, abs=1e-5)
    assert model.spare == expected.df_resid


@pytest.mark.parametrize("categories", [1, 2])
def test_absorbing_categories_is_fitting_their_dummies(categories, design, rng):
    labels, weights = rng.integers(40, size=(categories, 2000)), rng.uniform(0.2, 1.8, 2000)
    design[1] += rng.normal(size=40)[labels[0]]
    y = [1, 2, 0, -1] @ design + rng.normal(size=40)[labels].sum(axis=0) + rng.normal(size=2000)
    model = Model.linear(y, design, Metric(2000, weights, absorbed=labels))
    expected = sm.WLS(y, np.hstack([design.T, *np.eye(40)[labels][..., 1:]]), weights).fit()
    assert model.coefficients[1:] == pytest.approx(expected.params[1:4], abs=1e-4)
    assert model.residual == pytest.approx(expected.wresid, abs=1e-3)
    assert model.spare == pytest.approx(expected.df_resid, abs=categories - 1)


def fitted(outcome, design, weights=None):
    (response,) = outcome.parts()[0].responses
    return Model.likelihood(response.moments, design, Metric(len(outcome), weights), np.zeros(1))


def errors_apart(coefficients, expected):
    """In standard errors. Newton's method stops once less than half of one is left."""
    return np.abs((coefficients - expected.params) / expected.bse).max()


def test_a_logistic_model_has_the_coefficients_of_statsmodels(design, rng):
    y = 1.0 * (rng.random(2000) < expit([-1.5, 1, 0, -0.5] @ design))
    expected = sm.Logit(y, design.T).fit(disp=0)
    assert errors_apart(fitted(stopping.Classes(y), design).coefficients, expected) < 0.5
    grown = fitted(stopping.Classes(y), design[:2]).extended(design[2:])
    assert errors_apart(grown.coefficients, expected) < 0.5


def test_weights_in_a_logistic_model_count_as_repeated_rows(design, rng):
    y = 1.0 * (rng.random(2000) < expit([-1.5, 1, 0, -0.5] @ design))
    repeats = 1 + 2 * (y * design[2] > 0)
    expected = sm.Logit(y.repeat(repeats), design.T.repeat(repeats, axis=0)).fit(disp=0)
    assert errors_apart(fitted(stopping.Classes(y), design, 1.0 * repeats).coefficients, expected) < 0.5


def test_a_cox_model_has_the_coefficients_of_statsmodels_with_tied_times(design, rng):
    time, event = np.ceil(20 * rng.exponential(np.exp([0, -0.8, 0, 0.4] @ design))), rng.random(2000) < 0.7
    expected = sm.PHReg(time, design[1:].T, event, ties="breslow").fit()
    assert errors_apart(fitted(stopping.Survival(time, event), design).coefficients[1:], expected) < 0.7


def test_a_separated_fit_stays_finite(design):
    y = design[1] > 0.5
    model = fitted(stopping.Classes(y), design)
    assert np.isfinite(model.residual).all()
    assert np.mean((model.index > 0) == y) > 0.995
