"""Folds, the choice of a size, likeness and posterior chances."""

from functools import partial

import numpy as np
import pytest

import relevance
import stopping
from stopping.spike_and_slab import inclusion_chances


def test_folds_share_out_classes_and_keep_groups_and_time():
    rng, labels = np.random.default_rng(0), np.arange(100) % 3
    folds = stopping.folds(stopping.Independent(), 100, 5, rng, strata=(rare := np.arange(100) % 10 == 0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(100))
    assert [(rare[test].sum(), len(np.union1d(train, test)), len(train)) for train, test in folds] == [
        (2, 100, 80)
    ] * 5
    folds = stopping.folds(stopping.Grouped(labels), 100, 5, rng)
    assert len(folds) == 3
    assert all(set(labels[train]).isdisjoint(labels[test]) for train, test in folds)
    clock = rng.permutation(100)
    folds = stopping.folds(stopping.Series(clock=clock), 100, 5, rng)
    assert [clock[train].max() < clock[test].min() for train, test in folds] == [True] * 5


def nested(errors):
    """Residuals with these errors, where each size removes a part that is unrelated to the others."""
    parts = np.sqrt(-np.diff([*errors.values(), 0]))
    return {size: parts * (np.arange(len(parts)) >= place) for place, size in enumerate(errors)}


def test_a_feature_must_be_worth_its_price_unless_many_small_gains_add_up():
    def size(errors, **arguments):
        return stopping.choose_size([nested(errors)], 100_000, **arguments).size

    assert size({0: 1, 1: 0.405, 2: 0.4, 9: 0.395}) == 2
    assert size({0: 1, 1: 0.43, 50: 0.4}) == 50
    assert size({0: 1, 1: 0.43, 50: 0.4}, most=10) == 1
    assert size({0: 1, 1: 0.002, 2: 0.001, 9: 0.001}) == 2  # it halves the error


def test_the_better_of_two_curves_is_chosen():
    noise, first, second = np.diag([0.6, 0.7, 0.15**0.5])
    slow, quick = ({0: noise + first + second, 1: noise + left, 5: noise} for left in (second, 0))
    assert stopping.choose_size([slow, quick], 1000) == (1, 1)


def test_on_few_rows_the_choice_is_truly_better_than_the_lowest_dip():
    """Each size misses a known share of the signal, and more of it the smaller it is."""
    sizes, rows, rng = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 500], 60, np.random.default_rng(0)
    regrets = []
    for _ in range(100):
        noise, signal = rng.normal(size=(2, rows)) * 0.5**0.5
        curve = {size: noise + rng.normal(size=rows) * (0.4 / size + 0.03) ** 0.5 for size in sizes}
        curve = {
            size: each / np.linalg.norm(noise + signal)
            for size, each in ({0: noise + signal} | curve).items()
        }
        lowest = min(curve, key=lambda size: curve[size] @ curve[size] + 0.001 * size)
        chosen = stopping.choose_size([curve], rows).size
        regrets.append([0.4 / max(size, 0.8) + 0.001 * size - 0.04 for size in (chosen, lowest)])
    ours, naive = np.mean(regrets, axis=0)
    assert ours < 0.7 * naive


def test_a_gain_within_the_noise_selects_nothing():
    curve = nested({0: 1, 1: 0.97, 5: 0.97})
    assert [stopping.choose_size([curve], rows).size for rows in (50, 5000)] == [0, 1]


def test_likeness_is_the_squared_correlation_and_sees_categories():
    X = np.random.default_rng(0).normal(size=(1500, 5))
    X[:, 1] += X[:, 0]
    X[:, 2] = np.array([2, 0, 1])[np.digitize(X[:, 0], [-0.5, 0.5])]
    (found,) = stopping.likeness(X, categorical=[2])([0])
    assert list(found) == [2, 1]
    assert found[1] == pytest.approx(np.corrcoef(X[:, :2].T)[0, 1] ** 2, abs=0.02)


def test_posterior_chances_are_calibrated_among_correlated_columns():
    chances, truths = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 61))
        X, true = (X[:, 1:] + X[:, :-1]) / np.sqrt(2), rng.random(60) < 0.15
        stack = np.c_[X, X @ (true * rng.choice([-3.5, 3.5], 60)) / np.sqrt(300) + rng.normal(size=300)]
        chances += list(inclusion_chances(stack.T @ stack, 300, np.zeros(60, np.intp), np.array([60]), seed))
        truths += list(true)
    chances, truths = np.array(chances), np.array(truths)
    for low, high in ((0, 0.1), (0.1, 0.6), (0.6, 1)):
        inside = (low <= chances) & (chances <= high)
        assert truths[inside].mean() == pytest.approx(chances[inside].mean(), abs=0.06)
    assert (chances[truths] > 0.6).mean() > 0.4


def test_inclusion_moves_a_weak_effect_from_a_proxy_to_its_source():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 20))
    X[:, 1] += X[:, 0]
    y = 0.2 * X[:, 0] + 0.15 * X[:, 2] ** 2 + X[:, 3] + rng.normal(size=1000)
    test = stopping.conditional_test(partial(relevance.scorer, relevance.MutualInformation()), X, y)
    chances = stopping.inclusion(test, [1, 3], range(20))
    assert {feature for feature, chance in chances.items() if chance > 0.5} == {0, 2}
    assert 3 not in chances  # it is strong, and stays in the base
