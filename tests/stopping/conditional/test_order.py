"""Which tables count as series, and which rows as copies."""

from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter

from stopping import Independent, infer_rows, original_rows


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def test_the_autoregression_of_the_noise_is_recovered_beside_a_signal(rng):
    series = lfilter([1], [1, -0.8], rng.normal(size=(2000, 6)), axis=0)
    assert infer_rows(series[:, 1:], series[:, 0] + 2 * series[:, 1]).ar == pytest.approx([0.8], abs=0.04)


@pytest.mark.parametrize("key", [0, -1], ids=["a feature", "the target"])
def test_sorted_rows_are_independent(key, rng):
    table = rng.normal(size=(500, 6))
    table[:, -1] += table[:, 0] + table[:, 1]
    table = table[np.argsort(table[:, key])]
    assert infer_rows(table[:, :-1], table[:, -1]) == Independent()


def test_cases_before_controls_are_independent(rng):
    X = rng.normal(size=(2000, 6))
    y = np.maximum(X[:, 0] + X[:, 1] + rng.normal(size=2000), 0)
    order = np.argsort(y == 0, kind="stable")
    assert infer_rows(X[order], y[order]) == Independent()


def test_a_factorial_design_is_independent(rng):
    X = np.array(list(product([-1.0, 1.0], repeat=8)))
    assert infer_rows(X, X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=256)) == Independent()


def test_a_series_among_its_own_lags_has_independent_noise(rng):
    windows = np.lib.stride_tricks.sliding_window_view(lfilter([1], [1, -0.9], rng.normal(size=500)), 8)
    assert infer_rows(windows[:, :-1], windows[:, -1]) == Independent()


def test_a_running_total_beside_drifting_columns_is_a_series_though_sorted(rng):
    X = rng.normal(size=(400, 8)).cumsum(axis=0)
    assert infer_rows(X, rng.exponential(size=400).cumsum()) != Independent()


@pytest.mark.parametrize(
    ("columns", "levels", "target_levels"), [(5, 10**9, 10**9), (3, 2, 10**9), (20, 2, 3), (3, 2, 3)]
)
def test_a_tripled_table_comes_back_to_its_rows(columns, levels, target_levels, rng):
    X, y = rng.integers(levels, size=(100, columns)), rng.integers(target_levels, size=100)
    rows = rng.permutation(np.repeat(np.arange(100), 3))
    kept = rows[original_rows(X[rows], y[rows])]
    assert sorted(map(tuple, np.c_[X, y][kept])) == sorted(map(tuple, np.c_[X, y]))


@pytest.mark.parametrize("columns", [2, 6, 12])
@pytest.mark.parametrize("noise", [0, 1])
def test_equal_rows_of_a_discrete_table_all_stay(columns, noise, rng):
    X = (rng.normal(size=(600, columns)) + rng.normal(size=(600, 1)) > 0) * 1.0
    assert len(original_rows(X, X[:, 0] + 2 * X[:, 1] + noise * rng.integers(2, size=600))) == 600
