from functools import partial
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import relevance
import search
import stopping
from stopping import Claim, MaxPermutationTest, PermutationTest, ResampledTTest, Trial

R2 = partial(relevance.scorer, relevance.AdjustedR2())
TESTS = [PermutationTest(), MaxPermutationTest(), ResampledTTest()]


def correlation(X, y):
    return abs(np.corrcoef(X.sum(axis=1), y)[0, 1])


CORRELATION = partial(relevance.scorer, correlation)


def linear(seed=0, n=200):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5))
    return X, 2 * X[:, 3] + X[:, 1] + 0.5 * rng.normal(size=n)


def selected(method, rule, X, y, **options):
    *_, last = stopping.follow(method(R2(X, y), range(X.shape[1])), rule, Trial(R2, X, y), **options)
    return set(last.held)


@pytest.mark.parametrize("rule", [stopping.FixedSize(2), stopping.LeastGain(0.02), *TESTS], ids=type)
@pytest.mark.parametrize("method", [search.forward, search.backward, search.floating_backward])
def test_rules_stop_additions_and_removals_at_the_true_features(method, rule):
    assert selected(method, rule, *linear()) == {1, 3}


def test_rising_on_adjusted_r2_keeps_the_features_whose_t_is_above_one():
    import statsmodels.api as sm

    X, y = linear(seed=3)
    held = sorted(selected(search.backward, stopping.Rising(), X, y))
    assert {1, 3} <= set(held) != set(range(5))
    assert (np.abs(sm.OLS(y, sm.add_constant(X[:, held])).fit().tvalues[1:]) > 1).all()


def steps_of(*scores):
    return [search.Step(tuple(range(j + 1)), score, added=(j,)) for j, score in enumerate(scores)]


def test_follow_ends_with_the_first_refusal_unless_it_persists():
    steps, trial = steps_of(1.0, 0.5, 1.5, 3.0), Trial(R2, *linear())
    assert [v.taken for v in stopping.follow(steps, stopping.Rising(), trial)] == [True, False]
    verdicts = list(stopping.follow(steps, stopping.LeastGain(0.3), trial, persist=True))
    assert [(v.taken, v.gain) for v in verdicts] == [(True, 1), (False, -0.5), (False, 0.5), (True, 2)]


def test_a_floating_correction_is_not_put_to_the_rule():
    steps = [*steps_of(1.0, 2.0, 3.0), search.Step((1, 2), 2.5, removed=(0,))]
    *_, last = stopping.follow(steps, lambda claim, trial: claim.gain > 0, Trial(R2, *linear()))
    assert (last.held, last.ruling) == ((1, 2), None)


def test_the_permutation_p_value_matches_exact_enumeration():
    x, y = np.random.default_rng(4).normal(size=(2, 6))
    x, y = x[:, None], y + x
    exact = np.mean([correlation(x[list(o)], y) >= correlation(x, y) - 1e-12 for o in permutations(range(6))])
    assert 0.02 < exact < 0.8
    p_value = PermutationTest(0.99, permutations=3000).p_value((), 0, Trial(CORRELATION, x, y))
    assert p_value == pytest.approx(exact, abs=0.025)


def test_the_max_statistic_p_value_matches_sidak_for_independent_candidates():
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(100, 6)), rng.normal(size=100)
    alone = [stats.pearsonr(column, y).pvalue for column in X.T]
    p_value = MaxPermutationTest(0.99, 1000).p_value((), int(np.argmin(alone)), Trial(R2, X, y))
    assert p_value == pytest.approx(1 - (1 - min(alone)) ** 6, abs=0.05)


@pytest.mark.parametrize(
    "test", [PermutationTest(0.1, 19), MaxPermutationTest(0.1, 19), ResampledTTest(0.1, 6)]
)
def test_a_useless_feature_passes_no_more_often_than_alpha(test):
    claim = Claim((3, 0), (3,), 0.0)
    passes = [test(claim, Trial(R2, *linear(seed, n=60), seed=seed)).holds for seed in range(100)]
    assert np.mean(passes) <= 0.17


def unrelated_series(rng):
    from scipy.signal import lfilter

    return *lfilter([1], [1, -0.95], rng.normal(size=(2, 200))), stopping.Series()


def unrelated_groups(rng):
    labels = np.repeat(np.arange(10), 20)
    return *(rng.normal(size=(2, 10))[:, labels] + 0.1 * rng.normal(size=(2, 200))), stopping.Grouped(labels)


@pytest.mark.parametrize("draw", [unrelated_series, unrelated_groups])
def test_dependent_rows_fool_free_shuffles_but_not_their_own(draw):
    test, own, free = PermutationTest(0.05, 39), [], []
    for seed in range(40):
        x, y, rows = draw(np.random.default_rng(seed))
        own.append(test.p_value((), 0, Trial(R2, x[:, None], y, rows=rows, seed=seed)))
        free.append(test.p_value((), 0, Trial(R2, x[:, None], y, seed=seed)))
    assert np.mean(np.less_equal(own, 0.05)) <= 0.15 < 0.35 < np.mean(np.less_equal(free, 0.05))


def spying(calls):
    def bind(X, y, **layout):
        calls.append((X, layout))
        return R2(X, y, **layout)

    return bind


def test_shuffles_share_one_base_and_a_lost_test_is_left_early():
    calls = []
    trial, test = Trial(spying(calls), *linear()), PermutationTest(0.01, 999)
    assert test.p_value((3,), 1, trial) == 0.001
    assert sum(X.shape[1] - 1 for X, _ in calls) == 1000
    assert len(calls) <= 5
    calls.clear()
    assert test.p_value((3, 1), 0, trial) > 0.01
    assert sum(X.shape[1] for X, _ in calls) < 300


def test_a_group_is_shuffled_as_one_and_its_categories_stay_categories():
    (X, y), calls = linear(), []
    X[:, 4] = X[:, 0] > 0
    trial = Trial(spying(calls), X, y, groups=[(1,), (2, 3), (0, 4)], categorical=[4])
    PermutationTest(0.5, permutations=1).p_value((0,), 2, trial)
    ((table, layout),) = calls
    assert layout == {"groups": ((0,), (1, 2), (3, 4)), "categorical": (2, 4)}
    assert np.array_equal(table[:, :3], X[:, [1, 0, 4]])
    assert np.array_equal(table[:, 4], table[:, 3] > 0)
    assert not np.array_equal(table[:, 3], table[:, 1])


@pytest.mark.parametrize("test", [PermutationTest(0.9), ResampledTTest()], ids=type)
def test_draws_depend_on_the_seed_and_the_features_only(test):
    trial = Trial(R2, *linear())
    first = test.p_value((1, 3), 0, trial)
    test.p_value((1,), 2, trial)
    assert test.p_value((3, 1), 0, trial) == pytest.approx(first)
    assert test.p_value((1, 3), 0, Trial(R2, *linear(), seed=1)) != pytest.approx(first)


def test_an_alpha_out_of_reach_gives_the_number_needed():
    with pytest.raises(ValueError, match="at least 999 permutations, but the test has 200"):
        PermutationTest(0.001, permutations=200)
    with pytest.raises(ValueError, match="at least 999999 permutations"):
        MaxPermutationTest(1e-6)
    with pytest.raises(ValueError, match="at least 99 permutations, but a series of 40 rows allows only 39"):
        PermutationTest(0.01).p_value((), 3, Trial(R2, *linear(n=40), rows=stopping.Series()))


def test_settings_are_checked():
    assert stopping.FixedSize(3.0) == stopping.FixedSize(3)
    for rule, wrong in [(stopping.FixedSize, 2.5), (PermutationTest, 1), (stopping.LeastGain, np.nan)]:
        with pytest.raises(ValueError, match="must be"):
            rule(wrong)
    with pytest.raises(TypeError, match="alpha must be a number"):
        ResampledTTest("0.05")
