import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import entr
from scipy.stats import multivariate_normal, norm

from relevance import MutualInformation, entropy, scorer
from relevance.testing import regression_data

from . import naive

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
SCALES = ["ranks", "standard", None]
variants, scales = st.sampled_from([1, 2]), st.sampled_from(SCALES)


def any_k(draw, y):
    return draw(st.integers(1, min(8, len(y) - 1)) | st.integers(1, len(y) - 1))


def normals(rng, n, rho):
    x, noise = rng.normal(size=(2, n))
    return x, rho * x + np.sqrt(1 - rho**2) * noise


@quick
@given(regression_data(min_rows=2, ties=False), variants, st.data())
def test_without_ties_it_is_the_textbook_formula(case, variant, data):
    X, y = case
    k = any_k(data.draw, y)
    assert MutualInformation(k, variant, None)(X, y) == pytest.approx(
        naive.textbook_mi(X, y, k, variant), abs=1e-9
    )


@quick
@given(regression_data(min_rows=2, max_rows=300), variants, scales, st.data())
def test_with_ties_it_follows_the_tie_rule(case, variant, scale, data):
    X, y = case
    k = any_k(data.draw, y)
    assert MutualInformation(k, variant, scale)(X, y) == pytest.approx(
        naive.mi(X, y, k, variant, scale), abs=1e-9
    )


@quick
@given(regression_data(min_rows=2, max_rows=300, max_columns=1, ties=False), st.data())
def test_one_column_of_ranks_follows_the_tie_rule(case, data):
    X, y = case
    k = any_k(data.draw, y)
    assert MutualInformation(k)(X, y) == pytest.approx(naive.mi(X, y, k), abs=1e-9)


@quick
@given(regression_data(min_rows=2), variants, scales, st.data())
def test_a_batch_on_a_shared_base_follows_the_tie_rule(case, variant, scale, data):
    base, y = case
    k, d = any_k(data.draw, y), base.shape[1]
    candidates = np.random.default_rng(0).normal(size=(len(y), 20))
    X = np.column_stack([base, candidates, candidates.round(), y])
    score = scorer(MutualInformation(k, variant, scale), X, y)
    scores = score(tuple(range(d)), [(c,) for c in range(d, X.shape[1])])
    for c in (0, 17, 25, 40):
        assert scores[c] == pytest.approx(naive.mi(X[:, [*range(d), d + c]], y, k, variant, scale), abs=1e-9)
        assert scores[c] == score(tuple(range(d)), [(d + c,)])[0]


@quick
@given(regression_data(min_rows=8), variants, scales)
def test_several_target_columns(case, variant, scale):
    Y, x = case
    assert MutualInformation(4, variant, scale)(x, Y) == pytest.approx(
        naive.mi(x, Y, 4, variant, scale), abs=1e-9
    )


@quick
@given(regression_data(min_rows=8), variants, scales, st.integers(2, 30), st.integers(0, 2))
def test_categories_follow_the_tie_rule(case, variant, scale, levels, numeric):
    X, y = case
    X, codes = X[:, :numeric], np.random.default_rng(0).integers(0, [levels, 2], (len(y), 2))
    score = scorer(MutualInformation(4, variant, scale), np.column_stack([codes, X]), y, categorical=[0, 1])
    expected = [naive.mi(X, y, 4, variant, scale, codes[:, :count]) for count in (1, 2)]
    assert score(range(2, 2 + X.shape[1]), [(0,), (0, 1)]) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", [lambda z: z, lambda z: z.round(1), np.sign])
def test_the_kernels_agree_where_ranks_need_32_bits(rng, shape):
    X = shape(rng.normal(size=(17_000, 19)))
    y = X[:, 0] + X[:, 3] + rng.normal(size=len(X))
    score = scorer(MutualInformation(), X, y)
    assert score((0, 1, 2), [(c,) for c in range(3, 19)])[0] == MutualInformation()(X[:, :4], y)
    assert score((), [(0,)])[0] == pytest.approx(naive.tree_mi(X[:, :1], y, 6), abs=1e-9)


@pytest.mark.parametrize("variant", [1, 2])
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("rho", [0.3, 0.8, 0.95])
def test_correlated_normals(rng, variant, scale, rho):
    truth = -np.log(1 - rho**2) / 2
    assert MutualInformation(6, variant, scale)(*normals(rng, 10_000, rho)) == pytest.approx(truth, abs=0.03)


def test_heavy_tails_do_not_hide_a_dependence(rng):
    x, y = normals(rng, 2000, 0.8)
    assert MutualInformation()(np.exp(5 * x), np.exp(y)) == pytest.approx(0.511, abs=0.06)


@pytest.mark.parametrize("variant", [1, 2])
@pytest.mark.parametrize("columns", [1, 3])
def test_independent_columns_are_centred_on_zero_and_not_clipped(rng, variant, columns):
    criterion = MutualInformation(variant=variant)
    scores = [criterion(rng.normal(size=(1000, columns)), rng.normal(size=1000)) for _ in range(100)]
    assert abs(np.mean(scores)) < 0.01
    assert min(scores) < 0


def binned_truth(edges_x, edges_y, rho):
    """The information between two correlated normals once each is cut at these edges."""
    grid = np.stack(np.meshgrid([-9, *edges_x, 9], [-9, *edges_y, 9], indexing="ij"), axis=-1)
    cells = np.diff(np.diff(multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf(grid), axis=0), axis=1).clip(0)
    return entr(cells.sum(axis=0)).sum() + entr(cells.sum(axis=1)).sum() - entr(cells).sum()


FINE = norm.ppf(np.linspace(0, 1, 41)[1:-1])
COARSENED = {
    "continuous": (lambda z: z, FINE),
    "tenths": (lambda z: z.round(1), FINE),
    "whole": (np.round, np.arange(-4.5, 5)),
    "binary": (np.sign, [0]),
    "zero-inflated": (lambda z: np.maximum(z, 0), FINE[FINE >= 0]),
}


@pytest.mark.parametrize("rho", [0, 0.8])
@pytest.mark.parametrize(
    "kinds", [(kind, kind) for kind in list(COARSENED)[1:]] + [("binary", "continuous"), ("tenths", "whole")]
)
def test_tied_data_is_close_to_the_truth_under_every_scale(rng, kinds, rho):
    (of_x, edges_x), (of_y, edges_y) = (COARSENED[kind] for kind in kinds)
    samples = [(of_x(x), of_y(y)) for x, y in (normals(rng, 2000, rho) for _ in range(6))]
    truth = binned_truth(edges_x, edges_y, rho)
    for criterion in (MutualInformation(6, variant, scale) for variant in (1, 2) for scale in SCALES):
        assert np.mean([criterion(*sample) for sample in samples]) == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("levels", [2, 20, 200])
def test_a_category_is_centred_on_zero_and_finds_its_effect(rng, levels):
    codes = rng.integers(0, levels, (1000, 40))
    y = 2.0 * (codes[:, 0] % 2) + rng.normal(size=1000)
    scores = scorer(MutualInformation(), codes, y, categorical=range(40))((), [(c,) for c in range(40)])
    assert abs(scores[1:].mean()) < 0.01
    assert scores[0] > 0.15


def test_any_monotone_change_leaves_the_score_on_ranks_alone(rng):
    X = np.column_stack([rng.normal(size=400), rng.poisson(2, 400)])
    y = X.sum(axis=1) + rng.normal(size=400)
    assert MutualInformation()(-np.exp(X), y**3) == MutualInformation()(X, y)


def test_values_that_differ_only_in_their_last_bits_are_ranked_apart(rng):
    steps, y = rng.permutation(3000), rng.normal(size=3000)
    close = np.where(steps == steps[0], -1, 1 + steps * 2.0**-52)
    assert MutualInformation()(close, y) == MutualInformation()(np.where(close < 0, -1, steps), y)


@quick
@given(regression_data(min_rows=2, ties=False), st.data())
def test_entropy_is_the_textbook_formula(case, data):
    X, y = case
    k = any_k(data.draw, y)
    assert entropy(X, k) == pytest.approx(naive.entropy(X, k), abs=1e-9)


@pytest.mark.parametrize("decimals", [1, 2, 15])
@pytest.mark.parametrize("columns", [1, 2])
def test_entropy_of_normals_rounded_or_not(rng, decimals, columns):
    X = rng.normal(scale=3, size=(5000, columns)).round(decimals)
    assert entropy(X) == pytest.approx(columns * norm(scale=3).entropy(), abs=0.1)


def test_entropy_of_a_constant():
    assert entropy(np.ones(20)) == -np.inf
