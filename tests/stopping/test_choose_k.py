from functools import partial

import numpy as np
import pytest

import relevance
import stopping

BINDS = {k: partial(relevance.scorer, relevance.MutualInformation(k=k)) for k in (1, 10, 150)}


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(300, 3))
    return X, np.sin(20 * X[:, 1]) + 0.3 * rng.normal(size=300)


def test_t_is_equation_15_and_a_middling_k_wins_on_a_fine_pattern(sample):
    choice = stopping.choose_k(BINDS, *sample, resamples=12)
    assert choice.resampled.shape == choice.permuted.shape == (3, 3, 12)
    real, permuted = choice.resampled[1, 2], choice.permuted[1, 2]
    expected = (real.mean() - permuted.mean()) / np.hypot(real.std(ddof=1), permuted.std(ddof=1))
    assert choice.t[1, 2] == pytest.approx(expected)
    assert choice.k == 10
    assert abs(choice.permuted[1].mean()) < 0.02
    assert choice == stopping.choose_k(BINDS, *sample, resamples=12)


def test_resamples_repeat_no_row(sample):
    distinct = partial(relevance.scorer, lambda X, y: len(np.unique(X)))
    choice = stopping.choose_k({1: distinct}, *sample, share=0.6)
    assert set(choice.resampled.flat) == {180}
    assert not choice.t.any()
