"""Folds, the choice of a size, likeness and posterior chances."""

import numpy as np
import pytest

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


def test_a_difference_counts_unless_it_is_small_or_chance():
    best = np.array([0.3, 0.5, 0.4, 0.2])
    assert stopping.choose_size({1: best + 0.015, 9: best}) == 9
    assert stopping.choose_size({1: best + 0.002, 9: best}) == 1
    assert stopping.choose_size({1: best + np.array([0.06, -0.04, 0.06, -0.04]), 9: best}) == 1
    assert stopping.choose_size({1: best / 200 + 0.002, 9: best / 200}) == 9  # it would double the error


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
