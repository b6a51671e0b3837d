"""Effects against independent fits and known truths."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

import stopping
from stopping import estimate_effects, find_leak

N = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def ends(effect):
    return np.array([effect.values[0], effect.values[-1]])


def test_two_values_give_the_least_squares_contrast_and_its_sandwich(rng):
    X, weights = rng.integers(2, size=(N, 2)), rng.uniform(0.2, 2, N)
    y = 5 + 2 * X[:, 0] - X[:, 1] + (1 + X[:, 0]) * rng.normal(size=N)
    reference = sm.WLS(y, sm.add_constant(X), weights).fit(cov_type="HC1")
    found = estimate_effects(X, y, weights=weights)
    assert [each.size for each in found.columns] == pytest.approx(np.abs(reference.params[1:]), rel=1e-6)
    point = reference.get_prediction([1, 1, np.average(X[:, 1], weights=weights)])
    first = found.columns[0]
    assert [first.low[1], first.high[1]] == pytest.approx(point.conf_int()[0], abs=1e-3)
    assert found.explained == pytest.approx(reference.rsquared_adj, abs=1e-4)


def test_probabilities_are_those_of_logistic_regression_averaged_over_the_rows(rng):
    X = 1.0 * rng.integers(2, size=(500, 2))
    y = rng.random(500) < expit(2 * X[:, 0] - X[:, 1] - 1)
    reference = sm.Logit(y, sm.add_constant(X)).fit(disp=0)
    expected = [reference.predict(np.c_[np.ones(500), np.full(500, v), X[:, 1]]).mean() for v in (0, 1)]
    effect = estimate_effects(X, stopping.Classes(y)).columns[0]
    assert effect.means == pytest.approx(expected, abs=2e-3)
    other = estimate_effects(X, stopping.Classes(y), level=0).columns[0]
    assert (effect.shape, other.shape, other.size) == ("rises", "falls", pytest.approx(effect.size))


def test_log_hazards_and_their_errors_are_those_of_cox_regression(rng):
    X = 1.0 * rng.integers(2, size=(800, 2))
    time, event = np.ceil(20 * rng.exponential(size=800) / np.exp(X @ [1.5, -0.7])), rng.random(800) < 0.8
    reference = sm.PHReg(time, X, event, ties="breslow").fit()
    found = estimate_effects(X, stopping.Survival(time, event))
    assert [np.diff(each.means)[0] for each in found.columns] == pytest.approx(reference.params, abs=5e-3)
    widths = [(each.high - each.means).sum() / 1.96 for each in found.columns]
    assert widths == pytest.approx(reference.bse, rel=0.02)


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (lambda x: 2 * x, "rises"),
        (lambda x: -np.exp(x), "falls"),
        (lambda x: 3.0 * (x > 0.3), "rises"),
        (lambda x: x**2, "bends"),
        (lambda x: (x - 0.6) ** 2, "bends"),
        (lambda x: 2 * np.sin(4 * x), "bends"),
    ],
)
def test_shapes_and_sizes_are_adjusted_for_a_correlated_column(function, shape, rng):
    x, other = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], N).T
    effect = estimate_effects(np.c_[x, other], function(x) - 3 * other + 0.5 * rng.normal(size=N)).columns[0]
    assert (effect.shape, effect.surfaces) == (shape, ())
    assert ends(effect) == pytest.approx(np.quantile(x, [0.05, 0.95]), abs=0.02)
    assert effect.size == pytest.approx(np.ptp(function(np.linspace(*ends(effect), 200))), rel=0.1)


@pytest.mark.parametrize("count", [2, 3])
def test_a_product_is_joint(count, rng):
    X = rng.uniform(-1, 1, (N, 4))
    *joint, last = estimate_effects(X[:, [*range(count), 3]], X[:, :count].prod(axis=1) + X[:, 3]).columns
    assert [each.shape for each in joint] == ["joint"] * count and not last.surfaces
    assert [set(surface.columns) for surface in joint[0].surfaces] == [set(range(count))]
    assert joint[0].size == pytest.approx(2 * 0.9**count, rel=0.1)


def test_spread_is_the_range_of_the_standard_deviation(rng):
    X = rng.random((N, 2))
    effect = estimate_effects(X, 10 * X[:, 1] + (1 + 3 * X[:, 0]) * rng.normal(size=N)).columns[0]
    assert effect.shape == "spread" and effect.means[[0, -1]] == pytest.approx([1.15, 3.85], rel=0.1)


def test_a_wide_category_keeps_its_effect_from_a_column_that_goes_with_it(rng):
    levels, offsets = rng.integers(80, size=N), rng.normal(size=80)
    x = offsets[levels] + rng.normal(size=N)
    y = x + 2 * offsets[levels] + 0.5 * rng.normal(size=N)
    number, category = estimate_effects(np.c_[x, levels], y, categorical=[1]).columns
    assert number.size == pytest.approx(np.ptp(ends(number)), rel=0.05)
    assert category.size == pytest.approx(2 * np.ptp(np.quantile(offsets[levels], [0.05, 0.95])), rel=0.1)


def test_gaps_have_a_point_of_their_own(rng):
    gaps, x = rng.random(N) < 0.2, rng.normal(size=N)
    effect = estimate_effects(np.where(gaps, np.nan, x)[:, None], 2 * gaps + rng.normal(size=N)).columns[0]
    assert effect.shape == "levels" and np.isnan(effect.values[-1])
    assert effect.size == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("kind", ["independent", "groups", "series"])
def test_bands_cover_about_as_often_as_they_claim(kind, rng):
    groups, covered = np.arange(400) // 8, []
    rows = {
        "independent": stopping.Independent(),
        "groups": stopping.Grouped(groups),
        "series": stopping.Series(),
    }
    for _ in range(150):
        x, noise = rng.normal(size=(2, 400))
        if kind == "groups":
            x, noise = x[groups], noise + rng.normal(size=50)[groups]
        elif kind == "series":
            x, noise = (np.convolve(each, 0.7 ** np.arange(20), "same") for each in (x, noise))
        effect = estimate_effects(x[:, None], np.sin(x) + noise, rows=rows[kind]).columns[0]
        covered.append(
            np.mean((effect.low <= np.sin(effect.values)) & (np.sin(effect.values) <= effect.high))
        )
    assert 0.88 <= np.mean(covered) <= 0.99


def test_a_long_table_is_sampled_without_losing_its_rare_events(rng):
    x = rng.integers(2, size=100_000)
    found = estimate_effects(x[:, None], stopping.Classes(rng.random(100_000) < 0.002 + 0.008 * x))
    assert found.rows < 20_000 and found.columns[0].means == pytest.approx([0.002, 0.01], abs=0.001)


@pytest.mark.parametrize("scale", [1e-120, 1e120])
def test_units_do_not_matter(scale, rng):
    X = rng.lognormal(size=(300, 2))
    y = np.log(X[:, 0]) + X[:, 1] + rng.normal(size=300)
    plain, scaled = estimate_effects(X, y), estimate_effects(X * scale, y * scale)
    assert [each.size / scale for each in scaled.columns] == pytest.approx(
        [each.size for each in plain.columns]
    )


def test_a_natural_kind_is_no_band_of_the_target(rng):
    kind = 1.0 * rng.integers(2, size=N)
    apart, cut = 7 * kind + rng.normal(size=N), rng.normal(size=N)
    assert find_leak(kind, stopping.Number(apart)) is None
    assert find_leak(1.0 * (cut > 0.5), stopping.Number(cut)).kind == "bands"


def test_a_lag_is_no_copy_of_a_series(rng):
    walk = rng.normal(size=N).cumsum()
    y = stopping.Number(walk[1:])
    assert find_leak(walk[:-1], y) is None
    assert find_leak(walk[1:] + rng.normal(size=N - 1), y).kind == "copy"
