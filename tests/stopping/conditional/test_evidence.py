"""The conditional test: its level where nothing matters, and its power where something does."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from scipy import stats

import relevance
import stopping
from stopping.conditional import pooling, suspects
from stopping.conditional.curves import orthonormal, quantiles
from stopping.conditional.views import ANY_SHAPE, SHIFT, SPREAD

bind = partial(relevance.scorer, relevance.MutualInformation())


def p_values(X, y, base=(), **options):
    outside = [(j,) for j in range(X.shape[1]) if j not in base]
    return np.exp(stopping.conditional_test(bind, X, y, **options)(base, outside).log_p)


def assert_level(p, level=0.05):
    assert stats.binomtest(int(np.sum(p < level)), len(p), level, alternative="greater").pvalue > 0.005


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_quantiles_are_mid_ranks(rng):
    values = rng.integers(5, size=(3, 40)).astype(float)
    assert quantiles(values) == pytest.approx((stats.rankdata(values, axis=1) - 0.5) / 40)


def test_orthonormal_curves_are_the_qr_factor_and_skip_what_is_dependent(rng):
    curves = rng.normal(size=(4, 50))
    curves[2] = curves[0] - curves[1]
    found = orthonormal(curves)
    assert np.abs(found[[0, 1, 3]]) == pytest.approx(
        np.abs(np.linalg.qr(curves[[0, 1, 3]].T).Q.T) * 50**0.5, abs=1e-4
    )
    assert not found[2].any()


def test_a_linear_effect_gets_the_t_test_on_its_share_of_alpha(rng):
    x = rng.normal(size=200)
    y = stats.norm.ppf((stats.rankdata(0.3 * x + rng.normal(size=200)) - 0.5) / 200)
    share = (1 - ANY_SHAPE) * SHIFT[0] / (sum(SHIFT.values()) + sum(SPREAD.values()))
    assert np.log(p_values(x[:, None], y)[0] * share) == pytest.approx(
        np.log(stats.pearsonr(x, y).pvalue), abs=0.02
    )


def test_the_gain_of_normals_is_their_conditional_information(rng):
    X = rng.normal(size=(4000, 2))
    test = stopping.conditional_test(bind, X, X.sum(axis=1) + rng.normal(size=4000))
    assert test((0,), [(1,)]).gain == pytest.approx([np.log(2) / 2], abs=0.03)


FOLLOWERS = {
    "a line": lambda x, e: x + 0.3 * e,
    "a wave": lambda x, e: np.cos(3 * x) + 0.2 * e,
    "a spread": lambda x, e: np.exp(0.7 * x) * e,
    "a rounding": lambda x, e: np.round(x + e).clip(0, 2),
}


@pytest.mark.parametrize("follow", FOLLOWERS.values(), ids=FOLLOWERS)
@pytest.mark.parametrize("target", FOLLOWERS.values(), ids=FOLLOWERS)
def test_columns_that_only_follow_the_base_keep_the_level(follow, target, rng):
    x = rng.normal(size=(600, 1))
    X = np.hstack([x, follow(x, rng.normal(size=(600, 200)))])
    assert_level(p_values(X, target(x[:, 0], rng.normal(size=600)), (0,)))


def test_sparse_columns_keep_the_level_far_into_the_tail(rng):
    X, y = (rng.random((300, 3000)) < 0.02) * 1.0, (np.arange(300) < 9) * 1.0
    assert_level(p_values(X, y), 0.001)


@pytest.mark.parametrize("levels", [2, 10, 200])
def test_categories_keep_the_level(levels, rng):
    X = rng.integers(levels, size=(500, 100)).astype(float)
    assert_level(p_values(X, rng.exponential(size=500), categorical=range(100)))


EFFECTS = {
    "a curve": lambda a, b, e: b**2 + e,
    "a fast wave": lambda a, b, e: np.sin(10 * b) + 0.1 * e,
    "a spread": lambda a, b, e: np.exp(b) * e,
    "an interaction": lambda a, b, e: a * b + e,
    "two branches": lambda a, b, e: np.where(b > 0, np.sign(e) + 0.05 * e, e),
}


@pytest.mark.parametrize("effect", EFFECTS.values(), ids=EFFECTS)
def test_an_effect_of_any_shape_is_found_beyond_the_base(effect, rng):
    a, b, e = rng.normal(size=(3, 800))
    assert p_values(np.column_stack([a, b]), 0.5 * a + effect(a, b, e), (0,))[0] < 1e-5


def test_the_codes_of_a_category_have_no_order(rng):
    codes = rng.integers(12, size=300)
    y = rng.normal(size=12)[codes] + rng.normal(size=300)
    p = p_values(np.column_stack([codes, rng.permutation(12)[codes]]), y, categorical=(0, 1))
    assert np.log(p[0]) == pytest.approx(np.log(p[1]))
    assert p[0] < 1e-10


def test_unrelated_walks_keep_the_level_as_a_series_and_not_otherwise(rng):
    walks = rng.normal(size=(400, 101)).cumsum(axis=0)
    assert_level(p_values(walks[:, 1:], walks[:, 0], rows=stopping.Series()))
    assert np.mean(p_values(walks[:, 1:], walks[:, 0]) < 0.05) > 0.9


@pytest.mark.parametrize("count", [6, 60])
def test_groups_keep_the_level_and_the_effects_within_them(count, rng):
    labels = rng.integers(count, size=600)
    table = rng.normal(size=(count, 101))[labels] + rng.normal(size=(600, 101)) * (np.arange(101) < 50)
    p = p_values(table[:, 1:], table[:, 0] + 0.5 * table[:, 1], rows=stopping.Grouped(labels))
    assert p[0] < 1e-8
    assert_level(p[1:])


def test_blocks_of_rows_pool_their_evidence(rng, monkeypatch):
    monkeypatch.setattr(pooling, "BLOCK_ROWS", 500)
    X = rng.normal(size=(4000, 60))
    p = p_values(X, 0.15 * X[:, 0] + rng.normal(size=4000))
    assert p[0] < 1e-8
    assert_level(p[1:])


def test_evidence_does_not_depend_on_the_batch_or_where_it_runs(rng):
    X = rng.normal(size=(2000, 60)).round(1)
    y = X[:, 0] + 0.1 * X[:, 1] + rng.normal(size=2000)
    together = p_values(X, y, (0,))
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(p_values(X, y, (0,), map=pool.map), together)
    assert np.exp(stopping.conditional_test(bind, X, y)((0,), [(1,)]).log_p) == pytest.approx(together[:1])


def test_the_screen_names_products_and_differences_across_tiles(rng, monkeypatch):
    monkeypatch.setattr(suspects, "TILE", 40)
    X = rng.normal(size=(150, 200))
    X[:, 170] = X[:, 7] + 0.05 * rng.normal(size=150)
    for y, pair in [(np.sign(X[:, 3] * X[:, 99]), {3, 99}), (X[:, 170] - X[:, 7], {7, 170})]:
        assert set(stopping.conditional_test(bind, X, y).suspects((), range(200))[0]) == pair


def test_a_scan_gives_up_shapes_before_features():
    scans = [suspects.Scan.within_budget(features, 2000) for features in (1000, 8000, 50_000)]
    assert [(scan.features, scan.curves) for scan in scans] == [(1000, 4), (8000, 1), (10_000, 1)]


def test_bad_input_is_refused(rng):
    X = rng.normal(size=(50, 2))
    with pytest.raises(ValueError, match="finite"):
        stopping.conditional_test(bind, X, np.full(50, np.nan))
    with pytest.raises(ValueError, match="numbered from 0 to 1"):
        stopping.conditional_test(bind, X, X[:, 0])((), [(2,)])
